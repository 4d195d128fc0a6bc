cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memmove, memset

from .decimals cimport powers
from .memory cimport uint64s_of

cdef extern from *:
    ctypedef unsigned long long uint128_t "unsigned __int128"
    int leading_zeros "__builtin_clzll"(unsigned long long value) noexcept nogil
    int trailing_zeros "__builtin_ctzll"(unsigned long long value) noexcept nogil

cdef Py_ssize_t DOUBLE_ROOM, LEAST_POWER, MOST_POWER, EXACT_POWER, WHOLE_POWER
cdef uint64_t HIDDEN_BIT, INFINITY_BITS, WORD, ZEROS
cdef object _ten_table
cdef const uint64_t* tens

@cython.locals(bits=uint64_t)
cdef uint64_t bits_of(double value) noexcept nogil
@cython.locals(value=double)
cdef double double_of(uint64_t bits) noexcept nogil
@cython.locals(single=float, bits=uint32_t)
cdef uint32_t single_bits_of(double value) noexcept nogil
cdef uint32_t narrowed(uint64_t bits) noexcept nogil
@cython.locals(single=float)
cdef uint64_t widened(uint32_t bits) noexcept nogil
@cython.locals(product=uint128_t)
cdef uint64_t _high_product(uint64_t left, uint64_t right) noexcept nogil

@cython.locals(bits=uint64_t)
cdef double nearest_double(uint64_t mantissa, int64_t power) noexcept nogil
@cython.locals(zeros=int, ten='const uint64_t*', product=uint128_t, high=uint64_t, low=uint64_t, top=uint64_t,
               kept=uint64_t, exponent=int64_t)
cdef uint64_t _nearest(uint64_t mantissa, int64_t power) noexcept nogil

@cython.locals(digits=uint64_t, bits=uint64_t, unused=int)
cdef Py_ssize_t store_digits(uint8_t* target, Py_ssize_t at, uint64_t number) noexcept nogil
@cython.locals(fours=uint64_t, high=uint64_t, twos=uint64_t)
cdef uint64_t _eight_digits(uint64_t number) noexcept nogil
@cython.locals(place=int)
cdef void _store_word(uint8_t* target, uint64_t word) noexcept nogil
@cython.locals(fraction=uint64_t, exponent=int64_t, mantissa=uint64_t, is_lopsided=bint, power=int64_t,
               shift=int, lower=uint64_t, upper=uint64_t, middle=uint64_t, digits=uint64_t)
cdef Py_ssize_t store_double(uint8_t* target, Py_ssize_t at, uint64_t bits) noexcept nogil
@cython.locals(ten='const uint64_t*', product=uint128_t)
cdef uint64_t _scaled(uint64_t value, int64_t power) noexcept nogil
@cython.locals(count=Py_ssize_t, point=Py_ssize_t)
cdef Py_ssize_t _store_scaled(uint8_t* target, Py_ssize_t at, uint64_t digits, int64_t power) noexcept nogil
