cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from ..base.memory cimport fail, floats_of, int64s_of
from ..base.terms cimport packed_count, packed_size, prefetch

cdef Py_ssize_t FLOAT_SIZE, FLOATS_PER_CACHE_LINE, ROWS_AHEAD, GROUP

cdef Py_ssize_t row_count(object matrix, Py_ssize_t dims) except -1
@cython.locals(first=double, second=double, third=double, fourth=double, at=Py_ssize_t)
cdef double _length(const float* row, Py_ssize_t dims) noexcept nogil
@cython.locals(row='float*', lengths='float*', count=Py_ssize_t, index=Py_ssize_t, length=float, at=Py_ssize_t)
cpdef normalise(object matrix, Py_ssize_t dims, object norms)

@cython.locals(at=Py_ssize_t)
cdef void _ask_for(const float* row, Py_ssize_t dims) noexcept nogil
@cython.locals(at=Py_ssize_t)
cdef void _add(float* total, const float* row, Py_ssize_t dims) noexcept nogil
@cython.locals(values='float*', height=Py_ssize_t, numbers='int64_t*', number_count=Py_ssize_t,
               starts='int64_t*', total='float*', count=Py_ssize_t, entry=Py_ssize_t, later=Py_ssize_t, index=Py_ssize_t)
cpdef sum_rows(object matrix, Py_ssize_t dims, object rows, object offsets, object sums)
