"""The features NAME/ragged_row_lengths_N, from which TensorFlow rebuilds lists in lists. Reading a row needs none.

A level has one length for each item of the list around it: how many items of the next list lie in that one, or at the
last level how many of the feature's values. `counts` holds the levels, and a path says where its own start, as
ITEM_LENGTHS and VALUE_LENGTHS (doubled, plus 1 for a feature of bytes), or UNCOUNTED. Each has room for the
ITEM_COUNT that a first pass found.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from ..base.memory import Buffer
    from ..base.pointers import memset
    from ..records.wire import LENGTH, begin_message, end_message, put_bytes, put_varint
    from .row import BOOLEAN, DIGITS, END, INT64_LIST, KEY, LIST, TEXT, Row
    from .row_paths import (
        ITEM_COUNT,
        ITEM_LENGTHS,
        ITEMS,
        LIST_DEPTH,
        LIST_ITEMS,
        PATH_WIDTH,
        VALUE_LENGTHS,
        NameTable,
    )
    from .wire_tags import KEY_TAG, VALUE_TAG

UNCOUNTED = -1
# Items that each have keys of their own would need a square number of lengths. Features beyond this get none.
LENGTHS_PER_EVENT = 8


class RowLengths:
    """Call `begin`, `add_feature` for each feature, and `finish`. The map entries then are in `entries`."""

    def __init__(self, row: Row, taken: NameTable) -> None:
        self.row, self.paths, self.taken = row, row.paths, taken
        self.counts, self.features, self.entries = Buffer(), Buffer(), Buffer()

    def begin(self) -> int:
        self.counts.size = self.features.size = 0
        self.budget = max(LENGTHS_PER_EVENT * self.row.count, 1 << 20)
        table = self.paths.table
        for index in range(self.row.count):
            self._reset(self.row.path(index))
            if self.row.kind(index) == LIST:
                self._reset(table[self.row.path(index) * PATH_WIDTH + ITEMS])
        for index in range(self.row.count):
            table[self.row.path(index) * PATH_WIDTH + ITEM_COUNT] += self._is_item(index)
        return 0

    def _reset(self, path: int) -> None:
        entry = self.paths.table + path * PATH_WIDTH
        entry[ITEM_COUNT], entry[ITEM_LENGTHS], entry[VALUE_LENGTHS] = 0, UNCOUNTED, UNCOUNTED

    def _is_item(self, index: int) -> bool:
        path = self.row.path(index)
        return self.paths.table[path * PATH_WIDTH + LIST_ITEMS] == path and self.row.kind(index) != END

    def add_feature(self, path: int, holds_bytes: bool) -> int:
        table = self.paths.table
        if table[path * PATH_WIDTH + LIST_DEPTH] < 2 or self.budget < 0:
            return 0
        self.features.add_int64(path)
        items = self.paths.outer_items(path)
        table[path * PATH_WIDTH + VALUE_LENGTHS] = 2 * self._make_room(items) + holds_bytes
        while outer := self.paths.outer_items(items):
            start = self._make_room(outer)
            if table[items * PATH_WIDTH + ITEM_LENGTHS] == UNCOUNTED:
                table[items * PATH_WIDTH + ITEM_LENGTHS] = start
            items = outer
        return 0

    def _make_room(self, items: int) -> int:
        start, count = self.counts.size, self.paths.table[items * PATH_WIDTH + ITEM_COUNT]
        self.budget -= count
        self.counts.reserve(8 * count)
        memset(self.counts.data + start, 0, 8 * count)
        self.counts.size += 8 * count
        return start // 8

    def finish(self) -> int:
        self._count()
        table = self.paths.table
        for feature in range(self.features.size // 8):
            path = self.features.int64s()[feature]
            level = table[path * PATH_WIDTH + LIST_DEPTH] - 2
            start = table[path * PATH_WIDTH + VALUE_LENGTHS] // 2
            items = self.paths.outer_items(path)
            while level >= 0:
                self._put(self.paths.length_name(path, level), start, table[items * PATH_WIDTH + ITEM_COUNT])
                start = table[items * PATH_WIDTH + ITEM_LENGTHS]
                items = self.paths.outer_items(items)
                level -= 1
        return 0

    def _count(self) -> None:
        """ITEM_COUNT goes up again from 0, and so says which item of each list an event lies in."""
        table, counts = self.paths.table, self.counts.int64s()
        for index in range(self.row.count):
            table[self.row.path(index) * PATH_WIDTH + ITEM_COUNT] = 0
        for index in range(self.row.count):
            path, kind = self.row.path(index), self.row.kind(index)
            if kind == KEY or kind == END:
                continue
            entry = table + path * PATH_WIDTH
            around = table[self.paths.outer_items(path) * PATH_WIDTH + ITEM_COUNT] - 1
            entry[ITEM_COUNT] += entry[LIST_ITEMS] == path
            if entry[ITEM_LENGTHS] != UNCOUNTED:
                counts[entry[ITEM_LENGTHS] + around] += 1
            start = entry[VALUE_LENGTHS]
            if start != UNCOUNTED and BOOLEAN <= kind < DIGITS and (kind >= TEXT) == start & 1:
                counts[start // 2 + around] += 1

    def _put(self, name: int, start: int, count: int) -> int:
        if self.taken.table[name] == self.paths.stamp:  # a key of the row is called so
            return 0
        self.taken.table[name] = self.paths.stamp
        entry = begin_message(self.entries, KEY_TAG)
        put_bytes(self.entries, KEY_TAG, self.paths.names.data_of(name), self.paths.names.size_of(name))
        feature = begin_message(self.entries, VALUE_TAG)
        values = begin_message(self.entries, INT64_LIST << 3 | LENGTH)
        packed = begin_message(self.entries, KEY_TAG)
        counts = self.counts.int64s()
        for index in range(start, start + count):
            put_varint(self.entries, counts[index])
        end_message(self.entries, packed)
        end_message(self.entries, values)
        end_message(self.entries, feature)
        return end_message(self.entries, entry)
