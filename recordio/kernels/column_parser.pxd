cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from .alignment cimport align, derive_text
from .column_layout cimport HEAD_COLUMN, Layout, contradicts, docid_value, text_value
from .lines cimport is_blank, parse_number, skip_blanks, skip_bom, trim_line_end
from .memory cimport Buffer, fail, find_byte
from .parser cimport Parser, encode
from .table cimport ARGUMENTS, CELLS, FIRST, HEAD, LAST, LINE, NAMED, UNSET, WORD, Rows, Table

cdef class ColumnParser(Parser):
    cdef Layout layout
    cdef Table table
    cdef Buffer text, cell_storage
    cdef int32_t* starts
    cdef int32_t* ends
    cdef Py_ssize_t cell_room, open_range, empty_run
    cdef bint in_body

    @cython.locals(at=Py_ssize_t, newline=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t)
    cdef int parse(self, const uint8_t* data, Py_ssize_t size) except -1 nogil
    cdef inline int _read_line(self, const uint8_t* data, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    @cython.locals(value=Py_ssize_t)
    cdef inline int _read_comment(self, Table table, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    @cython.locals(count=Py_ssize_t, at=Py_ssize_t, column=Py_ssize_t, ends='int32_t*')
    cdef inline Py_ssize_t _split(self, const uint8_t* data, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    @cython.locals(count=Py_ssize_t, at=Py_ssize_t)
    cdef inline Py_ssize_t _split_at_spaces(self, const uint8_t* data, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    @cython.locals(count=Py_ssize_t, row='int32_t*', column=Py_ssize_t)
    cdef inline int _read_row(self, const uint8_t* data, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    @cython.locals(place=int, start=Py_ssize_t, end=Py_ssize_t, unset=bint)
    cdef inline int _read_cell(self, const uint8_t* data, int32_t* row, Py_ssize_t column) except -1 nogil
    @cython.locals(start=Py_ssize_t, end=Py_ssize_t, words=Py_ssize_t, mark=Py_ssize_t, first=int64_t,
                   second=int64_t, row='int32_t*')
    cdef inline int32_t* _add_row(self, Table table) except NULL nogil
    cdef inline int _finish(self, Table table) except -1 nogil

@cython.locals(index=Py_ssize_t, row='int32_t*')
cdef int _check_references(Rows rows, Py_ssize_t word_count) except -1 nogil
