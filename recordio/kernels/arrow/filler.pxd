cimport cython
from libc.stdint cimport uint8_t

from ..base.memory cimport bytes_of
from ..records.framing cimport FRAMING, HEADER, payload_end
from .builder cimport BINARIES, STRUCTS, ArrayBuilder, Changes

cdef class TableFiller:
    cdef readonly ArrayBuilder root
    cdef readonly Py_ssize_t index

    @cython.locals(data='const uint8_t*', at=Py_ssize_t, end=Py_ssize_t, stop=Py_ssize_t)
    cpdef fill(self, bytes records)
    cdef int add_row(self, const uint8_t* data, Py_ssize_t size) except -1
