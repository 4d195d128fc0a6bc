"""Counters for each distinct string, in bounded memory.

Strings belong to one of 256 groups, and are stored with the group's byte before them. `rows` has `width` int64s
for each, after a spare row. A group that has gone past its limits takes no more strings: they get the spare row.
"""

from __future__ import annotations

from array import array
from collections.abc import Sequence

import cython

if not cython.compiled:
    from ..base.memory import Buffer, bytes_of, int64s_of
    from ..base.pointers import Bytes, Integers, memcpy
    from ..base.terms import Terms

GROUPS = 256


class Counters:
    def __init__(self, blank: Sequence[int], max_strings: int, max_bytes: int) -> None:
        """A new string's row starts as `blank`. The limits hold for each group."""
        self.terms = Terms()
        self.key, self.rows = Buffer(), Buffer()
        self.width = len(blank)
        self.blank_storage = array("q", blank).tobytes()
        self.blank = bytes_of(self.blank_storage)
        self.rows.add(self.blank, 8 * self.width)
        self.room_storage = array("q", [max_strings, max_bytes]) * GROUPS
        self.room = int64s_of(self.room_storage)

    def is_full(self, group: int) -> bool:
        return self.room[2 * group] < 0 or self.room[2 * group + 1] < 0

    def counters(self, group: int, data: Bytes, size: int) -> Integers:
        """The row of data[:size], until the next call."""
        if self.is_full(group):
            return self.rows.int64s()
        if size >= self.key.capacity:
            self.key.reserve(size + 1)
        self.key.data[0] = group
        memcpy(self.key.data + 1, data, size)
        known = self.terms.count
        term = self.terms.add(self.key.data, size + 1)
        if term == known:
            self.rows.add(self.blank, 8 * self.width)
            self.room[2 * group] -= 1
            self.room[2 * group + 1] -= size
        return self.rows.int64s() + (term + 1) * self.width

    def rows_of(self, group: int) -> dict[bytes, array[int]] | None:
        """Each string of a group with its counters, or None if there were too many."""
        if not 0 <= group < GROUPS or self.is_full(group):
            return None
        counters = array("q", self.rows.data[: self.rows.size])
        rows = {}
        for term in range(self.terms.count):
            if self.terms.data_of(term)[0] == group:
                key = self.terms.term(term)
                rows[key[1:]] = counters[(term + 1) * self.width : (term + 2) * self.width]
        return rows
