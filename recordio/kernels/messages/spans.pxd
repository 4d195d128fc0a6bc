cimport cython
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcmp

from .table cimport END, FIRST, LAST, START, UNSET, WORD, Table

cdef bint has_span(const int32_t* row) noexcept nogil
@cython.locals(length=Py_ssize_t)
cdef bint holds_word(Table table, const int32_t* row, const uint8_t* text, Py_ssize_t size) noexcept nogil
@cython.locals(is_empty=bint)
cdef bint _is_wrong(Table table, const int32_t* row, const uint8_t* text, Py_ssize_t size) noexcept nogil
@cython.locals(next_range=Py_ssize_t, word=Py_ssize_t, row='int32_t*')
cdef Py_ssize_t wrong_word(Table table, const uint8_t* text, Py_ssize_t size) noexcept nogil
@cython.locals(surface='int32_t*', length=Py_ssize_t)
cdef bint _shares(Table table, const int32_t* row, Py_ssize_t word, Py_ssize_t index, const uint8_t* text,
                  Py_ssize_t size) noexcept nogil
@cython.locals(index=Py_ssize_t)
cdef Py_ssize_t wrong_range(Table table, const uint8_t* text, Py_ssize_t size) noexcept nogil
@cython.locals(index=Py_ssize_t, word=Py_ssize_t, surface='int32_t*', row='int32_t*')
cdef Py_ssize_t strayed_range(Table table) noexcept nogil
