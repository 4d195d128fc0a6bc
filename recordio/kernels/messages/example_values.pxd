cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from ..records.framing cimport FRAMING, HEADER, payload_end
from ..base.memory cimport Buffer, bytes_of, fail, floats_of, int64_zeros, int64s_of
from .wire_tags cimport KEY_TAG, VALUE_TAG
from ..base.terms cimport Terms
from ..records.wire cimport FIXED32, LENGTH, VARINT, Fields, length_tag

cdef int BYTES, FLOAT, INT64, NO_KIND, ANY_SIZE
cdef Py_ssize_t SHORT_RUN
cdef uint32_t FEATURES_TAG, LISTS_TAG, ITEM_TAG, INTEGER_TAG, FLOAT_TAG

@cython.final
cdef class ExampleValues:
    cdef Terms names
    cdef bint with_lists, keeps_varints, variable
    cdef Fields outer, entry, pair, feature, items
    cdef object records, entry_storage, float_storage
    cdef Buffer integers
    cdef float* one_float
    cdef const uint8_t* float_bytes
    cdef const uint8_t* data
    cdef const uint8_t* fallback
    cdef int64_t* entries
    cdef Py_ssize_t block_size, count, size, item_size, fallback_size, base, step
    cdef int kind, found
    cdef readonly Py_ssize_t record
    cdef readonly Buffer values, value_splits, step_splits, step_value_splits

    @cython.locals(at=Py_ssize_t, record=Py_ssize_t, stop=Py_ssize_t, row='int64_t*')
    cpdef locate(self, bytes records, int count)
    @cython.locals(key=Py_ssize_t, key_end=Py_ssize_t, name=Py_ssize_t)
    cdef int _locate_entries(self, Fields entry, Fields pair, int64_t* row) except -1 nogil
    @cython.locals(number=Py_ssize_t, record=Py_ssize_t)
    cpdef read(self, bytes name, int kind, int size, bint variable, bytes default)
    @cython.locals(values=Buffer)
    cpdef take_numbers(self)
    @cython.locals(first=Py_ssize_t)
    cdef int _read_record(self, const int64_t* spans) except -1 nogil
    cdef int _read_feature(self, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    cdef int _read_list(self, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    @cython.locals(count=Py_ssize_t)
    cdef int _read_step(self, Fields step) except -1 nogil
    cdef void _begin_step(self) noexcept nogil
    cdef int _end_step(self) except -1 nogil
    cdef int _merge(self, Fields feature) except -1 nogil
    cdef inline bint _takes(self, int found) noexcept nogil
    @cython.locals(integers='const int64_t*', index=Py_ssize_t)
    cdef int _add_as_floats(self, Fields items, Buffer values) except -1 nogil
    cdef int _add_items(self, Fields items, Buffer values) except -1 nogil
    @cython.locals(start=Py_ssize_t)
    cdef int _add_span(self, Fields items, Buffer values) except -1 nogil

cdef int64_t as_signed(uint64_t value) noexcept nogil
@cython.locals(words='int32_t*', place='int32_t*', stop=Py_ssize_t, count=Py_ssize_t, at=Py_ssize_t, step=Py_ssize_t,
               values='int64_t*', is_long=int32_t, word=int32_t, has_two=int32_t, has_three=int32_t, one=int32_t,
               two=int32_t, value=int32_t)
cdef Py_ssize_t _add_short_varints(Buffer out, const uint8_t* data, Py_ssize_t start, Py_ssize_t end) except -1 nogil
@cython.locals(word=uint32_t)
cdef int32_t _four_bytes(const uint8_t* data) noexcept nogil
@cython.locals(values='int64_t*', count=Py_ssize_t, value=uint64_t, shift=uint64_t, at=Py_ssize_t, byte=uint64_t,
               more=uint64_t)
cdef int add_varints(Buffer out, const uint8_t* data, Py_ssize_t start, Py_ssize_t end) except -1 nogil
