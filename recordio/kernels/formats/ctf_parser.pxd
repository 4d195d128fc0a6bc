cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from .ctf_lines cimport SequenceCutter, is_digit, skip_space
from ..base.lines cimport skip_bom
from ..base.memory cimport Buffer, bytes_of, fail, find_byte, floats_of, uint64s_of
from ..messages.parser cimport MAX_SOURCE_SIZE, Parser
from ..messages.wire_tags cimport KEY_TAG, VALUE_TAG
from ..base.terms cimport Terms
from ..base.decimals cimport read_decimal
from ..records.wire cimport begin_message, end_message, length_tag, put_bytes, put_varint

cdef uint32_t CONTEXT_TAG, LISTS_TAG, ITEM_TAG, BYTES_TAG, FLOATS_TAG, INTEGERS_TAG
cdef int UNKNOWN, DENSE, SPARSE
cdef int KIND, DIMENSION, SEQUENCE, LINE, FIRST, LAST, STREAM_WIDTH, START, END, NEXT
cdef int64_t INDEX_LIMIT
cdef double TOO_LARGE

cdef class SequenceParser(Parser):
    cdef SequenceCutter syntax
    cdef Terms names
    cdef Buffer streams, samples, present
    cdef object _alive, _single
    cdef uint64_t* line_keys
    cdef float* single
    cdef const uint8_t* single_bytes
    cdef Py_ssize_t key_count, declared, sequence, dense_size
    cdef bint needs_all

    @cython.locals(number=Py_ssize_t, at=Py_ssize_t, newline=Py_ssize_t)
    cdef int parse(self, const uint8_t* data, Py_ssize_t size) except -1 nogil
    @cython.locals(context=Py_ssize_t, entry=Py_ssize_t, feature=Py_ssize_t, values=Py_ssize_t, packed=Py_ssize_t,
                   key=uint64_t, id_end=Py_ssize_t)
    cdef int _put_context(self, const uint8_t* data, Py_ssize_t size) except -1 nogil
    @cython.locals(at=Py_ssize_t, name=Py_ssize_t, values=Py_ssize_t)
    cdef int _read_line(self, const uint8_t* data, Py_ssize_t line, Py_ssize_t end) except -1 nogil
    @cython.locals(number=Py_ssize_t, stream='int64_t*', sample=Py_ssize_t)
    cdef int _add_sample(self, const uint8_t* data, Py_ssize_t line, Py_ssize_t name, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    @cython.locals(column=int)
    cdef int _add_stream(self, int64_t kind, int64_t dimension) except -1 nogil
    @cython.locals(stream='int64_t*', kind=int64_t)
    cdef int _put_stream(self, const uint8_t* data, Py_ssize_t number) except -1 nogil
    @cython.locals(row='int64_t*', at=Py_ssize_t)
    cdef int _kind_of(self, const uint8_t* data, Py_ssize_t sample, Py_ssize_t number) except -1 nogil
    @cython.locals(stream='int64_t*', entry=Py_ssize_t, name=Py_ssize_t, steps=Py_ssize_t, sample=Py_ssize_t,
                   row='int64_t*', feature=Py_ssize_t, values=Py_ssize_t, packed=Py_ssize_t)
    cdef int _put_list(self, const uint8_t* data, Py_ssize_t number, int64_t kind, uint32_t tag) except -1 nogil
    @cython.locals(count=int64_t)
    cdef int _put_dense(self, const uint8_t* data, Py_ssize_t at, Py_ssize_t end, int64_t dimension) except -1 nogil
    @cython.locals(start=Py_ssize_t, index=int64_t)
    cdef int _put_sparse(self, const uint8_t* data, Py_ssize_t at, Py_ssize_t end, int64_t dimension, uint32_t tag) except -1 nogil
    @cython.locals(at=Py_ssize_t)
    cdef Py_ssize_t _read_number(self, const uint8_t* data, Py_ssize_t start, Py_ssize_t end) except -1 nogil

cdef bint _is_sign(uint8_t byte) noexcept nogil
