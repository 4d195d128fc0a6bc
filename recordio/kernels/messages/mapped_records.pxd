cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from ..records.framing cimport FRAMING, HEADER, header_is_intact, is_intact, load32, load64, payload_checksum
from ..records.sigbus cimport copy_guarded
from ..base.memory cimport Buffer, blank_bytes, bytes_of, int64s_of, room_in, uint32s_of
from .payloads cimport UNDECIDED, classify
from ..records.wire cimport Fields

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void* address) noexcept nogil

cdef Py_ssize_t MAX_SIZE, AHEAD, LINE_SIZE, PREFETCH_SIZE
cdef Buffer _frame

cdef class MappedFile:
    cdef object _alive
    cdef const uint8_t* data
    cdef int64_t* bounds
    cdef uint32_t* checksums
    cdef bint has_checksums
    cdef Py_ssize_t size, count, max_size

    @cython.locals(start=int64_t, size=int64_t, content='uint8_t*', frame='uint8_t*', expected=uint32_t, stored=uint32_t)
    cdef bytes payload(self, Py_ssize_t number)
    @cython.locals(start=int64_t, end=int64_t)
    cdef void fetch_ahead(self, Py_ssize_t number) noexcept

cdef class CompressedFile(MappedFile):
    cdef object _read

    @cython.locals(record=bytes, data='const uint8_t*', end=Py_ssize_t)
    cdef bytes payload(self, Py_ssize_t number)

cdef class MappedSequence:
    cdef object _alive, _parse
    cdef list _mapped
    cdef int64_t* _part_starts
    cdef int64_t* _chosen
    cdef Py_ssize_t _count, _start, _step, _file_count, _place
    cdef bint _has_chosen
    cdef int _kind
    cdef Fields _fields

    @cython.locals(number=Py_ssize_t, low=Py_ssize_t, high=Py_ssize_t, middle=Py_ssize_t)
    cdef Py_ssize_t _find(self, Py_ssize_t index) noexcept
    @cython.locals(number=Py_ssize_t, file=MappedFile, payload=bytes, kind=int)
    cdef object _quick_item(self, Py_ssize_t index)
    @cython.locals(wanted='int64_t*', count=Py_ssize_t, at=Py_ssize_t, number=Py_ssize_t, file=MappedFile, items=list)
    cpdef list _quick_items(self, object indices)
