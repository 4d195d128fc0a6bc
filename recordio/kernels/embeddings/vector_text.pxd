cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from ..base.memory cimport Buffer, bytes_of, doubles_of, fail, find_byte, floats_of, int64_zeros, int64s_of
from ..base.terms cimport packed_count, packed_size
from .vector_rows cimport row_count

cdef int NEWLINE, RETURN, SPACE, PLUS, MINUS, POINT, ZERO, SMALL_E
cdef uint64_t FULL_MANTISSA
cdef int64_t LARGEST_POWER, FEWEST_DIGITS, MOST_DIGITS, MOST_PLACES, NUMBER_SIZE
cdef object _power_table, _sign_table
cdef double* powers
cdef double* signs

cdef bint _is_blank(uint8_t byte) noexcept nogil
cdef bint _is_digit(uint8_t byte) noexcept nogil
cdef Py_ssize_t _skip(const uint8_t* data, Py_ssize_t at, Py_ssize_t end, bint blanks) noexcept nogil
cdef Py_ssize_t _skip_back(const uint8_t* data, Py_ssize_t start, Py_ssize_t at, bint blanks) noexcept nogil
cdef double _scaled(double value, int64_t power) noexcept nogil

@cython.locals(negative=int, downwards=bint, start=Py_ssize_t, mantissa=uint64_t, power=int64_t,
               exponent=int64_t)
cdef Py_ssize_t read_decimal(const uint8_t* data, Py_ssize_t at, Py_ssize_t end, float* target) noexcept nogil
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

@cython.locals(digits=int64_t, end=Py_ssize_t, place=int64_t)
cdef Py_ssize_t _put_digits(uint8_t* target, Py_ssize_t at, uint64_t number, int64_t places) noexcept nogil
@cython.locals(places=int64_t, last=int64_t, number=int64_t)
cdef Py_ssize_t store_decimal(uint8_t* target, Py_ssize_t at, double value, float* scratch) noexcept nogil
@cython.locals(data='const uint8_t*', text_size=Py_ssize_t, starts='int64_t*', row='float*', count=Py_ssize_t,
               scratch='float*', out=Buffer, index=Py_ssize_t, size=Py_ssize_t, target='uint8_t*',
               at=Py_ssize_t, column=Py_ssize_t, negative=int, value=double)
cpdef bytes write_rows(bytes text, object offsets, object matrix, Py_ssize_t dims)
