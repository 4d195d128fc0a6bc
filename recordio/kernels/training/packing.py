"""Packing documents into rows of one width.

A document of uint32 length n is divided into pieces of the full width, and a rest. Only the number of pieces
of each size decides the rows, so rows are found as patterns of sizes, each with a number of repeats, and any
pieces of those sizes can take the places. `counts` has an int64 for each size from 0 to the width. Every
place that is written to is first checked against the size of its buffer.
"""

from __future__ import annotations

from array import array
from typing import Any

import cython

if not cython.compiled:
    from ..base.memory import Buffer, bytes_of, int64_zeros, int64s_of, uint32s_of, writable_bytes_of
    from ..base.pointers import Bytes, Integers, memcpy


def count_pieces(lengths: Any, width: int) -> array[int]:
    """The pieces of each size. In the place of size 0 is the number of documents that have no rest."""
    if width < 1:
        raise ValueError("a row has room for at least one token")
    result = int64_zeros(width + 1)
    counts, documents, total = int64s_of(result), uint32s_of(lengths), memoryview(lengths).nbytes // 4
    full = 0
    with cython.nogil:
        for index in range(total):
            length = documents[index]
            full += length // width
            counts[length % width] += length > 0
        counts[width] = full
    return result


def find_patterns(piece_counts: Any) -> tuple[bytes, bytes, bytes, bytes]:
    """First fit decreasing: a row takes the largest piece that fits until none does, and is then repeated.

    The results are int64s: each pattern's repeats, the splits of its slots, and each slot's size and place.
    With the pieces in rising order of size, repeat r of a pattern has in each slot the piece at its place + r.
    """
    width = len(piece_counts) - 1
    storage = [
        array("q", piece_counts),
        int64_zeros(width + 1),
        int64_zeros(width + 1),
        int64_zeros(width + 1),
    ]
    left, ends, smaller, used = (
        int64s_of(storage[0]),
        int64s_of(storage[1]),
        int64s_of(storage[2]),
        int64s_of(storage[3]),
    )
    repeats, splits, sizes, places = Buffer(), Buffer(), Buffer(), Buffer()
    splits.add_int64(0)
    with cython.nogil:
        for size in range(1, width + 1):
            ends[size] = ends[size - 1] + left[size]
            smaller[size] = size - 1
        while _largest(left, smaller, width):
            size = _largest(left, smaller, width)
            first, room, count = sizes.size // 8, width, left[size]
            while size:
                used[size] = min(left[size], room // size)
                count = min(count, left[size] // used[size])
                room -= used[size] * size
                for _copy in range(used[size]):
                    sizes.add_int64(size)
                size = _largest(left, smaller, min(room, size - 1))
            for slot in range(first, sizes.size // 8):
                size = sizes.int64s()[slot]
                places.add_int64(ends[size] - left[size])
                left[size] -= count
            repeats.add_int64(count)
            splits.add_int64(sizes.size // 8)
    return repeats.take(), splits.take(), sizes.take(), places.take()


def _largest(left: Integers, smaller: Integers, most: int) -> int:
    """The largest size up to `most` that has pieces left, or 0. `smaller` learns to skip those with none."""
    size = most
    while size and left[size] <= 0:
        size = smaller[size]
    while most != size:
        following = smaller[most]
        smaller[most] = size
        most = following
    return size


def sort_pieces(lengths: Any, piece_counts: Any, result: Any, seed: int) -> None:
    """Fill `result` with the uint32 number of each piece's document, by rising size.

    Unless `seed` is 0, it shuffles the rests of each size. The full pieces stay in order.
    """
    width, total = len(piece_counts) - 1, memoryview(lengths).nbytes // 4
    writable_bytes_of(result)
    pieces, room = uint32s_of(result), memoryview(result).nbytes // 4
    storage = int64_zeros(width + 1)
    counts, documents, places = int64s_of(piece_counts), uint32s_of(lengths), int64s_of(storage)
    if width < 1 or min(piece_counts) < 0 or sum(piece_counts[1:]) != room:
        raise ValueError("the counts do not fit the result")
    with cython.nogil:
        for size in range(1, width):
            places[size + 1] = places[size] + counts[size]
        for index in range(total):
            size, full = documents[index] % width, documents[index] // width
            if places[width] + full > room or (size and places[size] >= room):
                with cython.gil:
                    raise ValueError("the counts are not those of the lengths")
            for _copy in range(full):
                pieces[places[width]] = index
                places[width] += 1
            if size:
                pieces[places[size]] = index
                places[size] += 1
        first = 0
        for size in range(1, width if seed else 0):
            _shuffle(pieces + first, counts[size], seed ^ size << 32)
            first += counts[size]


def _shuffle(values: Integers, count: int, state: int) -> None:
    """Fisher and Yates's, with SplitMix64's random numbers."""
    all_bits = cython.cast(cython.ulonglong, 0xFFFFFFFFFFFFFFFF)
    for last in range(1, count):
        state = state + cython.cast(cython.ulonglong, 0x9E3779B97F4A7C15) & all_bits
        mixed = (state ^ state >> 30) * cython.cast(cython.ulonglong, 0xBF58476D1CE4E5B9) & all_bits
        mixed = (mixed ^ mixed >> 27) * cython.cast(cython.ulonglong, 0x94D049BB133111EB) & all_bits
        other = (mixed >> 32) * (last + 1) >> 32
        values[last], values[other] = values[other], values[last]


class RowLayout:
    """Where segments lie in rows of `width`: row i has those from splits[i] up to splits[i + 1], end to end.

    Each method fills `result`, which holds the rows from `first` on.
    """

    def __init__(self, sizes: Any, splits: Any, width: int) -> None:
        self.storage = sizes, splits
        self.sizes, self.splits, self.width = int64s_of(sizes), int64s_of(splits), width
        self.segment_count = memoryview(sizes).nbytes // 8
        self.row_count = memoryview(splits).nbytes // 8 - 1
        if width < 1:
            raise ValueError("a row has room for at least one token")
        self._check()

    def _check(self) -> None:
        for row in range(self.row_count):
            if not 0 <= self.splits[row] <= self.splits[row + 1] <= self.segment_count:
                raise IndexError("a row lies outside the segments")
            room = self.width
            for segment in range(self.splits[row], self.splits[row + 1]):
                if not 0 < self.sizes[segment] <= room:
                    raise IndexError("a segment does not fit its row")
                room -= self.sizes[segment]

    def copy(
        self, result: Any, first: int, items: Any, starts: Any, base: int, padding: bytes, masks: bool
    ) -> None:
        """Each segment's items, from its int64 start on. With a negative start, it is padding.

        The first of `items` has the number `base`. `padding` is one item.
        With `masks`, it also takes the place of each segment's first item.
        """
        item = len(padding)
        end = self._end_of(result, first, item)
        if starts.nbytes != 8 * self.segment_count or base < 0:
            raise ValueError("there is not a start for each segment")
        target, source, filler = writable_bytes_of(result), bytes_of(items), bytes_of(padding)
        places, item_count = int64s_of(starts), items.nbytes // item
        for row in range(first, end):
            room = self.width
            for segment in range(self.splits[row], self.splits[row + 1]):
                size = self.sizes[segment]
                if places[segment] >= 0 and not base <= places[segment] <= base + item_count - size:
                    raise IndexError("a segment lies outside the items")
                if places[segment] < 0:
                    _fill(target, size, filler, item)
                else:
                    memcpy(target, source + (places[segment] - base) * item, size * item)
                    _fill(target, masks, filler, item)
                target += size * item
                room -= size
            _fill(target, room, filler, item)
            target += room * item

    def number(self, positions: Any, segments: Any, first: int) -> None:
        """As int64s, each token's position in its segment, from 0, and its segment's number, from 1.

        The padding is segment 0, and counts its positions too.
        """
        end = self._end_of(positions, first, 8)
        if self._end_of(segments, first, 8) != end:
            raise ValueError("the results differ in size")
        writable_bytes_of(positions)
        writable_bytes_of(segments)
        counted, named = int64s_of(positions), int64s_of(segments)
        at = 0
        for row in range(first, end):
            for segment in range(self.splits[row], self.splits[row + 1]):
                _number(counted + at, named + at, self.sizes[segment], segment - self.splits[row] + 1)
                at += self.sizes[segment]
            _number(counted + at, named + at, (row + 1 - first) * self.width - at, 0)
            at = (row + 1 - first) * self.width

    def _end_of(self, result: Any, first: int, item: int) -> int:
        rows, rest = divmod(result.nbytes, max(item, 1) * self.width)
        if rest or item < 1 or not 0 <= first <= self.row_count - rows:
            raise IndexError("there are no such rows")
        return first + int(rows)


def _fill(target: Bytes, count: int, filler: Bytes, item: int) -> None:
    for index in range(count):
        memcpy(target + index * item, filler, item)


def _number(positions: Integers, segments: Integers, count: int, segment: int) -> None:
    for index in range(count):
        positions[index] = index
    for index in range(count):
        segments[index] = segment
