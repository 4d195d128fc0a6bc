cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp

from ..base.memory cimport bytes_of, int32s_of

cdef Py_ssize_t SHAPE, FIRST_MEMBER, MEMBER_COUNT, TYPE_WIDTH
cdef Py_ssize_t NUMBER, WIRE, KIND, BITS, STYLE, LABEL, CHILD, NAME, NAME_SIZE, ALIAS, ALIAS_SIZE, MEMBER_WIDTH
cdef Py_ssize_t OBJECT, WRAPPER, OPAQUE
cdef Py_ssize_t SIGNED, UNSIGNED, ZIGZAG, BOOL, ENUM, FLOAT, TEXT, BASE64, MESSAGE
cdef Py_ssize_t STANDARD, PLAIN, QUOTED, SINGLE, LIST, PACKED, MAP, MAX_NESTING
cdef uint64_t MAX_EXACT

@cython.final
cdef class Schema:
    cdef object _alive
    cdef const int32_t* types
    cdef const int32_t* members
    cdef const uint8_t* names

    cdef const int32_t* type_of(self, const int32_t* member) noexcept nogil
    cdef const int32_t* member(self, const int32_t* owner, Py_ssize_t index) noexcept nogil
    @cython.locals(index=Py_ssize_t)
    cdef Py_ssize_t find_number(self, const int32_t* owner, int64_t number, Py_ssize_t guess) noexcept nogil
    @cython.locals(index=Py_ssize_t, _=Py_ssize_t, member='const int32_t*')
    cdef Py_ssize_t find_name(self, const int32_t* owner, const uint8_t* name, Py_ssize_t size, Py_ssize_t guess) noexcept nogil

cdef bint is_bytes_key(const uint8_t* name, Py_ssize_t size) noexcept nogil
