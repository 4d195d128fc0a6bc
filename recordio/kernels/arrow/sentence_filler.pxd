cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from ..base.memory cimport Buffer, bytes_of
from ..messages.decoder cimport (
    FIRST_NAME_BIT, HAS_ARGUMENT, HAS_BOUNDARY, HAS_BREAK, HAS_COMMENT, HAS_EMPTY, HAS_HEAD, HAS_MORPHOLOGY,
    HAS_DOCID, HAS_RANGE, HAS_TEXT, Decoder,
)
from ..messages.table cimport (
    ARGUMENTS, ATTRIBUTES, CELLS, END, FEATS, FIRST, HEAD, LABEL, LAST, NAMED, START, UNSET, WORD, Rows, Table,
)
from ..messages.wire_tags cimport BREAK_TAG, TOKEN_TAG
from ..records.wire cimport Fields
from .builder cimport LISTS, STRUCTS, TEXTS, ArrayBuilder
from .filler cimport TableFiller

cdef int64_t NO_VALUE, SPACE_BREAK
cdef uint64_t HAS_WORD

cdef class SentenceFiller(TableFiller):
    cdef Table table
    cdef Decoder decoder
    cdef Fields sentence, token
    cdef Buffer morphology
    cdef list slot_names
    cdef uint64_t seen
    cdef bint has_empty_cells, has_derived_docids

    @cython.locals(table=Table, index=Py_ssize_t, span='int32_t*', start=Py_ssize_t)
    cdef int add_row(self, const uint8_t* data, Py_ssize_t size) except -1
    @cython.locals(slot=Py_ssize_t, index=Py_ssize_t, row='int32_t*', column=ArrayBuilder)
    cdef int _add_token_fields(self, Table table) except -1
    cdef int _add_other_lines(self, Table table) except -1
    @cython.locals(item=ArrayBuilder, words=Rows, place=Py_ssize_t, index=Py_ssize_t, cell='int32_t*')
    cdef int _add_cells(self, ArrayBuilder column, Table table, Py_ssize_t slot) except -1
    @cython.locals(index=Py_ssize_t, row='int32_t*')
    cdef int _add_morphology(self, ArrayBuilder item, Table table) except -1
    @cython.locals(cell=ArrayBuilder)
    cdef int _note_empty_cell(self, Py_ssize_t word, bytes name) except -1
    @cython.locals(level=int64_t)
    cdef int _add_breaks(self, ArrayBuilder column, Table table) except -1
    @cython.locals(node=ArrayBuilder, index=Py_ssize_t, row='int32_t*')
    cdef int _add_nodes(self, ArrayBuilder column, Rows rows) except -1
    @cython.locals(slot=Py_ssize_t, cell='const int32_t*')
    cdef int _add_node_fields(self, ArrayBuilder node, const int32_t* row) except -1
    @cython.locals(item=ArrayBuilder, index=Py_ssize_t)
    cdef int _add_spans(self, ArrayBuilder column, Rows spans, Py_ssize_t first, Py_ssize_t end) except -1
    cdef int _add_text(self, ArrayBuilder column, Py_ssize_t start, Py_ssize_t end) except -1

cdef ArrayBuilder _field(ArrayBuilder parent, bytes name)
@cython.locals(column=ArrayBuilder)
cdef ArrayBuilder _list(ArrayBuilder parent, bytes name)
@cython.locals(values='int64_t*', index=Py_ssize_t, value=int64_t)
cdef int _add_numbers(ArrayBuilder column, Rows words, Py_ssize_t place) except -1
