"""The Loader for PyTorch: tensors, worker processes, and ranks from torch.distributed."""

import contextlib
import os
from collections.abc import Generator, Iterator
from typing import Any

import torch
import torch.distributed
import torch.utils.data

from .dataset import Dataset
from .errors import UsageError, check_number
from .storage import Sources
from .training.collation import Batch, Features
from .training.loader import BaseLoader
from .training.tasks import Outcome, Performer, Task, Tasks

__all__ = ["Loader"]


class Loader(BaseLoader[dict[str, Any]]):
    """`recordio.Loader`, giving tensors. Features of str or bytes stay NumPy arrays of objects.

    This process plans the batches and keeps the state, and `num_workers` others only read and decode them, so
    the batches are the same for any number. `rank` and `world_size` default to those of torch.distributed.
    """

    def __init__(
        self,
        data: Dataset | Sources,
        features: Features,
        batch_size: int | None = None,
        *,
        num_workers: int = 0,
        persistent_workers: bool = False,
        multiprocessing_context: Any = None,
        rank: int | None = None,
        world_size: int | None = None,
        **options: Any,
    ) -> None:
        if (rank is None) != (world_size is None):
            raise UsageError("give both rank and world_size, or neither, for those of torch.distributed")
        if rank is None or world_size is None:
            rank, world_size = _place_in_job()
        super().__init__(data, features, batch_size, rank=rank, world_size=world_size, **options)
        self.num_workers = check_number("num_workers", num_workers, 0)
        self._persistent = persistent_workers
        self._context = multiprocessing_context
        self._idle_workers: _Workers | None = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_idle_workers": None}

    def _perform(self, performer: Performer, tasks: Tasks) -> Generator[Outcome, None, None]:
        if not self.num_workers:
            yield from super()._perform(performer, tasks)
            return
        # A pass has its workers to itself, so that one which is still open cannot take another's batches.
        workers = self._idle_workers or _Workers(performer, self.num_workers, self._persistent, self._context)
        self._idle_workers = None
        try:
            yield from workers.perform(tasks)
        except GeneratorExit:
            self._keep(workers)
            raise
        self._keep(workers)

    def _keep(self, workers: "_Workers") -> None:
        self._idle_workers = workers if self._persistent else None

    def _convert(self, batch: Batch) -> dict[str, Any]:
        return {
            name: array if array.dtype.hasobject else torch.from_numpy(array) for name, array in batch.items()
        }


def _place_in_job() -> tuple[int, int]:
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return torch.distributed.get_rank(), torch.distributed.get_world_size()
    if os.environ.get("WORLD_SIZE", "1") != "1":  # torchrun sets it; every rank would get every record
        raise UsageError(
            "WORLD_SIZE is set, and torch.distributed is not initialised; make the Loader after "
            "init_process_group, or give it rank and world_size"
        )
    return 0, 1


class _Workers:
    """A DataLoader whose indices are tasks. Outcomes come back as arrays: a tensor would cost a descriptor each."""

    def __init__(self, performer: Any, count: int, persistent: bool, context: Any) -> None:
        self._sampler = _Sampler()
        self._loader = torch.utils.data.DataLoader(
            performer,
            batch_size=None,
            sampler=self._sampler,
            collate_fn=_unchanged,
            num_workers=count,
            persistent_workers=persistent,
            multiprocessing_context=context,
            generator=torch.Generator(),  # or each pass would draw from the model's random numbers
        )

    def perform(self, tasks: Tasks) -> Generator[Outcome, None, None]:
        self._sampler.tasks, self._sampler.failure = tasks, None
        with contextlib.closing(tasks):
            yield from self._loader
        if self._sampler.failure is not None:
            raise self._sampler.failure


class _Sampler:
    """Holds a failure back until the tasks before it have been consumed."""

    tasks: Iterator[Task]
    failure: Exception | None = None

    def __iter__(self) -> Iterator[Task]:
        try:
            yield from self.tasks
        except Exception as error:
            self.failure = error


def _unchanged(outcome: Any) -> Any:
    return outcome
