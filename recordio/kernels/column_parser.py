"""From a block of rows to a Sentence, for every column format.

A line of n bytes has at most n + 1 cells, and `starts` and `ends` get room for that many before it is split.
Every cell lies inside its line.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from .alignment import align, derive_text
    from .column_layout import HEAD_COLUMN, Layout, contradicts, docid_value, text_value
    from .lines import is_blank, parse_number, skip_blanks, skip_bom, trim_line_end
    from .memory import Buffer, fail, find_byte
    from .parser import Parser, encode
    from .pointers import Bytes, Integers
    from .table import ARGUMENTS, CELLS, FIRST, HEAD, LAST, LINE, NAMED, UNSET, WORD, Rows, Table


class ColumnParser(Parser):
    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        self.table = Table(layout.column_names)
        self.text = Buffer()
        self.cell_storage = Buffer()
        self.cell_room = 0

    def parse(self, data: Bytes, size: int) -> int:
        self.table.clear(data)
        self.in_body = False
        self.open_range = UNSET  # the last word of the latest range
        self.empty_run = 0  # empty nodes since the latest word
        at = 0
        while at < size:
            newline = find_byte(data, at, size, ord("\n"))
            start = at if self.in_body else skip_bom(data, at, newline)
            end = trim_line_end(data, start, newline)
            if not is_blank(data, start, end):
                self._read_line(data, start, end)
            at = newline + 1
        return self._finish(self.table)

    def _read_line(self, data: Bytes, start: int, end: int) -> int:
        if (
            self.layout.cutter.comments
            and data[start] == ord("#")
            and (self.layout.numbered or not self.in_body)
        ):
            if self.in_body:
                return fail(b"late comment", start, 0)
            return self._read_comment(self.table, start, end)
        if self.layout.cutter.is_boundary(data, start, end):
            if self.in_body:
                return self.table.after.add_span(start, end)
            return self.table.before.add_span(start, end)
        if self.table.after.count:
            return fail(b"inner boundary", self.table.after.row(0)[0], 0)
        self.in_body = True
        return self._read_row(data, start, end)

    def _read_comment(self, table: Table, start: int, end: int) -> int:
        if table.data[end - 1] == ord("\t") and self._split(table.data, start, end) == self.layout.count:
            while table.data[end - 1] == ord("\t"):  # a spreadsheet has padded it to the rows' width
                end -= 1
        if contradicts(self.layout, table.data, start, end):
            return fail(b"other columns", start, 0)
        value = docid_value(table.data, start, end)
        if value != UNSET and table.docid == UNSET:
            table.docid, table.docid_end = value, end
            return table.comments.add_span(start, value)
        value = text_value(table.data, start, end)
        if value != UNSET and table.text == UNSET:
            table.text, table.text_end = value, end
            return table.comments.add_span(start, value)
        return table.comments.add_span(start, end)

    def _split(self, data: Bytes, start: int, end: int) -> int:
        """Set `starts` and `ends`, and return the number of cells."""
        if end - start >= self.cell_room:
            self.cell_room = 2 * (end - start) + 1
            self.cell_storage.reserve(8 * self.cell_room)
            self.starts = self.cell_storage.int32s()
            self.ends = self.starts + self.cell_room
        ends = self.ends
        count = 0
        for at in range(start, end):  # no branch on the data: cells are too short to predict
            ends[count] = at
            count += data[at] == ord("\t")
        if count == 0 and self.layout.spaced_cells:
            return self._split_at_spaces(data, start, end)
        ends[count] = end
        self.starts[0] = start
        for column in range(count):
            self.starts[column + 1] = ends[column] + 1
        return count + 1

    def _split_at_spaces(self, data: Bytes, start: int, end: int) -> int:
        count = 0
        at = skip_blanks(data, start, end)
        while at < end:
            self.starts[count] = at
            while at < end and data[at] != ord(" "):
                at += 1
            self.ends[count] = at
            count += 1
            at = skip_blanks(data, at, end)
        return count

    def _read_row(self, data: Bytes, start: int, end: int) -> int:
        count = self._split(data, start, end)
        if count < self.layout.count or (count > self.layout.count and not self.layout.has_arguments):
            return fail(b"column count", start, count)
        row = self._add_row(self.table) if self.layout.numbered else self.table.words.add()
        row[LINE] = start
        for column in range(self.layout.count):
            self._read_cell(data, row, column)
        if count > self.layout.count:
            row[ARGUMENTS] = self.table.arguments.count
            for column in range(self.layout.count, count):
                if self.starts[column] == self.ends[column]:
                    return fail(b"empty cell", self.starts[column], column + 1)
                self.table.arguments.add_span(self.starts[column], self.ends[column])
            row[ARGUMENTS + 1] = self.table.arguments.count
        return 0

    def _read_cell(self, data: Bytes, row: Integers, column: int) -> int:
        place = self.layout.places[column]
        start = self.starts[column]
        end = self.ends[column]
        if start == end:
            if self.layout.cutter.terminator_size == 0:  # MeCab alone allows it
                return fail(b"empty cell", start, column + 1)
            unset = False
        else:
            unset = (end - start == 1) & (data[start] == ord("_"))
        if place == HEAD_COLUMN and not unset:
            row[HEAD] = parse_number(data, start, end)
            if row[HEAD] == UNSET:
                return fail(b"head", start, 0)
        elif place >= CELLS:
            unset = unset & self.layout.placeholder & (place != WORD) & (place < CELLS + 2 * NAMED)
            row[place] = UNSET if unset else start
            row[place + 1] = UNSET if unset else end
        return 0

    def _add_row(self, table: Table) -> Integers:
        """A row in `words`, `ranges` or `empties`, as the ID says, which must be the next in its sequence."""
        start = self.starts[self.layout.id_column]
        end = self.ends[self.layout.id_column]
        words = table.words.count
        if parse_number(table.data, start, end) == words + 1:
            self.empty_run = 0
            return table.words.add()
        mark = start
        while mark < end and table.data[mark] != ord("-") and table.data[mark] != ord("."):
            mark += 1
        first = parse_number(table.data, start, mark)
        second = parse_number(table.data, mark + 1, end)
        if first == UNSET or second == UNSET:
            fail(b"id", start, words + 1)
        if table.data[mark] == ord("-"):
            if first != words + 1 or second < first or self.open_range >= words:
                fail(b"range", start, words + 1)
            self.open_range = second - 1
            row = table.ranges.add()
            row[LAST] = second - 1
        else:
            self.empty_run += 1
            if first != words or second != self.empty_run:
                fail(b"empty node", start, words)
            if table.ranges.count and table.ranges.row(table.ranges.count - 1)[FIRST] == words:
                fail(b"empty node", start, words)
            row = table.empties.add()
        row[FIRST] = words
        return row

    def _finish(self, table: Table) -> int:
        if table.words.count == 0:
            return fail(b"no words", 0, 0)
        _check_references(table.words, table.words.count)
        _check_references(table.ranges, table.words.count)
        _check_references(table.empties, table.words.count)
        table.explicit_roots = True
        if table.text != UNSET:
            align(table, table.data + table.text, table.text_end - table.text)
            return encode(table, table.data + table.text, table.text_end - table.text, self.key, self.out)
        derive_text(table, self.layout.spaced_text, self.text)
        align(table, self.text.data, self.text.size)
        return encode(table, self.text.data, self.text.size, self.key, self.out)


def _check_references(rows: Rows, word_count: int) -> int:
    for index in range(rows.count):
        row = rows.row(index)
        if row[HEAD] > word_count:
            return fail(b"head range", row[LINE], row[HEAD])
        if row[LAST] >= word_count:
            return fail(b"range end", row[LINE], word_count)
    return 0
