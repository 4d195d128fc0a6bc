cimport cython
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy

from .json_schema cimport MAX_EXACT, PLAIN, QUOTED
from .json_strings cimport put_quoted
from ..base.doubles cimport DOUBLE_ROOM, store_double
from ..base.lines cimport store_number
from ..base.memory cimport Buffer, bytes_of, find_byte, floats_of, uint64s_of
from ..base.scans cimport is_utf8
from ..base.decimals cimport store_decimal

cdef Py_ssize_t NUMBER_ROOM

@cython.final
cdef class JsonOutput:
    cdef Buffer out
    cdef object _alive
    cdef uint64_t* bits
    cdef float* single

    cdef bint put_string(self, const uint8_t* data, Py_ssize_t size, Py_ssize_t style) except -1 nogil
    cdef int put_base64(self, const uint8_t* data, Py_ssize_t size) except -1 with gil
    @cython.locals(target='uint8_t*', at=Py_ssize_t)
    cdef bint put_integer(self, uint64_t magnitude, bint negative, Py_ssize_t style) except -1 nogil
    @cython.locals(fraction_width=int, one=uint64_t, negative=bint, magnitude=uint64_t, infinity=uint64_t, quoted=bint)
    cdef bint put_float(self, uint64_t bits, int width, Py_ssize_t style) except -1 nogil
    @cython.locals(target='uint8_t*', size=Py_ssize_t, at=Py_ssize_t)
    cdef int _put_single(self, uint64_t bits) except -1 nogil
    cdef int _put_double(self, uint64_t bits) except -1 nogil
    cdef int _put_bytes(self, bytes text) except -1
