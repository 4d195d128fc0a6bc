cimport cython
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy
from posix.unistd cimport pread

from ..base.memory cimport Buffer, blank_bytes, bytes_of, fail, int64s_of, room_in
from .framing cimport FRAMING, HEADER, header_is_intact, load32, load64, payload_checksum

cdef Py_ssize_t MAX_GAP, MAX_RUN

@cython.locals(count=Py_ssize_t)
cpdef Py_ssize_t range_count(object starts, object ends) except -1
@cython.locals(total=int64_t, index=Py_ssize_t)
cdef int64_t total_size(const int64_t* starts, const int64_t* ends, Py_ssize_t count, int64_t limit) except -1 nogil
@cython.locals(count=Py_ssize_t, first='int64_t*', last='int64_t*', data='const uint8_t*', out='uint8_t*',
               index=Py_ssize_t)
cpdef bytes copy_ranges(object buffer, object starts, object ends)
@cython.locals(count=Py_ssize_t, first='int64_t*', last='int64_t*', out='uint8_t*', run=Buffer, start=int64_t, index=Py_ssize_t,
               stop=Py_ssize_t)
cpdef bytes read_ranges(int descriptor, int64_t size, object starts, object ends)
@cython.locals(data='uint8_t*', end=int64_t, count=Py_ssize_t, is_whole=bint, header='uint8_t*')
cpdef tuple read_payload(int descriptor, int64_t start, Py_ssize_t length, Buffer after)
@cython.locals(stop=Py_ssize_t)
cdef Py_ssize_t _run_end(const int64_t* starts, const int64_t* ends, Py_ssize_t index, Py_ssize_t count) noexcept nogil
@cython.locals(later=Py_ssize_t)
cdef bint _is_seamless(const int64_t* starts, const int64_t* ends, Py_ssize_t index, Py_ssize_t stop) noexcept nogil
@cython.locals(count=Py_ssize_t)
cdef int _read(int descriptor, int64_t start, int64_t end, uint8_t* out) except -1 nogil
