"""The order of an epoch: a pure function from positions to record numbers, which is never stored whole.

Saved states depend on every detail of it, so a change here needs a new version of the state.
"""

from __future__ import annotations

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from ..kernels.training.batching import KEY_SIZE, permute

Numbers = NDArray[np.int64]


def round_up(numbers: Numbers, multiple: int) -> Numbers:
    return numbers if multiple == 1 else -(-numbers // multiple) * multiple


def splits_of(sizes: Numbers) -> Numbers:
    """0, and then the running total."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


class Runs:
    """A long sequence of numbers, kept as runs of consecutive ones."""

    def __init__(self, starts: Numbers, sizes: Numbers) -> None:
        self.starts, self.sizes = starts[sizes > 0], sizes[sizes > 0]
        self.splits = splits_of(self.sizes)

    @classmethod
    def up_to(cls, count: int) -> Runs:
        return cls(np.array([0]), np.array([count]))

    @classmethod
    def of(cls, numbers: Numbers) -> Runs:
        return cls(numbers, np.ones_like(numbers))

    @classmethod
    def union(cls, parts: Iterable[Runs]) -> Runs:
        """The numbers of parts that share none, in rising order."""
        starts, sizes = map(np.concatenate, zip(*((part.starts, part.sizes) for part in parts), strict=True))
        order = np.argsort(starts)
        return cls(starts[order], sizes[order])

    def __len__(self) -> int:
        return int(self.splits[-1])

    def at(self, indices: Numbers) -> Numbers:
        runs = np.searchsorted(self.splits, indices, "right") - 1
        return self.starts[runs] + indices - self.splits[runs]

    def part(self, first: int, end: int) -> Runs:
        low, high = np.searchsorted(self.splits, first, "right") - 1, np.searchsorted(self.splits, end)
        splits = np.clip(self.splits[low : high + 1], first, end)
        return Runs(self.starts[low:high] + splits[:-1] - self.splits[low:high], np.diff(splits))

    def numbers(self) -> Numbers:
        return np.arange(len(self)) + np.repeat(self.starts - self.splits[:-1], self.sizes)

    def without(self, indices: Numbers) -> Runs:
        """These rising runs, less the numbers at a few indices."""
        gaps = sorted(indices.tolist())
        spans = zip([0, *(gap + 1 for gap in gaps)], [*gaps, len(self)], strict=True)
        return Runs.union(self.part(first, end) for first, end in spans)

    def count_below(self, numbers: Numbers) -> Numbers:
        """How many of these rising runs' numbers lie below each of `numbers`. There must be a run."""
        runs = np.maximum(np.searchsorted(self.starts, numbers, "right") - 1, 0)
        within: Numbers = np.clip(numbers - self.starts[runs], 0, self.sizes[runs])
        return self.splits[runs] + within


class Order:
    """With `chunk_starts`, only the chunks are shuffled here, and `chunk_bounds` has their positions.

    `part` tells the buffers of a stream apart.
    """

    def __init__(
        self,
        count: int,
        shuffle: bool,
        seed: int,
        epoch: int,
        chunk_starts: Numbers | None = None,
        part: int = 0,
    ) -> None:
        self.count = count
        self.shuffle = shuffle
        self.epoch = epoch
        self._key = f"{seed} {epoch} {part}"
        self._chunks: Runs | None = None
        if chunk_starts is not None:
            chunks = self.shuffled(len(chunk_starts) - 1, "chunks")
            self._chunks = Runs(chunk_starts[chunks], np.diff(chunk_starts)[chunks])

    @property
    def chunk_bounds(self) -> Numbers | None:
        return None if self._chunks is None else self._chunks.splits

    def records(self, positions: Numbers) -> Numbers:
        if self._chunks is not None:
            return self._chunks.at(positions)
        return self._permuted(positions.copy(), self.count, "records")

    def shuffled(self, count: int, purpose: str) -> Numbers:
        """A permutation of range(count) that is unrelated to those for other purposes."""
        return self._permuted(np.arange(count), count, purpose)

    def _permuted(self, numbers: Numbers, count: int, purpose: str) -> Numbers:
        if self.shuffle:  # hashing the key keeps seed 0, epoch 1 apart from seed 1, epoch 0
            permute(numbers, count, blake2b(f"{self._key} {purpose}".encode(), digest_size=KEY_SIZE).digest())
        return numbers
