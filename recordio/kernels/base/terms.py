"""A hash table that numbers byte strings 0, 1, 2, ... in the order in which they are added.

Strings travel "packed": a buffer of text and int64 offsets, string i being text[offsets[i]:offsets[i + 1]].
The table keeps its own terms that way, beside a power of two of slots:

    u32 top of the hash | u32 id + 1        (0 is an empty slot)

A search starts at the slot that the hash's highest bits name, and steps on, wrapping round. At most half
of the slots are used, so it always ends. Offsets from outside are checked by `packed_size` before use.
Any number of threads may find at once, but a thread that adds must be alone.
"""

from __future__ import annotations

import os
from array import array
from collections.abc import Iterable
from typing import Any

import cython

if not cython.compiled:
    from .memory import Buffer, bytes_of, fail, int64_zeros, int64s_of, uint64s_of
    from .pointers import Bytes, Integers, memcmp

FEWEST_SLOT_BITS = 4
MOST_SLOT_BITS = 32
GROUP = 64  # strings hashed before any is searched for, so that the searches' cache misses overlap

# Secret multipliers: whoever writes a file cannot choose strings that collide. Ids do not depend on them.
low_key = int.from_bytes(os.urandom(8)) | 1
high_key = int.from_bytes(os.urandom(8)) | 1
size_key = int.from_bytes(os.urandom(8)) | 1


def _four_bytes(data: Bytes) -> int:
    return data[0] | data[1] << 8 | data[2] << 16 | cython.cast(cython.uint, data[3]) << 24


def _mix(state: int, low: int, high: int) -> int:
    state = ((state ^ low) * low_key + high * high_key) & cython.cast(cython.ulonglong, 0xFFFFFFFFFFFFFFFF)
    return state ^ state >> 32


def hash_of(data: Bytes, size: int) -> int:
    """32 bits that hold for this process only. The last step's two halves may overlap each other."""
    state = size_key * size
    while size > 8:
        state = _mix(state, _four_bytes(data), _four_bytes(data + 4))
        data += 8
        size -= 8
    if size >= 4:
        state = _mix(state, _four_bytes(data), _four_bytes(data + size - 4))
    elif size:
        state = _mix(state, data[0] | data[size >> 1] << 8, data[size - 1])
    state *= cython.cast(cython.ulonglong, 0x9E3779B97F4A7C15)  # spreads evenly, however the keys fell
    return state >> 32 & cython.cast(cython.uint, 0xFFFFFFFF)


def packed_count(offsets: Any) -> int:
    """How many strings a buffer of offsets describes."""
    return max(memoryview(offsets).nbytes // 8 - 1, 0)


def packed_size(offsets: Integers, index: int, text_size: int) -> int:
    """The size of string `index`. Raises the Fault "offsets" unless it lies inside the text."""
    if not 0 <= offsets[index] <= offsets[index + 1] <= text_size:
        return fail(b"offsets", index, 0)
    return offsets[index + 1] - offsets[index]


def encode(string: Any, encode_other: Any = None) -> bytes:
    """UTF-8. A lone surrogate becomes bytes that no valid text holds, so it is simply never found."""
    if isinstance(string, str):
        try:
            return cython.cast(str, string).encode()  # faster than with an error handler named
        except UnicodeEncodeError:
            if encode_other is None:
                return string.encode("utf-8", "surrogatepass")
    if encode_other is None:
        raise TypeError(f"expected a str, not {type(string).__name__}")
    encoded: bytes = encode_other(string)
    return encoded


def pack(strings: Iterable[Any], encode_other: Any = None) -> tuple[bytes, array[int]]:
    """The text and the offsets of some strings. `encode_other` gives the bytes of any that is no valid str."""
    items = tuple(strings)
    text = Buffer()
    result = int64_zeros(len(items) + 1)
    offsets = int64s_of(result)
    for index in range(len(items)):
        encoded = encode(items[index], encode_other)
        text.add(encoded, len(encoded))
        offsets[index + 1] = text.size
    return text.take(), result


def pick(items: list[str], numbers: Iterable[Any], pick_other: Any) -> list[str]:
    """The item of each number. `pick_other` answers for whatever is no int that indexes `items`."""
    count = len(items)
    return [items[at] if type(at) is int and 0 <= at < count else pick_other(at) for at in numbers]


class Terms:
    """`find`, `add`, `data_of` and `size_of` are for kernels, and need no GIL. The rest is for Python too."""

    def __init__(self, expected: int = 0) -> None:
        """Room for `expected` terms is made at once; the table grows past that by itself."""
        self.count = 0
        self.text = Buffer()
        self.slot_count = 0
        self.offset_storage = array("q", [0])
        bits = FEWEST_SLOT_BITS
        while bits < MOST_SLOT_BITS and cython.cast(cython.longlong, 1) << (bits - 1) < expected:
            bits += 1
        self._resize(bits)

    def __len__(self) -> int:
        return self.count

    def __reduce__(self) -> tuple[Any, ...]:
        return from_packed, self.packed()

    def data_of(self, term: int) -> Bytes:
        """Where a term's bytes are, until the next `add`. `term` must be below `count`."""
        return self.text.data + self.offsets[term]

    def size_of(self, term: int) -> int:
        return self.offsets[term + 1] - self.offsets[term]

    def find(self, data: Bytes, size: int) -> int:
        """The id of data[:size], or -1."""
        return self._id_in(self._search(data, size, hash_of(data, size)))

    def add(self, data: Bytes, size: int) -> int:
        """The id of data[:size], which is `count` if it is new. `data` must not point into this table."""
        return self._add_hashed(data, size, hash_of(data, size))

    def find_term(self, term: bytes) -> int:
        return self.find(bytes_of(term), len(term))

    def find_string(self, string: str) -> int:
        return self.find_term(encode(string))

    def add_term(self, term: bytes) -> int:
        return self.add(bytes_of(term), len(term))

    def term(self, term: int) -> bytes:
        if not 0 <= term < self.count:
            raise IndexError(f"no term has the id {term}")
        return self.data_of(term)[: self.size_of(term)]

    def strings(self) -> list[str]:
        """All the terms in id order. They must be UTF-8."""
        return [self.term(term).decode() for term in range(self.count)]

    def packed(self) -> tuple[bytes, array[int]]:
        """A copy of all the terms in id order."""
        return self.text.data[: self.text.size], self.offset_storage[: self.count + 1]

    def find_packed(self, text: Any, offsets: Any) -> array[int]:
        """The id of each packed string, or -1, as int64."""
        return self._ids(text, offsets, False)

    def add_packed(self, text: Any, offsets: Any) -> array[int]:
        """Add the packed strings, and return the id of each as int64."""
        return self._ids(text, offsets, True)

    def _ids(self, text: Any, offsets: Any, adding: bool) -> array[int]:
        data, text_size = bytes_of(text), memoryview(text).nbytes
        starts, count = int64s_of(offsets), packed_count(offsets)
        result = int64_zeros(count)
        ids = int64s_of(result)
        first = 0
        with cython.nogil:
            while first < count:
                self._group_ids(data, text_size, starts, first, min(first + GROUP, count), ids, adding)
                first += GROUP
        return result

    def _group_ids(
        self, data: Bytes, text_size: int, starts: Integers, first: int, end: int, ids: Integers, adding: bool
    ) -> int:
        for index in range(first, end):
            size = packed_size(starts, index, text_size)
            ids[index] = hash_of(data + starts[index], size)
            if cython.compiled:
                prefetch(self.slots + (ids[index] >> self.shift))  # type: ignore[name-defined]  # noqa: F821
        for index in range(first, end):
            size = starts[index + 1] - starts[index]
            if adding:
                ids[index] = self._add_hashed(data + starts[index], size, ids[index])
            else:
                ids[index] = self._id_in(self._search(data + starts[index], size, ids[index]))
        return 0

    def _id_in(self, slot: int) -> int:
        return cython.cast(cython.longlong, self.slots[slot] & cython.cast(cython.uint, 0xFFFFFFFF)) - 1

    def _search(self, data: Bytes, size: int, hashed: int) -> int:
        """The slot that holds the string, or the empty one where it belongs."""
        slot = hashed >> self.shift
        while self.slots[slot]:
            if self.slots[slot] >> 32 == hashed:
                term = self._id_in(slot)
                if self.size_of(term) == size and memcmp(self.data_of(term), data, size) == 0:
                    break
            slot = (slot + 1) & (self.slot_count - 1)
        return slot

    def _add_hashed(self, data: Bytes, size: int, hashed: int) -> int:
        slot = self._search(data, size, hashed)
        if self.slots[slot]:
            return self._id_in(slot)
        if 2 * self.count == self.slot_count:
            self._resize(MOST_SLOT_BITS - self.shift + 1)
            slot = self._search(data, size, hashed)
        self.text.add(data, size)
        self.count += 1
        self.offsets[self.count] = self.text.size
        self.slots[slot] = hashed << 32 | self.count
        return self.count - 1

    def _resize(self, bits: int) -> int:
        if bits > MOST_SLOT_BITS:
            raise MemoryError("too many distinct terms")
        slot_count = cython.cast(cython.longlong, 1) << bits
        storage = array("Q", [0]) * slot_count
        room = int64_zeros(slot_count // 2 + 1)
        room[: self.count + 1] = self.offset_storage[: self.count + 1]
        self.offset_storage = room
        self.offsets = int64s_of(self.offset_storage)
        slots = uint64s_of(storage)
        for old in range(self.slot_count):
            if self.slots[old]:
                slot = self.slots[old] >> (64 - bits)
                while slots[slot]:
                    slot = (slot + 1) & (slot_count - 1)
                slots[slot] = self.slots[old]
        self.slot_storage = storage
        self.slots: Integers = slots
        self.slot_count = slot_count
        self.shift = MOST_SLOT_BITS - bits
        return 0


def from_packed(text: Any, offsets: Any) -> Terms:
    terms = Terms(packed_count(offsets))
    terms.add_packed(text, offsets)
    return terms
