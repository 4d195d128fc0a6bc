cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

cdef uint64_t FNV32_START, FNV32_FACTOR, FNV64_START, FNV64_FACTOR
cdef uint64_t MURMUR_FIRST, MURMUR_SECOND, AVALANCHE_FIRST, AVALANCHE_SECOND

cdef uint64_t _wrap(uint64_t value) noexcept nogil
cdef uint64_t _low_half(uint64_t value) noexcept nogil
@cython.locals(state=uint64_t, at=Py_ssize_t)
cdef uint64_t fasttext_hash(const uint8_t* data, Py_ssize_t size) noexcept nogil

@cython.locals(place=int)
cdef uint64_t _add_little_endian(uint64_t state, uint64_t value, int size) noexcept nogil
@cython.locals(state=uint64_t, at=Py_ssize_t, lead=uint8_t, code_point=uint64_t)
cdef uint64_t code_point_hash(const uint8_t* data, Py_ssize_t size, Py_ssize_t code_points) noexcept nogil

cdef uint64_t _rotate(uint64_t value, int bits) noexcept nogil
@cython.locals(value=uint64_t, at=Py_ssize_t)
cdef uint64_t _lane(const uint8_t* data, Py_ssize_t start, Py_ssize_t size) noexcept nogil
cdef uint64_t _avalanche(uint64_t value) noexcept nogil
@cython.locals(first=uint64_t, second=uint64_t, at=Py_ssize_t, whole=bint)
cdef void murmur_hash(const uint8_t* data, Py_ssize_t size, uint64_t seed, int64_t* digest) noexcept nogil
