cimport cython
from libc.stdint cimport uint8_t, uint64_t

from ..base.doubles cimport INFINITY_BITS, double_of, read_double
from ..base.memory cimport fail
from ..base.terms cimport Terms
from ..messages.example_values cimport as_signed
from ..messages.row cimport DIGITS, MAX_ROW_DEPTH, TEXT, Row
from ..messages.row_encoder cimport RowEncoder
from ..records.wire cimport ALL_BITS
from .json_input cimport FRACTIONAL, LONG_WHOLE, SHORT_WHOLE, JsonInput
from .json_parser cimport JsonParser
from .json_schema cimport Schema, is_bytes_key

cdef uint64_t LEAST_MAGNITUDE

cdef class JsonRowParser(JsonParser):
    cdef bint takes_typed
    cdef Terms typed_keys
    cdef JsonInput input
    cdef readonly Row row
    cdef RowEncoder encoder

    cdef int parse(self, const uint8_t* data, Py_ssize_t size) except -1 nogil
    @cython.locals(more=bint, start=Py_ssize_t)
    cdef bint _is_typed(self, const uint8_t* data, Py_ssize_t size) except -1 nogil
    @cython.locals(more=bint)
    cdef inline int _read_members(self) except -1 nogil
    @cython.locals(byte=uint8_t, more=bint)
    cdef inline int _read_any(self) except -1 nogil
    @cython.locals(number=int, negative=bint, value=double, magnitude=uint64_t)
    cdef inline int _add_unquoted(self) except -1 nogil
    cdef int _add_word(self, bint negative) except -1 nogil
