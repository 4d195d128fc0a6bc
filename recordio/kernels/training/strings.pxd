cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from ..records.framing cimport load64
from ..base.memory cimport Buffer, bytes_of, fail, int64_zeros, int64s_of
from ..base.terms cimport Terms

cdef int MEMO_BITS

@cython.final
cdef class Memo:
    cdef object storage
    cdef int64_t* pairs
    cdef int bits

    @cython.locals(mixed=uint64_t)
    cdef inline int64_t* pair_for(self, uint64_t key) noexcept nogil

@cython.final
cdef class Strings:
    cdef bytes text, span_storage
    cdef const uint8_t* data
    cdef int64_t* spans
    cdef Py_ssize_t text_size, first, stride, count

    @cython.locals(index=Py_ssize_t, at=Py_ssize_t)
    cdef int _check(self) except -1
    cdef inline const uint8_t* data_of(self, Py_ssize_t index) noexcept nogil
    @cython.locals(at=Py_ssize_t)
    cdef inline Py_ssize_t size_of(self, Py_ssize_t index) noexcept nogil
    @cython.locals(start=Py_ssize_t, size=int64_t)
    cdef inline int64_t short_key(self, Py_ssize_t index) noexcept nogil
    cpdef bytes item(self, Py_ssize_t index)
    @cython.locals(index=Py_ssize_t)
    cpdef list items(self)
    @cython.locals(ids='int64_t*', index=Py_ssize_t, size=Py_ssize_t, term=Py_ssize_t, memo=Memo, key=int64_t,
                   pair='int64_t*')
    cpdef object ids(self, Terms terms, int64_t first_id, int64_t unknown, int64_t missing)
    @cython.locals(numbers='int64_t*', index=Py_ssize_t, memo=Memo, key=int64_t, pair='int64_t*')
    cpdef object add_to(self, Terms terms)
    @cython.locals(text=Buffer, offsets=Buffer, filler='const uint8_t*', filler_size=Py_ssize_t, index=Py_ssize_t)
    cpdef tuple packed(self, bytes default)
    @cython.locals(text=Buffer, offsets=Buffer, index=Py_ssize_t)
    cpdef Strings lowered(self)
    @cython.locals(data='const uint8_t*', starts='int64_t*', offsets=Buffer, splits=Buffer, found='int64_t*',
                   total=Py_ssize_t, index=Py_ssize_t, at=Py_ssize_t)
    cpdef tuple characters(self)

@cython.locals(target='uint8_t*', at=Py_ssize_t)
cdef bint _add_lower_ascii(Buffer out, const uint8_t* data, Py_ssize_t size) except -1 nogil

@cython.final
cdef class Tally:
    cdef Terms terms
    cdef Buffer counts
    cdef Memo memo
    cdef int64_t* totals

    @cython.locals(index=Py_ssize_t)
    cpdef add(self, Strings strings)
    @cython.locals(index=Py_ssize_t)
    cpdef add_counted(self, Strings strings, object counts)
    @cython.locals(key=int64_t, pair='int64_t*')
    cdef inline int _count(self, Strings strings, Py_ssize_t index, int64_t times) except -1 nogil
