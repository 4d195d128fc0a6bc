"""Bigram weights, and the matrix of their sums for each pair of connection ids.

Both hold ragged tables flat: group n is items[starts[n]:starts[n + 1]]. The tables are built here and never
handed out, so their starts rise and end at the number of items. Right features are renumbered as slots,
from 0 without holes, so that an id in the file never sets the size of a table.
"""

from __future__ import annotations

from array import array

import cython

if not cython.compiled:
    from ..base.lines import put_number
    from ..base.memory import Buffer, doubles_of, fail, int64_zeros, int64s_of, uint32s_of
    from ..base.terms import Terms
    from ..records.framing import load32
    from .bincode import Cursor
    from .dictionary_lines import cost_of, put_cost

ID_SIZE = 4
COUNT_SIZE = PAIR_SIZE = 8
SENTENCE_EDGE = 0  # the feature id of a sentence's start and end; in a word's list, 0 is a gap instead
SMALLEST_KEPT = 2.0**-52


class Bigrams:
    """The weight of each pair of a left and a right feature, grouped by the left."""

    def __init__(self, cursor: Cursor, weights: array[float]) -> None:
        """The cursor is at a list of rows, each a list of (u32 right feature, u32 place in `weights`)."""
        self.features = Terms()  # the four bytes of each right feature, by slot
        self.row_count = cursor.count(COUNT_SIZE)
        self.starts = int64_zeros(self.row_count + 1)
        first = cursor.at
        for row in range(self.row_count):
            count = cursor.count(PAIR_SIZE)
            cursor.skip(count * PAIR_SIZE)
            self.starts[row + 1] = self.starts[row] + count
        self.slots, self.weights = [array(code, [0]) * self.starts[self.row_count] for code in "Id"]
        self._read_pairs(cursor, first, weights)

    def row(self, left_feature: int) -> dict[int, float]:
        pairs = range(self.starts[left_feature], self.starts[left_feature + 1])
        return {
            int.from_bytes(self.features.term(self.slots[pair]), "little"): self.weights[pair]
            for pair in pairs
        }

    def slot_of(self, feature: int) -> int:
        """The slot of a right feature, or -1 if no pair has it."""
        return self.features.find_term(feature.to_bytes(ID_SIZE, "little"))

    def _read_pairs(self, cursor: Cursor, at: int, table: array[float]) -> int:
        """The rows start at `at`, and the cursor has passed them all."""
        weights, weight_count = doubles_of(table), len(table)
        starts, slots, pair_weights = int64s_of(self.starts), uint32s_of(self.slots), doubles_of(self.weights)
        with cython.nogil:
            for row in range(self.row_count):
                at += COUNT_SIZE
                for pair in range(starts[row], starts[row + 1]):
                    place = load32(cursor.data + at + ID_SIZE)
                    if place >= weight_count:
                        fail(b"position", at, place)
                    slots[pair] = self.features.add(cursor.data + at, ID_SIZE)
                    pair_weights[pair] = weights[place]
                    at += PAIR_SIZE
        return 0


class Matrix:
    """A row per right id and a column per left id. Rows are computed when needed, so memory stays small.

    A cell sums the weights of the pairs of features at each position of its two lists, in that order.
    A Matrix holds the row that it is working on, so each thread needs its own.
    """

    def __init__(self, bigrams: Bigrams, left_lists: list[array[int]], right_lists: list[array[int]]) -> None:
        self.bigrams = bigrams
        self.left_lists = left_lists[:]
        self.height, self.width = len(left_lists) + 1, len(right_lists) + 1
        self.depth = max(map(len, left_lists + right_lists), default=0)
        starts, columns, slots = self._group_by_position(right_lists)
        sums, spread = array("d", [0]) * self.width, array("d", [0]) * len(self.bigrams.features)
        self.tables = starts, columns, slots, sums, spread  # alive for the pointers
        self.starts, self.columns, self.slots = int64s_of(starts), uint32s_of(columns), uint32s_of(slots)
        self.sums, self.spread = doubles_of(sums), doubles_of(spread)
        self.pair_starts, self.pair_slots = int64s_of(self.bigrams.starts), uint32s_of(self.bigrams.slots)
        self.pair_weights = doubles_of(self.bigrams.weights)

    def largest_weight(self) -> float:
        largest = 0.0
        for row in range(self.height):
            self._sum_row(row)
            for column in range(self.width):
                largest = max(largest, self.sums[column], -self.sums[column])
        return largest if largest >= SMALLEST_KEPT else 0.0

    def lines(self, row: int, scale: float, size: int) -> tuple[bytes, int]:
        """About `size` bytes of matrix.def from `row` on, and the row that comes next."""
        out = Buffer(size)
        while 0 <= row < self.height and out.size < size:
            self._sum_row(row)
            with cython.nogil:
                self._put_row(out, row, scale)
            row += 1
        return out.take(), row

    def _group_by_position(self, right_lists: list[array[int]]) -> tuple[array[int], array[int], array[int]]:
        """For each position, the columns whose feature there is in any pair, and those features' slots."""
        slot = self.bigrams.slot_of(SENTENCE_EDGE)
        groups = [[0, slot] if slot >= 0 else [] for _ in range(self.depth)]
        for column, features in enumerate(right_lists, 1):
            for position, feature in enumerate(features):
                slot = self.bigrams.slot_of(feature) if feature else -1
                if slot >= 0:
                    groups[position] += column, slot
        starts, pairs = array("q", [0]), array("I")
        for group in groups:
            pairs.fromlist(group)
            starts.append(len(pairs) // 2)
        return starts, pairs[::2], pairs[1::2]

    def _sum_row(self, row: int) -> int:
        left_list = self.left_lists[row - 1] if row else array("I", [SENTENCE_EDGE]) * self.depth
        features, count = uint32s_of(left_list), min(len(left_list), self.depth)
        with cython.nogil:
            for column in range(self.width):
                self.sums[column] = 0.0
            for position in range(count):
                if (features[position] or row == 0) and features[position] < self.bigrams.row_count:
                    self._add_position(position, features[position])
        if row == 0:
            self.sums[0] = 0.0  # no sentence is empty
        return 0

    def _add_position(self, position: int, left_feature: int) -> None:
        """Spread the feature's weights over the slots, where the rest are 0, which changes no sum."""
        first, last = self.pair_starts[left_feature], self.pair_starts[left_feature + 1]
        if first == last:
            return
        for pair in range(first, last):
            self.spread[self.pair_slots[pair]] = self.pair_weights[pair]
        for item in range(self.starts[position], self.starts[position + 1]):
            self.sums[self.columns[item]] += self.spread[self.slots[item]]
        for pair in range(first, last):
            self.spread[self.pair_slots[pair]] = 0.0

    def _put_row(self, out: Buffer, row: int, scale: float) -> int:
        for column in range(self.width):
            weight = self.sums[column]
            if weight >= SMALLEST_KEPT or -weight >= SMALLEST_KEPT:
                put_number(out, row)
                out.add_byte(ord(" "))
                put_number(out, column)
                out.add_byte(ord(" "))
                put_cost(out, cost_of(weight, scale))
                out.add_byte(ord("\n"))
        return 0
