cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t

from .bincode cimport Cursor
from .feature_sets cimport FeatureSets
from ..base.lines cimport put_number
from ..base.memory cimport Buffer, bytes_of, doubles_of, uint32s_of

cdef int64_t WORD_COST_LIMIT, BIGRAM_COST_LIMIT

cdef int64_t _truncate(double value, int64_t limit) noexcept nogil
cpdef int64_t cost_of(double weight, double scale) noexcept nogil
cpdef int64_t bigram_cost_of(double weight, double scale) noexcept nogil
cdef int put_cost(Buffer out, int64_t cost) except -1 nogil

@cython.locals(at=Py_ssize_t)
cdef bint _needs_quotes(const uint8_t* text, Py_ssize_t size) noexcept nogil
@cython.locals(at=Py_ssize_t)
cdef int _put_cell(Buffer out, const uint8_t* text, Py_ssize_t size) except -1 nogil
@cython.locals(out=Buffer)
cpdef bytes csv_cell(bytes text)

@cython.locals(out=Buffer, tables=tuple, weights='const double*', left_ids='const uint32_t*',
               right_ids='const uint32_t*', length=Py_ssize_t)
cpdef tuple lexicon_lines(Cursor surfaces, Cursor features, FeatureSets sets, double scale, Py_ssize_t word,
                          Py_ssize_t end, Py_ssize_t size)
cdef int _put_numbers(Buffer out, int64_t left_id, int64_t right_id, int64_t cost) except -1 nogil
