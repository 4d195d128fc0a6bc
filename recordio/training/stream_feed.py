"""The tasks of a Loader over a stream, which is planned one buffer at a time, each like a small dataset."""

import contextlib
import io
import os
import select
import stat
import sys
import threading
from bisect import bisect_right
from collections.abc import Generator, Iterator
from typing import IO, Any

import numpy as np

from ..errors import RecordioError, UsageError
from ..jobs.inputs import Inputs
from ..records import RecordBlock
from ..storage import Place, name_of
from ..storage.posix import widen_pipe
from ..storage.sources import is_path
from .collation import Collator
from .columns import BadRow
from .order import Order, Runs
from .plan import Batching, Plan, Pool
from .tasks import Task, Tasks, tasks_from

POLL_MILLISECONDS = 50


def is_stream(place: Place) -> bool:
    """Whether `place` can only be read from start to end."""
    if not is_path(place):
        return True
    return os.path.exists(name_of(place)) and not os.path.isfile(name_of(place))


class StreamFeed:
    """Its one pass starts with `first_block`, which shows what kind of records come."""

    def __init__(self, places: list[Place], shuffle: bool, seed: int, buffer_size: int) -> None:
        self.stop = threading.Event()
        self.left_out = 0
        self._shuffle = shuffle
        self._seed = seed
        self._buffer_size = buffer_size
        self._name = name_of(places[0])
        self._firsts: list[int] = []  # the number of each input's first record
        self._names: list[str] = []
        self._blocks = self._read(places)
        self._held: list[RecordBlock] | None = None

    def first_block(self) -> RecordBlock | None:
        if self._held is not None:
            advice = "for several passes, convert it to a file"
            raise UsageError(f"a Loader can read a stream only once; {advice}", self._name)
        self._held = []
        if block := next(self._blocks, None):
            self._held.append(block)
        return block

    def tasks(self, collator: Collator, batching: Batching, rank: int, epoch: int) -> Tasks:
        first = 0
        with contextlib.closing(self._blocks):
            for block in self._buffers(batching):
                order = Order(block.count, self._shuffle, self._seed, epoch, part=first)
                try:
                    lengths = collator.lengths(block) if batching.max_tokens else None
                except BadRow as bad:
                    raise self.blame(first + bad.row, bad.error) from None
                plan = Plan(order, Runs.up_to(block.count), batching, 0, lengths)
                self.left_out += plan.left_out
                yield from _tasks_of(block, first, plan.pools(rank, 0), collator.block_bytes)
                first += block.count

    def blame(self, index: int, error: RecordioError) -> RecordioError:
        place = bisect_right(self._firsts, index) - 1
        return error.at(self._names[place], record=index - self._firsts[place])

    def _buffers(self, batching: Batching) -> Iterator[RecordBlock]:
        """Whole steps of all ranks, cut by count alone, so that the ranks agree however the bytes arrive."""
        ranks = batching.world_size
        step = ranks * (1 if batching.max_tokens else batching.batch_size or 1)
        size = -(-self._buffer_size // step) * step
        at_once = ranks == 1 and not self._shuffle and not batching.max_tokens
        spare = ranks if ranks > 1 else 0  # so that the last buffer has a record for each rank
        held, self._held = self._held or [], []
        count = sum(block.count for block in held)
        while True:
            if count >= (step if at_once else size) + spare:
                whole = _joined(held)
                size = count - count % step if at_once else size
                end = (count - spare) // size * size
                held, count = [whole.part(end, count)], count - end
                for start in range(0, end, size):
                    yield whole.part(start, start + size)
            if (block := next(self._blocks, None)) is None:
                break
            held.append(block)
            count += block.count
        if count:
            yield _joined(held)

    def _read(self, places: list[Place]) -> Generator[RecordBlock, None, None]:
        count = 0
        for place in places:
            self._firsts.append(count)
            self._names.append(name_of(place))
            with _interruptible(place, self.stop) as source:
                for block in Inputs.of(source).blocks():
                    count += block.count
                    yield block


def _joined(blocks: list[RecordBlock]) -> RecordBlock:
    return RecordBlock(b"".join(block.data for block in blocks), sum(block.count for block in blocks))


def _tasks_of(block: RecordBlock, first: int, pools: Iterator[Pool], task_bytes: int) -> Iterator[Task]:
    numbers = np.arange(first, first + block.count)
    for pool in pools:
        yield from tasks_from(block, numbers, Pool(pool.numbers + first, pool.splits), task_bytes)


@contextlib.contextmanager
def _interruptible(place: Place, stop: threading.Event) -> Iterator[Any]:
    """`place`, or if it is a pipe, a reader of it that does not keep a thread waiting after `stop`."""
    with contextlib.ExitStack() as stack:
        stream: Any = sys.stdin.buffer if place == "-" else place
        if is_path(place) and is_stream(place):
            stream = stack.enter_context(open(name_of(place), "rb"))
        is_file = isinstance(getattr(stream, "raw", stream), io.FileIO)
        is_pipe = is_file and not stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
        yield _Pipe(stream, name_of(place), stop) if is_pipe else place


class _Pipe(io.RawIOBase):
    def __init__(self, stream: IO[bytes], name: str, stop: threading.Event) -> None:
        self.name = name
        self._read = getattr(stream, "read1", stream.read)
        self._stop = stop
        self._poll = select.poll()
        self._poll.register(stream, select.POLLIN)
        widen_pipe(stream.fileno())

    def readinto(self, room: Any) -> int:
        while not self._poll.poll(POLL_MILLISECONDS):
            if self._stop.is_set():
                raise RecordioError("the Loader stopped reading", self.name)
        data = self._read(len(room))
        room[: len(data)] = data
        return len(data)
