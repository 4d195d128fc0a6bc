cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from ..base.memory cimport bytes_of, int32s_of, int64s_of, writable_bytes_of

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void* address) noexcept nogil

cdef Py_ssize_t FILL_BYTES, ROWS_AHEAD, LARGE

@cython.final
cdef class Padder:
    cdef tuple storage
    cdef object make
    cdef const uint8_t* items
    cdef const int32_t* narrow_items
    cdef const uint8_t* padding
    cdef const int64_t* starts
    cdef const int64_t* sizes
    cdef bint widen
    cdef Py_ssize_t item_size, stored_size, item_count, row_count

    @cython.locals(target='uint8_t*', wide_target='int64_t*', size=Py_ssize_t)
    cpdef object pad(self, Py_ssize_t first, Py_ssize_t end, Py_ssize_t width)
    @cython.locals(numbers=Py_ssize_t, row=Py_ssize_t, start=Py_ssize_t, size=Py_ssize_t, place=Py_ssize_t)
    cdef int _lay_out(self, uint8_t* target, int64_t* wide_target, Py_ssize_t first, Py_ssize_t end,
                      Py_ssize_t width) except -1 nogil
    @cython.locals(done=Py_ssize_t, step=Py_ssize_t, most=Py_ssize_t)
    cdef void _fill(self, uint8_t* target, Py_ssize_t size) noexcept nogil

@cython.locals(index=Py_ssize_t)
cdef void _widen(int64_t* target, const int32_t* source, Py_ssize_t count) noexcept nogil
