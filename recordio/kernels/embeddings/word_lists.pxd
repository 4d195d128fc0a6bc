cimport cython
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy

from ..records.framing cimport load32, store32
from ..base.memory cimport Buffer, bytes_of, find_byte, int64_zeros, int64s_of, writable_bytes_of
from ..base.terms cimport packed_count, packed_size

cdef Py_ssize_t LENGTH_SIZE
cdef uint8_t NEWLINE

@cython.locals(data='const uint8_t*', target='uint8_t*', counted=bint, space_ended=bint, text=Buffer,
               offsets='int64_t*', count=Py_ssize_t, word=int64_t, word_end=int64_t, payload=int64_t)
cpdef tuple split_entries(object buffer, Py_ssize_t start, Py_ssize_t end, int layout, Py_ssize_t limit,
                          object payloads, Py_ssize_t payload_size)
@cython.locals(data='const uint8_t*', text_size=Py_ssize_t, starts='int64_t*', count=Py_ssize_t,
               source='const uint8_t*', payload_size=Py_ssize_t, counted=bint, space_ended=bint, out=Buffer,
               index=Py_ssize_t, size=Py_ssize_t)
cpdef bytes join_entries(bytes text, object offsets, int layout, object payloads)
