"""The features of one Example by their names' numbers, for any encoding that protobuf accepts.

`locate` notes where each map entry is, in FEATURE_WIDTH int64s of `table` for its name. `load` then collects one
feature in `words`, as a Row's events hold values: int64s, the bits of doubles, or spans of the payload.
All spans come from `Fields`, or are checked against one that did.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from ..base.doubles import bits_of, single_of
    from ..base.memory import Buffer, fail
    from ..base.pointers import Bytes, Integers, memcmp
    from ..records.framing import load32
    from ..records.wire import FIXED32, LENGTH, Fields
    from .example_values import INTEGER_TAG, add_varints, as_signed
    from .row import BYTES_LIST, FLOAT_LIST, INT64_LIST, NO_LIST
    from .row_encoder import FIRST_FIELD, SECOND_FIELD
    from .row_paths import NameTable, RowPaths

    # The row that it was last found in; its entry's span; a state; and once loaded, its kind and its values left.
    FOUND_IN, ENTRY_START, ENTRY_END, STATE, FEATURE_KIND, NEXT_WORD, LAST_WORD, FEATURE_WIDTH = range(8)
    LOCATED, IMPLIED, LOADED = range(3)  # what is implied, as row lengths are, is no value of the row


class RowFeatures:
    """`order` has the `count` names of the payload, and after them those of earlier ones, which serve as guesses."""

    def __init__(self, paths: RowPaths) -> None:
        self.paths = paths
        self.by_name = NameTable(FEATURE_WIDTH)
        self.order_storage, self.word_storage = Buffer(), Buffer()
        self.order, self.words = self.order_storage.int64s(), self.word_storage.int64s()
        self.entries, self.entry, self.feature, self.items = Fields(), Fields(), Fields(), Fields()
        self.count = 0

    def begin(self, data: Bytes) -> int:
        self.data = data
        self.count = self.word_storage.size = 0
        return self.by_name.cover(self.paths.names.count)

    def locate(self, start: int, end: int) -> int:
        """Note the entries of a Features message. Of two with one name, the last counts."""
        self.entries.open(self.data, start, end)
        while self.entries.next():
            if self.entries.tag == FIRST_FIELD:
                name = self._name_of(self.entries.start, self.entries.at)
                found = self.by_name.table + name * FEATURE_WIDTH
                found[ENTRY_START], found[ENTRY_END], found[STATE] = (
                    self.entries.start,
                    self.entries.at,
                    LOCATED,
                )
                if found[FOUND_IN] != self.paths.stamp:
                    found[FOUND_IN] = self.paths.stamp
                    self._add_to_order(name)
        return 0

    def _name_of(self, start: int, end: int) -> int:
        key = size = 0
        if _is_plain_entry(self.data + start, end - start):
            key, size = start + 2, self.data[start + 1]
        else:
            self.entry.open(self.data, start, end)
            while self.entry.next():
                if self.entry.tag == FIRST_FIELD:
                    key, size = self.entry.start, self.entry.at - self.entry.start
        name = self.order[self.count] if 8 * self.count < self.order_storage.size else self.paths.names.count
        if name < self.paths.names.count:
            span = self.paths.names.offsets + name
            if (
                span[1] - span[0] == size
                and memcmp(self.paths.names.text.data + span[0], self.data + key, size) == 0
            ):
                return name
        name = self.paths.names.add(self.data + key, size)
        self.by_name.cover(name + 1)
        return name

    def _add_to_order(self, name: int) -> int:
        if 8 * self.count == self.order_storage.size:
            self.order_storage.add_int64(0)
            self.order = self.order_storage.int64s()
        self.order[self.count] = name
        self.count += 1
        return 0

    def has(self, name: int) -> bool:
        return (
            0 <= 8 * FEATURE_WIDTH * name < self.by_name.storage.size
            and self.by_name.table[name * FEATURE_WIDTH + FOUND_IN] == self.paths.stamp
        )

    def load(self, name: int) -> Integers:
        """The int64s about a feature that the payload `has`, with its values in `words`."""
        found = self.by_name.table + name * FEATURE_WIDTH
        if found[STATE] == LOADED:
            return found
        found[STATE], found[FEATURE_KIND], found[NEXT_WORD] = LOADED, NO_LIST, self.word_storage.size // 8
        start, end = found[ENTRY_START], found[ENTRY_END]
        if _is_plain_entry(self.data + start, end - start):
            start += 2 + self.data[start + 1]
        if not self._load_plain(found, start, end):
            self.entry.open(self.data, start, end)
            while self.entry.next():
                if self.entry.tag == SECOND_FIELD:
                    self._merge(found, self.entry.start, self.entry.at)
        found[LAST_WORD] = self.word_storage.size // 8
        self.words = self.word_storage.int64s()
        return found

    def _load_plain(self, found: Integers, start: int, end: int) -> bool:
        """Nearly every entry ends with one Feature that is one list. This finds the list without a call."""
        if start == end or self.data[start] != SECOND_FIELD:
            return False
        start = _only_field(self.data, start, end)
        if start < 0 or start == end or self.data[start] & 7 != LENGTH:
            return False
        kind = self.data[start] >> 3
        start = _only_field(self.data, start, end)
        if start < 0 or not BYTES_LIST <= kind <= INT64_LIST:
            return False
        found[FEATURE_KIND] = kind
        value = _only_field(self.data, start, end) if start < end and self.data[start] == FIRST_FIELD else -1
        self._add_list(kind, start, end) if value < 0 else self._add_value(kind, value, end)
        return True

    def _merge(self, found: Integers, start: int, end: int) -> int:
        """A list of the same kind as the last adds to it, and one of another kind replaces it."""
        self.feature.open(self.data, start, end)
        while self.feature.next():
            kind = self.feature.tag >> 3
            if self.feature.tag & 7 == LENGTH and kind <= INT64_LIST:
                if kind != found[FEATURE_KIND]:
                    found[FEATURE_KIND] = kind
                    self.word_storage.size = 8 * found[NEXT_WORD]
                self._add_list(kind, self.feature.start, self.feature.at)
        return 0

    def _add_list(self, kind: int, start: int, end: int) -> int:
        self.items.open(self.data, start, end)
        while self.items.next():
            if self.items.tag == FIRST_FIELD or (kind == FLOAT_LIST and self.items.tag == 1 << 3 | FIXED32):
                self._add_value(kind, self.items.start, self.items.at)
            elif kind == INT64_LIST and self.items.tag == INTEGER_TAG:
                self.word_storage.add_int64(as_signed(self.items.value))
        return 0

    def _add_value(self, kind: int, start: int, end: int) -> int:
        """One string, or packed numbers."""
        if kind == BYTES_LIST:
            return self.word_storage.add_int64(start << 32 | end - start << 1 | 1)
        if kind == INT64_LIST:
            return add_varints(self.word_storage, self.data, start, end)
        if (end - start) & 3:
            return fail(b"wire", end, 0)
        self.word_storage.reserve(2 * (end - start))
        words = self.word_storage.int64s() + self.word_storage.size // 8
        for index in range((end - start) // 4):
            words[index] = as_signed(bits_of(single_of(load32(self.data + start + 4 * index))))
        self.word_storage.size += 2 * (end - start)
        return 0


def _is_plain_entry(entry: Bytes, size: int) -> bool:
    """Whether a map entry is a short key and then a value."""
    if size < 4 or entry[0] != FIRST_FIELD or entry[1] >= 0x80 or entry[1] + 4 > size:
        return False
    return entry[entry[1] + 2] == SECOND_FIELD and _only_field(entry, entry[1] + 2, size) >= 0


def _only_field(data: Bytes, at: int, end: int) -> int:
    """Where the content starts, if data[at:end] is one field with a byte of tag and up to two of length; or -1."""
    if end - at >= 2 and data[at + 1] < 0x80:
        return at + 2 if data[at + 1] == end - at - 2 else -1
    if end - at >= 3 and data[at + 2] < 0x80 and (data[at + 1] & 0x7F | data[at + 2] << 7) == end - at - 3:
        return at + 3
    return -1
