"""Floats of 32 bits to and from decimal text. Reading stops at `end`, and writing takes less than NUMBER_SIZE."""

from __future__ import annotations

from array import array

import cython

if not cython.compiled:
    from .memory import doubles_of
    from .pointers import Bytes, Floats

PLUS, MINUS, POINT, ZERO, SMALL_E = b"+-.0e"
FULL_MANTISSA = 10**18  # one more digit still fits in 64 bits
LARGEST_POWER = 100  # any mantissa is beyond a float's range when scaled this far, up or down
FEWEST_DIGITS = 6  # every decimal this short survives as a float
MOST_DIGITS = 9  # every float survives as a decimal this long
MOST_PLACES = 14  # smaller numbers are written with an exponent
NUMBER_SIZE = 24  # room for a space and the longest number

_power_table = array("d", [float(10**power) for power in range(LARGEST_POWER + 1)])
powers = doubles_of(_power_table)
_sign_table = array("d", [1, -1])  # signs are random, so a branch on them would be mispredicted
signs = doubles_of(_sign_table)


def _is_digit(byte: int) -> bool:
    return 48 <= byte <= 57


def _scaled(value: float, power: int) -> float:
    """value x 10^power. Dividing is exact for longer than multiplying by a reciprocal."""
    if power < 0:
        return value / powers[min(-power, LARGEST_POWER)]
    return value * powers[min(power, LARGEST_POWER)]


def read_decimal(data: Bytes, at: int, end: int, target: Floats) -> int:
    """Store the number at `at`, which is before `end`, and return where it ends, or -1. It may be infinite."""
    negative = data[at] == MINUS
    at += negative | (data[at] == PLUS)
    start = at
    mantissa = power = 0
    while at < end and _is_digit(data[at]):
        if mantissa < FULL_MANTISSA:
            mantissa = 10 * mantissa + (data[at] - ZERO)
        else:
            power += 1
        at += 1
    if at < end and data[at] == POINT:
        at += 1
        start += 1
        while at < end and _is_digit(data[at]):
            if mantissa < FULL_MANTISSA:
                mantissa = 10 * mantissa + (data[at] - ZERO)
                power -= 1
            at += 1
    if at == start:
        return -1
    if at + 1 < end and data[at] | 32 == SMALL_E:  # in either case
        downwards = data[at + 1] == MINUS
        start = at = at + 1 + (downwards or data[at + 1] == PLUS)
        exponent = 0
        while at < end and _is_digit(data[at]):
            exponent = min(10 * exponent + (data[at] - ZERO), 1_000_000_000)
            at += 1
        if at == start:
            return -1
        power += -exponent if downwards else exponent
    target[0] = _scaled(mantissa, power) * signs[negative]
    return at


def _put_digits(target: Bytes, at: int, number: int, places: int) -> int:
    """Write number / 10^places, with at least one digit before the point, and return where it ends."""
    digits = places + 1
    while number >= powers[digits]:
        digits += 1
    end = at + digits + (places > 0)
    at = end
    for place in range(digits):
        if place == places and places:
            at -= 1
            target[at] = POINT
        at -= 1
        target[at] = ZERO + number % 10
        number //= 10
    return end


def store_decimal(target: Bytes, at: int, value: float, scratch: Floats) -> int:
    """Write the fewest digits that read back as `value`, a float from 0 up, and return where they end.

    They are fewer than NUMBER_SIZE.
    """
    if value == 0:
        return _put_digits(target, at, 0, 0)
    places = FEWEST_DIGITS
    while _scaled(value, places) >= powers[FEWEST_DIGITS]:
        places -= 1
    while _scaled(value, places) < powers[FEWEST_DIGITS - 1]:
        places += 1
    last = places + MOST_DIGITS - FEWEST_DIGITS
    while True:
        number = cython.cast(cython.longlong, _scaled(value, places) + 0.5)
        scratch[0] = _scaled(number, -places)
        if scratch[0] == value or places == last:
            break
        places += 1
    while number % 10 == 0 and places != 0:
        number //= 10
        places -= 1
    if 0 <= places <= MOST_PLACES:
        return _put_digits(target, at, number, places)
    at = _put_digits(target, at, number, 0)
    target[at] = SMALL_E
    target[at + 1] = MINUS if places > 0 else PLUS
    return _put_digits(target, at + 2, max(places, -places), 0)
