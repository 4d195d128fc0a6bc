cimport cython
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcmp

from ..messages.decoder cimport HAS_TEXT
from ..base.lines cimport is_blank, put_number, skip_bom, starts_with, trim_line_end
from ..base.memory cimport Buffer, fail, find_byte
from ..messages.parser cimport Parser, put_word
from ..messages.renderer cimport Renderer
from ..messages.wire_tags cimport BREAK_TAG, DERIVED_TAG, DOCID_TAG, TEXT_TAG
from ..messages.table cimport HEAD, TAG, UNSET, WORD, Rows
from ..records.wire cimport end_message, put_bytes, put_integer

cdef int NO_BREAK, SPACE_BREAK

cdef class WordParser(Parser):
    cdef Buffer text

    @cython.locals(text='uint8_t*', length=Py_ssize_t, last=uint8_t, at=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t)
    cdef int parse(self, const uint8_t* data, Py_ssize_t size) except -1 nogil

cdef class CharacterParser(Parser):
    @cython.locals(start=Py_ssize_t, end=Py_ssize_t)
    cdef int parse(self, const uint8_t* data, Py_ssize_t size) except -1 nogil

cdef class SegmentParser(Parser):
    cdef Buffer text
    cdef Rows words

    @cython.locals(at=Py_ssize_t, newline=Py_ssize_t, text='const uint8_t*', index=Py_ssize_t, word='int32_t*',
                   start=Py_ssize_t, end=Py_ssize_t, token=Py_ssize_t)
    cdef int parse(self, const uint8_t* data, Py_ssize_t size) except -1 nogil
    @cython.locals(tab=Py_ssize_t, spaced=bint)
    cdef inline int _read_row(self, const uint8_t* data, Py_ssize_t start, Py_ssize_t end) except -1 nogil
    cdef inline int _add_word(self, const uint8_t* word, Py_ssize_t size) except -1 nogil

cdef class WordRenderer(Renderer):
    cdef uint8_t separator

    @cython.locals(line=Py_ssize_t, index=Py_ssize_t, row='int32_t*', start=Py_ssize_t, end=Py_ssize_t)
    cdef int render(self) except -1 nogil
    @cython.locals(data='const uint8_t*', target='uint8_t*', wrong=bint, at=Py_ssize_t, byte=uint8_t)
    cdef inline int _put_cell(self, Py_ssize_t start, Py_ssize_t end, Py_ssize_t index) except -1 nogil

cdef int _put_heading(Buffer out, Buffer key, const uint8_t* text, Py_ssize_t size) except -1 nogil
cdef Py_ssize_t _character_end(const uint8_t* data, Py_ssize_t start, Py_ssize_t end) noexcept nogil
