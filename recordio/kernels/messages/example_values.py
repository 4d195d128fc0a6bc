"""The wanted features of a block of Examples or SequenceExamples, for any encoding that protobuf accepts.

`locate` finds the map entry of each name in each record. `entries` holds four int64s for a record and a name:
the entry's span among the features, and among the feature lists, with 0 for an end if there is none.
`read` then collects one feature. Its `values` are int64s, float32s, or int64 spans of the block. They come in
steps: a feature is one step, and a feature list has any number. All spans come from `Fields`, and room for
values is reserved before they are written.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import cython

if not cython.compiled:
    from ..base.memory import Buffer, bytes_of, fail, floats_of, int64_zeros, int64s_of
    from ..base.pointers import Bytes, Integers
    from ..base.terms import Terms
    from ..records.framing import FRAMING, HEADER, payload_end
    from ..records.wire import FIXED32, LENGTH, VARINT, Fields, length_tag
    from .wire_tags import KEY_TAG, VALUE_TAG

KINDS = {"bytes": 1, "float": 2, "int64": 3}  # their field numbers in Feature
BYTES, FLOAT, INT64 = KINDS.values()
NO_KIND = 0
ANY_SIZE = -1
STRIDE = 128  # bytes whose varints are counted together, in a byte

FEATURES_TAG = length_tag("SequenceExample", "context")  # and Example.features
LISTS_TAG = length_tag("SequenceExample", "feature_lists")
ITEM_TAG = length_tag("Features", "feature")  # and the one field of every other map or list
INTEGER_TAG = ITEM_TAG - LENGTH + VARINT  # when they are not packed
FLOAT_TAG = ITEM_TAG - LENGTH + FIXED32


class ExampleValues:
    """`locate` is called once, and `read` for each feature. After a Fault, `record` says which one it was."""

    def __init__(self, names: Sequence[bytes], with_lists: bool) -> None:
        self.names = Terms(len(names))
        for name in names:
            self.names.add_term(name)
        self.with_lists = with_lists
        self.outer, self.entry, self.pair = Fields(), Fields(), Fields()
        self.feature, self.items = Fields(), Fields()
        self.values, self.value_splits = Buffer(), Buffer()
        self.step_splits, self.step_value_splits = Buffer(), Buffer()
        self.integers, self.float_storage = Buffer(), bytearray(4)  # for integers that are read as floats
        self.one_float, self.float_bytes = floats_of(self.float_storage), bytes_of(self.float_storage)
        self.record = self.count = self.part_count = 0

    def locate(self, records: bytes, count: int) -> None:
        self.records = records
        self.data = bytes_of(records)
        self.block_size = len(records)
        self.entry_storage = int64_zeros(4 * self.names.count * count)
        self.entries = int64s_of(self.entry_storage)
        at = 0
        with cython.nogil:
            for record in range(count):
                self.record = record
                stop = payload_end(self.data, at, self.block_size)
                self.outer.open(self.data, at + HEADER, stop)
                while self.outer.next():
                    if self.outer.tag == FEATURES_TAG or (self.outer.tag == LISTS_TAG and self.with_lists):
                        row = self.entries + 4 * self.names.count * record
                        self._locate_entries(self.entry, self.pair, row + 2 * (self.outer.tag == LISTS_TAG))
                at = stop + FRAMING - HEADER
        self.count = count

    def _locate_entries(self, entry: Fields, pair: Fields, row: Integers) -> int:
        entry.enter(self.outer)
        while entry.next():
            if entry.tag == ITEM_TAG:
                key = key_end = 0
                pair.enter(entry)
                while pair.next():
                    if pair.tag == KEY_TAG:
                        key, key_end = pair.start, pair.at
                name = self.names.find(self.data + key, key_end - key)
                if name >= 0:
                    row[4 * name], row[4 * name + 1] = entry.start, entry.at
        return 0

    def choose_parts(self, parts: Any) -> None:
        """Two int64s for each record: the first and the end of the values that will be used.

        The other integers of a packed list keep their places, but are not decoded, and hold anything.
        """
        self.part_storage, self.parts = parts, int64s_of(parts)
        self.part_count = memoryview(parts).nbytes // 16

    def read(self, name: bytes, kind: int, size: int, variable: bool, default: bytes | None) -> None:
        """Collect a feature that has `size` values: in each record, or if `variable` in each element.

        `default` is the encoded Feature for a record that has none. Its spans count on from the block's end.
        The splits count values by record, steps by record, and values by step; the last two for ANY_SIZE only.
        """
        number = self.names.find_term(name)
        if number < 0 or not BYTES <= kind <= INT64 or size == 0 or size < ANY_SIZE:
            raise ValueError("no such feature was located")
        self.kind, self.size, self.variable = kind, size, variable
        self.item_size = 16 if kind == BYTES else 4 if kind == FLOAT else 8
        self.fallback = bytes_of(default or b"")
        self.fallback_size = -1 if default is None else len(default)
        self.values.size = self.value_splits.size = self.step_splits.size = self.step_value_splits.size = 0
        self.values.reserve(min(self.count * size * self.item_size, 8 * self.block_size))
        self.value_splits.add_int64(0)
        self.step_splits.add_int64(0)
        self.step_value_splits.add_int64(0)
        with cython.nogil:
            for record in range(self.count):
                self.record = record
                self._read_record(self.entries + 4 * (self.names.count * record + number))

    def take_numbers(self) -> memoryview:
        """The `values` of an int64 or float feature, which can be ten times the block's size, with no copy."""
        values, self.values = self.values, Buffer()
        return memoryview(values.storage)[: values.size]

    def _read_record(self, spans: Integers) -> int:
        first = self.values.size
        self.base = 0
        if spans[3] and (self.variable or not spans[1]):
            self._read_list(spans[2], spans[3])
        else:
            self._read_feature(spans[0], spans[1])
        if self.variable:
            self.value_splits.add_int64(self.values.size // self.item_size)
        elif self.values.size - first != self.size * self.item_size:
            return fail(b"count", 0, (self.values.size - first) // self.item_size)
        if self.size == ANY_SIZE:
            self.step_splits.add_int64(self.step_value_splits.size // 8 - 1)
        return 0

    def _read_feature(self, start: int, end: int) -> int:
        self._begin_step()
        self.entry.open(self.data, start, end)
        while self.entry.next():
            if self.entry.tag == VALUE_TAG:
                self.feature.enter(self.entry)
                self._merge(self.feature)
        if self.found == NO_KIND and self.fallback_size >= 0:
            self.base = self.block_size
            self.feature.open(self.fallback, 0, self.fallback_size)
            self._merge(self.feature)
        elif self.found == NO_KIND and not (end and self.variable):
            return fail(b"missing", 0, 0)
        self._end_step()
        if self.variable and (self.values.size - self.step) % (self.size * self.item_size):
            return fail(b"count", 0, (self.values.size - self.step) // self.item_size)
        return 0

    def _read_list(self, start: int, end: int) -> int:
        self.entry.open(self.data, start, end)
        while self.entry.next():
            if self.entry.tag == VALUE_TAG:
                self.pair.enter(self.entry)
                while self.pair.next():
                    if self.pair.tag == ITEM_TAG:
                        self._read_step(self.pair)
        return 0

    def _read_step(self, step: Fields) -> int:
        self._begin_step()
        self.feature.enter(step)
        self._merge(self.feature)
        self._end_step()
        count = (self.values.size - self.step) // self.item_size
        return (
            fail(b"step", 0, count) if self.variable and self.size != ANY_SIZE and count != self.size else 0
        )

    def _begin_step(self) -> None:
        self.step = self.values.size
        self.found = NO_KIND

    def _end_step(self) -> int:
        if self.found != NO_KIND and not self._takes(self.found):
            return fail(b"kind", 0, self.found)
        if self.size == ANY_SIZE:
            self.step_value_splits.add_int64(self.values.size // self.item_size)
        return 0

    def _merge(self, feature: Fields) -> int:
        """A list of the same kind as the last adds to it, and one of another kind replaces it."""
        while feature.next():
            if feature.tag & 7 == LENGTH and feature.tag >> 3 <= INT64:
                if feature.tag >> 3 != self.found:
                    self.values.size = self.step
                self.found = feature.tag >> 3
                self.items.enter(feature)
                if self.found == self.kind:
                    self._add_items(self.items, self.values)
                elif self._takes(self.found):
                    self._add_as_floats(self.items, self.values)
        return 0

    def _takes(self, found: int) -> bool:
        return found == self.kind or (found == INT64 and self.kind == FLOAT)

    def _add_as_floats(self, items: Fields, values: Buffer) -> int:
        self.integers.size = 0
        self._add_items(items, self.integers)
        integers = self.integers.int64s()
        for index in range(self.integers.size // 8):
            self.one_float[0] = integers[index]
            values.add(self.float_bytes, 4)
        return 0

    def _add_items(self, items: Fields, values: Buffer) -> int:
        while items.next():
            if self.found == INT64 and items.tag == ITEM_TAG:
                if self.record < self.part_count and self.kind == INT64:
                    self._add_part(items.data, items.start, items.at, values)
                else:
                    add_varints(values, items.data, items.start, items.at)
            elif self.found == INT64 and items.tag == INTEGER_TAG:
                values.add_int64(as_signed(items.value))
            elif self.found == FLOAT and (items.tag == ITEM_TAG or items.tag == FLOAT_TAG):
                if (items.at - items.start) & 3:
                    return fail(b"wire", items.at, 0)
                values.add(items.data + items.start, items.at - items.start)
            elif self.found == BYTES and items.tag == ITEM_TAG:
                values.add_int64(self.base + items.start)
                values.add_int64(self.base + items.at)
        return 0

    def _add_part(self, data: Bytes, start: int, end: int, values: Buffer) -> int:
        values.reserve(8 * (end - start))
        done = (values.size - self.step) // 8
        skipped = max(self.parts[2 * self.record] - done, 0)
        first = _after_varints(data, start, end, skipped)
        stop = _after_varints(data, first, end, self.parts[2 * self.record + 1] - done - skipped)
        values.size += 8 * (skipped if first < end else _count_varints(data, start, end))
        add_varints(values, data, first, stop)
        values.size += 8 * _count_varints(data, stop, end)
        return 0


def _after_varints(data: Bytes, start: int, end: int, count: int) -> int:
    """Where the first `count` varints end, or `end` if there are fewer."""
    while count > STRIDE and start + STRIDE <= end:
        count -= _count_varints(data, start, start + STRIDE)
        start += STRIDE
    while count > 0 and start < end:
        count -= data[start] < 0x80
        start += 1
    return start


def _count_varints(data: Bytes, start: int, end: int) -> int:
    total = 0
    while start < end:
        count, stop = 0, min(start + STRIDE, end)
        for at in range(start, stop):
            count += data[at] < 0x80
        total, start = total + count, stop
    return total


def as_signed(value: int) -> int:
    return cython.cast(cython.longlong, value) if cython.compiled else (value + 2**63) % 2**64 - 2**63


def add_varints(out: Buffer, data: Bytes, start: int, end: int) -> int:
    """A packed list. The loop has no branch on a value's size, which token ids would make unpredictable."""
    out.reserve(8 * (end - start))
    values = out.int64s()
    count = out.size // 8
    value = shift = 0
    for at in range(start, end):
        if shift > 63:
            return fail(b"wire", at, 0)
        byte = data[at]
        value |= (byte & 0x7F) << shift
        values[count] = as_signed(value)
        more = byte >> 7
        count += 1 - more
        value &= -more
        shift = (shift + 7) & -more
    out.size = 8 * count
    return fail(b"wire", end, 0) if shift else 0
