cimport cython
from libc.stdint cimport int64_t, uint32_t

from ..base.memory cimport Buffer, int64s_of, uint32s_of, writable_bytes_of

cdef int ROUNDS, FEWEST_BITS
cdef Py_ssize_t GROUP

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
               tokens=int64_t, rows=int64_t, end=Py_ssize_t)
cpdef bytes cut_batches(object lengths, int64_t max_tokens, int64_t max_records, double max_padding)
