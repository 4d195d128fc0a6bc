"""The two ways from a feed's pools to batches: padding records, and packing them."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..forking import cached_property
from .collation import Collator
from .datasets import mean_record_size
from .kept import KeptColumns
from .packer import PackedTask, Packer, PackPerformer
from .plan import Pool
from .reading import Reading
from .tasks import Outcomes, Performer, Task, divide

Perform = Callable[[Any, Any], Outcomes]  # has a performer do its tasks, on threads or in processes


class PaddedBatches:
    def __init__(self, collator: Collator, reading: Reading, jobs: int, cache_bytes: int) -> None:
        self.collator, self.data, self.identity = collator, reading.data, collator.identity
        self._reading, self._jobs = reading, jobs
        self._kept = KeptColumns(self.data, collator, cache_bytes, jobs, reading.in_windows, reading.together)
        self._task_records = max(collator.block_bytes // mean_record_size(self.data), 1)

    def outcomes(self, pools: Iterator[Pool], perform: Perform) -> Outcomes:
        def afresh(rest: Iterator[Pool]) -> Outcomes:
            return perform(Performer(self.data, self.collator), self._reading.tasks(rest, self._divide))

        return self._kept.outcomes(pools, afresh)

    def measure(self) -> NDArray[Any]:
        """The length of each record."""
        return self._lengths

    def _divide(self, pool: Pool) -> Iterator[Task]:
        return map(Task, divide(pool, self._task_records))

    @cached_property
    def _lengths(self) -> NDArray[Any]:
        """In the narrowest type, because planning looks them all up in shuffled order."""
        lengths = self._kept.piece_lengths() if self.collator.has_tokenizer else None
        if lengths is None:
            lengths = self.collator.dataset_lengths(self.data, self._jobs)
        return lengths.astype(np.min_scalar_type(lengths.max(initial=0)))


class PackedBatches:
    def __init__(self, packer: Packer, reading: Reading) -> None:
        self.identity: dict[str, Any] = {}
        self._packer, self._reading = packer, reading

    def outcomes(self, pools: Iterator[PackedTask], perform: Perform) -> Outcomes:
        performer = PackPerformer(self._reading.data, self._packer)
        return perform(performer, self._reading.tasks(pools, self._packer.divide))

    def measure(self) -> NDArray[Any]:
        return self._packer.lengths(self._reading.data)
