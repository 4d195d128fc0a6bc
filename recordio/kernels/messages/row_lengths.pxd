cimport cython
from libc.stdint cimport int64_t
from libc.string cimport memset

from ..base.memory cimport Buffer
from ..records.wire cimport LENGTH, begin_message, end_message, put_bytes, put_varint
from .row cimport BOOLEAN, DIGITS, END, INT64_LIST, KEY, LIST, TEXT, Row
from .row_paths cimport (
    ITEM_COUNT, ITEM_LENGTHS, ITEMS, LIST_DEPTH, LIST_ITEMS, PATH_WIDTH, VALUE_LENGTHS, NameTable, RowPaths,
)
from .wire_tags cimport KEY_TAG, VALUE_TAG

cdef Py_ssize_t UNCOUNTED, LENGTHS_PER_EVENT

@cython.final
cdef class RowLengths:
    cdef Row row
    cdef RowPaths paths
    cdef NameTable taken
    cdef Buffer counts, features, entries
    cdef Py_ssize_t budget

    @cython.locals(table='int64_t*', index=Py_ssize_t)
    cdef int begin(self) except -1 nogil
    @cython.locals(entry='int64_t*')
    cdef void _reset(self, Py_ssize_t path) noexcept nogil
    @cython.locals(path=Py_ssize_t)
    cdef bint _is_item(self, Py_ssize_t index) noexcept nogil
    @cython.locals(table='int64_t*', items=Py_ssize_t, outer=Py_ssize_t, start=Py_ssize_t)
    cdef int add_feature(self, Py_ssize_t path, bint holds_bytes) except -1 nogil
    @cython.locals(start=Py_ssize_t, count=Py_ssize_t)
    cdef Py_ssize_t _make_room(self, Py_ssize_t items) except -1 nogil
    @cython.locals(table='int64_t*', feature=Py_ssize_t, path=Py_ssize_t, level=Py_ssize_t, start=Py_ssize_t,
                   items=Py_ssize_t)
    cdef int finish(self) except -1 nogil
    @cython.locals(table='int64_t*', counts='int64_t*', index=Py_ssize_t, path=Py_ssize_t, kind=int,
                   entry='int64_t*', around=Py_ssize_t, start=Py_ssize_t)
    cdef void _count(self) noexcept nogil
    @cython.locals(entry=Py_ssize_t, feature=Py_ssize_t, values=Py_ssize_t, packed=Py_ssize_t, counts='int64_t*',
                   index=Py_ssize_t)
    cdef int _put(self, Py_ssize_t name, Py_ssize_t start, Py_ssize_t count) except -1 nogil
