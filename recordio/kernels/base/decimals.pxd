cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from .memory cimport doubles_of

cdef int PLUS, MINUS, POINT, ZERO, SMALL_E
cdef uint64_t FULL_MANTISSA
cdef int64_t LARGEST_POWER, FEWEST_DIGITS, MOST_DIGITS, MOST_PLACES, NUMBER_SIZE
cdef object _power_table, _sign_table
cdef double* powers
cdef double* signs

cdef bint _is_digit(uint8_t byte) noexcept nogil
cdef double _scaled(double value, int64_t power) noexcept nogil

@cython.locals(negative=int, downwards=bint, start=Py_ssize_t, mantissa=uint64_t, power=int64_t,
               exponent=int64_t)
cdef Py_ssize_t read_decimal(const uint8_t* data, Py_ssize_t at, Py_ssize_t end, float* target) noexcept nogil
@cython.locals(digits=int64_t, end=Py_ssize_t, place=int64_t)
cdef Py_ssize_t _put_digits(uint8_t* target, Py_ssize_t at, uint64_t number, int64_t places) noexcept nogil
@cython.locals(places=int64_t, last=int64_t, number=int64_t)
cdef Py_ssize_t store_decimal(uint8_t* target, Py_ssize_t at, double value, float* scratch) noexcept nogil
