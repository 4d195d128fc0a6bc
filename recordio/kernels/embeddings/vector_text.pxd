cimport cython
from libc.stdint cimport int64_t, uint8_t

from ..base.decimals cimport LARGEST_POWER, NUMBER_SIZE, powers, read_decimal, signs, store_decimal
from ..base.memory cimport Buffer, bytes_of, fail, find_byte, floats_of, int64_zeros, int64s_of
from ..base.terms cimport packed_count, packed_size
from .vector_rows cimport row_count

cdef int NEWLINE, RETURN, SPACE, MINUS

cdef bint _is_blank(uint8_t byte) noexcept nogil
cdef Py_ssize_t _skip(const uint8_t* data, Py_ssize_t at, Py_ssize_t end, bint blanks) noexcept nogil
cdef Py_ssize_t _skip_back(const uint8_t* data, Py_ssize_t start, Py_ssize_t at, bint blanks) noexcept nogil
@cython.locals(column=Py_ssize_t)
cdef bint _read_vector(const uint8_t* data, Py_ssize_t at, Py_ssize_t end, float* row,
                       Py_ssize_t dims) noexcept nogil
@cython.locals(word=Py_ssize_t, word_end=Py_ssize_t, vector=Py_ssize_t, _=Py_ssize_t)
cdef bint _read_line(const uint8_t* data, Py_ssize_t start, Py_ssize_t end, float* row, Py_ssize_t dims,
                     Buffer words) except -1 nogil
@cython.locals(data='const uint8_t*', values='float*', numbers='int64_t*', limit=Py_ssize_t, words=Buffer,
               offsets='int64_t*', count=Py_ssize_t, line=Py_ssize_t, line_end=Py_ssize_t)
cpdef tuple read_rows(object buffer, Py_ssize_t start, Py_ssize_t end, object matrix, Py_ssize_t dims,
                      object lines)

@cython.locals(data='const uint8_t*', text_size=Py_ssize_t, starts='int64_t*', row='float*', count=Py_ssize_t,
               scratch='float*', out=Buffer, index=Py_ssize_t, size=Py_ssize_t, target='uint8_t*',
               at=Py_ssize_t, column=Py_ssize_t, negative=int, value=double)
cpdef bytes write_rows(bytes text, object offsets, object matrix, Py_ssize_t dims)
