cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ..base.memory cimport Buffer, bytes_of, int64_zeros, int64s_of, uint32s_of, writable_bytes_of

@cython.locals(counts='int64_t*', documents='const uint32_t*', total=Py_ssize_t, index=Py_ssize_t, full=int64_t,
               length=uint32_t)
cpdef object count_pieces(object lengths, uint32_t width)

@cython.locals(width=int64_t, left='int64_t*', ends='int64_t*', smaller='int64_t*', used='int64_t*',
               repeats=Buffer, splits=Buffer, sizes=Buffer, places=Buffer, size=int64_t, first=Py_ssize_t,
               room=int64_t, count=int64_t, slot=Py_ssize_t, _copy=int64_t)
cpdef tuple find_patterns(object piece_counts)
@cython.locals(size=int64_t, following=int64_t)
cdef int64_t _largest(const int64_t* left, int64_t* smaller, int64_t most) noexcept nogil

@cython.locals(width=uint32_t, total=Py_ssize_t, pieces='uint32_t*', room=int64_t, counts='const int64_t*',
               documents='const uint32_t*', places='int64_t*', size=uint64_t, index=Py_ssize_t, full=int64_t,
               first=int64_t, _copy=int64_t)
cpdef sort_pieces(object lengths, object piece_counts, object result, uint64_t seed)
@cython.locals(all_bits=uint64_t, last=uint64_t, mixed=uint64_t, other=uint64_t)
cdef void _shuffle(uint32_t* values, uint64_t count, uint64_t state) noexcept nogil

@cython.final
cdef class RowLayout:
    cdef tuple storage
    cdef const int64_t* sizes
    cdef const int64_t* splits
    cdef Py_ssize_t width, segment_count, row_count

    @cython.locals(row=Py_ssize_t, room=Py_ssize_t, segment=Py_ssize_t)
    cdef _check(self)
    @cython.locals(item=Py_ssize_t, end=Py_ssize_t, target='uint8_t*', source='const uint8_t*',
                   filler='const uint8_t*', places='const int64_t*', item_count=Py_ssize_t, row=Py_ssize_t,
                   room=Py_ssize_t, segment=Py_ssize_t, size=Py_ssize_t)
    cpdef copy(self, object result, Py_ssize_t first, object items, object starts, Py_ssize_t base, bytes padding,
               bint masks)
    @cython.locals(end=Py_ssize_t, counted='int64_t*', named='int64_t*', at=Py_ssize_t, row=Py_ssize_t,
                   segment=Py_ssize_t)
    cpdef number(self, object positions, object segments, Py_ssize_t first)
    cdef Py_ssize_t _end_of(self, object result, Py_ssize_t first, Py_ssize_t item) except -1

@cython.locals(index=Py_ssize_t)
cdef void _fill(uint8_t* target, Py_ssize_t count, const uint8_t* filler, Py_ssize_t item) noexcept nogil
@cython.locals(index=Py_ssize_t)
cdef void _number(int64_t* positions, int64_t* segments, Py_ssize_t count, int64_t segment) noexcept nogil
