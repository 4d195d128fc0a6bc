cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from .corpus_index cimport Ranges
from ..base.lines cimport BaseCutter, skip_bom
from ..base.memory cimport Buffer, bytes_of, fail, find_byte, uint32s_of, uint64s_of
from ..messages.index_entries cimport hash_key

cdef uint64_t LARGEST_ID

cdef Py_ssize_t skip_space(const uint8_t* data, Py_ssize_t at, Py_ssize_t end) noexcept nogil
cdef bint is_digit(uint8_t byte) noexcept nogil

cdef class SequenceCutter(BaseCutter):
    cdef uint8_t prefix
    cdef readonly bint has_begun
    cdef bint by_line, symbolic
    cdef bytes _main_name
    cdef const uint8_t* main
    cdef Py_ssize_t main_size
    cdef uint64_t key

    @cython.locals(at=Py_ssize_t, lines=Py_ssize_t, first=Py_ssize_t, first_id=Py_ssize_t, first_id_end=Py_ssize_t,
                   newline=Py_ssize_t, line=Py_ssize_t, body=Py_ssize_t, counts=bint, has_samples=bint, opens=bint)
    cdef int _cut(self, const uint8_t* data, Py_ssize_t size, bint final, Buffer spans) except -1 nogil
    cdef inline Py_ssize_t _skip_zeros(self, const uint8_t* data, Py_ssize_t at, Py_ssize_t end) noexcept nogil
    cdef inline bint _same_id(self, const uint8_t* data, Py_ssize_t one, Py_ssize_t one_end, Py_ssize_t other, Py_ssize_t other_end) noexcept nogil
    @cython.locals(ranges=Ranges, data='const uint8_t*', samples='uint32_t*', keys='uint64_t*', index=Py_ssize_t,
                   at=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t)
    cpdef tuple describe(self, object text, object starts, object ends, int64_t line)
    @cython.locals(count=uint32_t, newline=Py_ssize_t)
    cdef inline uint32_t _count_lines(self, const uint8_t* data, Py_ssize_t at, Py_ssize_t end) noexcept nogil
    @cython.locals(at=Py_ssize_t)
    cdef inline Py_ssize_t id_end(self, const uint8_t* data, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    @cython.locals(stop=Py_ssize_t, at=Py_ssize_t, digit=uint64_t)
    cdef inline Py_ssize_t read_id(self, const uint8_t* data, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    cdef inline Py_ssize_t name_end(self, const uint8_t* data, Py_ssize_t at, Py_ssize_t end) noexcept nogil
    @cython.locals(name=Py_ssize_t)
    cdef inline bint _counts(self, const uint8_t* data, Py_ssize_t at, Py_ssize_t end) noexcept nogil
