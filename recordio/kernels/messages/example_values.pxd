cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from ..records.framing cimport FRAMING, HEADER, payload_end
from ..base.memory cimport Buffer, bytes_of, fail, floats_of, int64_zeros, int64s_of
from .wire_tags cimport KEY_TAG, VALUE_TAG
from ..base.terms cimport Terms
from ..records.wire cimport FIXED32, LENGTH, VARINT, Fields, length_tag

cdef int BYTES, FLOAT, INT64, NO_KIND, ANY_SIZE
cdef Py_ssize_t STRIDE
cdef uint32_t FEATURES_TAG, LISTS_TAG, ITEM_TAG, INTEGER_TAG, FLOAT_TAG

@cython.final
cdef class ExampleValues:
    cdef Terms names
    cdef bint with_lists, variable
    cdef Fields outer, entry, pair, feature, items
    cdef object records, entry_storage, float_storage, part_storage
    cdef Buffer integers
    cdef float* one_float
    cdef const uint8_t* float_bytes
    cdef const uint8_t* data
    cdef const uint8_t* fallback
    cdef int64_t* entries
    cdef const int64_t* parts
    cdef Py_ssize_t block_size, count, size, item_size, fallback_size, base, step, part_count
    cdef int kind, found
    cdef readonly Py_ssize_t record
    cdef readonly Buffer values, value_splits, step_splits, step_value_splits

    @cython.locals(at=Py_ssize_t, record=Py_ssize_t, stop=Py_ssize_t, row='int64_t*')
    cpdef locate(self, bytes records, int count)
    @cython.locals(key=Py_ssize_t, key_end=Py_ssize_t, name=Py_ssize_t)
    cdef int _locate_entries(self, Fields entry, Fields pair, int64_t* row) except -1 nogil
    cpdef choose_parts(self, object parts)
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
    @cython.locals(done=Py_ssize_t, skipped=Py_ssize_t, first=Py_ssize_t, stop=Py_ssize_t)
    cdef int _add_part(self, const uint8_t* data, Py_ssize_t start, Py_ssize_t end, Buffer values) except -1 nogil

cdef Py_ssize_t _after_varints(const uint8_t* data, Py_ssize_t start, Py_ssize_t end, Py_ssize_t count) noexcept nogil
@cython.locals(total=Py_ssize_t, count=uint8_t, stop=Py_ssize_t, at=Py_ssize_t)
cdef Py_ssize_t _count_varints(const uint8_t* data, Py_ssize_t start, Py_ssize_t end) noexcept nogil
cdef int64_t as_signed(uint64_t value) noexcept nogil
@cython.locals(values='int64_t*', count=Py_ssize_t, value=uint64_t, shift=uint64_t, at=Py_ssize_t, byte=uint64_t,
               more=uint64_t)
cdef int add_varints(Buffer out, const uint8_t* data, Py_ssize_t start, Py_ssize_t end) except -1 nogil
