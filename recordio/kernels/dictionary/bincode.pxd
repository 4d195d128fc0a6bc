cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from ..records.framing cimport load32, load64
from ..base.scans cimport check_utf8
from ..base.memory cimport bytes_of, doubles_of, fail, uint32s_of

cdef Py_ssize_t ID_SIZE, COUNT_SIZE, WEIGHT_SIZE

@cython.final
cdef class Cursor:
    cdef object view
    cdef const uint8_t* data
    cdef readonly Py_ssize_t at, end

    cpdef Py_ssize_t skip(self, Py_ssize_t size) except -1 nogil
    cpdef int64_t u32(self) except -1 nogil
    cpdef object u64(self)
    @cython.locals(start=Py_ssize_t, tag=uint32_t)
    cpdef int64_t tag(self, Py_ssize_t size, int64_t limit) except -1
    @cython.locals(start=Py_ssize_t, count=uint64_t)
    cpdef Py_ssize_t count(self, uint8_t least_item_size) except -1 nogil
    @cython.locals(number=int64_t)
    cdef int64_t id(self) except -1 nogil
    @cython.locals(start=Py_ssize_t)
    cdef Py_ssize_t skip_text(self) except -1 nogil
    @cython.locals(start=Py_ssize_t)
    cpdef bytes text(self)
    @cython.locals(count=Py_ssize_t, _=Py_ssize_t)
    cpdef Py_ssize_t skip_texts(self) except -1
    @cython.locals(largest=int64_t, _=Py_ssize_t)
    cpdef int64_t skip_names(self) except -1
    @cython.locals(ids=dict, _=Py_ssize_t)
    cpdef dict names(self)
    @cython.locals(data='const uint8_t*', start=Py_ssize_t, count=Py_ssize_t, at=Py_ssize_t, end=Py_ssize_t)
    cdef Py_ssize_t skip_optional_ids(self) except -1 nogil
    @cython.locals(count=Py_ssize_t, place=Py_ssize_t, ids='uint32_t*', tag=uint8_t)
    cpdef object optional_ids(self)
    @cython.locals(count=Py_ssize_t, start=Py_ssize_t, place=Py_ssize_t, weights='double*')
    cpdef object weights(self)
