"""Passes over every byte of a text. Most have no branch on the data, so that the C compiler vectorises them.

Each reads only the span that it is given.
"""

from __future__ import annotations

from array import array

import cython

if not cython.compiled:
    from .memory import Buffer, bytes_of, fail, int32s_of
    from .pointers import Bytes, Integers, memcpy, memset

MAX_BYTE_SUM = 240  # whole vectors, whose count fits the byte that it is summed in
STRETCH = 256

# For each byte, eight int32s that start with the places of its set bits; and their number.
_set_bits = array(
    "i", [place for byte in range(256) for place in sorted(range(8), key=lambda n: ~byte >> n & 1)]
)
_set_bit_counts = bytes(byte.bit_count() for byte in range(256))
set_bits, set_bit_counts = int32s_of(_set_bits), bytes_of(_set_bit_counts)


def check_utf8(data: Bytes, start: int, end: int) -> int:
    """Fail at the first invalid byte. `bytes.decode` would hold the GIL, and take longer than parsing."""
    return 0 if is_utf8(data + start, end - start) else _check_bytewise(data, start, end)


def is_utf8(data: Bytes, size: int) -> bool:
    """Text is taken in stretches, as most has long ones of ASCII."""
    at = seen = 0
    while at < size:
        stop = at + STRETCH if size - at >= 2 * STRETCH else size
        bits = _all_bits(data + at, stop - at) | (data[at - 1] if at else 0)
        if bits >= 0x80 and _stretch_breaks_utf8(data, max(at, 3), stop):
            return False
        seen |= bits
        at = stop
    if seen < 0x80:
        return True
    wrong = third = second = last = 0
    for at in range(min(3, size)):
        wrong |= _breaks_utf8(third, second, last, data[at])
        third, second, last = second, last, data[at]
    third, second = data[size - 3] if size > 2 else 0, data[size - 2] if size > 1 else 0
    return not (wrong | _breaks_utf8(third, second, data[size - 1], 0))


def _all_bits(data: Bytes, size: int) -> int:
    """0x80 if any byte has that bit. The last word overlaps the one before, which spares a loop over the rest."""
    bits = 0
    if size < 8:
        for at in range(size):
            bits |= data[at]
    else:
        bits = _eight_bytes(data + size - 8)
        for at in range(size // 8):
            bits |= _eight_bytes(data + 8 * at)
    return 0x80 if bits & cython.cast(cython.ulonglong, 0x8080808080808080) else 0


def _stretch_breaks_utf8(data: Bytes, start: int, end: int) -> bool:
    """Letters of up to three bytes need only half the work. `start` must be 3 or more."""
    if start >= end:
        return False
    wrong, least, most = 0, 0xFF, max(data[start - 3], data[start - 2], data[start - 1])
    for at in range(start, end):
        second, last, byte = data[at - 2], data[at - 1], data[at]
        twice = second + second & 0xFF
        wrong |= (last & last + last | second & twice & twice + twice) ^ byte & ~(byte + byte)
        barred = 0xED if byte & 0x20 else 0xE0  # before this byte, as a surrogate or overlong
        barred ^= last
        overlong = byte & 0xFE ^ 0xC0
        least = min(least, min(barred, overlong))
        most = max(most, byte)
    if most < 0xF0:
        return wrong >= 0x80 or least == 0
    wrong = 0
    for at in range(start, end):
        wrong |= _breaks_utf8(data[at - 3], data[at - 2], data[at - 1], data[at])
    return wrong != 0


def _check_bytewise(data: Bytes, start: int, end: int) -> int:
    """Check each place in turn, with ASCII on both sides of the span."""
    for at in range(start, end + 1):
        third = data[at - 3] if at - 3 >= start else 0
        second = data[at - 2] if at - 2 >= start else 0
        last = data[at - 1] if at > start else 0
        if _breaks_utf8(third, second, last, data[at] if at < end else 0):
            lead = at - (1 if last >= 0xC0 else 2 if second >= 0xE0 else 3 if third >= 0xF0 else 0)
            return fail(b"utf-8", lead, data[lead])
    return 0


def _breaks_utf8(third: int, second: int, last: int, byte: int) -> int:
    """Whether `byte` cannot follow the three before it."""
    must_continue = (last >= 0xC0) | (second >= 0xE0) | (third >= 0xF0)
    overlong = (byte & 0xFE == 0xC0) | (last == 0xE0) & (byte < 0xA0) | (last == 0xF0) & (byte < 0x90)
    surrogate = (last == 0xED) & (byte > 0x9F)
    too_large = (byte > 0xF4) | (last == 0xF4) & (byte > 0x8F)
    return must_continue ^ (byte & 0xC0 == 0x80) | overlong | surrogate | too_large


def count_delimiters(data: Bytes, start: int, end: int, separator: int) -> int:
    """The number of tabs, line feeds and `separator`s."""
    total = 0
    while start < end:
        count = 0
        stop = min(start + MAX_BYTE_SUM, end)
        for at in range(start, stop):
            count += (data[at] == separator) | (data[at] == ord("\t")) | (data[at] == ord("\n"))
        total += count
        start = stop
    return total


def find_delimiters(data: Bytes, size: int, scratch: Buffer, found: Buffer) -> int:
    """Fill `found` with int32s: a spare, the places of tabs and line feeds, and `size`, whose index it returns."""
    scratch.reserve(size + 8)
    found.reserve(4 * (size + 10))
    flags = scratch.data
    for at in range(size):
        flags[at] = (data[at] == ord("\t")) | (data[at] == ord("\n"))
    memset(flags + size, 0, 8)
    places = found.int32s() + 1
    offsets, counts = set_bits, set_bit_counts
    for at in range(0, size, 8):
        bits = _pack_flags(flags + at)
        _add_to_four(places, offsets + 8 * bits, at)  # whatever their number, which spares a guess
        count = counts[bits]
        if count > 4:
            _add_to_four(places + 4, offsets + 8 * bits + 4, at)
        places += count
    places[0] = size
    return places - found.int32s()


def _add_to_four(target: Integers, values: Integers, base: int) -> None:
    """All are loaded first, so that the C compiler makes one vector of them."""
    first, second, third, fourth = values[0], values[1], values[2], values[3]
    target[0], target[1], target[2], target[3] = first + base, second + base, third + base, fourth + base


def _pack_flags(flags: Bytes) -> int:
    """Eight bytes that are 0 or 1, as eight bits. The product moves bit 8n to bit 56 + n."""
    return _eight_bytes(flags) * cython.cast(cython.ulonglong, 0x0102040810204080) >> 56 & 0xFF


def _eight_bytes(data: Bytes) -> int:
    if not cython.compiled:
        return int.from_bytes(data[:8], "little")
    word = 0
    memcpy(cython.address(word), data, 8)  # type: ignore[arg-type]
    return word
