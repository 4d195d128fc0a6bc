"""Bincode with fixed-width little-endian integers, as vibrato writes it.

    list      u64 count | the items              id           u32, never 0
    text      u64 size | UTF-8                   optional id  u8 0, or u8 1 | id

Every read first passes `skip`, which compares its size with the bytes that remain, or makes that comparison
itself, so 0 <= at <= end always holds. A count is checked against the same bytes before it is used.
"""

from __future__ import annotations

from array import array
from typing import Any

import cython

if not cython.compiled:
    from ..base.memory import bytes_of, doubles_of, fail, uint32s_of
    from ..base.scans import check_utf8
    from ..records.framing import load32, load64

ID_SIZE = 4
COUNT_SIZE = WEIGHT_SIZE = 8


class Cursor:
    """A place in a buffer, which each read moves past what it has read."""

    def __init__(self, buffer: Any) -> None:
        self.view = memoryview(buffer)  # while this lives, the buffer cannot be resized
        self.data = bytes_of(buffer)
        self.end = self.view.nbytes
        self.at = 0

    def skip(self, size: int) -> int:
        """Pass `size` bytes, and return where they start."""
        if not 0 <= size <= self.end - self.at:
            return fail(b"short", self.at, size)
        self.at += size
        return self.at - size

    def u32(self) -> int:
        return load32(self.data + self.skip(ID_SIZE))

    def u64(self) -> int:
        return load64(self.data + self.skip(COUNT_SIZE))

    def tag(self, size: int, limit: int) -> int:
        """A number of at most four bytes, which must be below `limit`."""
        start = self.skip(size)
        tag = int.from_bytes(self.data[start : self.at], "little")
        if tag >= limit:
            return fail(b"tag", start, tag)
        return tag

    def count(self, least_item_size: int) -> int:
        start = self.skip(COUNT_SIZE)
        count = load64(self.data + start)
        if count >> 32:  # vibrato numbers everything in 32 bits
            return fail(b"count", start, count)
        if cython.cast(cython.longlong, count) * least_item_size > self.end - self.at:
            return fail(b"short", start, count)
        return count

    def id(self) -> int:
        number = self.u32()
        if number == 0:
            return fail(b"id", self.at - ID_SIZE, 0)
        return number

    def skip_text(self) -> int:
        """Check and pass a text, and return where its bytes start."""
        start = self.skip(self.count(1))
        check_utf8(self.data, start, self.at)
        return start

    def text(self) -> bytes:
        start = self.skip_text()
        return self.data[start : self.at]

    def skip_texts(self) -> int:
        """Check and pass a list of texts, and return their number."""
        count = self.count(COUNT_SIZE)
        with cython.nogil:
            for _ in range(count):
                self.skip_text()
        return count

    def skip_names(self) -> int:
        """Check and pass a list of (text, id), and return the largest id."""
        largest = 0
        with cython.nogil:
            for _ in range(self.count(COUNT_SIZE + ID_SIZE)):
                self.skip_text()
                largest = max(largest, self.id())
        return largest

    def names(self) -> dict[bytes, int]:
        ids = {}
        for _ in range(self.count(COUNT_SIZE + ID_SIZE)):
            name = self.text()
            ids[name] = self.id()
        return ids

    def skip_optional_ids(self) -> int:
        """Pass a list of optional ids without checking them, and return where it starts."""
        start = self.at
        count = self.count(1)
        data, at, end = self.data, self.at, self.end
        while count and at < end:  # most of a model's bytes pass through here, so it has no other branch
            at += 1 + 4 * data[at]
            count -= 1
        self.skip(at + count - self.at)
        return start

    def optional_ids(self) -> array[int]:
        """A list of optional ids, with 0 for each that is absent."""
        count = self.count(1)
        result = array("I", [0]) * count
        ids = uint32s_of(result)
        for place in range(count):
            tag = self.data[self.skip(1)]
            if tag > 1:
                fail(b"tag", self.at - 1, tag)
            if tag:
                ids[place] = self.id()
        return result

    def weights(self) -> array[float]:
        """A list of finite f64s."""
        count = self.count(WEIGHT_SIZE)
        start = self.skip(count * WEIGHT_SIZE)
        result = array("d", self.data[start : self.at])
        weights = doubles_of(result)
        for place in range(count):
            if weights[place] - weights[place] != 0:
                fail(b"weight", start + place * WEIGHT_SIZE, 0)
        return result
