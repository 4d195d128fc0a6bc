"""The unit of a Loader's work: some batches that are read and decoded together, by a thread or a process."""

from collections.abc import Generator, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..columns import BadRow
from ..dataset import Dataset
from ..errors import RecordioError
from ..kernels.records.gather import copy_ranges
from ..records import RecordBlock
from .collation import Batch, Collator
from .order import Numbers
from .plan import Pool


class Task(NamedTuple):
    """`records` are those that `batches` numbers, rising and each once, if they have been read already."""

    batches: Pool
    records: RecordBlock | None = None

    @property
    def numbers(self) -> Numbers:
        return self.batches.numbers


class Outcome(NamedTuple):
    """The batches before a failure, and the failure. A BadRow counts records as `index` does."""

    batches: Iterable[Batch]
    failure: RecordioError | OSError | BadRow | None = None


Tasks = Generator[Task, None, None]
Outcomes = Generator[Outcome, None, None]


def divide(pool: Pool, records: int) -> Iterator[Pool]:
    """Runs of whole batches, with about `records` in each."""
    numbers, splits = pool
    bounds = np.unique(np.searchsorted(splits, np.append(np.arange(0, len(numbers), records), len(numbers))))
    for first, end in pairwise(bounds.tolist()):
        yield Pool(numbers[splits[first] : splits[end]], splits[first : end + 1] - splits[first])


def tasks_from(block: RecordBlock, numbers: Numbers, pool: Pool, task_bytes: int) -> Iterator[Task]:
    """The tasks of a pool whose records are all in `block`, which holds the rising `numbers`."""
    for batches in divide(pool, max(task_bytes * block.count // len(block.data), 1)):
        yield task_from(block, numbers, batches)


def task_from(block: RecordBlock, numbers: Numbers, batches: Pool) -> Task:
    return Task(batches, records_from(block, numbers, batches.numbers))


def records_from(block: RecordBlock, numbers: Numbers, wanted: Numbers) -> RecordBlock:
    """The `wanted` records, rising and each once, of a block that holds the rising `numbers`."""
    starts, rows = np.asarray(block.starts), np.searchsorted(numbers, distinct(wanted))
    return RecordBlock(copy_ranges(block.data, starts[rows], starts[rows + 1]), len(rows))


def distinct(numbers: Numbers) -> Numbers:
    rising = np.sort(numbers)
    return rising[np.diff(rising, prepend=-1) > 0]


class Performer:
    """Gives each task's Outcome. Failures are returned, so that they cross between processes unchanged."""

    def __init__(self, data: Dataset | None, collator: Collator) -> None:
        self._data = data
        self._collator = collator

    def __getitem__(self, task: Task) -> Outcome:
        outcome = self._attempt(task)
        if outcome.failure is None:
            return outcome
        # Batch by batch, so that where a pass stops does not depend on the size of a task.
        numbers, splits = task.batches
        rising = distinct(numbers)
        batches: list[Batch] = []
        for first, end in pairwise(splits.tolist()):
            one = Pool(numbers[first:end], np.array([0, end - first]))
            outcome = self._attempt(
                Task(one) if task.records is None else task_from(task.records, rising, one)
            )
            batches += outcome.batches
            if outcome.failure is not None:
                break
        return Outcome(batches, outcome.failure)

    def _attempt(self, task: Task) -> Outcome:
        numbers, splits = task.batches
        # Rising order is the cheapest to read, and padding shuffles for free.
        rising, rows = np.unique(numbers, return_inverse=True)
        try:
            records = task.records
            if records is None:
                assert self._data is not None
                records = self._data.read_block(rising)
            return Outcome(self._collator.collate(records, rising, rows, splits))
        except BadRow as bad:
            return Outcome([], BadRow(int(rising[bad.row]), bad.error))
        except (RecordioError, OSError) as error:
            return Outcome([], error)
