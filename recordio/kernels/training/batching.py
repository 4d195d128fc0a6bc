"""Shuffling positions, cutting sorted lengths into batches, and padding rows of different sizes.

`splits` are int64s: row i is the items from splits[i] up to splits[i + 1]. Each pair is checked against the
buffer of items before anything is copied, and each output is made with the size that is then written.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable
from math import prod
from typing import Any

import cython

if not cython.compiled:
    from ..base.memory import Buffer, bytes_of, int64s_of, uint32s_of, writable_bytes_of
    from ..base.pointers import Bytes, Integers, memcpy
    from ..base.terms import packed_count, packed_size

KEY_SIZE = 32  # bytes: a uint32 for each round
ROUNDS = KEY_SIZE // 4
FEWEST_BITS = 10  # a network with narrower halves favours some orders
FILL_ITEMS = 1024  # copied at a time, so that their source stays in the nearest cache
GROUP = 256  # numbers that go through a round together, so that the compiler can use vectors


def permute(numbers: Any, count: int, key: bytes) -> None:
    """Replace each int64 below `count` by its image under the permutation of range(count) that `key` picks.

    This is a Feistel network over the next power of two. An image that is too large goes through it again,
    which ends because its cycle leads back to where it began.
    """
    if len(key) != KEY_SIZE or not 0 <= count < 1 << 62:
        raise ValueError("no such permutation")
    writable_bytes_of(numbers)
    values, total = int64s_of(numbers), memoryview(numbers).nbytes // 8
    for index in range(total):
        if not 0 <= values[index] < count:
            raise IndexError("a position lies outside the permutation")
    bits = FEWEST_BITS
    while count > cython.cast(cython.longlong, 1) << bits:
        bits += 1
    storage = array("I", [0]) * (3 * GROUP)
    room, keys = uint32s_of(storage), uint32s_of(key)
    first = 0
    with cython.nogil:
        while first < total:
            _permute_group(values + first, min(GROUP, total - first), count, bits, keys, room)
            first += GROUP


def _permute_group(
    values: Integers, pending: int, count: int, bits: int, keys: Integers, room: Integers
) -> None:
    high, low, places = room, room + GROUP, room + 2 * GROUP
    low_bits = bits // 2
    for index in range(pending):
        places[index] = index
    while pending:
        for index in range(pending):
            high[index] = values[places[index]] >> low_bits
            low[index] = values[places[index]] - (cython.cast(cython.longlong, high[index]) << low_bits)
        for turn in range(ROUNDS // 2):
            _mix_into(high, low, pending, keys[2 * turn], bits - low_bits)
            _mix_into(low, high, pending, keys[2 * turn + 1], low_bits)
        outside = 0
        for index in range(pending):
            value = cython.cast(cython.longlong, high[index]) << low_bits | low[index]
            values[places[index]] = value
            places[outside] = places[index]
            outside += value >= count
        pending = outside


def _mix_into(target: Integers, source: Integers, count: int, key: int, bits: int) -> None:
    all_bits = cython.cast(cython.uint, 0xFFFFFFFF)
    for index in range(count):
        mixed = (source[index] ^ key) * cython.cast(cython.uint, 0x9E3779B1) & all_bits
        mixed = (mixed ^ mixed >> 15) * cython.cast(cython.uint, 0x85EBCA6B) & all_bits
        target[index] ^= mixed >> (32 - bits)


def cut_sorted(lengths: Any, max_tokens: int, max_records: int, max_padding: float) -> bytes:
    """The splits that make batches of int64 `lengths`, which fall. A batch has at least one record.

    Its padded size stays within `max_tokens`, and its share of padding below `max_padding`.
    """
    sizes, count = int64s_of(lengths), memoryview(lengths).nbytes // 8
    splits = Buffer()
    start = 0
    with cython.nogil:
        splits.add_int64(0)
        while start < count:
            width = max(sizes[start], 1)
            limit = start + min(max_records, max_tokens // width, count - start)
            padding = 0
            end = start + 1
            while end < limit and padding + width - sizes[end] < max_padding * width * (end + 1 - start):
                padding += width - sizes[end]
                end += 1
            splits.add_int64(end)
            start = end
    return splits.take()


class Padder:
    """Lays rows of items out as rectangles. `padding` is one item, and says how large the items are.

    A row keeps its first `limit` items at most.
    """

    def __init__(self, items: Any, splits: Any, padding: bytes, limit: int) -> None:
        if not padding or limit < 0:
            raise ValueError("an item has at least one byte, and a row cannot keep fewer than none")
        self.limit = limit
        self.storage = items, splits, padding
        self.items, self.splits, self.padding = bytes_of(items), int64s_of(splits), bytes_of(padding)
        self.item_size = len(padding)
        self.item_count = memoryview(items).nbytes // len(padding)
        self.row_count = packed_count(splits)

    def pad(self, rows: Any, width: int, make: Callable[[int, int], Any]) -> Any:
        """The rows with these int64 numbers, cut or padded to `width`, in the buffer `make(count, width)`."""
        count = memoryview(rows).nbytes // 8
        result = make(count, width)
        if width < 0 or memoryview(result).nbytes != prod([count, width, self.item_size]):  # with no overflow
            raise ValueError("the buffer has the wrong size")
        target, numbers = writable_bytes_of(result), int64s_of(rows)
        row_size = width * self.item_size
        self._fill(target, count * row_size)
        for index in range(count):
            row = numbers[index]
            if not 0 <= row < self.row_count:
                raise IndexError(f"there is no row {row}")
            size = min(packed_size(self.splits, row, self.item_count), width, self.limit) * self.item_size
            memcpy(target + index * row_size, self.items + self.splits[row] * self.item_size, size)
        return result

    def _fill(self, target: Bytes, size: int) -> None:
        done = min(self.item_size, size)
        memcpy(target, self.padding, done)
        while done < size:
            step = min(done, size - done, FILL_ITEMS * self.item_size)
            memcpy(target + done, target, step)
            done += step
