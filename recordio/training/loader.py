"""Loader: batches of padded arrays, in an order that is right under ranks and restarts."""

import contextlib
import sys
from collections.abc import Generator, Mapping
from typing import Any, Generic, NoReturn, TypeVar

from ..columns import BadRow, message_kind
from ..dataset import Dataset
from ..errors import UsageError, check_number, warn
from ..storage import Sources, expand_sources
from .collation import Batch, Collator, Features
from .dataset_feed import DatasetFeed
from .datasets import message_of
from .plan import Plan
from .prefetch import prefetch
from .progress import Progress, checked_batching, from_state, to_state
from .stream_feed import StreamFeed, is_stream
from .tasks import Outcome, Performer, Tasks

AnyBatch = TypeVar("AnyBatch")

DEFAULT_BATCH_SIZE = 32
TASKS_AHEAD = 2
USE_TORCH_LOADER = "use recordio.torch.Loader(..., num_workers=N) in place of both"


class BaseLoader(Generic[AnyBatch]):
    """The order, epoch and state. A subclass says who performs the tasks, and what a batch holds."""

    def __init__(
        self,
        data: Dataset | Sources,
        features: Features,
        batch_size: int | None = None,
        *,
        max_tokens: int | None = None,
        max_length: int | None = None,
        pad_multiple: int = 1,
        shuffle: bool = True,
        seed: int = 0,
        window: int | None = None,
        shuffle_buffer: int = 10_000,
        rank: int = 0,
        world_size: int = 1,
        even: bool = True,
    ) -> None:
        if not isinstance(features, Mapping) or not all(isinstance(name, str) for name in features):
            raise UsageError('features is a dict from names to kinds, such as {"word": words, "head": int}')
        if batch_size is None and max_tokens is None:
            batch_size = DEFAULT_BATCH_SIZE
        self._batching = checked_batching(world_size, even, batch_size, max_tokens, max_length, pad_multiple)
        self.rank, self.world_size = check_number("rank", rank, 0), self._batching.world_size
        if self.rank >= self.world_size:
            raise UsageError(f"rank is {rank}; with a world_size of {world_size} it is 0 to {world_size - 1}")
        seed = check_number("seed", seed, 0)
        shuffle_buffer = check_number("shuffle_buffer", shuffle_buffer, 1)
        window = None if window is None else check_number("window", window, 0)
        self._layout = dict(features), max_length, pad_multiple
        self._start = Progress(0)  # where a pass begins
        self._steps = 0  # how far the latest pass has come
        self._passes = 0
        self._planned: tuple[Progress, Plan] | None = None
        self._feed: DatasetFeed | StreamFeed
        if not isinstance(data, Dataset):
            places = expand_sources(data)
            if any(map(is_stream, places)):
                self._feed = StreamFeed(places, bool(shuffle), seed, shuffle_buffer)
                return
            data = Dataset(places, message=None)
        self._collator = self._make_collator(message_of(data))
        self._feed = DatasetFeed(data, self._collator, bool(shuffle), seed, window)

    @property
    def epoch(self) -> int:
        """That of the pass under way, or else of the next."""
        return self._start.epoch

    @property
    def window(self) -> int:
        """The chunks in a window, or 0 if all records are shuffled together."""
        return self._feed.window if isinstance(self._feed, DatasetFeed) else 0

    @property
    def left_out(self) -> int:
        """How many records no rank gets in this epoch, so that all get the same number of batches."""
        return self._left_out(self._start)

    def set_epoch(self, epoch: int) -> None:
        """Choose the next pass's order. A loaded state keeps its place, if it is of that epoch."""
        self._notice_finished_pass()
        if check_number("epoch", epoch, 0) != self.epoch:
            self._begin_at(Progress(int(epoch)))

    def state_dict(self) -> dict[str, Any]:
        """The epoch and the batches handed out, as JSON. Ranks that are in step have the same state."""
        return to_state(self._start._replace(steps=self._steps), self._batching, self._identity())

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Go on with the records that no rank had seen, even with other ranks or another batch size."""
        self._begin_at(from_state(state, self._batching, self._identity()))

    def __len__(self) -> int:
        """This rank's batches in the whole of the epoch."""
        if isinstance(self._feed, StreamFeed):
            raise TypeError("a Loader over a stream has no length")
        return self._plan(Progress(self.epoch)).steps(self.rank)

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, index: object) -> NoReturn:
        raise UsageError(
            f"a Loader is iterated, and cannot be the dataset of a DataLoader; {USE_TORCH_LOADER}"
        )

    def __iter__(self) -> Generator[AnyBatch, None, None]:
        torch_data = sys.modules.get("torch.utils.data")
        if torch_data is not None and torch_data.get_worker_info() is not None:
            raise UsageError(f"in a DataLoader's workers, each would repeat every record; {USE_TORCH_LOADER}")
        self._notice_finished_pass()
        self._begin_at(self._start)
        return self._pass(self._start, self._passes)

    def _perform(self, performer: Performer, tasks: Tasks) -> Generator[Outcome, None, None]:
        def outcomes() -> Generator[Outcome, None, None]:
            with contextlib.closing(tasks):
                for task in tasks:
                    yield performer[task]

        stop = self._feed.stop if isinstance(self._feed, StreamFeed) else None
        return prefetch(outcomes(), TASKS_AHEAD, stop)

    def _convert(self, batch: Batch) -> AnyBatch:
        raise NotImplementedError

    def _pass(self, start: Progress, number: int) -> Generator[AnyBatch, None, None]:
        """Only the latest pass moves the state."""
        with contextlib.closing(self._perform(*self._tasks(start))) as outcomes:
            for batches, failure in outcomes:
                for batch in batches:
                    self._steps += number == self._passes
                    yield self._convert(batch)
                if isinstance(failure, BadRow):
                    raise self._feed.blame(failure.row, failure.error)
                if failure is not None:
                    raise failure
        if self.rank == 0 and (left_out := self._left_out(start)):
            warn(f"epoch {start.epoch} left out {left_out} of the records, to give each rank as many batches")
        if number == self._passes:
            self._begin_at(Progress(start.epoch + 1))

    def _tasks(self, start: Progress) -> tuple[Performer, Tasks]:
        feed = self._feed
        if isinstance(feed, DatasetFeed):
            pools = self._plan(start).pools(self.rank, start.steps)
            return Performer(feed.data, self._collator), feed.tasks(pools)
        block = feed.first_block()
        collator = self._make_collator("SequenceExample" if block is None else message_kind(block))
        return Performer(None, collator), feed.tasks(collator, self._batching, self.rank, start.epoch)

    def _make_collator(self, message: str) -> Collator:
        features, max_length, pad_multiple = self._layout
        return Collator(features, message, max_length, pad_multiple)

    def _plan(self, progress: Progress) -> Plan:
        assert isinstance(self._feed, DatasetFeed)
        progress = progress._replace(steps=0)
        if self._planned is None or self._planned[0] != progress:
            self._planned = progress, self._feed.plan(progress, self._batching)
        return self._planned[1]

    def _left_out(self, progress: Progress) -> int:
        return (self._feed if isinstance(self._feed, StreamFeed) else self._plan(progress)).left_out

    def _begin_at(self, progress: Progress) -> None:
        self._start, self._steps = progress, progress.steps
        self._passes += 1

    def _notice_finished_pass(self) -> None:
        """Some loops take len(loader) batches and never ask for one more. A single batch is only a peek."""
        taken = self._steps - self._start.steps
        if isinstance(self._feed, StreamFeed) or taken <= 1:
            return
        if self._steps == self._plan(self._start).steps(self.rank):
            self._begin_at(Progress(self.epoch + 1))

    def _identity(self) -> dict[str, Any]:
        if isinstance(self._feed, StreamFeed):
            raise UsageError("a stream cannot be resumed without reading it again; convert it to a file")
        return self._feed.identity


class Loader(BaseLoader[Batch]):
    """Batches of a Dataset, files or a stream, as dicts of NumPy arrays: `features`, `length` and `index`.

    A batch has `batch_size` records (32 by default), or records of like length that fill `max_tokens` once
    padded. `max_length` truncates, and lengths are padded to a multiple of `pad_multiple`.

    Each pass is an epoch, whose order depends on `seed` and its number alone. `window` shuffles chunks and
    then that many chunks' records; 0 shuffles all records, and the default depends on how the data is stored.
    A stream is shuffled `shuffle_buffer` records at a time.

    The `world_size` ranks share the records, and with `even` each gets the same number of batches.
    """

    def _convert(self, batch: Batch) -> Batch:
        return batch
