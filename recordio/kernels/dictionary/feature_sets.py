"""A model's feature sets, reduced in one pass to each word's weight and connection ids.

    set   list of unigram ids | list of optional right ids | list of optional left ids

Equal lists are equal bytes, so a list is decoded and checked only the first time that it is seen. The cursor
keeps reads inside the model; a feature id is compared with the size of the table that it indexes.
"""

from __future__ import annotations

from array import array
from threading import Lock

import cython

if not cython.compiled:
    from ..base.memory import doubles_of, fail, uint32s_of
    from ..base.terms import Terms
    from ..records.framing import load32
    from .bincode import Cursor

ID_SIZE = 4
EMPTY_SET_SIZE = 24


class Lists:
    """The distinct lists of one side, in order of first appearance."""

    def __init__(self) -> None:
        self.decoded: list[array[int]] = []
        self.encoded = Terms()

    def read(self, cursor: Cursor) -> int:
        """Pass a list, and return its connection id."""
        start, known = cursor.skip_optional_ids(), self.encoded.count
        number = self.encoded.add(cursor.data + start, cursor.at - start)
        if number == known:
            cursor.at = start
            with cython.gil:
                self.decoded.append(cursor.optional_ids())
        return number + 1


class FeatureSets:
    """`weights`, `left_ids` and `right_ids` have an item per set.

    A word's left id numbers its list of right features, from 1, and its right id its list of left features.
    """

    def __init__(self, cursor: Cursor, weights: array[float]) -> None:
        """The cursor is at the unigram index, which gives each feature a place in `weights`, from 1."""
        start = cursor.at
        places = cursor.optional_ids()
        if (last := max(places, default=0)) > len(weights):
            fail(b"position", start, last - 1)
        self.unigram_table = array("d", [0.0] + [weights[place - 1] if place else 0.0 for place in places])
        self.unigram_weights = doubles_of(self.unigram_table)
        self.unigram_count = len(self.unigram_table)
        self.weights, self.left_ids, self.right_ids = array("d"), array("I"), array("I")
        self.largest_weight = 0.0
        self.lock = Lock()  # a thread that adds to a Terms must be alone
        self.left, self.right = Lists(), Lists()
        self.left_lists, self.right_lists = self.left.decoded, self.right.decoded

    def read(self, cursor: Cursor) -> int:
        """Add a list of sets, and return their number."""
        count = cursor.count(EMPTY_SET_SIZE)
        new_weights = array("d", [0.0]) * count
        new_left_ids, new_right_ids = array("I", [0]) * count, array("I", [0]) * count
        weights = doubles_of(new_weights)
        left_ids, right_ids = uint32s_of(new_left_ids), uint32s_of(new_right_ids)
        with self.lock, cython.nogil:
            for number in range(count):
                weights[number] = self._read_weight(cursor)
                left_ids[number] = self.right.read(cursor)
                right_ids[number] = self.left.read(cursor)
        self.weights = self.weights + new_weights  # new arrays, as another thread may be reading the old
        self.left_ids = self.left_ids + new_left_ids
        self.right_ids = self.right_ids + new_right_ids
        return count

    def _read_weight(self, cursor: Cursor) -> float:
        """The sum in stored order, as any other order rounds differently."""
        weight = 0.0
        start = cursor.skip(ID_SIZE * cursor.count(ID_SIZE))
        for at in range(start, cursor.at, 4):
            feature = load32(cursor.data + at)
            if feature == 0:
                return fail(b"id", at, 0)
            if feature < self.unigram_count:
                weight += self.unigram_weights[feature]
        self.largest_weight = max(self.largest_weight, weight, -weight)
        return weight
