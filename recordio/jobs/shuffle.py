"""Shuffling more records than memory holds.

Record n gets the n-th random number of the seed as its key, and the output is sorted by key. So every order is
as likely as any other, and the memory that is allowed changes nothing. When it is full, the records at hand are
sorted and set aside as a run; at the end, each range of keys is collected from all runs and sorted.
"""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..documents.registry import FormatChoice
from ..errors import UsageError, check_choice, check_number, with_name
from ..kernels.messages.document_headers import copy_with_headers
from ..kernels.records.framing import record_starts
from ..kernels.records.gather import copy_ranges
from ..records import RecordBlock
from ..records.messages import anonymous_header
from ..storage import Place, Places, refuse_overlap
from ..storage.sinks import scratch_folder
from ..streams.input import BLOCK_SIZE
from .destination import Destination, WriteSettings, replaced_by
from .documents import NO_DOCUMENTS, UNITS, Documents
from .moving import Moved, Unchanged, read_to_move, settle_moving
from .sources import Sources

MEMORY = 256 << 20
RECORD_COST = 64  # bytes of memory for a record's key, place and rank
GROWTH = 8
UNMARKED = np.uint64(1)  # the lowest bit of a key says that its record is in no document
KEY_RANGES = np.arange(1 << 14, dtype=np.uint64) << np.uint64(50)  # the smallest that can be collected


def shuffle(
    source: Places,
    destination: Place,
    *,
    by: str = "sentence",
    seed: int = 0,
    memory: int = MEMORY,
    to_format: FormatChoice | None = None,
    compression: str | None = None,
    shard_size: int | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    **reading: Any,
) -> int:
    """Write the records in a random order, and return their number. Other keywords are as for `convert`.

    With `by="document"`, whole documents are moved.
    """
    writing = WriteSettings(to_format, {}, compression, jobs, shard_size, overwrite)
    return shuffle_sources(Sources.of(source, **reading), destination, writing, seed, memory, by)


def random_keys(seed: int) -> np.random.PCG64:
    """NumPy promises that this generator's raw numbers stay the same in every version."""
    check_number("seed", seed, 0)
    return np.random.PCG64(seed)


def shuffle_sources(
    sources: Sources, place: Place, writing: WriteSettings, seed: int, memory: int, by: str
) -> int:
    check_choice("by", by, UNITS)
    refuse_overlap(sources.all_read, replaced_by(place, writing))
    writing = settle_moving(sources, place, writing)
    keying = _Keying(seed, by == "document", are_messages=not isinstance(writing.format, Unchanged))
    with (
        Destination(place, writing, sources.on_error) as destination,
        contextlib.closing(_Runs(place)) as runs,
    ):
        pile = _Pile(memory)
        total = written = 0

        def take(moved: Moved) -> None:
            nonlocal total
            data, keys = keying.keyed(moved.records)
            if pile.cost and pile.cost + _cost(len(data), len(keys)) > memory:
                runs.add(pile)
            pile.add(data, keys)
            total += len(data)

        read_to_move(sources, writing, keying.begin_input, take)
        if by == "document" and total and not keying.documents.last_header:
            raise UsageError(NO_DOCUMENTS)
        if runs.tables:
            runs.add(pile)
        for ready in runs.collect(pile) if runs.tables else [pile]:
            for block, keys in ready.sorted_blocks():
                written += len(block.data)
                destination.advance(written / total)
                destination.write(keying.finished(block, keys))
    return destination.count


class _Keying:
    """Gives records their keys. The sentences of a document share one, or else each gets a copy of its header."""

    def __init__(self, seed: int, by_document: bool, are_messages: bool) -> None:
        self._random, self._by_document = random_keys(seed), by_document
        self._input_starts: list[int] = []
        self._count = 0
        self._last_key = np.zeros(1, np.uint64)
        self.documents = Documents(self._input_starts, are_messages)

    def begin_input(self) -> None:
        self._input_starts.append(self._count)

    def keyed(self, block: RecordBlock) -> tuple[bytes, NDArray[np.uint64]]:
        self._count += block.count
        found = self.documents.of(block)
        is_marked = found.is_marked
        follows = is_marked & ~found.opens
        keys = self._random.random_raw(block.count) & ~UNMARKED | ~is_marked
        if not follows.any():
            self._last_key = keys[-1:]
            return block.data, keys
        if self._by_document:
            keys = np.append(self._last_key, keys[~follows])[np.cumsum(~follows)]
            self._last_key = keys[-1:]
            return block.data, keys
        choices = np.where(follows, found.documents, -1)
        return copy_with_headers(
            block.data, found.bounds[:-1], found.bounds[1:], choices, found.headers
        ), keys

    def finished(self, block: RecordBlock, keys: NDArray[np.uint64]) -> RecordBlock:
        """Among documents, a sentence that belongs to none must open its own."""
        if not self.documents.last_header or not (keys & UNMARKED).any():
            return block
        bounds, choices = np.asarray(block.starts), (keys & UNMARKED).astype(np.int64) - 1
        data = copy_with_headers(
            block.data, bounds[:-1], bounds[1:], choices, [anonymous_header(self.documents.last_header)]
        )
        return RecordBlock(data, block.count)


def _cost(size: Any, count: Any) -> Any:
    return size + RECORD_COST * count


class _Pile:
    """Records in memory, with their keys. Its room is used again, as fresh pages cost more than filling them."""

    def __init__(self, memory: int) -> None:
        self.memory = memory
        self._room = self._data = np.empty(0, np.uint8).data  # NumPy asks for huge pages
        self._keys = bytearray()

    @property
    def cost(self) -> int:
        return int(_cost(len(self._data), len(self._keys) // 8))

    def add(self, records: bytes, keys: Any) -> None:
        start, end = len(self._data), len(self._data) + len(records)
        if end > len(self._room):
            size = self.memory if end <= self.memory else 2 * end
            while size // GROWTH >= end:  # so that the last copy, too, is small beside `memory`
                size //= GROWTH
            self._room = np.empty(size, np.uint8).data
            self._room[:start] = self._data
        self._room[start:end] = records
        self._data = self._room[:end]
        self._keys += memoryview(keys)

    def sort(self) -> tuple[NDArray[np.uint64], NDArray[np.int64], NDArray[np.int64]]:
        """The keys in order, and where their records start and end."""
        keys = np.frombuffer(self._keys, np.uint64)
        bounds = np.asarray(record_starts(self._data, len(keys)))
        order = np.argsort(keys)
        if (np.diff(keys[order]) == 0).any():  # the quick sort leaves equal keys in an order of its own
            order = np.argsort(keys, kind="stable")
        return keys[order], bounds[order], bounds[order + 1]

    def sorted_blocks(self, order: Any = None) -> Iterator[tuple[RecordBlock, NDArray[np.uint64]]]:
        """Hands out the records with their keys, and then forgets them. `order` is what `sort` gave."""
        keys, starts, ends = order or self.sort()
        step = max(1, BLOCK_SIZE * len(starts) // max(len(self._data), 1))
        for first in range(0, len(starts), step):
            some = slice(first, first + step)
            yield (
                RecordBlock(copy_ranges(self._data, starts[some], ends[some]), len(starts[some])),
                keys[some],
            )
        self._data, self._keys = self._room[:0], bytearray()


class _Runs:
    """Sorted piles in a file, each as its keys and then its records."""

    def __init__(self, output: Place) -> None:
        self._folder = scratch_folder(output) or tempfile.gettempdir()
        self._file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
        # For each run and key range: where its keys and records start.
        self.tables: list[NDArray[np.int64]] = []

    def add(self, pile: _Pile) -> None:
        keys, starts, ends = pile.sort()
        firsts = np.append(np.searchsorted(keys, KEY_RANGES), len(keys))
        sizes_before = np.append(0, np.cumsum(ends - starts))
        self.tables.append(self._file.tell() + np.stack([8 * firsts, keys.nbytes + sizes_before[firsts]]))
        try:
            self._file.write(keys.data)
            for block, _ in pile.sorted_blocks((keys, starts, ends)):
                self._file.write(block.data)
            self._file.flush()
        except OSError as error:
            raise with_name(error, os.path.abspath(self._folder)) from None

    def collect(self, pile: _Pile) -> Iterator[_Pile]:
        """Fills the empty `pile` with one range of keys after another."""
        key_bytes, record_bytes = sum(self.tables, np.zeros_like(self.tables[0]))
        costs = _cost(record_bytes, key_bytes // 8)
        first = 0
        while first < len(KEY_RANGES):
            stop = max(first + 1, int(np.searchsorted(costs, costs[first] + pile.memory, "right")) - 1)
            for keys, records in self.tables:
                for start in range(records[first], records[stop], BLOCK_SIZE):  # never a second copy of all
                    pile.add(self._read(start, min(start + BLOCK_SIZE, records[stop])), b"")
                pile.add(b"", self._read(keys[first], keys[stop]))
            yield pile
            first = stop

    def close(self) -> None:
        with contextlib.suppress(OSError):  # on a full disk, its buffer fails again
            self._file.close()

    def _read(self, start: int, end: int) -> bytes:
        self._file.seek(start)
        return self._file.read(end - start)
