cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memset

from .memory cimport Buffer, fail

cdef extern from *:
    int count_trailing_zeros "__builtin_ctzll"(unsigned long long bits) noexcept nogil

cdef Py_ssize_t MAX_BYTE_SUM

@cython.locals(at=Py_ssize_t, bits=uint8_t, wrong=uint8_t)
cdef int check_utf8(const uint8_t* data, Py_ssize_t start, Py_ssize_t end) except -1 nogil
@cython.locals(at=Py_ssize_t, third=uint8_t, second=uint8_t, last=uint8_t, lead=Py_ssize_t)
cdef int _check_bytewise(const uint8_t* data, Py_ssize_t start, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t end) except -1 nogil
@cython.locals(must_continue=uint8_t, overlong=uint8_t, surrogate=uint8_t, too_large=uint8_t)
cdef uint8_t _breaks_utf8(uint8_t third, uint8_t second, uint8_t last, uint8_t byte) noexcept nogil
@cython.locals(total=Py_ssize_t, count=uint8_t, stop=Py_ssize_t, at=Py_ssize_t)
cdef Py_ssize_t count_delimiters(const uint8_t* data, Py_ssize_t start, Py_ssize_t end, uint8_t separator) noexcept nogil
@cython.locals(flags='uint8_t*', at=Py_ssize_t, places='int32_t*', bits=uint64_t, part=int)
cdef Py_ssize_t find_delimiters(const uint8_t* data, Py_ssize_t size, Buffer scratch, Buffer found) except -1 nogil
cdef uint64_t _pack_flags(const uint8_t* flags) noexcept nogil
cdef uint64_t _eight_bytes(const uint8_t* data) noexcept nogil
