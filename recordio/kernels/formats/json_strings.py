"""JSON's strings: finding their ends, and their escapes in both directions.

Text is looked at eight bytes at a time, and only where eight are left before `end`. Words are copied whole, so room
is reserved for a word more than is kept. Half a surrogate pair is three bytes, as in Python's `surrogatepass`.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from ..base.memory import Buffer, bytes_of, fail
    from ..base.pointers import Bytes, memcpy

    ESCAPE_SIZE, WORD_SIZE = 6, 8  # of \u001f, and of a uint64

_LETTERS, _MEANINGS = b'"\\/bfnrt', b'"\\/\b\f\n\r\t'
# The byte that each letter after a backslash stands for, or 0.
_unescape_table = bytes(dict(zip(_LETTERS, _MEANINGS, strict=True)).get(_byte, 0) for _byte in range(256))
unescapes = bytes_of(_unescape_table)
# What follows the backslash in the escape of each byte, or 0 where none is needed.
_escape_table = (b"uuuuuuuubtnufr" + b"u" * 18 + b'\0\0"' + bytes(57) + b"\\").ljust(256, b"\0")
escapes = bytes_of(_escape_table)
_hex_table = b"0123456789abcdef"
hex_digits = bytes_of(_hex_table)
_hex_value_table = bytes(_hex_table.find(bytes([_byte]).lower()) & 0xFF for _byte in range(256))
hex_values = bytes_of(_hex_value_table)


def _special_bits(data: Bytes) -> int:
    """0 if none of eight bytes needs an escape. Otherwise the lowest set bit lies in the first that does."""
    if not cython.compiled:
        return sum(0x80 << 8 * place for place in range(WORD_SIZE) if escapes[data[place]])
    word = 0
    memcpy(cython.address(word), data, WORD_SIZE)  # type: ignore[arg-type]
    ones = cython.cast(cython.ulonglong, 0x0101010101010101)
    # Flipping this bit moves the quote next to the control characters, so that one subtraction finds both.
    return ((word ^ 2 * ones) - 0x21 * ones | (word ^ 0x5C * ones) - ones) & ~word & 0x80 * ones


def _plain_count(bits: int) -> int:
    return (trailing_zeros(bits) if cython.compiled else (bits & -bits).bit_length() - 1) >> 3  # type: ignore[name-defined]  # noqa: F821


def plain_end(data: Bytes, at: int, end: int) -> int:
    """The place of the next quote, backslash or control character, or `end`."""
    while end - at >= WORD_SIZE:
        if bits := _special_bits(data + at):
            return at + _plain_count(bits)
        at += WORD_SIZE
    while at < end and not escapes[data[at]]:
        at += 1
    return at


def _copy_plain(target: Bytes, data: Bytes, size: int) -> int:
    """Copy up to the next quote, backslash or control character, and return how far that is."""
    at = 0
    while size - at >= WORD_SIZE:
        bits = _special_bits(data + at)
        memcpy(target + at, data + at, WORD_SIZE)
        if bits:
            return at + _plain_count(bits)
        at += WORD_SIZE
    if at and not _special_bits(data + size - WORD_SIZE):
        memcpy(target + size - WORD_SIZE, data + size - WORD_SIZE, WORD_SIZE)
        return size
    while at < size and not escapes[data[at]]:
        target[at] = data[at]
        at += 1
    return at


def value_end(data: Bytes, at: int, end: int) -> int:
    """Where the string, array or object at `at` ends, going by quotes and brackets; or `end + 1` if it does not."""
    depth = 0
    while at < end:
        byte = data[at]
        at += 1
        if byte == ord('"'):
            at = plain_end(data, at, end)
            while at < end and data[at] != ord('"'):
                at = plain_end(data, min(at + 1 + (data[at] == ord("\\")), end), end)
            at += 1
        else:
            depth += (byte | 0x20 == ord("{")) - (byte | 0x20 == ord("}"))  # or the square ones
        if depth == 0:
            return at
    return end + 1


def unescape(data: Bytes, at: int, end: int, out: Buffer, takes_surrogates: bool) -> int:
    """Add the rest of a string to `out`, where it is never longer. Returns the place after its closing quote."""
    out.reserve(end - at)
    target, size = out.data, out.size
    while at < end and data[at] != ord('"'):
        if data[at] < ord(" "):
            return fail(b"json control", at, 0)
        if data[at] != ord("\\"):
            count = _copy_plain(target + size, data + at, end - at)
            size += count
            at += count
        elif at + 1 < end and unescapes[data[at + 1]]:
            target[size] = unescapes[data[at + 1]]
            size += 1
            at += 2
        else:
            point = _code_point(data, at, end)
            if point < 0 or (0xD800 <= point < 0xE000 and not takes_surrogates):
                return fail(b"json escape", at, 0)
            size = _store_utf8(target, size, point)
            at += 2 * ESCAPE_SIZE if point > 0xFFFF else ESCAPE_SIZE
    if at == end:
        return fail(b"json", at, ord('"'))
    out.size = size
    return at + 1


def _code_point(data: Bytes, at: int, end: int) -> int:
    unit = _code_unit(data, at, end)
    if 0xD800 <= unit < 0xDC00:
        low = _code_unit(data, at + ESCAPE_SIZE, end)
        if 0xDC00 <= low < 0xE000:
            return 0x10000 + (unit - 0xD800 << 10) + low - 0xDC00
    return unit


def _code_unit(data: Bytes, at: int, end: int) -> int:
    """The value of the \\uXXXX at `at`, or -1."""
    if end - at < ESCAPE_SIZE or data[at] != ord("\\") or data[at + 1] != ord("u"):
        return -1
    unit = seen = 0
    for place in range(2, ESCAPE_SIZE):
        unit = 16 * unit + hex_values[data[at + place]]
        seen |= hex_values[data[at + place]]
    return unit if seen < 16 else -1


def _store_utf8(target: Bytes, at: int, point: int) -> int:
    if point < 0x80:
        target[at] = point
        return at + 1
    if point < 0x800:
        target[at], target[at + 1] = 0xC0 | point >> 6, 0x80 | point & 0x3F
        return at + 2
    if point < 0x10000:
        target[at] = 0xE0 | point >> 12
    else:
        target[at], target[at + 1] = 0xF0 | point >> 18, 0x80 | point >> 12 & 0x3F
        at += 1
    target[at + 1], target[at + 2] = 0x80 | point >> 6 & 0x3F, 0x80 | point & 0x3F
    return at + 3


def put_quoted(out: Buffer, data: Bytes, size: int, has_surrogates: bool) -> int:
    """Write a string and its quotes. It leaves room for one more byte."""
    if out.size + ESCAPE_SIZE * size + 3 > out.capacity:
        out.reserve(ESCAPE_SIZE * size + 3)
    target, put = out.data, out.size + 1
    target[put - 1] = ord('"')
    at = 0
    while at < size:
        stop = _next_surrogate(data, at, size) if has_surrogates else size
        while at < stop:
            count = _copy_plain(target + put, data + at, stop - at)
            at += count
            put += count
            if at < stop:
                put = _store_escape(target, put, data[at])
                at += 1
        if at < size:
            put = _store_escape(target, put, 0xD000 | (data[at + 1] & 0x3F) << 6 | data[at + 2] & 0x3F)
            at += 3
    target[put] = ord('"')
    out.size = put + 1
    return 0


def _next_surrogate(data: Bytes, at: int, size: int) -> int:
    while at + 2 < size:
        if data[at] == 0xED and data[at + 1] & 0xE0 == 0xA0 and data[at + 2] & 0xC0 == 0x80:
            return at
        at += 1
    return size


def _store_escape(target: Bytes, at: int, unit: int) -> int:
    letter = escapes[unit] if unit < 0x80 else ord("u")
    target[at], target[at + 1] = ord("\\"), letter
    if letter != ord("u"):
        return at + 2
    for place in range(4):
        target[at + 2 + place] = hex_digits[unit >> 12 - 4 * place & 15]
    return at + ESCAPE_SIZE
