cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ..messages.example_values cimport BYTES, FLOAT, INT64, ITEM_TAG, NO_KIND
from ..records.framing cimport load32
from ..base.lines cimport put_number
from ..base.memory cimport Buffer, bytes_of, fail, floats_of
from ..base.decimals cimport store_decimal
from ..records.wire cimport LENGTH, Fields

cdef uint64_t EXACT_INTEGERS
cdef uint32_t INFINITY_BITS
cdef Py_ssize_t NUMBER_ROOM

@cython.final
cdef class Steps:
    cdef Fields steps, feature, items, numbers
    cdef bytes encoded
    cdef int kind

    cdef void open(self, bytes encoded) except *
    cdef int next(self) except -1
    cdef bint has_numbers(self) noexcept
    cdef int _enter(self) except -1

@cython.final
cdef class CtfRenderer:
    cdef Buffer text, ends, firsts, out
    cdef Steps values, indices
    cdef object _alive
    cdef float* single
    cdef Py_ssize_t longest

    cpdef begin(self)
    @cython.locals(count=Py_ssize_t)
    cpdef add(self, bytes label, bytes values, bytes indices)
    @cython.locals(ends='int64_t*', firsts='int64_t*', line=Py_ssize_t, stream=Py_ssize_t, sample=Py_ssize_t)
    cpdef bytes lines(self, bytes key)
    cdef int _put_sample(self, Steps values, Steps indices, bint is_sparse) except -1
    cdef int _put_index(self, Steps indices) except -1
    @cython.locals(magnitude=uint64_t)
    cdef int _put_integer(self, Fields numbers) except -1
    @cython.locals(data='const uint8_t*', bits=uint32_t)
    cdef int _put_float(self, Fields numbers) except -1
