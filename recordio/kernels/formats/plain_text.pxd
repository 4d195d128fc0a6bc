cimport cython
from libc.stdint cimport uint8_t

from ..messages.alignment cimport derive_text
from ..base.lines cimport is_blank, skip_blanks, skip_bom
from ..base.memory cimport fail, find_byte
from ..messages.parser cimport Parser, put_word
from ..messages.renderer cimport Renderer
from ..messages.wire_tags cimport DERIVED_TAG, DOCID_TAG, TEXT_TAG
from ..messages.table cimport UNSET
from ..records.wire cimport end_message, put_bytes

cdef class LineParser(Parser):
    @cython.locals(start=Py_ssize_t, end=Py_ssize_t)
    cdef int parse(self, const uint8_t* data, Py_ssize_t size) except -1 nogil

cdef class LineRenderer(Renderer):
    @cython.locals(text='const uint8_t*', size=Py_ssize_t)
    cdef int render(self) except -1 nogil
