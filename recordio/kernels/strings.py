"""Many strings as spans of one buffer, and what training does with them: look up, count, split and fold.

String i is text[spans[first + i * stride] : spans[first + i * stride + 1]], and spans are int64s. With a
stride of 1 they are the offsets of packed strings. Text and spans are immutable, and each span is checked
when `Strings` is made, so every index stays inside the text. An empty string stands for a missing value.
"""

from __future__ import annotations

from array import array

import cython

if not cython.compiled:
    from .memory import Buffer, bytes_of, fail, int64s_of
    from .pointers import Bytes
    from .terms import Terms


class Strings:
    def __init__(self, text: bytes, spans: bytes, first: int = 0, stride: int = 1) -> None:
        if first < 0 or stride < 1:
            raise ValueError("the spans must run forwards")
        self.text, self.span_storage = text, spans
        self.data = bytes_of(text)
        self.spans = int64s_of(spans)
        self.first, self.stride = first, stride
        self.count = len(range(first, len(spans) // 8 - 1, stride))
        self._check(len(text))

    def _check(self, text_size: int) -> int:
        for index in range(self.count):
            at = self.first + index * self.stride
            if not 0 <= self.spans[at] <= self.spans[at + 1] <= text_size:
                return fail(b"offsets", index, 0)
        return 0

    def __len__(self) -> int:
        return self.count

    def data_of(self, index: int) -> Bytes:
        return self.data + self.spans[self.first + index * self.stride]

    def size_of(self, index: int) -> int:
        at = self.first + index * self.stride
        return self.spans[at + 1] - self.spans[at]

    def item(self, index: int) -> bytes:
        if not 0 <= index < self.count:
            raise IndexError(f"there is no string {index}")
        return self.data_of(index)[: self.size_of(index)]

    def items(self) -> list[bytes]:
        return [self.data_of(index)[: self.size_of(index)] for index in range(self.count)]

    def ids(self, terms: Terms, first_id: int, unknown: int, missing: int) -> array[int]:
        """For each string, its number in `terms` plus `first_id`, or else `unknown` or `missing`."""
        result = array("q", [0]) * self.count
        ids = int64s_of(result)
        with cython.nogil:
            for index in range(self.count):
                size = self.size_of(index)
                term = terms.find(self.data_of(index), size)
                ids[index] = missing if size == 0 else unknown if term < 0 else term + first_id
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

    def __len__(self) -> int:
        return self.terms.count

    def add(self, strings: Strings) -> None:
        with cython.nogil:
            for index in range(strings.count):
                if strings.size_of(index):
                    self._count(strings.data_of(index), strings.size_of(index), 1)

    def add_counted(self, strings: Strings, counts: array[int]) -> None:
        """Count each string as often as `counts` says."""
        for index in range(strings.count):
            if strings.size_of(index):
                self._count(strings.data_of(index), strings.size_of(index), counts[index])

    def _count(self, data: Bytes, size: int, times: int) -> int:
        term = self.terms.add(data, size)
        if 8 * term == self.counts.size:
            self.counts.add_int64(0)
            self.totals = self.counts.int64s()
        self.totals[term] += times
        return 0

    def result(self) -> tuple[Strings, array[int]]:
        """The distinct strings in the order in which they first came, and their counts."""
        text, offsets = self.terms.packed()
        return Strings(text, offsets.tobytes()), array("q", self.counts.data[: self.counts.size])
