cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memset

from ..base.lines cimport OPENING, PRELUDE, skip_bom, trim_line_end
from ..base.memory cimport Buffer, bytes_of, fail, find_byte
from .column_cutter cimport ColumnCutter
from .column_parser cimport ColumnParser
from .column_renderer cimport ColumnRenderer

cdef class SeparatedParser(ColumnParser):
    cdef Buffer tabbed
    cdef object unquote

    @cython.locals(target='uint8_t*', at=Py_ssize_t, start=Py_ssize_t, newline=Py_ssize_t, end=Py_ssize_t)
    cdef int parse(self, const uint8_t* data, Py_ssize_t size) except -1 nogil
    @cython.locals(at=Py_ssize_t, separator=uint8_t, quotes=bint)
    cdef inline int _rewrite_line(self, ColumnCutter cutter, const uint8_t* data, uint8_t* target, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    @cython.locals(at=Py_ssize_t, start=Py_ssize_t)
    cdef inline void _rewrite_items(self, uint8_t* target, Py_ssize_t size) noexcept nogil
    @cython.locals(left=Py_ssize_t, separator=uint8_t)
    cdef inline void _split_around_word(self, uint8_t* target, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    @cython.locals(row=bytes, size=Py_ssize_t)
    cdef int _unquote(self, const uint8_t* data, uint8_t* target, Py_ssize_t start, Py_ssize_t end) except -1 with gil

cdef class SeparatedRenderer(ColumnRenderer):
    cdef Buffer tabbed
    cdef object quote

    @cython.locals(start=Py_ssize_t, size=Py_ssize_t, data='const uint8_t*', at=Py_ssize_t, end=Py_ssize_t, rows=Py_ssize_t,
                   kind=int, is_divided=bint)
    cdef int render(self) except -1 nogil
    cdef inline bint _lacks_number(self) noexcept nogil
    @cython.locals(target='uint8_t*', at=Py_ssize_t, separator=uint8_t, column=Py_ssize_t, byte=uint8_t, marked=bint)
    cdef inline int _put_separated(self, const uint8_t* line, Py_ssize_t size, Py_ssize_t word) except -1 nogil
    @cython.locals(row=bytes)
    cdef int _put_quoted(self, const uint8_t* line, Py_ssize_t size) except -1 with gil
