cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

from .memory cimport Buffer, bytes_of, fail, int32s_of

cdef Py_ssize_t MAX_BYTE_SUM, STRETCH
cdef object _set_bits, _set_bit_counts
cdef const int32_t* set_bits
cdef const uint8_t* set_bit_counts

cdef int check_utf8(const uint8_t* data, Py_ssize_t start, Py_ssize_t end) except -1 nogil
@cython.locals(third=uint8_t, second=uint8_t, last=uint8_t, wrong=uint8_t, at=Py_ssize_t, stop=Py_ssize_t, bits=uint8_t,
               seen=uint8_t)
cdef bint is_utf8(const uint8_t* data, Py_ssize_t size) noexcept nogil
@cython.locals(bits=uint64_t, at=Py_ssize_t)
cdef uint8_t _all_bits(const uint8_t* data, Py_ssize_t size) noexcept nogil
@cython.locals(wrong=uint8_t, least=uint8_t, most=uint8_t, at=Py_ssize_t, second=uint8_t, last=uint8_t, byte=uint8_t,
               twice=uint8_t, barred=uint8_t, overlong=uint8_t)
cdef bint _stretch_breaks_utf8(const uint8_t* data, Py_ssize_t start, Py_ssize_t end) noexcept nogil
@cython.locals(at=Py_ssize_t, third=uint8_t, second=uint8_t, last=uint8_t, lead=Py_ssize_t)
cdef int _check_bytewise(const uint8_t* data, Py_ssize_t start, Py_ssize_t end) except -1 nogil
@cython.locals(must_continue=uint8_t, overlong=uint8_t, surrogate=uint8_t, too_large=uint8_t)
cdef uint8_t _breaks_utf8(uint8_t third, uint8_t second, uint8_t last, uint8_t byte) noexcept nogil
@cython.locals(total=Py_ssize_t, count=uint8_t, stop=Py_ssize_t, at=Py_ssize_t)
cdef Py_ssize_t count_delimiters(const uint8_t* data, Py_ssize_t start, Py_ssize_t end, uint8_t separator) noexcept nogil
@cython.locals(flags='uint8_t*', at=Py_ssize_t, places='int32_t*', bits=uint64_t, count=Py_ssize_t,
               offsets='const int32_t*', counts='const uint8_t*')
cdef Py_ssize_t find_delimiters(const uint8_t* data, Py_ssize_t size, Buffer scratch, Buffer found) except -1 nogil
@cython.locals(first=int32_t, second=int32_t, third=int32_t, fourth=int32_t)
cdef void _add_to_four(int32_t* target, const int32_t* values, int32_t base) noexcept nogil
cdef uint64_t _pack_flags(const uint8_t* flags) noexcept nogil
@cython.locals(word=uint64_t)
cdef uint64_t _eight_bytes(const uint8_t* data) noexcept nogil
