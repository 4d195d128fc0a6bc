"""From a sequence's feature lists to CTF lines. Each list is encoded as the protobuf runtime writes it: packed.

The samples of each stream are first written back to back in `text`. `ends` has an int64 0, and then where each sample
ends. `firsts` has the number of each stream's first sample, and then the number of all. Spans come from `Fields`.
"""

from __future__ import annotations

from array import array

import cython

if not cython.compiled:
    from ..base.decimals import store_decimal
    from ..base.lines import put_number
    from ..base.memory import Buffer, bytes_of, fail, floats_of
    from ..base.pointers import memcpy
    from ..messages.example_values import BYTES, FLOAT, INT64, ITEM_TAG, NO_KIND
    from ..records.framing import load32
    from ..records.wire import LENGTH, Fields

EXACT_INTEGERS = 1 << 24  # in a 32-bit float
INFINITY_BITS = 0x7F800000
NUMBER_ROOM = 32


class Steps:
    """Walks a FeatureList. After `next`, `numbers` is open on the step's packed values, which are of `kind`."""

    def __init__(self) -> None:
        self.steps, self.feature, self.items, self.numbers = Fields(), Fields(), Fields(), Fields()

    def open(self, encoded: bytes) -> None:
        self.encoded = encoded
        self.steps.open(bytes_of(encoded), 0, len(encoded))

    def next(self) -> int:
        while self.steps.next():
            if self.steps.tag == ITEM_TAG:
                self._enter()
                return 1
        return 0

    def has_numbers(self) -> bool:
        return self.numbers.at < self.numbers.end

    def _enter(self) -> int:
        self.kind = NO_KIND
        self.numbers.open(self.steps.data, 0, 0)
        self.feature.enter(self.steps)
        while self.feature.next():
            if self.feature.tag & 7 == LENGTH and self.feature.tag >> 3 <= INT64:
                self.items.enter(self.feature)
                while self.items.next():
                    if self.items.tag == ITEM_TAG:
                        self.kind = self.feature.tag >> 3
                        self.numbers.enter(self.items)
        return 0


class CtfRenderer:
    """For each sequence: `begin`, `add` for each stream, and `lines`."""

    def __init__(self) -> None:
        self.text, self.ends, self.firsts, self.out = Buffer(), Buffer(), Buffer(), Buffer()
        self.values, self.indices = Steps(), Steps()
        self._alive = array("f", [0])
        self.single = floats_of(self._alive)
        self.begin()

    def begin(self) -> None:
        self.text.size = self.ends.size = self.firsts.size = self.longest = 0
        self.ends.add_int64(0)
        self.firsts.add_int64(0)

    def add(self, label: bytes, values: bytes, indices: bytes | None) -> None:
        """`label` starts each sample. With `indices`, the stream is sparse."""
        self.values.open(values)
        self.indices.open(indices or b"")
        count = 0
        while self.values.next():
            if indices is not None and not self.indices.next():
                fail(b"indices", count, 0)
            self.text.add(bytes_of(label), len(label))
            self._put_sample(self.values, self.indices, indices is not None)
            self.ends.add_int64(self.text.size)
            count += 1
        if self.indices.next():
            fail(b"indices", count, 0)
        self.firsts.add_int64(self.ends.size // 8 - 1)
        self.longest = max(self.longest, count)

    def lines(self, key: bytes) -> bytes:
        """Line n has the n-th sample of each stream that has one."""
        ends, firsts = self.ends.int64s(), self.firsts.int64s()
        self.out.size = 0
        for line in range(self.longest):
            self.out.add(bytes_of(key), len(key))
            for stream in range(self.firsts.size // 8 - 1):
                sample = firsts[stream] + line
                if sample < firsts[stream + 1]:
                    self.out.add(self.text.data + ends[sample], ends[sample + 1] - ends[sample])
            self.out.add_byte(ord("\n"))
        return self.out.take()

    def _put_sample(self, values: Steps, indices: Steps, is_sparse: bool) -> int:
        if values.kind == BYTES:
            return fail(b"bytes", 0, 0)
        while values.has_numbers():
            self.text.add_byte(ord(" "))
            if is_sparse:
                self._put_index(indices)
            if values.kind == FLOAT:
                self._put_float(values.numbers)
            else:
                self._put_integer(values.numbers)
        return fail(b"indices", 0, 0) if is_sparse and indices.has_numbers() else 0

    def _put_index(self, indices: Steps) -> int:
        if indices.kind != INT64 or not indices.has_numbers():
            return fail(b"indices", 0, 0)
        indices.numbers.read_varint()
        if indices.numbers.value >> 63:
            return fail(b"indices", 0, 0)
        put_number(self.text, indices.numbers.value)
        return self.text.add_byte(ord(":"))

    def _put_integer(self, numbers: Fields) -> int:
        numbers.read_varint()
        magnitude = numbers.value
        if magnitude >> 63:
            magnitude = -magnitude & cython.cast(cython.ulonglong, 0xFFFFFFFFFFFFFFFF)
            self.text.add_byte(ord("-"))
        return fail(b"rounded", 0, 0) if magnitude > EXACT_INTEGERS else put_number(self.text, magnitude)

    def _put_float(self, numbers: Fields) -> int:
        """The fewest digits that give the same 32-bit float."""
        if numbers.end - numbers.at < 4:
            return fail(b"wire", numbers.at, 0)
        data = numbers.data + numbers.at
        numbers.at += 4
        bits = load32(data)
        if bits & INFINITY_BITS == INFINITY_BITS:
            return fail(b"infinite", 0, 0)
        self.text.add(b"-", bits >> 31)
        memcpy(self.single, data, 4)
        if self.single[0] == 0:
            return self.text.add_byte(ord("0"))
        self.text.reserve(NUMBER_ROOM)
        self.text.size = store_decimal(self.text.data, self.text.size, abs(self.single[0]), self.single)
        return 0
