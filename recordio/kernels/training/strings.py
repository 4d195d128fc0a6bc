"""Many strings as spans of one buffer, and what training does with them: look up, count, split and fold.

String i is text[spans[first + i * stride] : spans[first + i * stride + 1]], and spans are int64s. With a
stride of 1 they are the offsets of packed strings. Text and spans are immutable, and each span is checked
when `Strings` is made, so every index stays inside the text. An empty string stands for a missing value.
"""

from __future__ import annotations

from array import array

import cython

if not cython.compiled:
    from ..base.memory import Buffer, bytes_of, fail, int64_zeros, int64s_of
    from ..base.pointers import Bytes, Integers
    from ..base.terms import Terms
    from ..records.framing import load64

MEMO_BITS = 13


class Memo:
    """The term of the short strings that were met lately, as pairs of int64s: a `short_key` and the term.

    Most words and labels are short and frequent, and one comparison then stands in for a hash and a search.
    """

    def __init__(self, expected: int) -> None:
        self.bits = 1
        while self.bits < MEMO_BITS and 1 << self.bits < expected:
            self.bits += 1
        self.storage = int64_zeros(2 << self.bits)
        self.pairs = int64s_of(self.storage)

    def pair_for(self, key: int) -> Integers:
        mixed = key * cython.cast(cython.ulonglong, 0x9E3779B97F4A7C15)
        return self.pairs + 2 * (mixed >> (64 - self.bits) & (1 << self.bits) - 1)


class Strings:
    def __init__(self, text: bytes, spans: bytes, first: int = 0, stride: int = 1) -> None:
        if first < 0 or stride < 1:
            raise ValueError("the spans must run forwards")
        self.text, self.span_storage = text, spans
        self.data, self.text_size = bytes_of(text), len(text)
        self.spans = int64s_of(spans)
        self.first, self.stride = first, stride
        pairs = len(spans) // 8 - 1
        self.count = (pairs - first - 1) // stride + 1 if pairs > first else 0
        self._check()

    def _check(self) -> int:
        for index in range(self.count):
            at = self.first + index * self.stride
            if not 0 <= self.spans[at] <= self.spans[at + 1] <= self.text_size:
                return fail(b"offsets", index, 0)
        return 0

    def __len__(self) -> int:
        return self.count

    def data_of(self, index: int) -> Bytes:
        return self.data + self.spans[self.first + index * self.stride]

    def size_of(self, index: int) -> int:
        at = self.first + index * self.stride
        return self.spans[at + 1] - self.spans[at]

    def short_key(self, index: int) -> int:
        """A string's bytes and size as one number, or 0 if it is empty, too long, or too near the text's end."""
        start, size = self.spans[self.first + index * self.stride], self.size_of(index)
        if size > 7 or start + 8 > self.text_size:
            return 0
        return load64(self.data + start) & (cython.cast(cython.ulonglong, 1) << 8 * size) - 1 | size << 56

    def item(self, index: int) -> bytes:
        if not 0 <= index < self.count:
            raise IndexError(f"there is no string {index}")
        return self.data_of(index)[: self.size_of(index)]

    def items(self) -> list[bytes]:
        return [self.data_of(index)[: self.size_of(index)] for index in range(self.count)]

    def ids(self, terms: Terms, first_id: int, unknown: int, missing: int) -> array[int]:
        """For each string, its number in `terms` plus `first_id`, or else `unknown` or `missing`."""
        result = int64_zeros(self.count)
        ids = int64s_of(result)
        memo = Memo(self.count // 2)
        with cython.nogil:
            for index in range(self.count):
                key = self.short_key(index)
                pair = memo.pair_for(key)
                if key == 0 or pair[0] != key:
                    size = self.size_of(index)
                    term = terms.find(self.data_of(index), size)
                    pair[0] = key
                    pair[1] = missing if size == 0 else unknown if term < 0 else term + first_id
                ids[index] = pair[1]
        return result

    def add_to(self, terms: Terms) -> array[int]:
        """For each string, its number in `terms`, to which it is added if it is new."""
        result = int64_zeros(self.count)
        numbers = int64s_of(result)
        memo = Memo(self.count // 2)
        with cython.nogil:
            for index in range(self.count):
                key = self.short_key(index)
                pair = memo.pair_for(key)
                if key == 0 or pair[0] != key:
                    pair[0], pair[1] = key, terms.add(self.data_of(index), self.size_of(index))
                numbers[index] = pair[1]
        return result

    def packed(self, default: bytes) -> tuple[bytes, bytes]:
        """The strings back to back, with `default` for each empty one, and their offsets."""
        text, offsets = Buffer(), Buffer(8 * self.count + 8)
        filler, filler_size = bytes_of(default), len(default)
        with cython.nogil:
            offsets.add_int64(0)
            for index in range(self.count):
                if self.size_of(index):
                    text.add(self.data_of(index), self.size_of(index))
                else:
                    text.add(filler, filler_size)
                offsets.add_int64(text.size)
        return text.take(), offsets.take()

    def lowered(self) -> Strings:
        """As `str.lower` has them. Bytes that are not UTF-8 stay."""
        text, offsets = Buffer(), Buffer(8 * self.count + 8)
        offsets.add_int64(0)
        for index in range(self.count):
            if not _add_lower_ascii(text, self.data_of(index), self.size_of(index)):
                lower = self.item(index).decode("utf-8", "surrogateescape").lower()
                encoded = lower.encode("utf-8", "surrogateescape")
                text.add(bytes_of(encoded), len(encoded))
            offsets.add_int64(text.size)
        return Strings(text.take(), offsets.take())

    def characters(self) -> tuple[Strings, bytes]:
        """All the code points, and the int64 number of each string's first, with the total after them."""
        text, packed_offsets = self.packed(b"")
        data, starts = bytes_of(text), int64s_of(packed_offsets)
        offsets, splits = Buffer(8 * len(text) + 8), Buffer(8 * self.count + 8)
        found = offsets.int64s()  # there is room for a character in each byte
        total = 0
        with cython.nogil:
            for index in range(self.count):
                splits.add_int64(total)
                for at in range(starts[index], starts[index + 1]):
                    found[total] = at
                    total += data[at] & 0xC0 != 0x80 or at == starts[index]
            splits.add_int64(total)
        found[total] = len(text)
        offsets.size = 8 * total + 8
        return Strings(text, offsets.take()), splits.take()


def _add_lower_ascii(out: Buffer, data: Bytes, size: int) -> bool:
    """Add data[:size] in lower case, unless it is more than ASCII."""
    out.reserve(size)
    target = out.data + out.size
    for at in range(size):
        if data[at] >= 0x80:
            return False
        target[at] = data[at] | 0x20 if ord("A") <= data[at] <= ord("Z") else data[at]
    out.size += size
    return True


class Tally:
    """How often each string occurs. `counts` has an int64 for each of `terms`. One thread may add at a time."""

    def __init__(self) -> None:
        self.terms = Terms()
        self.counts = Buffer()
        self.memo = Memo(1 << MEMO_BITS)

    def __len__(self) -> int:
        return self.terms.count

    def add(self, strings: Strings) -> None:
        with cython.nogil:
            for index in range(strings.count):
                self._count(strings, index, 1)

    def add_counted(self, strings: Strings, counts: array[int]) -> None:
        """Count each string as often as `counts` says."""
        for index in range(strings.count):
            self._count(strings, index, counts[index])

    def _count(self, strings: Strings, index: int, times: int) -> int:
        key = strings.short_key(index)
        pair = self.memo.pair_for(key)
        if key == 0 or pair[0] != key:
            if strings.size_of(index) == 0:
                return 0
            pair[1] = self.terms.add(strings.data_of(index), strings.size_of(index))
            pair[0] = key
            if 8 * pair[1] == self.counts.size:
                self.counts.add_int64(0)
                self.totals = self.counts.int64s()
        self.totals[pair[1]] += times
        return 0

    def result(self) -> tuple[Strings, array[int]]:
        """The distinct strings in the order in which they first came, and their counts."""
        text, offsets = self.terms.packed()
        return Strings(text, offsets.tobytes()), array("q", self.counts.data[: self.counts.size])
