"""Shuffling positions, and cutting lengths into batches.

Each loop stays below the length of the one buffer that it is given, and `permute` checks its numbers first.
"""

from __future__ import annotations

from array import array
from typing import Any

import cython

if not cython.compiled:
    from ..base.memory import Buffer, int64s_of, uint32s_of, writable_bytes_of
    from ..base.pointers import Integers

KEY_SIZE = 32  # bytes: a uint32 for each round
ROUNDS = KEY_SIZE // 4
FEWEST_BITS = 10  # a network with narrower halves favours some orders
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


def cut_batches(lengths: Any, max_tokens: int, max_records: int, max_padding: float) -> bytes:
    """The splits that make batches of consecutive int64 `lengths`. A batch has at least one record.

    Its padded size stays within `max_tokens`, and its share of padding below `max_padding`.
    """
    sizes, count = int64s_of(lengths), memoryview(lengths).nbytes // 8
    splits = Buffer()
    start = 0
    with cython.nogil:
        splits.add_int64(0)
        while start < count:
            width, tokens = max(sizes[start], 1), sizes[start]
            end = start + 1
            while end < count and end - start < max_records:
                width, tokens, rows = max(width, sizes[end]), tokens + sizes[end], end + 1 - start
                if width * rows > max_tokens or width * rows - tokens >= max_padding * width * rows:
                    break
                end += 1
            splits.add_int64(end)
            start = end
    return splits.take()
