"""The loops around an index of text: checksums, counting words, parsing scattered records, DALI's lines.

Records are ranges of a text, in two int64 arrays. `Ranges` checks them all before any is looked at.
"""

from __future__ import annotations

from array import array
from typing import Any

import cython

if not cython.compiled:
    from ..base.lines import Cutter, is_blank, put_number, skip_blanks, skip_bom, trim_line_end
    from ..base.memory import Buffer, bytes_of, find_byte, int64_zeros, int64s_of, uint32s_of
    from ..base.pointers import Bytes
    from ..messages.parser import Parser
    from ..records.framing import payload_checksum
    from ..records.gather import range_count, total_size


class Ranges:
    """Range i is data[starts[i]:ends[i]], and together they have `size` bytes. The caller keeps the buffers alive."""

    def __init__(self, text: Any, starts: Any, ends: Any) -> None:
        self.count = range_count(starts, ends)
        self.data, self.starts, self.ends = bytes_of(text), int64s_of(starts), int64s_of(ends)
        self.size = total_size(self.starts, self.ends, self.count, len(text))


def span_sides(spans: Any, side: int, offset: int) -> array[int]:
    """The starts (side 0) or ends (side 1) of int64 pairs, moved by `offset`."""
    bounds = int64s_of(spans)
    count = memoryview(spans).nbytes // 16
    result = int64_zeros(count)
    places = int64s_of(result)
    for index in range(count):
        places[index] = offset + bounds[2 * index + (side & 1)]
    return result


def checksums_of(text: Any, starts: Any, ends: Any) -> array[int]:
    """The masked CRC of each range of `text`."""
    ranges = Ranges(text, starts, ends)
    result = array("I", [0]) * ranges.count
    values = uint32s_of(result)
    with cython.nogil:
        for index in range(ranges.count):
            start = ranges.starts[index]
            values[index] = payload_checksum(ranges.data + start, ranges.ends[index] - start)
    return result


def count_words(text: Any, starts: Any, ends: Any, cutter: Cutter, numbered: bool) -> array[int]:
    """The words of each line, or the rows of each block; if `numbered`, those that start with a plain number."""
    ranges = Ranges(text, starts, ends)
    result = array("I", [0]) * ranges.count
    words = uint32s_of(result)
    with cython.nogil:
        for index in range(ranges.count):
            start, end = ranges.starts[index], ranges.ends[index]
            if cutter.by_line:
                words[index] = _words_in_line(ranges.data, start, end)
            else:
                words[index] = _words_in_rows(ranges.data, start, end, cutter, numbered)
    return result


def _words_in_line(data: Bytes, start: int, end: int) -> int:
    words = 1 if start < end and not _is_gap(data[start]) else 0
    for at in range(start + 1, end):
        words += _is_gap(data[at - 1]) > _is_gap(data[at])
    return words


def _is_gap(byte: int) -> int:
    return (byte == ord(" ")) | (byte == ord("\t"))


def _words_in_rows(data: Bytes, at: int, end: int, cutter: Cutter, numbered: bool) -> int:
    words = 0
    while at < end:
        newline = find_byte(data, at, end, ord("\n"))
        line = at if words else skip_bom(data, at, newline)
        at = newline + 1
        if numbered:
            words += _starts_with_word_id(data, line, newline)
            continue
        line_end = trim_line_end(data, line, newline)
        if is_blank(data, line, line_end):
            continue
        if not cutter.is_prelude(data, line, line_end):
            words += 1
    return words


def _starts_with_word_id(data: Bytes, start: int, end: int) -> bool:
    if start < end and data[start] == ord(" "):
        start = skip_blanks(data, start, end)
    at = start
    while at < end and ord("0") <= data[at] <= ord("9"):
        at += 1
    return at > start and (at == end or data[at] <= ord(" "))


def parse_scattered(parser: Parser, text: bytes, starts: Any, ends: Any, key: bytes, numbers: Any) -> bytes:
    """Like `Parser.run`, for records whose int64 `numbers` need not follow each other."""
    ranges = Ranges(text, starts, ends)
    range_count(starts, numbers)
    parser.out.reserve(2 * ranges.size)
    keys = int64s_of(numbers)
    name = bytes_of(key)
    name_size = len(key)
    with cython.nogil:
        for index in range(ranges.count):
            parser._set_key(name, name_size, keys[index])
            parser._parse_one(ranges.data + ranges.starts[index], ranges.ends[index] - ranges.starts[index])
    return parser.take()


def dali_lines(starts: Any, ends: Any) -> bytes:
    """`<start> <size>` for each range."""
    count = range_count(starts, ends)
    first = int64s_of(starts)
    last = int64s_of(ends)
    out = Buffer()
    for index in range(count):
        put_number(out, first[index])
        out.add_byte(ord(" "))
        put_number(out, last[index] - first[index])
        out.add_byte(ord("\n"))
    return out.take()
