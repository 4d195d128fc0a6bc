"""From a block of rows to a Sentence, for every column format.

The places of all tabs and line feeds are found first, with the block's size after them. A line is then a run of
`ends`, one for each of its cells, so every cell lies inside its line.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from .alignment import align, derive_text
    from .column_layout import (
        ARGUMENT_COLUMN,
        HEAD_COLUMN,
        ID_COLUMN,
        Layout,
        contradicts,
        docid_value,
        text_value,
    )
    from .lines import is_blank, parse_number, skip_blanks, skip_bom, trim_line_end
    from .memory import Buffer, fail
    from .parser import Parser, encode
    from .pointers import Bytes, Integers
    from .scans import find_delimiters
    from .table import ARGUMENTS, FIRST, HEAD, LAST, LINE, UNSET, Rows, Table


class ColumnParser(Parser):
    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        self.table = Table(layout.column_names)
        self.text = Buffer()
        self.scratch, self.delimiters, self.spaces = Buffer(), Buffer(), Buffer()

    def parse(self, data: Bytes, size: int) -> int:
        self.table.clear(data, size)
        self.in_body = False
        self.open_range = UNSET  # the last word of the latest range
        self.empty_run = 0  # empty nodes since the latest word
        find_delimiters(data, size, self.scratch, self.delimiters)
        ends = self.delimiters.int32s()
        at = 0
        while at < size:
            tabs = 0
            while ends[tabs] < size and data[ends[tabs]] == ord("\t"):
                tabs += 1
            start = at if self.in_body else skip_bom(data, at, size)
            end = ends[tabs]
            at = end + 1
            if start < end and data[end - 1] == ord("\r"):
                end = ends[tabs] = trim_line_end(data, start, end)
            if start < end and (data[start] > ord(" ") or not is_blank(data, start, end)):
                self._read_line(data, start, ends, tabs + 1)
            ends += tabs + 1
        return self._finish(self.table)

    def _read_line(self, data: Bytes, start: int, ends: Integers, count: int) -> int:
        end = ends[count - 1]
        if (
            data[start] == ord("#")
            and self.layout.cutter.comments
            and (self.layout.numbered or not self.in_body)
        ):
            if self.in_body:
                return fail(b"late comment", start, 0)
            while count == self.layout.count and data[end - 1] == ord("\t"):
                end -= 1  # a spreadsheet has padded it to the rows' width
            return self._read_comment(self.table, start, end)
        if self.layout.cutter.boundary_size and self.layout.cutter.is_boundary(data, start, end):
            if self.in_body:
                return self.table.after.add_span(start, end)
            return self.table.before.add_span(start, end)
        if self.table.after.count:
            return fail(b"inner boundary", self.table.after.row(0)[0], 0)
        self.in_body = True
        if count == 1 and self.layout.spaced_cells:
            count = self._split_at_spaces(data, start, end)
            return self._read_row(data, start, self.spaces.int32s(), count, True)
        return self._read_row(data, start, ends, count, False)

    def _read_comment(self, table: Table, start: int, end: int) -> int:
        if contradicts(self.layout, table.data, start, end):
            return fail(b"other columns", start, 0)
        value = docid_value(table.data, start, end) if table.docid == UNSET else UNSET
        if value != UNSET:
            table.docid, table.docid_end = value, end
            return table.comments.add_span(start, value)
        value = text_value(table.data, start, end) if table.text == UNSET else UNSET
        if value != UNSET:
            table.text, table.text_end = value, end
            return table.comments.add_span(start, value)
        return table.comments.add_span(start, end)

    def _split_at_spaces(self, data: Bytes, start: int, end: int) -> int:
        """Put the cells' ends in `spaces`, and return their number."""
        self.spaces.reserve(4 * (end - start + 1))
        ends = self.spaces.int32s()
        count = 0
        for at in range(start + 1, end):
            ends[count] = at
            count += (data[at] == ord(" ")) & (data[at - 1] != ord(" "))
        ends[count] = end
        return count + (data[end - 1] != ord(" "))

    def _read_row(self, data: Bytes, line: int, ends: Integers, count: int, spaced: bool) -> int:
        layout_count = self.layout.count
        if count < layout_count or (count > layout_count and not self.layout.has_arguments):
            return fail(b"column count", line, count)
        if self.layout.numbered:
            column = self.layout.id_column
            start = ends[column - 1] + 1 if column else line
            row = self._add_row(
                self.table, skip_blanks(data, start, ends[column]) if spaced else start, ends[column]
            )
        else:
            row = self.table.words.add()
        row[LINE] = start = line
        places = self.layout.places
        may_be_unset = self.layout.may_be_unset
        for column in range(count):
            end = ends[column]
            while spaced and data[start] == ord(" "):
                start += 1
            if start == end and self.layout.cutter.terminator_size == 0:  # MeCab alone allows it
                return fail(b"empty cell", start, column + 1)
            place = places[column] if column < layout_count else ARGUMENT_COLUMN
            if place >= 0:
                # All bits are set if the cell is, which spares a branch that cannot be predicted.
                unset = -((end - start == 1) & (data[end - (end > 0)] == ord("_")) & may_be_unset[column])
                row[place] = start | unset
                row[place + 1] = end | unset
            elif place != ID_COLUMN:
                self._read_other_cell(row, place, start, end)
            start = end + 1
        return 0

    def _read_other_cell(self, row: Integers, place: int, start: int, end: int) -> int:
        if place == HEAD_COLUMN:
            row[HEAD] = parse_number(self.table.data, start, end)
            if row[HEAD] == UNSET and not (end - start == 1 and self.table.data[start] == ord("_")):
                return fail(b"head", start, 0)
        elif place == ARGUMENT_COLUMN:
            self.table.arguments.add_last_to(row + ARGUMENTS, start, end)
        return 0

    def _add_row(self, table: Table, start: int, end: int) -> Integers:
        """A row in `words`, `ranges` or `empties`, as the ID says, which must be the next in its sequence."""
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
        row = rows.items + index * rows.width
        if row[HEAD] > word_count:
            return fail(b"head range", row[LINE], row[HEAD])
        if row[LAST] >= word_count:
            return fail(b"range end", row[LINE], word_count)
    return 0
