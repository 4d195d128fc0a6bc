"""Rows of different sizes as rectangles.

Row i is sizes[i] items from starts[i] on, both int64s. Each row is checked against the buffer of items before it
is copied, and each output against the size that is then written.
"""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import Any

import cython

if not cython.compiled:
    from ..base.memory import bytes_of, int32s_of, int64s_of, writable_bytes_of
    from ..base.pointers import Bytes, Integers, memcpy, prefetch

FILL_BYTES = 8192  # copied at a time, so that their source stays in the nearest cache
ROWS_AHEAD = 8  # shuffled rows lie far apart, so each is asked for before its turn
LARGE = 1 << 20  # bytes of output for which it pays to let other threads run


class Padder:
    """`padding` is one item of the output. With `widen`, the items are int32s and the output has int64s.

    `make(rows, width)` gives an output.
    """

    def __init__(
        self,
        items: Any,
        starts: Any,
        sizes: Any,
        padding: bytes,
        widen: bool,
        make: Callable[[int, int], Any],
    ) -> None:
        if not padding or (widen and len(padding) % 8):
            raise ValueError("the padding is no item")
        self.storage = items, starts, sizes, padding
        self.items, self.narrow_items, self.padding = (
            bytes_of(items),
            int32s_of(items if widen else b""),
            bytes_of(padding),
        )
        self.starts, self.sizes = int64s_of(starts), int64s_of(sizes)
        self.widen, self.make = widen, make
        self.item_size = len(padding)
        self.stored_size = self.item_size // 2 if widen else self.item_size
        self.item_count = memoryview(items).nbytes // self.stored_size
        self.row_count = min(memoryview(starts).nbytes, memoryview(sizes).nbytes) // 8

    def pad(self, first: int, end: int, width: int) -> Any:
        """The rows from `first` up to `end`, cut or padded to `width`."""
        if not 0 <= first <= end <= self.row_count or width < 0:
            raise IndexError("there are no such rows")
        result = self.make(end - first, width)
        size = result.nbytes
        if size != prod([end - first, width, self.item_size]):  # with no overflow
            raise ValueError("the output has the wrong size")
        target = writable_bytes_of(result)
        wide_target = int64s_of(result if self.widen else b"")
        if size < LARGE:
            self._lay_out(target, wide_target, first, end, width)
        else:
            with cython.nogil:
                self._lay_out(target, wide_target, first, end, width)
        return result

    def _lay_out(self, target: Bytes, wide_target: Integers, first: int, end: int, width: int) -> int:
        self._fill(target, (end - first) * width * self.item_size)
        numbers = self.item_size // 8  # in an item, if it is widened
        for row in range(first, end):
            if row + ROWS_AHEAD < self.row_count:
                prefetch(self.items + self.starts[row + ROWS_AHEAD] * self.stored_size)
                prefetch(self.items + self.starts[row + ROWS_AHEAD] * self.stored_size + 64)
            start, size = self.starts[row], min(self.sizes[row], width)
            if start < 0 or size < 0 or start > self.item_count - size:
                with cython.gil:
                    raise IndexError("a row lies outside the items")
            place = (row - first) * width
            if self.widen:
                _widen(wide_target + place * numbers, self.narrow_items + start * numbers, size * numbers)
            else:
                memcpy(
                    target + place * self.item_size,
                    self.items + start * self.item_size,
                    size * self.item_size,
                )
        return 0

    def _fill(self, target: Bytes, size: int) -> None:
        done = min(self.item_size, size)
        memcpy(target, self.padding, done)
        most = max(FILL_BYTES // self.item_size, 1) * self.item_size
        while done < size:
            step = min(done, size - done, most)
            memcpy(target + done, target, step)
            done += step


def _widen(target: Integers, source: Integers, count: int) -> None:
    for index in range(count):
        target[index] = source[index]
