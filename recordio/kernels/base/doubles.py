"""Doubles to and from decimal text, exactly and without the GIL.

Reading is Eisel and Lemire's method, and writing is Giulietti's Schubfach. Both multiply by the first 128 bits of a
power of ten, which `tens` holds as a high and a low word for each exponent from LEAST_POWER to MOST_POWER. A double
travels as its 64 bits. Writing takes less than DOUBLE_ROOM bytes.
"""

from __future__ import annotations

from array import array

import cython

if not cython.compiled:
    from .decimals import powers
    from .memory import uint64s_of
    from .pointers import Bytes, memcpy, memmove, memset

DOUBLE_ROOM = 32
LEAST_POWER, MOST_POWER = -326, 326
EXACT_POWER = 22  # a double holds the powers of ten up to this one,
WHOLE_POWER = 55  # and 128 bits hold them up to this one
HIDDEN_BIT = 1 << 52
INFINITY_BITS = 0x7FF << 52
WORD = (1 << 64) - 1
ZEROS = int.from_bytes(b"00000000")


def _table_of_tens() -> array[int]:
    table = array("Q")
    for exponent in range(LEAST_POWER, MOST_POWER + 1):
        power = int("1" + "0" * abs(exponent))
        top = (
            (power << 128) >> power.bit_length()
            if exponent >= 0
            else (1 << power.bit_length() + 127) // power
        )
        table.extend(divmod(top, 1 << 64))
    return table


_ten_table = _table_of_tens()
tens = uint64s_of(_ten_table)


def bits_of(value: float) -> int:
    if not cython.compiled:
        return memoryview(array("d", [value])).cast("B").cast("Q")[0]
    bits = 0
    memcpy(cython.address(bits), cython.address(value), 8)  # type: ignore[arg-type]
    return bits


def double_of(bits: int) -> float:
    if not cython.compiled:
        return memoryview(array("Q", [bits & WORD])).cast("B").cast("d")[0]
    value = 0.0
    memcpy(cython.address(value), cython.address(bits), 8)  # type: ignore[arg-type]
    return value


def single_bits_of(value: float) -> int:
    """The 32 bits of the nearest float."""
    if not cython.compiled:
        return memoryview(array("f", [value])).cast("B").cast("I")[0]
    single, bits = value, 0
    memcpy(cython.address(bits), cython.address(single), 4)  # type: ignore[arg-type]
    return bits


def narrowed(bits: int) -> int:
    """From a double's bits to those of the nearest float."""
    return single_bits_of(double_of(bits))


def widened(bits: int) -> int:
    """From a float's bits to those of the same double."""
    if not cython.compiled:
        return bits_of(memoryview(array("I", [bits])).cast("B").cast("f")[0])
    single = 0.0
    memcpy(cython.address(single), cython.address(bits), 4)  # type: ignore[arg-type]
    return bits_of(single)


def _high_product(left: int, right: int) -> int:
    product = left
    return product * right >> 64


def nearest_double(mantissa: int, power: int) -> float:
    """The double nearest to mantissa x 10^power, or -1 in the rare cases that take longer numbers."""
    if mantissa <= 2 * HIDDEN_BIT and -EXACT_POWER <= power <= EXACT_POWER:
        return mantissa / powers[-power] if power < 0 else mantissa * powers[power]
    bits = _nearest(mantissa, power)
    return double_of(bits) if bits else -1


def _nearest(mantissa: int, power: int) -> int:
    """The bits of mantissa x 10^power, or 0 where 128 bits do not tell, or it is no normal double."""
    if mantissa == 0 or not LEAST_POWER <= power <= MOST_POWER:
        return 0
    zeros = leading_zeros(mantissa) if cython.compiled else 64 - mantissa.bit_length()  # type: ignore[name-defined]  # noqa: F821
    mantissa <<= zeros
    ten = tens + 2 * (power - LEAST_POWER)
    product = mantissa
    product = product * ten[0] + _high_product(mantissa, ten[1])
    high, low = product >> 64, product & WORD
    top = high >> 63
    kept = high >> (top + 9)
    if (high & 0x1FF == 0x1FF and low >= WORD - 1) or (high & 0x1FF == 0 and low == 0 and kept & 3 == 1):
        return 0
    exponent = (217706 * power >> 16) + 1086 - zeros + cython.cast(cython.int, top)
    if not 0 < exponent < 0x7FE:
        return 0
    return (cython.cast(cython.ulonglong, exponent - 1) << 52) + (kept + 1 >> 1)  # a carry moves the exponent


def store_digits(target: Bytes, at: int, number: int) -> int:
    """Write a number of any length, eight digits at a time, and return where it ends. It needs DOUBLE_ROOM."""
    if number >= 100_000_000:
        at = store_digits(target, at, number // 100_000_000)
        _store_word(target + at, _eight_digits(number % 100_000_000) | ZEROS)
        return at + 8
    digits = _eight_digits(number)
    bits = digits | cython.cast(cython.ulonglong, 1) << 56
    unused = (trailing_zeros(bits) if cython.compiled else (bits & -bits).bit_length() - 1) >> 3  # type: ignore[name-defined]  # noqa: F821
    _store_word(target + at, (digits | ZEROS) >> 8 * unused)
    return at + 8 - unused


def _eight_digits(number: int) -> int:
    """A digit in each byte, the first in the lowest. Each step halves all parts at once."""
    fours = number // 10000 | number % 10000 << 32
    high = fours * 10486 >> 20 & cython.cast(cython.ulonglong, 0x7F0000007F)
    twos = high | fours - 100 * high << 16
    high = twos * 103 >> 10 & cython.cast(cython.ulonglong, 0x000F000F000F000F)
    return high | twos - 10 * high << 8


def _store_word(target: Bytes, word: int) -> None:
    for place in range(8):
        target[place] = word >> 8 * place & 0xFF


def store_double(target: Bytes, at: int, bits: int) -> int:
    """Write a finite double from 0 up as Python's `repr` does, and return where it ends."""
    if bits == 0:
        memcpy(target + at, b"0.0", 3)
        return at + 3
    fraction = bits & (HIDDEN_BIT - 1)
    exponent = bits >> 52
    mantissa = fraction | HIDDEN_BIT if exponent else fraction
    is_lopsided = fraction == 0 and exponent > 1  # the double below is nearer than the one above
    exponent = max(exponent, 1) - 1075
    power = (exponent * 1262611 - 524031 * is_lopsided) >> 22
    shift = exponent + (-power * 1741647 >> 19) + 1
    lower = _scaled(4 * mantissa - 2 + is_lopsided << shift, -power) + (mantissa & 1)
    upper = _scaled(4 * mantissa + 2 << shift, -power) - (mantissa & 1)
    middle = _scaled(4 * mantissa << shift, -power)
    digits = middle // 40
    if digits and (lower <= 40 * digits) != (40 * digits + 40 <= upper):
        return _store_scaled(target, at, digits + (lower > 40 * digits), power + 1)
    digits = middle // 4
    if (lower <= 4 * digits) != (4 * digits + 4 <= upper):
        return _store_scaled(target, at, digits + (lower > 4 * digits), power)
    return _store_scaled(target, at, digits + (middle + (digits & 1) > 4 * digits + 2), power)


def _scaled(value: int, power: int) -> int:
    """value x 10^power in the table's scale, with the lowest bit set if that is not whole."""
    ten = tens + 2 * (power - LEAST_POWER)
    product = value
    product = product * ten[0] + _high_product(value, ten[1] + (not 0 <= power <= WHOLE_POWER))
    return product >> 64 | (product & WORD > 1)


def _store_scaled(target: Bytes, at: int, digits: int, power: int) -> int:
    """Write digits x 10^power."""
    while digits % 10000 == 0:
        digits //= 10000
        power += 4
    while digits % 10 == 0:
        digits //= 10
        power += 1
    target += at
    count = store_digits(target, 0, digits)
    point = count + power
    if not -4 < point <= 16:
        memmove(target + 2, target + 1, count - 1)
        target[1] = ord(".")
        count += count > 1
        memcpy(target + count, b"e-0" if point < 0 else b"e+0", 3)
        power = 1 - point if point < 0 else point - 1
        return at + store_digits(target, count + 2 + (power < 10), power)
    if point <= 0:
        memmove(target + 2 - point, target, count)
        memcpy(target, b"0.000", 2 - point)
        return at + count + 2 - point
    if power < 0:
        memmove(target + point + 1, target + point, -power)
        target[point] = ord(".")
        return at + count + 1
    memset(target + count, ord("0"), power + 2)
    target[point] = ord(".")
    return at + point + 2
