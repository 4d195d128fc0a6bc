"""From a Row to an Example with a layout, which protos/example.proto describes.

A first pass over the events gives each feature a slot, SLOT_WIDTH int64s, and counts its bytes. Room for all features
is then reserved, and a second pass writes each value where its slot has got to, and the layout beside them.
Both passes take the same values in the same runs, so a slot gets just the bytes that were counted.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from ..base.doubles import bits_of, double_of, single_bits_of, single_of
    from ..base.memory import Buffer
    from ..base.pointers import Bytes, Integers, memcpy
    from ..records.wire import ALL_BITS, LENGTH, length_tag, put_bytes
    from .row import (
        BOOLEAN,
        BYTES_LIST,
        DIGITS,
        DOUBLE,
        END,
        FLOAT_LIST,
        INT64_LIST,
        KEY,
        KIND_MASK,
        LIST,
        LIST_SHIFT,
        NO_LIST,
        OBJECT,
        PATH_SHIFT,
        TEXT,
        UNSIGNED,
        Row,
    )
    from .row_lengths import RowLengths
    from .row_paths import FEATURE, IS_FLOAT, LIST_DEPTH, NO_NAME, PATH_WIDTH, SLOT, STAMP, NameTable

    # A slot: whose it is, its Feature's kind, its values and their bytes unless floats, and where the next goes.
    OWNER, LIST_KIND, VALUE_COUNT, VALUE_BYTES, CURSOR, SLOT_WIDTH = range(6)
    NO_SLOT = -1
    # What a layout's code adds to its kind.
    IN_FEATURE, IN_LAYOUT, REPEATED, LAYOUT_MARK = 0x10, 0x20, 0x40, 0xFF
    FIRST_FIELD, SECOND_FIELD = 1 << 3 | 2, 2 << 3 | 2  # the tags in an Example's nested messages
    CODE_ROOM = 16  # a code and its count, or a value's length or 8 bytes

LAYOUT_TAG = length_tag("Example", "layout")
TYPES_TAG = length_tag("Example", "types")


class RowEncoder:
    """If it `learns`, a feature that has once held a float stays one in later rows."""

    def __init__(self, row: Row, learns: bool = False) -> None:
        self.row, self.paths = row, row.paths
        self.learns = learns
        self.slot_storage, self.layout = Buffer(), Buffer()
        self.slots = self.slot_storage.int64s()
        self.taken = NameTable(1)
        self.lengths = RowLengths(row, self.taken)

    def encode(self, out: Buffer) -> int:
        """Add the row's payload to `out`. A foreign Example stays one, without a layout."""
        self.row.finish()
        self.paths.stamp += 1
        self.taken.cover(self.paths.names.count)
        self.slot_storage.size = self.lengths.entries.size = 0
        self.is_ragged = False
        self._measure()
        if self.is_ragged:
            self._add_row_lengths()
        self._put_features(out)
        self._put_values(out.data)
        if not self.row.is_foreign:
            put_bytes(out, LAYOUT_TAG, self.layout.data, self.layout.size)
        if self.row.types.size:
            put_bytes(out, TYPES_TAG, self.row.types.data, self.row.types.size)
        return 0

    def _measure(self) -> int:
        events, count = self.row.events, self.row.count
        index = 0
        while index < count:
            head = events[2 * index]
            kind = head & KIND_MASK
            end = index + 1
            if BOOLEAN <= kind < DIGITS:
                end = _run_end(events, index, count)
                self._measure_run(head, events + 2 * index, end - index)
            elif (kind == LIST or kind == OBJECT) and events[2 * end] & KIND_MASK == END:
                self._measure_empty(head)
            index = end
        return 0

    def _measure_empty(self, head: int) -> int:
        """An empty list, or an empty object outside lists, is a Feature with no values, and not a missing one."""
        path = head >> PATH_SHIFT
        if head & KIND_MASK == LIST:
            path = self.paths.find_items(path)
        elif self.paths.table[path * PATH_WIDTH + LIST_DEPTH]:
            return 0
        place = self._slot_of(path)
        if place != NO_SLOT and self.slots[place + LIST_KIND] == NO_LIST:
            self.slots[place + LIST_KIND] = head >> LIST_SHIFT & 3
        return 0

    def _measure_run(self, head: int, run: Integers, count: int) -> int:
        path, kind = head >> PATH_SHIFT, head & KIND_MASK
        place = self._slot_of(path)
        if place == NO_SLOT:
            return 0
        slot = self.slots + place
        is_float = self.paths.table[path * PATH_WIDTH + IS_FLOAT]
        if slot[VALUE_COUNT] == 0:
            slot[LIST_KIND] = BYTES_LIST if kind >= TEXT else FLOAT_LIST if is_float else INT64_LIST
        if (slot[LIST_KIND] == BYTES_LIST) != (kind >= TEXT):
            return 0
        slot[VALUE_COUNT] += count
        size = 0
        if kind >= TEXT:
            for index in range(count):
                size += _field_size(run[2 * index + 1] >> 1 & 0x7FFFFFFF)
        elif kind == DOUBLE or head >> LIST_SHIFT & 3 == FLOAT_LIST:
            slot[LIST_KIND] = FLOAT_LIST
            if self.learns and not is_float:
                self.paths.keep_as_float(path)
        else:
            for index in range(count):
                size += _varint_size(run[2 * index + 1])
        slot[VALUE_BYTES] += size
        return 0

    def _slot_of(self, path: int) -> int:
        """Where the path's slot is. It has none if it has no name, or another path of this row has taken it."""
        entry = self.paths.table + path * PATH_WIDTH
        if entry[STAMP] == self.paths.stamp:
            return entry[SLOT]
        entry[STAMP], entry[SLOT] = self.paths.stamp, NO_SLOT
        if entry[FEATURE] == NO_NAME or self.taken.table[entry[FEATURE]] == self.paths.stamp:
            return NO_SLOT
        self.taken.table[entry[FEATURE]] = self.paths.stamp
        self.is_ragged |= entry[LIST_DEPTH] > 1
        if self.slot_storage.size + 8 * SLOT_WIDTH > self.slot_storage.capacity:
            self.slot_storage.reserve(8 * SLOT_WIDTH)
            self.slots = self.slot_storage.int64s()
        entry[SLOT] = self.slot_storage.size // 8
        self.slot_storage.size += 8 * SLOT_WIDTH
        slot = self.slots + entry[SLOT]
        slot[OWNER], slot[LIST_KIND], slot[VALUE_COUNT], slot[VALUE_BYTES] = path, NO_LIST, 0, 0
        return entry[SLOT]

    def _add_row_lengths(self) -> int:
        self.lengths.begin()
        for index in range(self.slot_storage.size // (8 * SLOT_WIDTH)):
            slot = self.slots + index * SLOT_WIDTH
            self.lengths.add_feature(slot[OWNER], slot[LIST_KIND] == BYTES_LIST)
        return self.lengths.finish()

    def _put_features(self, out: Buffer) -> int:
        """Write all but the values, and note where those go. CURSOR first holds the size of the Feature's list."""
        total = self.lengths.entries.size
        for index in range(self.slot_storage.size // (8 * SLOT_WIDTH)):
            slot = self.slots + index * SLOT_WIDTH
            if slot[LIST_KIND] == FLOAT_LIST:
                slot[VALUE_BYTES] = 4 * slot[VALUE_COUNT]
            is_packed = slot[LIST_KIND] != BYTES_LIST and slot[VALUE_COUNT] > 0
            slot[CURSOR] = _field_size(slot[VALUE_BYTES]) if is_packed else slot[VALUE_BYTES]
            total += _field_size(self._entry_size(slot))
        out.reserve(total + CODE_ROOM)
        target = out.data
        at = _store_head(target, out.size, FIRST_FIELD, total)
        for index in range(self.slot_storage.size // (8 * SLOT_WIDTH)):
            at = self._put_entry(target, at, self.slots + index * SLOT_WIDTH)
        memcpy(target + at, self.lengths.entries.data, self.lengths.entries.size)
        out.size = at + self.lengths.entries.size
        return 0

    def _entry_size(self, slot: Integers) -> int:
        name = self.paths.names.offsets + self.paths.table[slot[OWNER] * PATH_WIDTH + FEATURE]
        return _field_size(name[1] - name[0]) + _field_size(_feature_size(slot))

    def _put_entry(self, target: Bytes, at: int, slot: Integers) -> int:
        name = self.paths.names.offsets + self.paths.table[slot[OWNER] * PATH_WIDTH + FEATURE]
        size = name[1] - name[0]
        at = _store_head(target, at, FIRST_FIELD, self._entry_size(slot))
        at = _store_head(target, at, FIRST_FIELD, size)
        memcpy(target + at, self.paths.names.text.data + name[0], size)
        at = _store_head(target, at + size, SECOND_FIELD, _feature_size(slot))
        if slot[LIST_KIND] != NO_LIST:
            at = _store_head(target, at, slot[LIST_KIND] << 3 | LENGTH, slot[CURSOR])
        if slot[CURSOR] > slot[VALUE_BYTES]:
            at = _store_head(target, at, FIRST_FIELD, slot[VALUE_BYTES])
        slot[CURSOR] = at
        return at + slot[VALUE_BYTES]

    def _put_values(self, target: Bytes) -> int:
        events, count = self.row.events, self.row.count
        self.layout.size = 0
        self._put_code(LAYOUT_MARK, 1, 0)
        index = 0
        while index < count:
            head = events[2 * index]
            kind = head & KIND_MASK
            end = index + 1
            if kind >= BOOLEAN:
                end = _run_end(events, index, count)
                self._put_run(target, head, index, end)
            else:
                self._put_code(kind, 1, 0)
            if kind == KEY:
                self._put_inline(index)
            elif kind == LIST and events[2 * end] & KIND_MASK == END:
                items = self.paths.find_items(head >> PATH_SHIFT)
                if self.paths.table[items * PATH_WIDTH + SLOT] != NO_SLOT:
                    self._put_code(TEXT | IN_FEATURE, 0, 0)  # where values go if the feature is given some
            index = end
        return 0

    def _put_run(self, target: Bytes, head: int, first: int, end: int) -> int:
        kind = head & KIND_MASK
        place = NO_SLOT if kind == DIGITS else self.paths.table[(head >> PATH_SHIFT) * PATH_WIDTH + SLOT]
        run, count = self.row.events + 2 * first, end - first
        where = IN_FEATURE
        if place == NO_SLOT or (self.slots[place + LIST_KIND] == BYTES_LIST) != (kind >= TEXT):
            where = IN_LAYOUT
        elif kind >= TEXT:
            self.slots[place + CURSOR] = self._put_texts(target, self.slots[place + CURSOR], run, count)
        elif self.slots[place + LIST_KIND] == INT64_LIST:
            self.slots[place + CURSOR] = _store_varints(target, self.slots[place + CURSOR], run, count)
        else:
            if not _store_floats(target + self.slots[place + CURSOR], kind, run, count):
                where |= IN_LAYOUT
            self.slots[place + CURSOR] += 4 * count
        self._put_code(kind | where, count, 8 * count)
        if where & IN_LAYOUT:
            for index in range(count):
                if kind >= TEXT:
                    self._put_inline(first + index)
                else:
                    memcpy(self.layout.data + self.layout.size, run + 2 * index + 1, 8)
                    self.layout.size += 8
        return 0

    def _put_texts(self, target: Bytes, at: int, run: Integers, count: int) -> int:
        for index in range(count):
            word = run[2 * index + 1]
            size = word >> 1 & 0x7FFFFFFF
            at = _store_head(target, at, FIRST_FIELD, size)
            memcpy(target + at, (self.row.source if word & 1 else self.row.texts.data) + (word >> 32), size)
            at += size
        return at

    def _put_code(self, code: int, count: int, room: int) -> int:
        """`room` more bytes may be written after it."""
        if self.layout.size + CODE_ROOM + room > self.layout.capacity:
            self.layout.reserve(CODE_ROOM + room)
        if count == 1:
            self.layout.data[self.layout.size] = code
            self.layout.size += 1
        else:
            self.layout.size = _store_head(self.layout.data, self.layout.size, code | REPEATED, count)
        return 0

    def _put_inline(self, index: int) -> int:
        size = self.row.size(index)
        if self.layout.size + CODE_ROOM + size > self.layout.capacity:
            self.layout.reserve(CODE_ROOM + size)
        at = _store_varint(self.layout.data, self.layout.size, size)
        memcpy(self.layout.data + at, self.row.text(index), size)
        self.layout.size = at + size
        return 0


def nearest_float(kind: int, word: int) -> int:
    """The 32 bits that a FloatList holds for a number."""
    if kind == DOUBLE:
        return single_bits_of(double_of(word))
    if kind == UNSIGNED:
        return single_bits_of(cython.cast(cython.ulonglong, word & ALL_BITS))
    return single_bits_of(word)


def _store_floats(target: Bytes, kind: int, run: Integers, count: int) -> bool:
    """Returns whether the floats are the numbers exactly."""
    is_exact = True
    for index in range(count):
        word = run[2 * index + 1]
        bits = nearest_float(kind, word)
        for place in range(4):
            target[4 * index + place] = bits >> 8 * place & 0xFF
        if is_exact and kind == DOUBLE:
            is_exact = bits_of(single_of(bits)) == word & ALL_BITS
        elif is_exact:
            is_exact = kind != UNSIGNED and -(1 << 24) <= word <= 1 << 24
    return is_exact


def _run_end(events: Integers, index: int, count: int) -> int:
    """Where the values end that are of this one's kind, and follow it in a list."""
    head = events[2 * index]
    index += 1
    while index < count and events[2 * index] == head:
        index += 1
    return index


def _feature_size(slot: Integers) -> int:
    return 0 if slot[LIST_KIND] == NO_LIST else _field_size(slot[CURSOR])


def _field_size(size: int) -> int:
    return size + 2 if size < 0x80 else size + 1 + _varint_size(size)


def _varint_size(value: int) -> int:
    bits = value & ALL_BITS | 1
    if bits < 1 << 21:  # counting zeros is slow on AMD's processors
        return 1 + (bits >= 1 << 7) + (bits >= 1 << 14)
    return (70 - (leading_zeros(bits) if cython.compiled else 64 - bits.bit_length())) // 7  # type: ignore[name-defined]  # noqa: F821


def _store_head(target: Bytes, at: int, tag: int, size: int) -> int:
    target[at] = tag
    return _store_varint(target, at + 1, size)


def _store_varints(target: Bytes, at: int, run: Integers, count: int) -> int:
    """Token ids take 1 to 3 bytes at random, so all three are written, while later values will cover the spare ones."""
    for index in range(count):
        value = run[2 * index + 1] & ALL_BITS
        if value >= 1 << 21 or index + 2 >= count:
            at = _store_varint(target, at, value)
            continue
        has_second, has_third = (value + (1 << 21) - (1 << 7)) >> 21, (value + (1 << 21) - (1 << 14)) >> 21
        target[at] = value & 0x7F | has_second << 7
        target[at + 1] = value >> 7 & 0x7F | has_third << 7
        target[at + 2] = value >> 14
        at += 1 + has_second + has_third
    return at


def _store_varint(target: Bytes, at: int, value: int) -> int:
    """`wire.store_varint` would be a call for each value."""
    while value >= 0x80:
        target[at] = value & 0x7F | 0x80
        value >>= 7
        at += 1
    target[at] = value
    return at + 1
