cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

from ..records.framing cimport begin_record, end_record
from ..base.lines cimport put_number
from ..base.scans cimport check_utf8
from ..base.memory cimport Buffer, bytes_of, fail, int64s_of
from .wire_tags cimport (
    AFTER_TAG, ARGUMENT_TAG, BEFORE_TAG, COLUMN_TAG, COMMENT_TAG, DERIVED_TAG, DOCID_TAG, EMPTY_TAG, END_TAG,
    FIRST_TAG, INNER_TAG, KEY_TAG, LAST_TAG, RANGE_TAG, ROOTS_TAG, START_TAG, TEXT_TAG, TOKEN_TAG,
    VALUE_TAG, WORD_TAG,
)
from .table cimport ARGUMENTS, CELLS, FIRST, LAST, NAMED, UNSET, Rows, Table
from .tokens cimport put_tokens
from ..records.wire cimport begin_message, end_message, put_bytes, put_integer

cdef Py_ssize_t MAX_SOURCE_SIZE

cdef class Parser:
    cdef Buffer out, key
    cdef public Py_ssize_t index
    cdef Py_ssize_t finished

    @cython.locals(data='const uint8_t*', bounds='int64_t*', size=Py_ssize_t, count=Py_ssize_t,
                   name='const uint8_t*', name_size=Py_ssize_t)
    cpdef void run(self, bytes text, object spans, bytes key, int64_t first) except *
    cdef int _set_key(self, const uint8_t* name, Py_ssize_t size, int64_t number) except -1 nogil
    @cython.locals(at=Py_ssize_t)
    cdef int _parse_one(self, const uint8_t* data, Py_ssize_t size) except -1 nogil
    cpdef bytes take(self)
    cdef int parse(self, const uint8_t* data, Py_ssize_t size) except -1 nogil

@cython.locals(index=Py_ssize_t, step=Py_ssize_t)
cdef int encode(Table table, const uint8_t* text, Py_ssize_t size, Buffer key, Buffer out) except -1 nogil
@cython.locals(index=Py_ssize_t, span='int32_t*')
cdef int _put_spans(Buffer out, uint32_t tag, const uint8_t* data, Rows spans, Py_ssize_t first, Py_ssize_t end) except -1 nogil
@cython.locals(index=Py_ssize_t, row='int32_t*', at=Py_ssize_t)
cdef int _put_nodes(Buffer out, uint32_t tag, Table table, Rows rows) except -1 nogil
@cython.locals(at=Py_ssize_t, slot=Py_ssize_t, cell='const int32_t*', name='int32_t*',
               entry=Py_ssize_t)
cdef int _put_whole_tokens(Buffer out, uint32_t tag, Table table, const int32_t* row, Py_ssize_t count) except -1 nogil
@cython.locals(at=Py_ssize_t)
cdef Py_ssize_t put_word(Buffer out, const uint8_t* text, Py_ssize_t start, Py_ssize_t end) except -1 nogil
cdef int put_offsets(Buffer out, Py_ssize_t start, Py_ssize_t end) except -1 nogil
