"""The features of one Example by their names' numbers, for any encoding that protobuf accepts.

`locate` notes where each map entry is, in FEATURE_WIDTH int64s of `table` for its name. `load` then collects one
feature in `words`, as a Row's events hold values: int64s, the bits of doubles, or spans of the payload.
All spans come from `Fields`, or are checked against one that did.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from ..base.doubles import widened
    from ..base.memory import Buffer, fail
    from ..base.pointers import Bytes, Integers, memcmp
    from ..records.framing import load32
    from ..records.wire import FIXED32, LENGTH, Fields
    from .example_values import INTEGER_TAG, add_varints, as_signed
    from .row import BYTES_LIST, FLOAT_LIST, INT64_LIST, NO_LIST
    from .row_encoder import FIRST_FIELD, SECOND_FIELD
    from .row_paths import NameTable, RowPaths

    # The row that it was last found in; its entry's span; and where its Feature starts, if that is plain to see.
    FOUND_IN, ENTRY_START, ENTRY_END, PLAIN_VALUE = range(4)
    # Its state, and once it is loaded, its kind and the values that are left.
    STATE, FEATURE_KIND, NEXT_WORD, LAST_WORD, FEATURE_WIDTH = range(4, 9)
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
        data = self.data
        while start < end:
            if (
                end - start > 2
                and data[start] == FIRST_FIELD
                and data[start + 1] < min(0x80, end - start - 1)
            ):
                entry = start + 2  # the commonest kind, without a call
                start = entry + data[start + 1]
            else:
                self.entries.open(data, start, end)
                self.entries.next()
                entry, start = self.entries.start, self.entries.at
                if self.entries.tag != FIRST_FIELD:
                    continue
            self._note_entry(entry, start)
        return 0

    def _note_entry(self, start: int, end: int) -> int:
        key = size = 0
        value = _plain_value(self.data, start, end)
        if value >= 0:
            key, size = start + 2, self.data[start + 1]
        else:
            self.entry.open(self.data, start, end)
            while self.entry.next():
                if self.entry.tag == FIRST_FIELD:
                    key, size = self.entry.start, self.entry.at - self.entry.start
        name = self._name_of(self.data + key, size)
        found = self.by_name.table + name * FEATURE_WIDTH
        found[ENTRY_START], found[ENTRY_END], found[PLAIN_VALUE], found[STATE] = start, end, value, LOCATED
        if found[FOUND_IN] != self.paths.stamp:
            found[FOUND_IN] = self.paths.stamp
            self._add_to_order(name)
        return 0

    def _name_of(self, key: Bytes, size: int) -> int:
        name = self.order[self.count] if 8 * self.count < self.order_storage.size else self.paths.names.count
        if name < self.paths.names.count:
            span = self.paths.names.offsets + name
            if span[1] - span[0] == size and memcmp(self.paths.names.text.data + span[0], key, size) == 0:
                return name
        name = self.paths.names.add(key, size)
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

    def load(self, name: int) -> int:
        """Where a feature's int64s are in `by_name`, with its values in `words`; or -1 if the payload lacks it."""
        if not self.has(name):
            return -1
        found = self.by_name.table + name * FEATURE_WIDTH
        if found[STATE] != LOADED:
            found[STATE], found[FEATURE_KIND], found[NEXT_WORD] = LOADED, NO_LIST, self.word_storage.size >> 3
            if found[PLAIN_VALUE] < 0 or not self._load_plain(found, found[PLAIN_VALUE], found[ENTRY_END]):
                self.entry.open(self.data, found[ENTRY_START], found[ENTRY_END])
                while self.entry.next():
                    if self.entry.tag == SECOND_FIELD:
                        self._merge(found, self.entry.start, self.entry.at)
            found[LAST_WORD] = self.word_storage.size >> 3
        return name * FEATURE_WIDTH

    def _load_plain(self, found: Integers, start: int, end: int) -> bool:
        """Nearly every Feature is one list, and most lists are one field. This finds them without a call."""
        data = self.data
        if start == end or data[start] & 7 != LENGTH or not BYTES_LIST <= data[start] >> 3 <= INT64_LIST:
            return False
        kind = data[start] >> 3
        start = _only_field(data, start, end)
        if start < 0:
            return False
        found[FEATURE_KIND] = kind
        value = _only_field(data, start, end) if start < end and data[start] == FIRST_FIELD else -1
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
                self._add_word(as_signed(self.items.value))
        return 0

    def _add_value(self, kind: int, start: int, end: int) -> int:
        """One string, or packed numbers."""
        if kind == BYTES_LIST:
            return self._add_word(start << 32 | end - start << 1 | 1)
        if kind == FLOAT_LIST:
            for index in range((end - start) >> 2):
                self._add_word(as_signed(widened(load32(self.data + start + 4 * index))))
            return fail(b"wire", end, 0) if (end - start) & 3 else 0
        if end - start == 1 and self.data[start] < 0x80:
            return self._add_word(self.data[start])
        add_varints(self.word_storage, self.data, start, end)
        self.words = self.word_storage.int64s()
        return 0

    def _add_word(self, word: int) -> int:
        if self.word_storage.size + 8 > self.word_storage.capacity:
            self.word_storage.reserve(8)
            self.words = self.word_storage.int64s()
        self.words[self.word_storage.size >> 3] = word
        self.word_storage.size += 8
        return 0


def _plain_value(data: Bytes, start: int, end: int) -> int:
    """Where the Feature starts, if a map entry is a short key and then a value; or -1."""
    if end - start < 4 or data[start] != FIRST_FIELD or data[start + 1] >= min(0x80, end - start - 3):
        return -1
    start += 2 + data[start + 1]
    return _only_field(data, start, end) if data[start] == SECOND_FIELD else -1


def _only_field(data: Bytes, at: int, end: int) -> int:
    """Where the content starts, if data[at:end] is one field with a byte of tag and up to two of length; or -1."""
    if end - at >= 2 and data[at + 1] < 0x80:
        return at + 2 if data[at + 1] == end - at - 2 else -1
    if end - at >= 3 and data[at + 2] < 0x80 and (data[at + 1] & 0x7F | data[at + 2] << 7) == end - at - 3:
        return at + 3
    return -1
