cimport cython
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcmp

from .alignment cimport derive_text
from .decoder cimport HAS_TEXT, Decoder
from ..records.framing cimport FRAMING, HEADER, payload_end
from ..base.scans cimport check_utf8
from ..base.memory cimport Buffer, bytes_of
from .table cimport UNSET, Table

cdef class Renderer:
    cdef Buffer out, derived
    cdef tuple names
    cdef Table table
    cdef Decoder decoder
    cdef readonly Py_ssize_t index
    cdef Py_ssize_t at, finished
    cdef uint64_t seen

    @cython.locals(data='const uint8_t*', end=Py_ssize_t, start=Py_ssize_t, stop=Py_ssize_t)
    cpdef void run(self, object records) except *
    cpdef Py_ssize_t add(self, bytes payload) except -1
    cdef int _add(self, const uint8_t* data, Py_ssize_t size) except -1 nogil
    cpdef bytes take(self)
    cpdef frozenset fields_seen(self)
    cdef int convert(self, const uint8_t* data, Py_ssize_t size) except -1 nogil
    cdef int render(self) except -1 nogil
    cdef bint text_is_derived(self, Table table, bint spaced) except -1 nogil
