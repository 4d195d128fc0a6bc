"""The lines of CNTK's text format, `[id] |name values |# comment`, and the sequences that they make up.

No function looks outside the span that it is given.
"""

from __future__ import annotations

from array import array
from typing import Any

import cython

if not cython.compiled:
    from ..base.lines import BaseCutter, skip_bom
    from ..base.memory import Buffer, bytes_of, fail, find_byte, uint32s_of, uint64s_of
    from ..base.pointers import Bytes, memcmp
    from ..messages.index_entries import hash_key
    from .corpus_index import Ranges

LARGEST_ID = 0xFFFFFFFFFFFFFFFF


def skip_space(data: Bytes, at: int, end: int) -> int:
    while at < end and (data[at] == ord(" ") or ord("\t") <= data[at] <= ord("\r")):
        at += 1
    return at


def is_digit(byte: int) -> bool:
    return ord("0") <= byte <= ord("9")


class SequenceCutter(BaseCutter):
    """Finds the sequences of a text. A sequence reaches up to the next one's first byte.

    It is one line if `by_line`, and otherwise starts where the id changes. One with no line that counts is
    left out. A line counts if it has the `main` stream, or without that, anything but an id and comments.
    """

    def __init__(self, prefix: int, main: bytes, by_line: bool, symbolic: bool) -> None:
        super().__init__()
        self.prefix = prefix
        self._main_name = main
        self.main = bytes_of(main)
        self.main_size = len(main)
        self.by_line = by_line
        self.symbolic = symbolic
        self.has_begun = False
        self.key = 0

    def _cut(self, data: Bytes, size: int, final: bool, spans: Buffer) -> int:
        self.stop = self.line_count = 0
        at = lines = first_id = first_id_end = 0
        first = -1  # where the open sequence starts
        has_samples = False
        while at < size:
            newline = find_byte(data, at, size, ord("\n"))
            if newline == size and not final:
                return 0
            line = skip_bom(data, at, newline)
            if first < 0 and not self.has_begun:
                line = skip_space(data, line, newline)
            body = self.id_end(data, line, newline)
            counts = self._counts(data, body, newline)
            if first < 0:
                opens = counts or body > line
            else:  # digits that run into the end of the file are no id
                opens = line < body < size and not self._same_id(data, first_id, first_id_end, line, body)
            if opens and first >= 0:
                if has_samples:
                    spans.add_int64(first)
                    spans.add_int64(at)
                self.stop, self.line_count, self.has_begun = at, lines, True
            if opens:
                first, has_samples = line, False
                first_id, first_id_end = self._skip_zeros(data, line, body), body
            has_samples = has_samples or counts
            at = min(newline + 1, size)
            lines += 1
            if first >= 0 and (self.by_line or (final and at == size)):
                if has_samples:
                    spans.add_int64(first)
                    spans.add_int64(at)
                first, self.has_begun = -1, True
            if first < 0:
                self.stop, self.line_count = at, lines
        return 0

    def _skip_zeros(self, data: Bytes, at: int, end: int) -> int:
        while not self.symbolic and at + 1 < end and data[at] == ord("0"):
            at += 1
        return at

    def _same_id(self, data: Bytes, one: int, one_end: int, other: int, other_end: int) -> bool:
        """`one` is past its leading zeros already, as it is compared with every line of its sequence."""
        other = self._skip_zeros(data, other, other_end)
        while one < one_end and other < other_end and data[one] == data[other]:  # too short for memcmp to pay
            one += 1
            other += 1
        return one == one_end and other == other_end

    def describe(self, text: Any, starts: Any, ends: Any, line: int) -> tuple[array[int], array[int]]:
        """The sample count and key of each sequence. `text` starts with line `line`, counting from 0."""
        ranges = Ranges(text, starts, ends)
        data = ranges.data
        result = array("I", [0]) * ranges.count, array("Q", [0]) * ranges.count
        samples = uint32s_of(result[0])
        keys = uint64s_of(result[1])
        at = 0
        with cython.nogil:
            for index in range(ranges.count):
                start, end = ranges.starts[index], ranges.ends[index]
                if self.by_line:
                    at = find_byte(data, at, end, ord("\n"))
                    while at < start:
                        line += 1
                        at = find_byte(data, at + 1, end, ord("\n"))
                    keys[index], samples[index] = line, 1
                else:
                    self.read_id(data, start, end)
                    keys[index], samples[index] = self.key, self._count_lines(data, start, end)
        return result

    def _count_lines(self, data: Bytes, at: int, end: int) -> int:
        count = 0
        while at < end:
            newline = find_byte(data, at, end, ord("\n"))
            count += self._counts(data, self.id_end(data, skip_bom(data, at, newline), newline), newline)
            at = newline + 1
        return count

    def id_end(self, data: Bytes, start: int, end: int) -> int:
        """Where the id of the line at `start` ends, which is `start` if it has none."""
        at = start
        if self.symbolic and at < end and data[at] != self.prefix:
            while at < end and skip_space(data, at, at + 1) == at:
                at += 1
        while not self.symbolic and at < end and is_digit(data[at]):
            at += 1
        return at

    def read_id(self, data: Bytes, start: int, end: int) -> int:
        """Set `key` to the id at `start`, or to its hash if it is symbolic, and return where it ends."""
        stop = self.id_end(data, start, end)
        if stop == start:
            return fail(b"no id", start, 0)
        if self.symbolic:
            self.key = hash_key(data, start, stop)
            return stop
        self.key = 0
        for at in range(start, stop):
            digit = data[at] - ord("0")
            if self.key > (LARGEST_ID - digit) // 10:
                return fail(b"large id", start, 0)
            self.key = 10 * self.key + digit
        return stop

    def name_end(self, data: Bytes, at: int, end: int) -> int:
        while at < end and ord(" ") < data[at] < 0x80 and data[at] != self.prefix:
            at += 1
        return at

    def _counts(self, data: Bytes, at: int, end: int) -> bool:
        at = skip_space(data, at, end)
        if at < end and data[at] != self.prefix:
            return True  # so that the parser gets to refuse it
        while at < end:
            name = at + 1
            if self.main_size == 0 and (name == end or data[name] != ord("#")):
                return True
            at = self.name_end(data, name, end)
            if at - name == self.main_size and memcmp(data + name, self.main, self.main_size) == 0:
                return True
            at = find_byte(data, at, end, self.prefix)
        return False
