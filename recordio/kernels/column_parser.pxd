cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from .alignment cimport align, derive_text
from .column_layout cimport ARGUMENT_COLUMN, HEAD_COLUMN, ID_COLUMN, Layout, contradicts, docid_value, text_value
from .lines cimport is_blank, parse_number, skip_blanks, skip_bom, trim_line_end
from .memory cimport Buffer, fail
from .parser cimport Parser, encode
from .scans cimport find_delimiters
from .table cimport ARGUMENTS, FIRST, HEAD, LAST, LINE, UNSET, Rows, Table

cdef class ColumnParser(Parser):
    cdef Layout layout
    cdef Table table
    cdef Buffer text, scratch, delimiters, spaces
    cdef Py_ssize_t open_range, empty_run
    cdef bint in_body

    @cython.locals(ends='int32_t*', at=Py_ssize_t, tabs=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t)
    cdef int parse(self, const uint8_t* data, Py_ssize_t size) except -1 nogil
    @cython.locals(end=Py_ssize_t)
    cdef inline int _read_line(self, const uint8_t* data, Py_ssize_t start, const int32_t* ends, Py_ssize_t count) except -1 nogil
    @cython.locals(value=Py_ssize_t)
    cdef inline int _read_comment(self, Table table, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    @cython.locals(ends='int32_t*', count=Py_ssize_t, at=Py_ssize_t)
    cdef inline Py_ssize_t _split_at_spaces(self, const uint8_t* data, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    @cython.locals(layout_count=Py_ssize_t, column=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t, row='int32_t*',
                   places='const int32_t*', may_be_unset='const uint8_t*', place=Py_ssize_t, unset=Py_ssize_t)
    cdef inline int _read_row(self, const uint8_t* data, Py_ssize_t line, const int32_t* ends, Py_ssize_t count, bint spaced) except -1 nogil
    cdef inline int _read_other_cell(self, int32_t* row, Py_ssize_t place, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    @cython.locals(words=Py_ssize_t, mark=Py_ssize_t, first=int64_t,
                   second=int64_t, row='int32_t*')
    cdef inline int32_t* _add_row(self, Table table, Py_ssize_t start, Py_ssize_t end) except NULL nogil
    cdef inline int _finish(self, Table table) except -1 nogil

@cython.locals(index=Py_ssize_t, row='int32_t*')
cdef int _check_references(Rows rows, Py_ssize_t word_count) except -1 nogil
