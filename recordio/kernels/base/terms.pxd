cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from .memory cimport Buffer, bytes_of, fail, int64_zeros, int64s_of, uint64s_of

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void* address) noexcept nogil

cdef int FEWEST_SLOT_BITS, MOST_SLOT_BITS
cdef Py_ssize_t GROUP
cdef uint64_t low_key, high_key, size_key

cdef uint32_t _four_bytes(const uint8_t* data) noexcept nogil
cdef uint64_t _mix(uint64_t state, uint64_t low, uint64_t high) noexcept nogil
@cython.locals(state=uint64_t)
cdef uint64_t hash_of(const uint8_t* data, Py_ssize_t size) noexcept nogil

cpdef Py_ssize_t packed_count(object offsets) except -1
cdef Py_ssize_t packed_size(const int64_t* offsets, Py_ssize_t index, Py_ssize_t text_size) except -1 nogil
cpdef bytes encode(object string, object encode_other=*)
@cython.locals(items=tuple, text=Buffer, offsets='int64_t*', index=Py_ssize_t, encoded=bytes)
cpdef tuple pack(object strings, object encode_other=*)
@cython.locals(count=object)
cpdef list pick(list items, object numbers, object pick_other)

@cython.final
cdef class Terms:
    cdef readonly Py_ssize_t count
    cdef Buffer text
    cdef object offset_storage, slot_storage
    cdef int64_t* offsets
    cdef uint64_t* slots
    cdef Py_ssize_t slot_count
    cdef int shift

    cdef const uint8_t* data_of(self, Py_ssize_t term) noexcept nogil
    cdef Py_ssize_t size_of(self, Py_ssize_t term) noexcept nogil
    cdef Py_ssize_t find(self, const uint8_t* data, Py_ssize_t size) noexcept nogil
    cdef Py_ssize_t add(self, const uint8_t* data, Py_ssize_t size) except -1 nogil

    cpdef Py_ssize_t find_term(self, bytes term) except -2
    cpdef Py_ssize_t find_string(self, object string) except -2
    cpdef Py_ssize_t add_term(self, bytes term) except -1
    cpdef bytes term(self, Py_ssize_t term)
    @cython.locals(term=Py_ssize_t)
    cpdef list strings(self)

    @cython.locals(data='const uint8_t*', text_size=Py_ssize_t, starts='int64_t*', count=Py_ssize_t,
                   ids='int64_t*', first=Py_ssize_t)
    cdef object _ids(self, object text, object offsets, bint adding)
    @cython.locals(index=Py_ssize_t, size=Py_ssize_t)
    cdef int _group_ids(self, const uint8_t* data, Py_ssize_t text_size, const int64_t* starts,
                        Py_ssize_t first, Py_ssize_t end, int64_t* ids, bint adding) except -1 nogil
    cdef Py_ssize_t _id_in(self, Py_ssize_t slot) noexcept nogil
    @cython.locals(slot=Py_ssize_t, term=Py_ssize_t)
    cdef Py_ssize_t _search(self, const uint8_t* data, Py_ssize_t size, uint64_t hashed) noexcept nogil
    @cython.locals(slot=Py_ssize_t)
    cdef Py_ssize_t _add_hashed(self, const uint8_t* data, Py_ssize_t size, uint64_t hashed) except -1 nogil
    @cython.locals(slot_count=Py_ssize_t, slots='uint64_t*', old=Py_ssize_t, slot=Py_ssize_t)
    cdef int _resize(self, int bits) except -1 with gil
