cimport cython
from libc.stdint cimport int32_t, uint8_t

from .alignment cimport align, derive_text
from .decoder cimport Decoder
from ..base.memory cimport Buffer, bytes_of
from .parser cimport put_offsets
from .wire_tags cimport TEXT_TAG, TOKEN_TAG
from .table cimport END, START, UNSET, Rows, Table
from ..records.wire cimport Fields, begin_message, end_message, put_bytes

@cython.final
cdef class Completer:
    cdef Table table
    cdef Decoder decoder
    cdef Fields fields
    cdef Rows given
    cdef Buffer text, out

    @cython.locals(data='const uint8_t*', table=Table)
    cpdef bytes complete(self, bytes payload)
    @cython.locals(index=Py_ssize_t, row='int32_t*', missing=Py_ssize_t)
    cdef Py_ssize_t _note_given(self) except -1
    @cython.locals(index=Py_ssize_t, row='int32_t*', given='int32_t*')
    cdef bint _agrees_with_given(self) noexcept
    @cython.locals(index=Py_ssize_t, row='int32_t*', copied=Py_ssize_t, at=Py_ssize_t, fields=Fields)
    cdef int _add_offsets(self, const uint8_t* data, Py_ssize_t size) except -1
