cimport cython
from libc.stdint cimport int64_t, uint32_t

from .bincode cimport Cursor
from .dictionary_lines cimport cost_of, put_cost
from ..records.framing cimport load32
from ..base.lines cimport put_number
from ..base.memory cimport Buffer, doubles_of, fail, int64_zeros, int64s_of, uint32s_of
from ..base.terms cimport Terms

cdef int ID_SIZE, COUNT_SIZE, PAIR_SIZE, SENTENCE_EDGE
cdef double SMALLEST_KEPT

@cython.final
cdef class Bigrams:
    cdef readonly Py_ssize_t row_count
    cdef Terms features
    cdef object starts, slots, weights

    cdef Py_ssize_t slot_of(self, object feature) except -2
    @cython.locals(weights='const double*', weight_count=Py_ssize_t, starts='const int64_t*', slots='uint32_t*',
                   pair_weights='double*', row=Py_ssize_t, pair=int64_t, place=uint32_t)
    cdef int _read_pairs(self, Cursor cursor, Py_ssize_t at, object table) except -1

@cython.final
cdef class Matrix:
    cdef readonly Py_ssize_t height, width
    cdef Py_ssize_t depth
    cdef Bigrams bigrams
    cdef list left_lists
    cdef tuple tables
    cdef const int64_t* starts
    cdef const uint32_t* columns
    cdef const uint32_t* slots
    cdef double* sums
    cdef double* spread
    cdef const int64_t* pair_starts
    cdef const uint32_t* pair_slots
    cdef const double* pair_weights

    @cython.locals(largest=double, row=Py_ssize_t, column=Py_ssize_t)
    cpdef double largest_weight(self) except -1
    @cython.locals(out=Buffer)
    cpdef tuple lines(self, Py_ssize_t row, double scale, Py_ssize_t size)
    @cython.locals(slot=Py_ssize_t, groups=list)
    cdef tuple _group_by_position(self, list right_lists)
    @cython.locals(features='const uint32_t*', count=Py_ssize_t, column=Py_ssize_t, position=Py_ssize_t)
    cdef int _sum_row(self, Py_ssize_t row) except -1
    @cython.locals(first=int64_t, last=int64_t, pair=int64_t, item=int64_t)
    cdef void _add_position(self, Py_ssize_t position, Py_ssize_t left_feature) noexcept nogil
    @cython.locals(column=Py_ssize_t, weight=double)
    cdef int _put_row(self, Buffer out, Py_ssize_t row, double scale) except -1 nogil
