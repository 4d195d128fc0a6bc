cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from ..records.framing cimport FRAMING, HEADER, header_is_intact, load32, load64
from ..base.memory cimport Buffer, bytes_of, int64_zeros, int64s_of, uint32s_of
from .payloads cimport EXAMPLE, SENTENCE, SEQUENCE_EXAMPLE, classify
from .wire_tags cimport BEFORE_TAG, COMMENT_TAG, DOCID_TAG, KEY_TAG, TEXT_TAG, TOKEN_TAG, VALUE_TAG
from ..records.wire cimport FIXED32, FIXED64, GROUP_END, GROUP_START, LENGTH, MAX_DEPTH, VARINT, Fields

cdef uint64_t MULTIPLIER, ALL_BITS
cdef int BYTES_LIST, FLOAT_LIST, INT64_LIST

@cython.locals(state=uint64_t, at=Py_ssize_t, byte=uint64_t)
cdef uint64_t hash_key(const uint8_t* data, Py_ssize_t start, Py_ssize_t end) noexcept nogil
cpdef uint64_t symbolic_key(bytes key) except? 0
cpdef uint32_t docid_key(bytes docid) except? 0
@cython.locals(values='uint32_t*', digest=uint64_t, index=Py_ssize_t, count=Py_ssize_t)
cpdef uint64_t digest_of(object checksums) except? 0
@cython.locals(data='const uint8_t*', at=Py_ssize_t, length=uint64_t)
cpdef Py_ssize_t whole_records_end(object buffer, Py_ssize_t start, Py_ssize_t end, uint64_t limit) except -1
@cython.locals(found=uint8_t, at=Py_ssize_t, stop=Py_ssize_t)
cdef bint _lacks_our_tags(const uint8_t* data, Py_ssize_t start, Py_ssize_t end) noexcept nogil
cdef bint is_inner_markup(const uint8_t* data, Py_ssize_t at, Py_ssize_t end) noexcept nogil
cdef bint opens_document(const uint8_t* data, Py_ssize_t at, Py_ssize_t end) noexcept nogil
@cython.locals(total=Py_ssize_t, count=uint8_t, stop=Py_ssize_t, at=Py_ssize_t)
cdef Py_ssize_t _count_varints(const uint8_t* data, Py_ssize_t start, Py_ssize_t end) noexcept nogil

@cython.final
cdef class IndexEntries:
    cdef readonly Py_ssize_t count, sentences, with_feature
    cdef readonly object ends, samples, tokens, keys, checksums, documents
    cdef const uint8_t* data
    cdef const uint8_t* wanted
    cdef Buffer openers
    cdef bint is_opener
    cdef Py_ssize_t at, start, lists_end, name, name_size, steps, wanted_size, token_count, list_kind, list_size
    cdef uint64_t value
    cdef uint32_t key
    cdef Fields fields

    @cython.locals(at=Py_ssize_t, stop=Py_ssize_t, index=Py_ssize_t, ends='int64_t*', samples='uint32_t*',
                   tokens='uint32_t*', keys='uint32_t*', checksums='uint32_t*')
    cdef int _run(self, object records, Py_ssize_t size, int64_t offset) except -1
    @cython.locals(words=Py_ssize_t, docid=Py_ssize_t, docid_end=Py_ssize_t, tag=int64_t, kind=int,
                   is_marked=bint, values=Py_ssize_t)
    cdef Py_ssize_t _describe(self, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    @cython.locals(values=Py_ssize_t, map_end=Py_ssize_t, entry=Py_ssize_t, entry_end=Py_ssize_t)
    cdef Py_ssize_t _values_in(self, int64_t map_tag, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    @cython.locals(name=Py_ssize_t, size=Py_ssize_t)
    cdef bint _is_wanted(self, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    @cython.locals(earlier_steps=Py_ssize_t, stop=Py_ssize_t)
    cdef Py_ssize_t _values_of_entry(self, Py_ssize_t start, Py_ssize_t end, bint is_list) noexcept nogil
    @cython.locals(tag=int64_t, stop=Py_ssize_t)
    cdef void _merge_feature(self, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    cdef Py_ssize_t _values_of_field(self, int64_t tag) noexcept nogil
    @cython.locals(longest=Py_ssize_t, name=Py_ssize_t, size=Py_ssize_t)
    cdef Py_ssize_t _longest_list(self, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    cdef Py_ssize_t _longest_last_list(self, Py_ssize_t start, Py_ssize_t end) except -1 with gil
    @cython.locals(is_inside=bint, tag=int64_t)
    cdef bint _next_list(self, Py_ssize_t end) noexcept nogil
    @cython.locals(tag=int64_t, stop=Py_ssize_t)
    cdef void _read_list(self, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    @cython.locals(tag=int64_t)
    cdef bint _find(self, int64_t wanted, Py_ssize_t end) noexcept nogil
    @cython.locals(tag=int64_t)
    cdef inline int64_t _next_field(self, Py_ssize_t end) noexcept nogil
    @cython.locals(tag=int64_t)
    cdef bint _pass_group(self, int64_t opening, Py_ssize_t end, int depth) noexcept nogil
    @cython.locals(tag=int64_t, size=uint64_t)
    cdef inline int64_t _next_piece(self, Py_ssize_t end) noexcept nogil
    @cython.locals(shift=int, byte=uint64_t)
    cdef inline bint _read_varint(self, Py_ssize_t end) noexcept nogil
