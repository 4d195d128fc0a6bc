cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t

from ..records.framing cimport store32
from ..base.lines cimport put_number
from ..base.memory cimport Buffer, bytes_of

cdef bytes MISSING
cdef int ID_SIZE

@cython.locals(column=Py_ssize_t)
cdef bytes _value(object piece, list columns)
cpdef list fill(list pieces, list columns)
cdef bint _applies(list required, list columns) except -1
cdef int _put_u32(Buffer out, uint32_t number) except -1

@cython.final
cdef class Expander:
    cdef list templates, new_names
    cdef bint has_gaps
    cdef dict ids
    cdef int64_t first_new_id
    cdef Buffer name, out

    @cython.locals(count=Py_ssize_t, applies=bint)
    cpdef bytes expand(self, list columns, uint8_t category)
    @cython.locals(value=bytes)
    cdef bytes _name(self, list pieces, list columns, uint8_t category)
    @cython.locals(new_id=int64_t, number=int64_t)
    cdef int64_t _id_of(self, bytes name) except -1
