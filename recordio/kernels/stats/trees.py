"""Checks that Sentences decode, that their strings are UTF-8, their spans hold their words and their heads form trees.

`check_structure` has compared every head with the number of words before one is followed.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from ..base.memory import Buffer, fail
    from ..base.pointers import Bytes
    from ..base.scans import check_utf8
    from ..messages.decoder import FIRST_NAME_BIT
    from ..messages.renderer import Renderer
    from ..messages.spans import strayed_range, wrong_range, wrong_word
    from ..messages.table import CELLS, HEAD, UNSET, Rows, Table


class SentenceChecker(Renderer):
    """The Fault "tree" has the number of roots as its detail, and as its position a word in a cycle, or -1."""

    def __init__(self) -> None:
        super().__init__()
        self.visits = Buffer()

    def render(self) -> int:
        if self.table.widen():
            self.decoder.decode(self.table.data, self.table.size)
        self.decoder.check_structure()
        self._check_strings(self.table)
        self._check_tree(self.table)
        return self._check_offsets(self.table)

    def _check_offsets(self, table: Table) -> int:
        """The detail of a Fault is the index of the word or multiword token."""
        text, size = table.data + max(table.text, 0), table.text_end - table.text
        index = wrong_range(table, text, size)
        if index != UNSET:
            return fail(b"multiword span", 0, index)
        index = wrong_word(table, text, size)
        if index != UNSET:
            return fail(b"word span", 0, index)
        index = strayed_range(table)
        return fail(b"multiword words", 0, index) if index != UNSET else 0

    def _check_strings(self, table: Table) -> int:
        check_utf8(table.data, table.docid, table.docid_end)
        check_utf8(table.data, table.text, table.text_end)
        _check_spans(table.data, table.words, CELLS)
        _check_spans(table.data, table.ranges, CELLS)
        _check_spans(table.data, table.empties, CELLS)
        _check_spans(table.data, table.comments, 0)
        _check_spans(table.data, table.before, 0)
        _check_spans(table.data, table.after, 0)
        _check_spans(table.data, table.arguments, 0)
        _check_spans(table.data, table.attributes, 0)
        for index in range(table.names.count):  # they include those of earlier sentences
            if self.decoder.seen >> FIRST_NAME_BIT + index & 1:
                name = table.names.row(index)
                check_utf8(table.name_bytes.data, name[0], name[1])
        return 0

    def _check_tree(self, table: Table) -> int:
        count = table.words.count
        roots = attached = 0
        for word in range(count):
            roots += table.words.row(word)[HEAD] == 0
            attached += table.words.row(word)[HEAD] != UNSET
        if attached == 0:  # it has not been parsed
            return 0
        cycle = self._find_cycle(table)
        return fail(b"tree", cycle, roots) if cycle != UNSET or roots != 1 else 0

    def _find_cycle(self, table: Table) -> int:
        """Walk up from each word. A walk that meets its own trail has found a cycle; no word is passed twice."""
        self.visits.reserve(4 * table.words.count)
        first_visitor = self.visits.int32s()
        for word in range(table.words.count):
            first_visitor[word] = UNSET
        for start in range(table.words.count):
            word = start
            while word >= 0 and first_visitor[word] == UNSET:
                first_visitor[word] = start
                word = table.words.row(word)[HEAD] - 1
            if word >= 0 and first_visitor[word] == start:
                return word
        return UNSET


def _check_spans(data: Bytes, rows: Rows, first: int) -> int:
    """From the place `first` on, each row holds spans of `data`."""
    for index in range(rows.count):
        row = rows.row(index)
        for place in range(first, rows.width, 2):
            if row[place] != UNSET:
                check_utf8(data, row[place], row[place + 1])
    return 0
