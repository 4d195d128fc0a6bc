cimport cython
from libc.stdint cimport int32_t, uint8_t

from ..base.memory cimport Buffer, bytes_of
from ..records.wire cimport Fields, begin_message, end_message, put_bytes
from .alignment cimport align, derive_text
from .decoder cimport Decoder
from .parser cimport put_offsets
from .spans cimport has_span, holds_word, wrong_range, wrong_word
from .table cimport END, FIRST, LAST, START, UNSET, WORD, Rows, Table
from .wire_tags cimport END_TAG, INNER_TAG, RANGE_TAG, START_TAG, TEXT_TAG, TOKEN_TAG

@cython.final
cdef class Completer:
    cdef readonly Py_ssize_t lost_word
    cdef bint fills, is_stale
    cdef Table table
    cdef Decoder decoder
    cdef Fields fields, node, token
    cdef Rows given
    cdef Buffer text, out

    @cython.locals(data='const uint8_t*', text='const uint8_t*', table=Table, missing=Py_ssize_t, size=Py_ssize_t)
    cpdef bytes complete(self, bytes payload)
    @cython.locals(table=Table, index=Py_ssize_t, word=Py_ssize_t, surface='int32_t*', given='int32_t*',
                   missing=Py_ssize_t)
    cdef Py_ssize_t _note_given(self) except -1
    @cython.locals(given='int32_t*')
    cdef int _note(self, const int32_t* row) except -1
    @cython.locals(table=Table, word=Py_ssize_t, row='int32_t*', given='int32_t*', has_no_place=bint)
    cdef void _find_lost_word(self, const uint8_t* text, Py_ssize_t size) noexcept
    @cython.locals(word=Py_ssize_t, next_range=Py_ssize_t, copied=Py_ssize_t, fields=Fields)
    cdef int _put_fields(self, const uint8_t* data, Py_ssize_t size) except -1
    @cython.locals(given='int32_t*')
    cdef bint _is_changed(self, const int32_t* row, Py_ssize_t index) noexcept
    @cython.locals(at=Py_ssize_t, copied=Py_ssize_t)
    cdef int _put_range(self, Fields outer, const int32_t* row) except -1
    @cython.locals(at=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t)
    cdef int _put_token(self, Fields outer, const int32_t* row) except -1
