"""Rows with any separator, with quotes, or side by side on a line, on the kernels for rows with tabs.

The parser rewrites a copy of the sentence byte for byte, so a fault's position holds for the original too.
The renderer rewrites each line of what the column renderer has made.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import cython

if not cython.compiled:
    from ..base.lines import OPENING, PRELUDE, skip_bom, trim_line_end
    from ..base.memory import Buffer, bytes_of, fail, find_byte
    from ..base.pointers import Bytes, memcpy, memset
    from .column_cutter import ColumnCutter
    from .column_parser import ColumnParser
    from .column_renderer import ColumnRenderer


class SeparatedParser(ColumnParser):
    """`unquote` gives a quoted row's cells with tabs between them, or no bytes if its quotes are wrong."""

    def __init__(self, layout: Any, unquote: Callable[[bytes], bytes]) -> None:
        super().__init__(layout)
        self.tabbed = Buffer()
        self.unquote = unquote

    def parse(self, data: Bytes, size: int) -> int:
        self.tabbed.size = 0
        self.tabbed.add(data, size)
        target = self.tabbed.data
        if self.layout.by_line:
            self._rewrite_items(target, size)
        at = size if self.layout.by_line else 0
        while at < size:
            newline = find_byte(data, at, size, ord("\n"))
            start = skip_bom(data, at, newline) if data[at] == 0xEF else at
            end = trim_line_end(data, start, newline)
            if start < end:
                self._rewrite_line(self.layout.cutter, data, target, start, end)
            at = newline + 1
        return ColumnParser.parse(self, target, size)

    def _rewrite_line(self, cutter: ColumnCutter, data: Bytes, target: Bytes, start: int, end: int) -> int:
        if cutter.is_header(data, start, end) or (cutter.is_sheet and cutter.is_empty_row(data, start, end)):
            memset(target + start, ord(" "), end - start)
        elif data[start] == ord("#") and cutter.is_comment(data, start, end):
            pass
        elif not cutter.quoted:
            self._split_around_word(target, start, end)
        else:
            separator, quotes = self.layout.file_separator, False
            for at in range(start, end):
                quotes |= data[at] == ord('"')
                target[at] = ord("\t") if data[at] == separator else data[at]
            if quotes:
                self._unquote(data, target, start, end)
        return 0

    def _rewrite_items(self, target: Bytes, size: int) -> None:
        """Give each of the items between spaces a line of its own."""
        start = 0
        for at in range(size + 1):
            if at == size or target[at] == ord(" ") or target[at] == ord("\t"):
                self._split_around_word(target, start, at)
                start = at + 1
                if at < size:
                    target[at] = ord("\n")

    def _split_around_word(self, target: Bytes, start: int, end: int) -> None:
        """Cells are split off at both ends, so that the word may hold the separator."""
        separator = self.layout.file_separator
        left = end - start if self.layout.has_arguments else self.layout.word_column
        while left > 0 and start < end:
            if target[start] == separator:
                target[start] = ord("\t")
                left -= 1
            start += 1
        left = self.layout.count - 1 - self.layout.word_column
        while left > 0 and start < end:
            end -= 1
            if target[end] == separator:
                target[end] = ord("\t")
                left -= 1

    def _unquote(self, data: Bytes, target: Bytes, start: int, end: int) -> int:
        """CRs, which are no data at the end of a line, take the place of the quotes."""
        row = self.unquote(data[start:end])
        size = len(row)
        if not 0 < size <= end - start:
            return fail(b"quotes", start, 0)
        memcpy(target + start, bytes_of(row), size)
        memset(target + start + size, ord("\r"), end - start - size)
        return 0


class SeparatedRenderer(ColumnRenderer):
    """`quote` is the reverse of `unquote`. With a sentence column, all blocks must go through one renderer."""

    def __init__(self, layout: Any, quote: Callable[[bytes], bytes]) -> None:
        super().__init__(layout)
        self.tabbed = Buffer()
        self.quote = quote

    def render(self) -> int:
        start = self.out.size
        ColumnRenderer.render(self)
        size = self.out.size - start
        self.tabbed.size = 0
        self.tabbed.add(self.out.data + start, size)
        self.out.size = start
        data = self.tabbed.data
        at = rows = 0
        is_divided = self.sentence_number == 1 or self.layout.cutter.sentence_column < 0
        while at < size:
            end = find_byte(data, at, size, ord("\n"))
            kind = self.layout.cutter.classify(data, at, end, True) if at < end else PRELUDE
            if not kind & PRELUDE:
                if (rows and kind & OPENING) or (rows == 0 and self._lacks_number()):
                    return fail(b"misread row", 0, rows)
                if not (rows or is_divided or kind & OPENING):
                    self.out.add_byte(ord("\n"))  # the sentence before has the same number
                self._put_separated(data + at, end - at, rows)
                rows += 1
            elif at < end and data[at] != ord("#"):
                self._put_separated(data + at, end - at, 0)
            elif at < end or not (self.layout.by_line or self.layout.cutter.sentence_column >= 0):
                self.out.add(data + at, end + 1 - at)
            is_divided |= kind & OPENING != 0
            at = end + 1
        self.out.data[self.out.size - 1] = ord("\n")
        return 0

    def _lacks_number(self) -> bool:
        """For the row that was classified last."""
        return (
            self.layout.cutter.sentence_column >= 0
            and self.layout.cutter.cell_start == self.layout.cutter.cell_end
        )

    def _put_separated(self, line: Bytes, size: int, word: int) -> int:
        self.out.reserve(size + 1)
        target = self.out.data + self.out.size
        separator = self.layout.file_separator
        column, marked = 0, False
        for at in range(size):
            byte = line[at]
            target[at] = separator if byte == ord("\t") else byte
            if byte == ord("\t"):
                column += 1
            elif self.layout.cutter.quoted:
                marked |= (byte == separator) | (byte == ord('"'))
            elif byte == separator and separator != ord(" "):
                marked |= column != self.layout.word_column or self.layout.has_arguments
            else:
                marked |= self.layout.by_line and (byte == ord(" ") or byte == ord("\r"))
        if marked and self.layout.cutter.quoted:
            return self._put_quoted(line, size)
        if marked or (self.layout.cutter.is_sheet and self.layout.cutter.is_empty_row(target, 0, size)):
            return fail(b"delimiter in cell", 0, word)
        target[size] = ord(" ") if self.layout.by_line else ord("\n")
        self.out.size += size + 1
        return 0

    def _put_quoted(self, line: Bytes, size: int) -> int:
        row = self.quote(line[:size])
        return self.out.add(bytes_of(row), len(row))
