cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ..base.memory cimport Buffer, bytes_of, fail, int64_zeros, int64s_of, uint32s_of
from .checksums cimport crc32c, extend

cdef Py_ssize_t HEADER, FRAMING
cdef object _length_table
cdef uint32_t* length_terms
cdef uint32_t zero_length_crc

cdef uint32_t load32(const uint8_t* data) noexcept nogil
cdef uint64_t load64(const uint8_t* data) noexcept nogil
cdef void store32(uint8_t* data, uint32_t value) noexcept nogil
@cython.locals(rotated=uint64_t)
cdef uint32_t mask(uint32_t crc) noexcept nogil
@cython.locals(crc=uint32_t, place=int)
cdef uint32_t length_checksum(const uint8_t* header) noexcept nogil
cdef bint header_is_intact(const uint8_t* header) noexcept nogil
cdef void put_header(uint8_t* header, uint64_t length) noexcept nogil
cdef uint32_t payload_checksum(const uint8_t* payload, Py_ssize_t size) noexcept nogil
cdef bint is_intact(const uint8_t* record, Py_ssize_t size) noexcept nogil

@cython.locals(length=uint64_t)
cdef Py_ssize_t payload_end(const uint8_t* data, Py_ssize_t at, Py_ssize_t end) except -1 nogil
@cython.locals(at=Py_ssize_t)
cdef Py_ssize_t begin_record(Buffer out) except -1 nogil
@cython.locals(size=Py_ssize_t)
cdef int end_record(Buffer out, Py_ssize_t at) except -1 nogil

@cython.locals(size=Py_ssize_t, record='uint8_t*', data='const uint8_t*')
cpdef Py_ssize_t add_record(Buffer out, object payload) except -1

@cython.locals(out=Buffer)
cpdef tuple frame_around(object payload)

@cython.locals(data='const uint8_t*')
cpdef object claimed_length(object buffer, Py_ssize_t at)
@cython.locals(data='const uint8_t*', at=Py_ssize_t)
cpdef Py_ssize_t find_header(object buffer, Py_ssize_t start, Py_ssize_t end) except -2
@cython.locals(data='const uint8_t*', at=Py_ssize_t, count=Py_ssize_t, length=uint64_t)
cpdef tuple take_intact(object buffer, Py_ssize_t start, Py_ssize_t end, uint64_t limit, list payloads)
cpdef list payloads_of(object records)
@cython.locals(stop=Py_ssize_t)
cdef list _add_payloads(const uint8_t* data, Py_ssize_t at, Py_ssize_t end, list payloads)
@cython.locals(data='const uint8_t*', at=Py_ssize_t, end=Py_ssize_t, index=Py_ssize_t, starts='int64_t*')
cpdef object record_starts(object records, Py_ssize_t count)
@cython.locals(data='const uint8_t*', at=Py_ssize_t, end=Py_ssize_t)
cpdef Py_ssize_t boundary_after(object records, Py_ssize_t start, Py_ssize_t size) except -1
