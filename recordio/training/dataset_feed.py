"""The tasks of a Loader over a Dataset."""

import contextlib
import hashlib
from collections.abc import Generator, Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dataset import Dataset
from ..errors import RecordioError
from ..forking import cached_property
from ..records import RecordBlock
from .batching import Batching
from .collation import BLOCK_BYTES, Collator
from .datasets import mean_record_size
from .feed import Feed
from .kept import KeptColumns
from .order import Numbers, Order
from .plan import Plan, Pool
from .positions import Positions
from .prefetch import prefetch
from .progress import Progress, Stages, parted
from .tasks import Task, Tasks, divide, task_from, tasks_from

WINDOW_BYTES = 128 << 20  # by default. The next window is read while one is in use
# Up to this size, a window's worth of sentences has about two from a gzip member.
SHARING_BYTES = 32 * WINDOW_BYTES


class DatasetFeed(Feed):
    def __init__(
        self,
        data: Dataset,
        collator: Collator,
        shuffle: bool,
        seed: int,
        window: int | None,
        jobs: int,
        cache_bytes: int,
    ) -> None:
        self.data = data
        self._collator = collator
        self._shuffle = shuffle
        self._seed = seed
        self._record_size = mean_record_size(data)
        self.window = self._choose_window() if window is None else window
        self._jobs = jobs
        self.kept = KeptColumns(data, collator, cache_bytes, jobs, bool(self.window), self._shares_members)
        self._planned: tuple[tuple[int, Stages, Batching], Plan] | None = None

    def steps(self, progress: Progress, batching: Batching, rank: int) -> int:
        return self._plan(Progress(progress.epoch), batching).steps(rank)

    def left_out(self, progress: Progress, batching: Batching) -> int:
        return self._plan(progress, batching).left_out

    def pools(self, progress: Progress, batching: Batching, rank: int) -> Iterator[Pool]:
        """A rank's batches in the rest of the epoch."""
        return self._plan(progress, batching).pools(rank, parted(progress.stages, batching)[1])

    def identity(self) -> dict[str, Any]:
        facts = {"records": len(self.data), "fingerprint": self.data.fingerprint}
        facts |= {"shuffle": self._shuffle, "seed": self._seed, "window": self.window}
        if self.window:
            facts["chunks"] = hashlib.sha256(self._chunk_starts.tobytes()).hexdigest()[:16]
        return facts | self._collator.identity

    def _plan(self, progress: Progress, batching: Batching) -> Plan:
        """That of what the stages with other batchings left of the epoch."""
        earlier, _ = parted(progress.stages, batching)
        key = progress.epoch, earlier, batching
        if self._planned is None or self._planned[0] != key:
            chunk_starts = self._chunk_starts if self.window else None
            is_fixed = (earlier[0].batching if earlier else batching).fills
            order = Order(
                len(self.data), self._shuffle, self._seed, progress.epoch, chunk_starts, 0, is_fixed
            )
            remaining = Positions(order.count)
            for stage in earlier:
                remaining = self._plan_of(order, remaining, stage.batching).unseen(stage.steps)
            self._planned = key, self._plan_of(order, remaining, batching)
        return self._planned[1]

    def _plan_of(self, order: Order, remaining: Positions, batching: Batching) -> Plan:
        return Plan(order, remaining, batching, self.window, self._lengths if batching.max_tokens else None)

    def tasks(self, pools: Iterator[Pool]) -> Tasks:
        task_bytes = self._collator.block_bytes
        if not self.window:
            parts = (part for pool in pools for part in divide(pool, max(task_bytes // self._record_size, 1)))
            yield from self._read_together(parts) if self._shares_members else map(Task, parts)
            return
        with contextlib.closing(prefetch(self._windows(pools), 1)) as windows:
            for window in windows:
                yield from tasks_from(*window, task_bytes)

    def blame(self, index: int, error: RecordioError) -> RecordioError:
        return self.data.blame(index, error)

    def _windows(self, pools: Iterator[Pool]) -> Generator[tuple[RecordBlock, Numbers, Pool], None, None]:
        for pool in pools:
            numbers = np.sort(pool.numbers)
            yield self.data.read_block(numbers), numbers, pool

    @property
    def _shares_members(self) -> bool:
        """Whether a window's worth of shuffled records has several from each compressed member."""
        is_compressed = any(index.facts.compression for index in self.data.indexes)
        return self._shuffle and is_compressed and self._record_size * len(self.data) <= SHARING_BYTES

    def _read_together(self, parts: Iterator[Pool]) -> Tasks:
        """A member is decompressed once for many tasks."""
        with contextlib.closing(prefetch(self._groups(parts), 1)) as groups:
            for block, numbers, group in groups:
                yield from (
                    Task(part) if block is None else task_from(block, numbers, part) for part in group
                )

    def _groups(self, parts: Iterator[Pool]) -> Generator[tuple[RecordBlock | None, Numbers, list[Pool]]]:
        """The first part is read alone, so that it comes soon."""
        count = 1
        while group := list(islice(parts, count)):
            count = WINDOW_BYTES // BLOCK_BYTES
            numbers = np.sort(np.concatenate([part.numbers for part in group]))
            try:
                block = self.data.read_block(numbers)
            except (RecordioError, OSError):  # it is raised at the batch that it belongs to
                block = None
            yield block, numbers, group

    def _choose_window(self) -> int:
        if not self.data.prefers_chunks or not len(self.data):
            return 0
        chunk_bytes = self._record_size * len(self.data) / (len(self._chunk_starts) - 1)
        return max(round(WINDOW_BYTES / chunk_bytes), 1)

    @cached_property
    def _chunk_starts(self) -> Numbers:
        return np.asarray(self.data.chunk_starts(), np.int64)

    @cached_property
    def _lengths(self) -> NDArray[Any]:
        """In the narrowest type, because planning looks them all up in shuffled order."""
        lengths = self.kept.piece_lengths() if self._collator.has_tokenizer else None
        if lengths is None:
            lengths = self._collator.dataset_lengths(self.data, self._jobs)
        return lengths.astype(np.min_scalar_type(lengths.max(initial=0)))
