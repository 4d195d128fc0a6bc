cimport cython
from libc.stdint cimport uint8_t

from .alignment cimport derive_text
from .lines cimport is_blank, skip_blanks, skip_bom
from .memory cimport fail, find_byte
from .parser cimport Parser, put_word
from .renderer cimport Renderer
from .schema cimport DERIVED_TAG, DOCID_TAG, TEXT_TAG
from .table cimport UNSET
from .wire cimport end_message, put_bytes

cdef class LineParser(Parser):
    @cython.locals(start=Py_ssize_t, end=Py_ssize_t)
    cdef int parse(self, const uint8_t* data, Py_ssize_t size) except -1 nogil

cdef class LineRenderer(Renderer):
    @cython.locals(text='const uint8_t*', size=Py_ssize_t)
    cdef int render(self) except -1 nogil
