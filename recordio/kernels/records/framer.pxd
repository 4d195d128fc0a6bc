cimport cython

from .framing cimport add_record
from ..base.memory cimport Buffer

cdef class Framer:
    cdef readonly Buffer _records
    cdef public Py_ssize_t _threshold
    cdef Py_ssize_t _max_size

    @cython.locals(full=Buffer)
    cpdef object _take(self)
