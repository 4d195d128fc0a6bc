cimport cython
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy

from ..base.memory cimport Buffer, bytes_of, int64s_of
from ..base.terms cimport Terms

cdef Py_ssize_t GROUPS

@cython.final
cdef class Counters:
    cdef Terms terms
    cdef Buffer key, rows
    cdef object blank_storage, room_storage
    cdef const uint8_t* blank
    cdef int64_t* room
    cdef Py_ssize_t width

    cdef bint is_full(self, int group) noexcept nogil
    @cython.locals(known=Py_ssize_t, term=Py_ssize_t)
    cdef int64_t* counters(self, int group, const uint8_t* data, Py_ssize_t size) except NULL nogil
    @cython.locals(term=Py_ssize_t, key=bytes)
    cpdef dict rows_of(self, int group)
