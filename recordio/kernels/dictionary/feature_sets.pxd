cimport cython
from libc.stdint cimport uint32_t

from .bincode cimport Cursor
from ..records.framing cimport load32
from ..base.memory cimport doubles_of, fail, uint32s_of
from ..base.terms cimport Terms

cdef int ID_SIZE, EMPTY_SET_SIZE

@cython.final
cdef class Lists:
    cdef list decoded
    cdef Terms encoded

    @cython.locals(start=Py_ssize_t, known=Py_ssize_t, number=Py_ssize_t)
    cdef Py_ssize_t read(self, Cursor cursor) except -1 nogil

@cython.final
cdef class FeatureSets:
    cdef readonly object weights, left_ids, right_ids
    cdef readonly list left_lists, right_lists
    cdef readonly double largest_weight
    cdef object unigram_table, lock
    cdef const double* unigram_weights
    cdef Py_ssize_t unigram_count
    cdef Lists left, right

    @cython.locals(count=Py_ssize_t, number=Py_ssize_t, weights='double*', left_ids='uint32_t*',
                   right_ids='uint32_t*')
    cpdef Py_ssize_t read(self, Cursor cursor) except -1
    @cython.locals(weight=double, start=Py_ssize_t, at=Py_ssize_t, feature=uint32_t)
    cdef double _read_weight(self, Cursor cursor) except? -1 nogil
