cimport cython
from libc.stdint cimport int32_t, uint8_t

from ..messages.decoder cimport FIRST_NAME_BIT
from ..base.memory cimport Buffer, fail
from ..messages.renderer cimport Renderer
from ..base.scans cimport check_utf8
from ..messages.spans cimport strayed_range, wrong_range, wrong_word
from ..messages.table cimport CELLS, HEAD, UNSET, Rows, Table

cdef class SentenceChecker(Renderer):
    cdef Buffer visits

    cdef int render(self) except -1 nogil
    @cython.locals(index=Py_ssize_t, name='int32_t*')
    cdef inline int _check_strings(self, Table table) except -1 nogil
    @cython.locals(text='const uint8_t*', size=Py_ssize_t, index=Py_ssize_t)
    cdef inline int _check_offsets(self, Table table) except -1 nogil
    @cython.locals(count=Py_ssize_t, roots=Py_ssize_t, attached=Py_ssize_t, word=Py_ssize_t, cycle=Py_ssize_t)
    cdef inline int _check_tree(self, Table table) except -1 nogil
    @cython.locals(first_visitor='int32_t*', start=Py_ssize_t, word=Py_ssize_t)
    cdef inline Py_ssize_t _find_cycle(self, Table table) except -2 nogil

@cython.locals(index=Py_ssize_t, row='int32_t*', place=Py_ssize_t)
cdef int _check_spans(const uint8_t* data, Rows rows, Py_ssize_t first) except -1 nogil
