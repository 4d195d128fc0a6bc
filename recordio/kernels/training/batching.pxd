cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

from ..base.memory cimport Buffer, bytes_of, int64s_of, uint32s_of, writable_bytes_of
from ..base.terms cimport packed_count, packed_size

cdef int ROUNDS, FEWEST_BITS
cdef Py_ssize_t GROUP, FILL_ITEMS

@cython.locals(values='int64_t*', total=Py_ssize_t, index=Py_ssize_t, bits=int, room='uint32_t*',
               keys='uint32_t*', first=Py_ssize_t)
cpdef permute(object numbers, int64_t count, bytes key)
@cython.locals(high='uint32_t*', low='uint32_t*', places='uint32_t*', low_bits=int, index=Py_ssize_t, turn=int,
               outside=Py_ssize_t, value=int64_t)
cdef void _permute_group(int64_t* values, Py_ssize_t pending, int64_t count, int bits, const uint32_t* keys,
                         uint32_t* room) noexcept nogil
@cython.locals(index=Py_ssize_t, mixed=uint32_t, all_bits=uint32_t)
cdef void _mix_into(uint32_t* target, const uint32_t* source, Py_ssize_t count, uint32_t key,
                    int bits) noexcept nogil

@cython.locals(sizes='int64_t*', count=Py_ssize_t, splits=Buffer, start=Py_ssize_t, width=int64_t,
               limit=Py_ssize_t, padding=int64_t, end=Py_ssize_t)
cpdef bytes cut_sorted(object lengths, int64_t max_tokens, int64_t max_records, double max_padding)

@cython.final
cdef class Padder:
    cdef tuple storage
    cdef const uint8_t* items
    cdef const uint8_t* padding
    cdef int64_t* splits
    cdef Py_ssize_t item_size, item_count, row_count, limit

    @cython.locals(target='uint8_t*', numbers='int64_t*', count=Py_ssize_t, row_size=Py_ssize_t, index=Py_ssize_t,
                   row=Py_ssize_t, size=Py_ssize_t)
    cpdef object pad(self, object rows, Py_ssize_t width, object make)
    @cython.locals(done=Py_ssize_t, step=Py_ssize_t)
    cdef void _fill(self, uint8_t* target, Py_ssize_t size) noexcept nogil
