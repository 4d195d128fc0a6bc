cimport cython
from libc.stdint cimport uint8_t

from ..base.lines cimport BaseCutter, skip_bom
from ..base.memory cimport Buffer
from .json_strings cimport value_end

cdef class JsonCutter(BaseCutter):
    @cython.locals(lines=Py_ssize_t, at=Py_ssize_t)
    cdef int _cut(self, const uint8_t* data, Py_ssize_t size, bint final, Buffer spans) except -1 nogil
    @cython.locals(at=Py_ssize_t, is_item=bint, start=Py_ssize_t, end=Py_ssize_t, after=Py_ssize_t)
    cdef bint _cut_one(self, const uint8_t* data, Py_ssize_t size, bint final, Buffer spans) except -1 nogil
    @cython.locals(end=Py_ssize_t)
    cdef bint _cut_after_array(self, const uint8_t* data, Py_ssize_t at, Py_ssize_t size, bint final, Buffer spans) except -1 nogil

cdef Py_ssize_t _item_end(const uint8_t* data, Py_ssize_t at, Py_ssize_t size) noexcept nogil
cdef int _add_span(Buffer spans, Py_ssize_t start, Py_ssize_t end) except -1 nogil
cdef Py_ssize_t _skip_space(const uint8_t* data, Py_ssize_t at, Py_ssize_t size) noexcept nogil
