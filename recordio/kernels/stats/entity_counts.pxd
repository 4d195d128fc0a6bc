cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from ..base.memory cimport int64_zeros, int64s_of
from ..formats.entity_tags cimport OPENS, PREFIX, TYPE, TYPE_END, Entities
from ..messages.table cimport Table
from .counters cimport Counters

@cython.final
cdef class EntityCounts:
    cdef Entities entities
    cdef readonly Counters types
    cdef readonly object transitions
    cdef int64_t* counts

    @cython.locals(index=Py_ssize_t, tag='int32_t*', before=Py_ssize_t, prefix=Py_ssize_t)
    cdef int add(self, Table table) except -1 nogil

@cython.locals(place=Py_ssize_t, letters='const char*')
cdef Py_ssize_t _place_of(int32_t prefix) noexcept nogil
