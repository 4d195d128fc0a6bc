cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from ..base.memory cimport Buffer, bytes_of, fail, int64_zeros, int64s_of
from .ngram_hashes cimport code_point_hash, fasttext_hash, murmur_hash
from ..base.terms cimport Terms, packed_count, packed_size

cdef int bucket, fasttext, explicit, floret, MOST_HASHES

cdef bint _continues(uint8_t byte) noexcept nogil

@cython.final
cdef class Subwords:
    cdef int scheme, hashes
    cdef int64_t min_n, max_n, first_row
    cdef uint64_t buckets, seed
    cdef bytes begin_mark, end_mark, index_storage
    cdef bint lone_marks
    cdef Terms listed
    cdef int64_t* indices
    cdef Py_ssize_t index_count

    @cython.locals(data='const uint8_t*', text_size=Py_ssize_t, starts='int64_t*', word_count=Py_ssize_t,
                   places='int64_t*', count=Py_ssize_t, begin='const uint8_t*', begin_size=Py_ssize_t,
                   end='const uint8_t*', end_size=Py_ssize_t, row_starts='int64_t*', found='int64_t*',
                   word=Buffer, out=Buffer, index=Py_ssize_t, place=int64_t, size=Py_ssize_t)
    cpdef tuple rows(self, object text, object offsets, object chosen)
    @cython.locals(start=Py_ssize_t, end=Py_ssize_t, n=int64_t)
    cdef int _add_word(self, const uint8_t* word, Py_ssize_t size, int64_t* found, Buffer out) except -1 nogil
    @cython.locals(count=int, number=int, term=Py_ssize_t)
    cdef int _add_ngram(self, const uint8_t* ngram, Py_ssize_t size, int64_t n, int64_t* found,
                        Buffer out) except -1 nogil
