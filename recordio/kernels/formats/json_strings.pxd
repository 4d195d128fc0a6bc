cimport cython
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy

from ..base.memory cimport Buffer, bytes_of, fail

cdef extern from *:
    int trailing_zeros "__builtin_ctzll"(unsigned long long value) noexcept nogil

cdef enum:
    ESCAPE_SIZE = 6
    WORD_SIZE = 8
cdef const uint8_t* unescapes
cdef const uint8_t* escapes
cdef const uint8_t* hex_digits
cdef const uint8_t* hex_values

@cython.locals(word=uint64_t, ones=uint64_t)
cdef uint64_t _special_bits(const uint8_t* data) noexcept nogil
cdef Py_ssize_t _plain_count(uint64_t bits) noexcept nogil
@cython.locals(bits=uint64_t)
cdef Py_ssize_t plain_end(const uint8_t* data, Py_ssize_t at, Py_ssize_t end) noexcept nogil
@cython.locals(at=Py_ssize_t, bits=uint64_t)
cdef Py_ssize_t _copy_plain(uint8_t* target, const uint8_t* data, Py_ssize_t size) noexcept nogil
@cython.locals(depth=Py_ssize_t, byte=uint8_t)
cdef Py_ssize_t value_end(const uint8_t* data, Py_ssize_t at, Py_ssize_t end) noexcept nogil
@cython.locals(target='uint8_t*', size=Py_ssize_t, count=Py_ssize_t, point=int)
cdef Py_ssize_t unescape(const uint8_t* data, Py_ssize_t at, Py_ssize_t end, Buffer out, bint takes_surrogates) except -1 nogil
@cython.locals(unit=int, low=int)
cdef int _code_point(const uint8_t* data, Py_ssize_t at, Py_ssize_t end) noexcept nogil
@cython.locals(unit=int, seen=int, place=Py_ssize_t)
cdef int _code_unit(const uint8_t* data, Py_ssize_t at, Py_ssize_t end) noexcept nogil
cdef Py_ssize_t _store_utf8(uint8_t* target, Py_ssize_t at, int point) noexcept nogil
@cython.locals(target='uint8_t*', put=Py_ssize_t, at=Py_ssize_t, stop=Py_ssize_t, count=Py_ssize_t)
cdef int put_quoted(Buffer out, const uint8_t* data, Py_ssize_t size, bint has_surrogates) except -1 nogil
cdef Py_ssize_t _next_surrogate(const uint8_t* data, Py_ssize_t at, Py_ssize_t size) noexcept nogil
@cython.locals(letter=uint8_t, place=int)
cdef Py_ssize_t _store_escape(uint8_t* target, Py_ssize_t at, int unit) noexcept nogil
