"""Sums and lengths of the rows of a float32 matrix, which is stored row after row.

The number of rows is worked out from the size of each buffer, and every row number is checked against it.
"""

from __future__ import annotations

from typing import Any

import cython

if not cython.compiled:
    from math import sqrt

    from ..base.memory import fail, floats_of, int64s_of
    from ..base.pointers import Floats, memcpy, memset
    from ..base.terms import packed_count, packed_size

FLOAT_SIZE = 4
FLOATS_PER_CACHE_LINE = 16
ROWS_AHEAD = 8  # rows lie all over memory, so each is asked for well before it is needed
GROUP = 32  # a power of two. So many rows' first floats are asked for together, and their page walks overlap


def row_count(matrix: Any, dims: int) -> int:
    return memoryview(matrix).nbytes // FLOAT_SIZE // dims if dims > 0 else 0


def _length(row: Floats, dims: int) -> float:
    """In doubles, where no square of a float overflows or vanishes. Four sums run side by side."""
    first = second = third = fourth = 0.0
    at = 0
    while at + 4 <= dims:
        first += cython.cast(cython.double, row[at]) * row[at]
        second += cython.cast(cython.double, row[at + 1]) * row[at + 1]
        third += cython.cast(cython.double, row[at + 2]) * row[at + 2]
        fourth += cython.cast(cython.double, row[at + 3]) * row[at + 3]
        at += 4
    while at < dims:
        first += cython.cast(cython.double, row[at]) * row[at]
        at += 1
    return sqrt(first + second + third + fourth)


def normalise(matrix: Any, dims: int, norms: Any) -> None:
    """Scale each row to length 1, and put its old length in `norms`. A row of zeros stays as it is."""
    row, lengths = floats_of(matrix), floats_of(norms)
    count = min(row_count(matrix, dims), row_count(norms, 1))
    with cython.nogil:
        for index in range(count):
            lengths[index] = _length(row, dims)
            length = lengths[index]
            if length > 0:
                for at in range(dims):
                    row[at] /= length
            row += dims


def _ask_for(row: Floats, dims: int) -> None:
    if cython.compiled:
        at = 0
        while at < dims:
            prefetch(row + at)  # type: ignore[name-defined]  # noqa: F821
            at += FLOATS_PER_CACHE_LINE


def _add(total: Floats, row: Floats, dims: int) -> None:
    for at in range(dims):
        total[at] += row[at]


def sum_rows(matrix: Any, dims: int, rows: Any, offsets: Any, sums: Any) -> None:
    """Set row i of `sums` to the sum of the matrix rows rows[offsets[i]:offsets[i + 1]], both int64."""
    values, height = floats_of(matrix), row_count(matrix, dims)
    numbers, number_count = int64s_of(rows), memoryview(rows).nbytes // 8
    starts, total = int64s_of(offsets), floats_of(sums)
    count = min(packed_count(offsets), row_count(sums, dims))
    with cython.nogil:
        for entry in range(number_count):
            if not 0 <= numbers[entry] < height:
                fail(b"row", entry, numbers[entry])
        for index in range(count):
            if not packed_size(starts, index, number_count):
                memset(total, 0, dims * FLOAT_SIZE)
            for entry in range(starts[index], starts[index + 1]):
                if entry & (GROUP - 1) == 0:
                    for later in range(entry + GROUP, min(entry + 2 * GROUP, number_count)):
                        _ask_for(values + numbers[later] * dims, 1)
                if entry + ROWS_AHEAD < number_count:
                    _ask_for(values + numbers[entry + ROWS_AHEAD] * dims, dims)
                if entry == starts[index]:
                    memcpy(total, values + numbers[entry] * dims, dims * FLOAT_SIZE)
                else:
                    _add(total, values + numbers[entry] * dims, dims)
            total += dims
