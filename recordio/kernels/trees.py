"""Checks that Sentences decode, and that their heads form trees.

`check_structure` has compared every head with the number of words before one is followed.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from .memory import Buffer, fail
    from .renderer import Renderer
    from .scans import check_utf8
    from .table import CELLS, HEAD, NAMED, UNSET, Table


class SentenceChecker(Renderer):
    """The Fault "tree" has the number of roots as its detail, and as its position a word in a cycle, or -1."""

    def __init__(self) -> None:
        super().__init__()
        self.visits = Buffer()

    def render(self) -> int:
        self.decoder.check_structure()
        self._check_strings(self.table)
        return self._check_tree(self.table)

    def _check_strings(self, table: Table) -> int:
        check_utf8(table.data, table.docid, table.docid_end)
        check_utf8(table.data, table.text, table.text_end)
        for word in range(table.words.count):
            row = table.words.row(word)
            for place in range(CELLS, CELLS + 2 * NAMED, 2):
                if row[place] != UNSET:
                    check_utf8(table.data, row[place], row[place + 1])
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
