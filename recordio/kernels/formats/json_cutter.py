"""Cutting JSON that is not an object on each line: arrays of objects, and objects that span lines.

A cut starts between two records, where the next byte tells all that matters: after `[` or `,` comes an item of an
array, which is a record only once the `,` or `]` after it is in sight. Every look at a byte is compared with `size`.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from ..base.lines import BaseCutter, skip_bom
    from ..base.memory import Buffer
    from ..base.pointers import Bytes
    from .json_strings import value_end


class JsonCutter(BaseCutter):
    """For the parser to refuse, what is no object is a record too, and an array that never closes has an empty one."""

    def _cut(self, data: Bytes, size: int, final: bool, spans: Buffer) -> int:
        self.stop = 0
        while self.stop < size and self._cut_one(data, size, final, spans):
            pass
        lines = 0
        for at in range(self.stop):
            lines += data[at] == ord("\n")
        self.line_count = lines
        return 0

    def _cut_one(self, data: Bytes, size: int, final: bool, spans: Buffer) -> bool:
        """Move `stop` on, or return False if that takes more data."""
        at = _skip_space(data, skip_bom(data, self.stop, size), size)
        if at == size:
            self.stop = size
            return True
        if data[at] == ord("]"):
            return self._cut_after_array(data, _skip_space(data, at + 1, size), size, final, spans)
        is_item = data[at] == ord("[") or data[at] == ord(",")
        start = _skip_space(data, at + is_item, size)
        if start < size and data[start] == ord("]") and data[at] == ord("["):
            self.stop = start
            return True
        end = _item_end(data, start, size)
        after = _skip_space(data, end, size) if is_item else end
        if end > size or (is_item and after == size):
            if not final:
                return False
            if start < end <= size:
                _add_span(spans, start, end)
                start = end
            _add_span(spans, start, size if end > size else start)
            self.stop = size
            return True
        if (
            is_item and data[after] != ord(",") and data[after] != ord("]")
        ):  # the parser is to see what follows
            after = end = _item_end(data, after, size)
            if end > size and not final:
                return False
        _add_span(spans, start, min(end, size))
        self.stop = min(after, size)
        return True

    def _cut_after_array(self, data: Bytes, at: int, size: int, final: bool, spans: Buffer) -> bool:
        """A further array is one record. As more items, it would lose what it groups."""
        end = value_end(data, at, size) if at < size and data[at] == ord("[") else at + (at == size)
        if end > size and not final:
            return False
        if at < min(end, size):
            _add_span(spans, at, min(end, size))
        self.stop = end - 1 if at < end <= size else min(end, size)
        return True


def _item_end(data: Bytes, at: int, size: int) -> int:
    """Where the value at `at` ends, or a place past `size`."""
    if at < size and (data[at] == ord("{") or data[at] == ord("[") or data[at] == ord('"')):
        return value_end(data, at, size)
    while at < size and data[at] != ord(",") and data[at] != ord("]") and data[at] != ord("\n"):
        at += 1
    return at + (at == size)


def _add_span(spans: Buffer, start: int, end: int) -> int:
    spans.add_int64(start)
    return spans.add_int64(end)


def _skip_space(data: Bytes, at: int, size: int) -> int:
    while at < size and (data[at] == ord(" ") or ord("\t") <= data[at] <= ord("\r")):
        at += 1
    return at
