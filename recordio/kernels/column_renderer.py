"""From a Sentence to a block of rows, for every column format. It fails where reading back would differ.

Cells are spans of the payload, and room is reserved before each is copied.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from .alignment import derive_text
    from .column_layout import HEAD_COLUMN, ID_COLUMN, Layout, contradicts, docid_value, text_value
    from .decoder import HAS_TEXT
    from .lines import is_blank, put_number, skip_bom, starts_with
    from .memory import Buffer, fail, find_byte
    from .pointers import Bytes, Integers, memcmp, memcpy
    from .renderer import Renderer
    from .table import ARGUMENTS, ATTRIBUTES, CELLS, FEATS, FIRST, HEAD, LAST, UNSET, Rows, Table


class ColumnRenderer(Renderer):
    def __init__(self, layout: Layout) -> None:
        super().__init__(layout.column_names)
        self.layout = layout
        self.derived = Buffer()
        self.word = 0  # the one being written, for messages

    def render(self) -> int:
        if self.table.words.count == 0:
            return fail(b"no tokens", 0, 0)
        self.decoder.check_structure()
        self._put_boundaries(self.table.before)
        if self.layout.cutter.comments:
            self._put_comments(self.table)
        elif self._text_is_derived(self.table):
            self.decoder.seen &= ~HAS_TEXT  # nothing is lost with it
        self._put_rows(self.table)
        self.out.add(self.layout.cutter.terminator, self.layout.cutter.terminator_size)
        self.out.add_byte(ord("\n"))
        return self._put_boundaries(self.table.after)

    def _derive(self, table: Table) -> int:
        return derive_text(table, self.layout.spaced_text, self.derived)

    def _text_is_derived(self, table: Table) -> bool:
        if table.text == UNSET:
            return True
        self._derive(table)
        return (
            self.derived.size == table.text_end - table.text
            and memcmp(self.derived.data, table.data + table.text, self.derived.size) == 0
        )

    def _put_comments(self, table: Table) -> int:
        has_docid = has_text = False
        for index in range(table.comments.count):
            span = table.comments.row(index)
            start = self.out.size
            if span[0] == span[1] or table.data[span[0]] != ord("#"):
                self.out.add(b"# ", 2)
            self.out.add(table.data + span[0], span[1] - span[0])
            if find_byte(self.out.data, start, self.out.size, ord("\n")) < self.out.size:
                return fail(b"line break in comment", 0, 0)
            if contradicts(self.layout, self.out.data, start, self.out.size):
                self.out.size = start  # it describes the file that the sentence came from
                continue
            value = UNSET if has_docid else docid_value(self.out.data, start, self.out.size)
            if value != UNSET:
                has_docid = True
                self._put_docid(table, value)
                continue
            value = UNSET if has_text else text_value(self.out.data, start, self.out.size)
            if value != UNSET:
                has_text = True
                self._put_text(table, value)
            else:
                self._end_line(table.data, 0, 0, b"line break in comment")
        if not has_docid and table.docid != UNSET and not table.docid_is_derived:
            self.out.add(b"# sent_id = ", 12)
            self._put_docid(table, self.out.size)
        if not has_text and not self._text_is_derived(table):
            self.out.add(b"# text = ", 9)
            self._put_text(table, self.out.size)
        return 0

    def _put_docid(self, table: Table, value: int) -> int:
        """End the comment whose value starts at `value`. A value in the comment stands if the field has none."""
        if table.docid == UNSET or (table.docid_is_derived and value < self.out.size):
            return self._end_line(table.data, 0, 0, b"line break in comment")
        self.out.size = value
        return self._end_line(table.data, table.docid, table.docid_end, b"line break in docid")

    def _put_text(self, table: Table, value: int) -> int:
        if table.text != UNSET:
            self.out.size = value
            return self._end_line(table.data, table.text, table.text_end, b"line break in text")
        if value < self.out.size:
            return self._end_line(table.data, 0, 0, b"line break in comment")
        self._derive(table)
        return self._end_line(self.derived.data, 0, self.derived.size, b"line break in text")

    def _end_line(self, data: Bytes, start: int, end: int, fault: bytes) -> int:
        """End a line that is not empty with data[start:end]."""
        self.out.add(data + start, end - start)
        if find_byte(data, start, end, ord("\n")) < end or self.out.data[self.out.size - 1] == ord("\r"):
            return fail(fault, 0, 0)
        return self.out.add_byte(ord("\n"))

    def _put_boundaries(self, boundaries: Rows) -> int:
        for index in range(boundaries.count if self.layout.cutter.boundary_size else 0):
            span = boundaries.row(index)
            if not self.layout.cutter.is_boundary(self.table.data, span[0], span[1]):
                return fail(b"stored boundary", 0, 0)
            self._end_line(self.table.data, span[0], span[1], b"stored boundary")
            self.out.add_byte(ord("\n"))
        return 0

    def _put_rows(self, table: Table) -> int:
        next_range = 0 if self.layout.numbered else table.ranges.count
        next_empty = 0 if self.layout.numbered else table.empties.count
        for word in range(table.words.count + 1):
            self.word = word
            run = 0
            while next_empty < table.empties.count and table.empties.row(next_empty)[FIRST] == word:
                run += 1
                self._put_row(table.empties.row(next_empty), word, ord("."), run)
                next_empty += 1
            if next_range < table.ranges.count and table.ranges.row(next_range)[FIRST] == word:
                row = table.ranges.row(next_range)
                self._put_row(row, word + 1, ord("-"), row[LAST] + 1)
                next_range += 1
            if word < table.words.count:
                self._put_row(table.words.row(word), word + 1, 0, 0)
        return 0

    def _put_row(self, row: Integers, first: int, mark: int, second: int) -> int:
        """The ID is `first`, or `first`, `mark` and `second`. Each cell is followed by the separator."""
        line = self.out.size
        for column in range(self.layout.count):
            place = self.layout.places[column]
            if place >= CELLS and (row[place] != UNSET or place != FEATS or row[ATTRIBUTES] == UNSET):
                self._put_cell(self.out, row[place], row[place + 1])
                continue
            if place == FEATS:
                self._put_morphology(row)
            elif place == ID_COLUMN:
                put_number(self.out, first)
                if mark:
                    self.out.add_byte(mark)
                    put_number(self.out, second)
            elif place == HEAD_COLUMN and row[HEAD] != UNSET:
                put_number(self.out, row[HEAD])
            else:
                self.out.add_byte(ord("_"))
            self.out.add_byte(self.layout.separator)
        if not self.layout.has_arguments:
            return self._end_row(line, self.layout.count)
        for index in range(row[ARGUMENTS], row[ARGUMENTS + 1]):
            span = self.table.arguments.row(index)
            self._put_cell(self.out, span[0], span[1])
        return self._end_row(line, self.layout.count + row[ARGUMENTS + 1] - row[ARGUMENTS])

    def _put_cell(self, out: Buffer, start: int, end: int) -> int:
        size = end - start
        if out.size + size + 2 > out.capacity:
            out.reserve(size + 2)
        target = out.data + out.size
        if size:
            memcpy(target, self.table.data + start, size)
        elif self.layout.cutter.terminator_size == 0:  # MeCab alone has empty cells
            target[0] = ord("_")
            size = 1
        target[size] = self.layout.separator
        out.size += size + 1
        return 0

    def _put_morphology(self, row: Integers) -> int:
        """SyntaxNet's attributes as FEATS, where the value `on` stands for a bare name."""
        data = self.table.data
        for index in range(row[ATTRIBUTES], row[ATTRIBUTES + 1]):
            attribute = self.table.attributes.row(index)
            if index > row[ATTRIBUTES]:
                self.out.add_byte(ord("|"))
            self.out.add(data + attribute[0], attribute[1] - attribute[0])
            if (
                attribute[0] == attribute[1]
                or attribute[3] - attribute[2] != 2
                or not starts_with(data, attribute[2], attribute[3], b"on", 2)
            ):
                self.out.add_byte(ord("="))
                self.out.add(data + attribute[2], attribute[3] - attribute[2])
        return 0

    def _end_row(self, line: int, cells: int) -> int:
        """Turn the last separator into a line feed, and check that the line would be read as this row."""
        data = self.out.data
        end = self.out.size - 1
        self.out.data[end] = ord("\n")
        if _count_delimiters(data + line, end - line, self.layout.separator) != cells - 1:
            return fail(b"delimiter in cell", 0, self.word)
        if is_blank(data, line, end) or data[end - 1] == ord("\r"):
            return fail(b"misread row", 0, self.word)
        if self.layout.places[0] != ID_COLUMN and (
            self.layout.cutter.is_boundary(data, line, end)
            or self.layout.cutter.is_terminator(data, line, end)
            or (self.layout.cutter.is_prelude(data, line, end) and (self.word == 0 or self.layout.numbered))
            or (self.word == 0 and skip_bom(data, line, end) > line)
        ):
            return fail(b"misread row", 0, self.word)
        return 0


def _count_delimiters(data: Bytes, size: int, separator: int) -> int:
    count = 0
    for at in range(size):
        count += (data[at] == separator) | (data[at] == ord("\t")) | (data[at] == ord("\n"))
    return count
