cimport cython
from libc.stdint cimport int32_t, int64_t

from ..base.memory cimport Buffer, fail, int32s_of, int64_zeros, int64s_of
from ..base.terms cimport packed_count, packed_size

@cython.final
cdef class PieceRows:
    cdef tuple storage
    cdef const int32_t* term_ids
    cdef const int32_t* frame
    cdef const int64_t* term_splits
    cdef const int64_t* terms
    cdef int64_t* firsts
    cdef int64_t* counts
    cdef Py_ssize_t term_id_count, term_count, prefix_size, suffix_size, room, id_count
    cdef readonly object ids, first_pieces, piece_counts
    cdef readonly Buffer first_words, row_splits, word_splits, id_splits

    @cython.locals(word_count=Py_ssize_t, sentence_count=Py_ssize_t, bounds='const int64_t*', sentence=Py_ssize_t,
                   target='int32_t*')
    cpdef build(self, object words, object sentence_splits)
    @cython.locals(used=Py_ssize_t, word=Py_ssize_t, term=Py_ssize_t, start=Py_ssize_t, stop=Py_ssize_t,
                   count=Py_ssize_t)
    cdef int _cut(self, Py_ssize_t first, Py_ssize_t end) except -1 nogil
    cdef int _end_row(self, Py_ssize_t end_word, Py_ssize_t pieces) except -1 nogil
    @cython.locals(bounds='const int64_t*', row=Py_ssize_t, word=Py_ssize_t)
    cdef void _assemble(self, int32_t* target) noexcept nogil

@cython.locals(index=Py_ssize_t)
cdef int32_t* _copy(int32_t* target, const int32_t* source, Py_ssize_t count) noexcept nogil
