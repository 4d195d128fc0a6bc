"""Vectors as text: on each line a word, then `dims` decimal numbers, with ASCII blanks between them.

The last `dims` fields are the vector, so a word may hold blanks. Every loop over a line stops at that
line's end, and a row is written only while the matrix has room for a whole one.
"""

from __future__ import annotations

from array import array
from typing import Any

import cython

if not cython.compiled:
    from ..base.decimals import LARGEST_POWER, NUMBER_SIZE, powers, read_decimal, signs, store_decimal
    from ..base.memory import Buffer, bytes_of, fail, find_byte, floats_of, int64_zeros, int64s_of
    from ..base.pointers import Bytes, Floats
    from ..base.terms import packed_count, packed_size
    from .vector_rows import row_count

NEWLINE, RETURN, SPACE, MINUS = b"\n\r -"


def _is_blank(byte: int) -> bool:
    return byte == 32 or 9 <= byte <= 13  # space, and tab to carriage return


def _skip(data: Bytes, at: int, end: int, blanks: bool) -> int:
    """Pass blanks, or else all but blanks."""
    while at < end and _is_blank(data[at]) == blanks:
        at += 1
    return at


def _skip_back(data: Bytes, start: int, at: int, blanks: bool) -> int:
    while at > start and _is_blank(data[at - 1]) == blanks:
        at -= 1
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
                at = store_decimal(target, at, value, scratch)
            out.size = at
            out.add_byte(NEWLINE)
            row += dims
    return out.take()
