"""Vectors as text: on each line a word, then `dims` decimal numbers, with ASCII blanks between them.

The last `dims` fields are the vector, so a word may hold blanks. Every loop over a line stops at that
line's end, and a row is written only while the matrix has room for a whole one.
"""

from __future__ import annotations

from array import array
from typing import Any

import cython

if not cython.compiled:
    from ..base.memory import Buffer, bytes_of, doubles_of, fail, find_byte, floats_of, int64_zeros, int64s_of
    from ..base.pointers import Bytes, Floats
    from ..base.terms import packed_count, packed_size
    from .vector_rows import row_count

NEWLINE, RETURN, SPACE, PLUS, MINUS, POINT, ZERO, SMALL_E = b"\n\r +-.0e"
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


def _is_blank(byte: int) -> bool:
    return byte == 32 or 9 <= byte <= 13  # space, and tab to carriage return


def _is_digit(byte: int) -> bool:
    return 48 <= byte <= 57


def _skip(data: Bytes, at: int, end: int, blanks: bool) -> int:
    """Pass blanks, or else all but blanks."""
    while at < end and _is_blank(data[at]) == blanks:
        at += 1
    return at


def _skip_back(data: Bytes, start: int, at: int, blanks: bool) -> int:
    while at > start and _is_blank(data[at - 1]) == blanks:
        at -= 1
    return at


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


def _read_vector(data: Bytes, at: int, end: int, row: Floats, dims: int) -> bool:
    """Whether data[at:end] is exactly `dims` numbers, which then are in `row`."""
    for column in range(dims):
        at = _skip(data, at, end, True)
        if at == end:
            return False
        at = read_decimal(data, at, end, row + column)
        if at < 0 or (at < end and not _is_blank(data[at])):
            return False
    return _skip(data, at, end, True) == end


def _read_line(data: Bytes, start: int, end: int, row: Floats, dims: int, words: Buffer) -> bool:
    """Whether the line is a word and a vector, which then are in `words` and `row`."""
    word = _skip(data, start, end, True)
    word_end = _skip(data, word, end, False)
    if not _read_vector(data, word_end, end, row, dims):
        vector = end
        for _ in range(dims):
            vector = _skip_back(data, start, _skip_back(data, start, vector, True), False)
        if vector == start or not _read_vector(data, vector, end, row, dims):
            return False
        word_end = _skip_back(data, start, vector, True)
        if word_end == start:  # the word is itself blank, or empty
            word, word_end = start, vector - 1
        if find_byte(data, word, word_end, RETURN) < word_end:  # many lines, ended the old Mac way
            return False
    words.add(data + word, word_end - word)
    return True


def read_rows(
    buffer: Any, start: int, end: int, matrix: Any, dims: int, lines: Any
) -> tuple[int, int, bytes, array[int]]:
    """Parse lines into `matrix` until it is full, and note in `lines` (int64) which line each row was.

    Returns where it stopped, how many lines it passed, and the packed words. Blank lines are skipped.
    A bad line raises the Fault "line", with its start and its number. Lines count from 0.
    """
    data, values, numbers = bytes_of(buffer), floats_of(matrix), int64s_of(lines)
    start, end = max(start, 0), min(end, len(buffer))
    limit = min(row_count(matrix, dims), memoryview(lines).nbytes // 8)
    words = Buffer()
    result = int64_zeros(limit + 1)
    offsets = int64s_of(result)
    count = line = 0
    with cython.nogil:
        while start < end and count < limit:
            line_end = find_byte(data, start, end, NEWLINE)
            if _skip(data, start, line_end, True) < line_end:
                if not _read_line(data, start, line_end, values + count * dims, dims, words):
                    fail(b"line", start, line)
                numbers[count] = line
                count += 1
                offsets[count] = words.size
            line += 1
            start = min(line_end + 1, end)
    return start, line, words.take(), result[: count + 1]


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
    """Write the fewest digits that read back as `value`, a positive float, and return where they end.

    They are fewer than NUMBER_SIZE.
    """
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


def write_rows(text: bytes, offsets: Any, matrix: Any, dims: int) -> bytes:
    """A line for each packed word and its row. NaN and infinity raise the Fault "number", with the row."""
    data, text_size, starts, row = bytes_of(text), len(text), int64s_of(offsets), floats_of(matrix)
    count = min(packed_count(offsets), row_count(matrix, dims))
    one_float = array("f", [0])
    scratch = floats_of(one_float)
    out = Buffer()
    with cython.nogil:
        for index in range(count):
            size = packed_size(starts, index, text_size)
            out.add(data + starts[index], size)
            out.reserve(dims * NUMBER_SIZE)
            target, at = out.data, out.size
            for column in range(dims):
                negative = row[column] < 0
                value = row[column] * signs[negative]
                if not value < powers[LARGEST_POWER]:
                    fail(b"number", index, column)
                target[at] = SPACE
                target[at + 1] = MINUS
                at += 1 + negative
                at = store_decimal(target, at, value, scratch) if value else _put_digits(target, at, 0, 0)
            out.size = at
            out.add_byte(NEWLINE)
            row += dims
    return out.take()
