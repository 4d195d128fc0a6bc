cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t

from ..records.framing cimport payload_checksum
from ..records.gather cimport range_count, total_size
from ..base.lines cimport Cutter, is_blank, put_number, skip_blanks, skip_bom, trim_line_end
from ..base.memory cimport Buffer, bytes_of, find_byte, int64_zeros, int64s_of, uint32s_of
from ..messages.parser cimport Parser

@cython.final
cdef class Ranges:
    cdef const uint8_t* data
    cdef const int64_t* starts
    cdef const int64_t* ends
    cdef Py_ssize_t count, size

@cython.locals(bounds='int64_t*', count=Py_ssize_t, places='int64_t*', index=Py_ssize_t)
cpdef object span_sides(object spans, int side, int64_t offset)
@cython.locals(ranges=Ranges, values='uint32_t*', index=Py_ssize_t, start=int64_t)
cpdef object checksums_of(object text, object starts, object ends)
@cython.locals(ranges=Ranges, words='uint32_t*', index=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t)
cpdef object count_words(object text, object starts, object ends, Cutter cutter, bint numbered)
@cython.locals(words=uint32_t, at=Py_ssize_t)
cdef uint32_t _words_in_line(const uint8_t* data, Py_ssize_t start, Py_ssize_t end) noexcept nogil
cdef uint8_t _is_gap(uint8_t byte) noexcept nogil
@cython.locals(words=uint32_t, newline=Py_ssize_t, line=Py_ssize_t, line_end=Py_ssize_t)
cdef uint32_t _words_in_rows(const uint8_t* data, Py_ssize_t at, Py_ssize_t end, Cutter cutter, bint numbered) noexcept nogil
@cython.locals(at=Py_ssize_t)
cdef bint _starts_with_word_id(const uint8_t* data, Py_ssize_t start, Py_ssize_t end) noexcept nogil
@cython.locals(ranges=Ranges, keys='int64_t*', name='const uint8_t*', name_size=Py_ssize_t, index=Py_ssize_t)
cpdef bytes parse_scattered(Parser parser, bytes text, object starts, object ends, bytes key, object numbers)
@cython.locals(count=Py_ssize_t, first='int64_t*', last='int64_t*', out=Buffer, index=Py_ssize_t)
cpdef bytes dali_lines(object starts, object ends)
