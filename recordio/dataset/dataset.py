"""Dataset: record files and corpora as one sequence."""

from __future__ import annotations

import enum
import hashlib
import operator
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import TYPE_CHECKING, Any

import numpy as np
from fastcrc import crc32
from numpy.typing import NDArray

from ..documents import ReadSettings
from ..documents.cutting import MAX_SENTENCE_SIZE
from ..documents.registry import FormatChoice
from ..errors import RecordioError, UsageError, raise_error
from ..index import CHUNK_SIZE, Index
from ..index.index import join_digests
from ..kernels.gather import copy_ranges
from ..records import MAX_RECORD_SIZE, RecordBlock
from ..records.messages import message_class, parse_messages
from ..streams import Sources, expand_sources, name_of
from ..streams.ranges import RangeFile
from ..streams.sources import is_path
from .cache import CacheChoice, IndexCache
from .parts import Numbers, Part, open_part

if TYPE_CHECKING:
    from google.protobuf.message import Message

VIEW_BLOCK = 512  # records


class _Default(enum.Enum):
    MESSAGE = "Sentence, or the format's"


class Dataset:
    """The records of TFRecord files or corpora, by number. Slices and lists of numbers give views."""

    def __init__(
        self,
        source: Sources,
        message: type[Message] | _Default | None = _Default.MESSAGE,
        *,
        format: FormatChoice | None = None,
        encoding: str | None = None,
        cache: CacheChoice = True,
        chunk_size: int = CHUNK_SIZE,
        max_record_size: int = MAX_RECORD_SIZE,
        max_sentence_size: int = MAX_SENTENCE_SIZE,
        **options: Any,
    ) -> None:
        settings = ReadSettings(format, options, encoding, "raise", max_record_size, max_sentence_size)
        index_cache = IndexCache(cache)
        places = expand_sources(source)
        for place in places:
            if not is_path(place):
                raise UsageError("a Dataset needs files that it can open by name", name_of(place))
        parts = [open_part(RangeFile(name_of(place)), settings, index_cache) for place in places]
        index_cache.prune()
        if message is _Default.MESSAGE:
            message = message_class(next((part.format.message for part in parts if part.format), None))
        self.__setstate__((parts, message and message_class(message), chunk_size, None))

    def __getstate__(self) -> tuple[Any, ...]:
        return self._parts, self.message, self._chunk_size, self._selection

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._parts: list[Part] = state[0]
        self.message: type[Any] | None = state[1]
        self._chunk_size: int = state[2]
        self._selection: range | Numbers | None = state[3]
        self._firsts = [0, *accumulate(len(part.index) for part in self._parts)]
        self._first_array = np.array(self._firsts)
        self._length = self._firsts[-1] if self._selection is None else len(self._selection)

    def __len__(self) -> int:
        return self._length

    def __repr__(self) -> str:
        return f"<Dataset of {len(self):,} records, fingerprint {self.fingerprint}>"

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return self._view((range(len(self)) if self._selection is None else self._selection)[index])
        if np.ndim(index):
            return self._view(self._numbers(index))
        part, number = self._locate(index)
        payload = part.payload(number)
        return payload if self.message is None else self._decode(RecordBlock.of([payload]), [index])[0]

    def __getitems__(self, indices: Sequence[int] | NDArray[Any]) -> list[Any]:
        return self._decode(self.read_block(indices), indices)

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self._batches())

    @property
    def indexes(self) -> list[Index]:
        """The index of each file."""
        return [part.index for part in self._parts]

    @cached_property
    def prefers_chunks(self) -> bool:
        """Whether single random reads are costly, so that it is better to read chunk by chunk."""
        return any(part.prefers_chunks for part in self._parts)

    @cached_property
    def fingerprint(self) -> str:
        """Depends on the records and their order, and not on paths, times, compression or sharding."""
        digest = 0
        for index in self.indexes:
            digest = join_digests(digest, index.facts.digest, len(index))
        facts = [digest, len(self)]
        if self._selection is not None:
            facts.append(crc32.iscsi(self._all_numbers().data.cast("B") if len(self) else b""))
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def read_block(self, indices: Sequence[int] | NDArray[Any]) -> RecordBlock:
        """The records with these numbers, in that order, framed and checked."""
        numbers = self._numbers(indices)
        if (numbers[1:] >= numbers[:-1]).all():
            return RecordBlock(self._read_rising(numbers), len(numbers))
        order = numbers.argsort()
        rising = RecordBlock(self._read_rising(numbers[order]), len(numbers))
        ranks = np.empty_like(order)
        ranks[order] = np.arange(len(order))
        bounds = np.asarray(rising.starts)
        return RecordBlock(copy_ranges(rising.data, bounds[ranks], bounds[1:][ranks]), len(numbers))

    def blocks(self) -> Iterator[RecordBlock]:
        """All records, in order."""
        selection = range(len(self)) if self._selection is None else self._selection
        if isinstance(selection, range) and selection.step == 1:
            for part, first in zip(self._parts, self._firsts, strict=False):
                yield from part.blocks(
                    max(selection.start - first, 0), min(selection.stop - first, len(part.index))
                )
        else:
            for start in range(0, len(self), VIEW_BLOCK):
                block = self.read_block(np.arange(start, min(start + VIEW_BLOCK, len(self))))
                block.first = start
                yield block

    def sample_counts(self) -> NDArray[np.int64]:
        """For each record, a Sentence's words, a sequence's steps, or else 1."""
        counts = np.concatenate([np.empty(0, np.int64), *(index.samples for index in self.indexes)])
        return counts if self._selection is None else counts[self._all_numbers()]

    def chunk_starts(self) -> Numbers:
        """The number of each chunk's first record, and then the number of records."""
        firsts = [
            first + start
            for index, first in zip(self.indexes, self._firsts, strict=False)
            for start in index.chunk_starts(self._chunk_size)[:-1]
        ]
        if self._selection is not None:  # a chunk is then a run of records from one stored chunk
            chunks = np.searchsorted(firsts, self._all_numbers(), "right")
            return np.append(np.flatnonzero(np.diff(chunks, prepend=-1)), len(self))
        return np.array([*firsts, len(self)], np.int64)

    def blame(self, index: int, error: RecordioError) -> RecordioError:
        """Give `error` the file and place of the record at `index`."""
        part, number = self._locate(index)
        return part.blame(number, error)

    def _view(self, selection: range | Numbers) -> Dataset:
        view = object.__new__(type(self))
        view.__setstate__((self._parts, self.message, self._chunk_size, selection))
        return view

    def _locate(self, index: int) -> tuple[Part, int]:
        number = operator.index(index)
        if not -len(self) <= number < len(self):
            raise self._out_of_range(number)
        number %= len(self)
        if self._selection is not None:
            number = int(self._selection[number])
        place = bisect_right(self._firsts, number) - 1
        return self._parts[place], number - self._firsts[place]

    def _numbers(self, indices: Iterable[int]) -> Numbers:
        """Indices into this view as numbers in the whole of the files."""
        given = np.asarray(indices)
        if given.ndim != 1 or (given.size and given.dtype.kind not in "iu"):
            raise TypeError(
                f"record numbers are a flat list of integers, not {given.dtype} of shape {given.shape}"
            )
        numbers = given.astype(np.int64)
        if numbers.size:
            lowest, highest = int(given.min()), int(given.max())
            if lowest < -len(self) or highest >= len(self):
                raise self._out_of_range(lowest if lowest < -len(self) else highest)
            if lowest < 0:
                numbers %= len(self)
        if isinstance(self._selection, range):
            return self._selection.start + numbers * self._selection.step
        return numbers if self._selection is None else self._selection[numbers]

    def _all_numbers(self) -> Numbers:
        return self._numbers(np.arange(len(self)))

    def _out_of_range(self, number: int) -> IndexError:
        return IndexError(f"there is no record {number} in a Dataset of {len(self)}")

    def _read_rising(self, numbers: Numbers) -> bytes:
        pieces = []
        start = 0
        while start < len(numbers):
            place = bisect_right(self._firsts, int(numbers[start])) - 1
            stop = int(numbers.searchsorted(self._firsts[place + 1]))
            pieces.append(self._parts[place].read(numbers[start:stop] - self._firsts[place]))
            start = stop
        return b"".join(pieces)

    def _decode(self, block: RecordBlock, indices: Any) -> list[Any]:
        if self.message is None:
            return block.payloads()
        try:
            return list(parse_messages(RecordBlock(block.data, block.count), self.message, raise_error))
        except RecordioError as error:
            index, error.record = indices[error.record or 0], None
            raise self.blame(index, error) from None

    def _batches(self) -> Iterator[Iterable[Any]]:
        first = 0
        for block in self.blocks():
            yield self._decode(block, range(first, first + block.count))
            first += block.count
