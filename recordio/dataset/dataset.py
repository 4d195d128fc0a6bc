"""Dataset: record files and corpora as one sequence."""

from __future__ import annotations

import enum
import hashlib
import operator
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..documents import DocumentFormat, ReadSettings
from ..documents.cutting import MAX_SENTENCE_SIZE
from ..documents.descriptors import load_message
from ..documents.registry import FormatChoice
from ..errors import RecordioError, UsageError, check_number, raise_error
from ..forking import cached_property
from ..index import CHUNK_SIZE, Index
from ..kernels.messages.index_entries import TOKEN_IDS
from ..kernels.messages.mapped_records import MappedSequence
from ..kernels.messages.payloads import KINDS
from ..kernels.records.checksums import crc32c
from ..records import MAX_RECORD_SIZE, RecordBlock
from ..records.messages import kind_of_class, message_class, parse_messages, parser_of
from ..storage import Place, Sources, expand_sources, name_of, path_of
from ..storage.filesystem import open_ranges
from ..storage.sources import is_path, map_places
from .cache import CacheChoice, IndexCache
from .files import Files, open_part
from .keys import KeyTable
from .parts import Numbers, Part

if TYPE_CHECKING:
    from google.protobuf.message import Message


AnyDataset = TypeVar("AnyDataset", bound="Dataset")


class _Default(enum.Enum):
    MESSAGE = "Sentence, or the format's"


class Location(NamedTuple):
    """Where a record of a Dataset is stored."""

    path: str
    record: int  # its number in that file


class Dataset(MappedSequence, Sequence[Any]):
    """The records of TFRecord files or corpora, by number. Slices, lists, masks and `+` give views.

    `message=dict` gives rows as dicts, and `None` bytes. `cache` is False or a folder to override the user's cache
    folder. `mmap=False` keeps record files from being mapped. Other keywords are the format's options.
    """

    def __init__(
        self,
        source: Sources,
        message: type[Message | dict[Any, Any]] | str | _Default | None = _Default.MESSAGE,
        *,
        format: FormatChoice | None = None,
        encoding: str | None = None,
        cache: CacheChoice = True,
        mmap: bool = True,
        chunk_size: int = CHUNK_SIZE,
        max_record_size: int = MAX_RECORD_SIZE,
        max_sentence_size: int = MAX_SENTENCE_SIZE,
        **options: Any,
    ) -> None:
        check_number("chunk_size", chunk_size, 1)
        if isinstance(message, str):
            message = load_message(message)
        settings = ReadSettings(format, options, encoding, "raise", max_record_size, max_sentence_size)
        if isinstance(message, type) and kind_of_class(message_class(message)) == "Example":
            settings = settings._replace(message=message)  # lines with only a text are then no Sentences
        index_cache = IndexCache(cache)
        parts = _open_parts(source, settings, index_cache)
        self.message_is_default = message is _Default.MESSAGE  # views get it among the extras
        if message is _Default.MESSAGE:
            message = message_class(next((part.format.message for part in parts if part.format), None))
        files = Files(parts, index_cache, chunk_size, mmap)
        self._set_up(files, None if message is None else message_class(message), range(files.count))

    def _set_up(self, files: Files, message: type[Any] | None, selection: range | Numbers) -> None:
        before = set(vars(self))
        self._files = files
        self._message = message
        self._selection = selection if isinstance(selection, range) else np.ascontiguousarray(selection)
        kind = kind_of_class(message) if message else None
        parse = parser_of(message) if message else None
        self._select(
            files.mapped, files.firsts, self._selection, parse, KINDS.index(kind) if kind in KINDS else -1
        )
        self._own_names = vars(self).keys() - before

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self), self._files, self._message, self._selection, self._extras())

    def __repr__(self) -> str:
        return f"<Dataset of {len(self):,} records, fingerprint {self.fingerprint}>"

    def __getitems__(self, indices: Sequence[int] | NDArray[Any]) -> list[Any]:
        if (
            type(self).__getitem__ is not MappedSequence.__getitem__
        ):  # PyTorch would pass over a subclass's own
            return [self[index] for index in indices]
        return self._items(self._checked(indices))

    def __add__(self, other: Dataset) -> Self:
        if not isinstance(other, Dataset):
            return NotImplemented
        if other._message is not self._message:
            ours, theirs = (kind.__name__ if kind else "bytes" for kind in (self._message, other._message))
            raise UsageError(
                f"a Dataset of {ours} and one of {theirs} cannot be added; give both one `message`"
            )
        files = self._files if other._files is self._files else self._files + other._files
        shift = files.count - other._files.count
        first, second = self._run, other._run
        if first is not None and second is not None and first.start + len(first) == second.start + shift:
            return self._view(range(first.start, first.start + len(first) + len(second)), files)
        return self._view(np.concatenate([self._all_numbers(), other._all_numbers() + shift]), files)

    def as_bytes(self) -> Self:
        """A view of the same records that gives their bytes, as with `message=None`."""
        return _restore(type(self), self._files, None, self._selection, self._extras())

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self._batches())

    @property
    def message(self) -> type[Any] | None:
        return self._message

    @property
    def indexes(self) -> list[Index]:
        """The index of each file."""
        return [part.index for part in self._files.parts]

    @property
    def file_paths(self) -> list[str]:
        """The path or URL of each file."""
        return [part.file.path for part in self._files.parts]

    @property
    def corpus_format(self) -> DocumentFormat | None:
        """The format of the first file, if that is a corpus."""
        return self._files.parts[0].format if self._files.parts else None

    @property
    def prefers_chunks(self) -> bool:
        """Whether single random reads are costly, so that it is better to read chunk by chunk."""
        return self._files.prefers_chunks

    @cached_property
    def fingerprint(self) -> str:
        """Depends on the records and their order, and not on paths, times, compression or sharding."""
        facts = [self._files.digest, len(self)]
        if len(self) and not self._is_whole:
            facts.append(crc32c(self._all_numbers()))
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def by_key(self, key: str | int) -> Any:
        """The one Sentence with this docid, or CTF sequence with this key. KeyError if there is none."""
        return self[self._key_table.find(key)]

    def read_block(self, indices: Sequence[int] | NDArray[Any]) -> RecordBlock:
        """The records with these numbers, in that order, framed and checked. It never uses a map."""
        return self._files.read(self._numbers(self._checked(indices)))

    def blocks(self) -> Iterator[RecordBlock]:
        """All records, in order."""
        if self._run is not None:
            return self._files.blocks(self._run.start, self._run.stop)
        return (self._numbered_block(indices) for indices in self._steps())

    def sample_counts(self) -> Numbers:
        """For each record, a Sentence's words, a sequence's steps, or else 1."""
        counts = np.concatenate([np.empty(0, np.int64), *(index.samples for index in self.indexes)])
        return self._selected(counts)

    def token_counts(self, feature: str = TOKEN_IDS) -> NDArray[np.uint32]:
        """For each record, a Sentence's words, or how many values an example has for `feature`."""
        return self._selected(self._files.token_counts(feature))

    def chunk_starts(self) -> Numbers:
        """The number of each chunk's first record, and then the number of records.

        A chunk of a view is a run of its records that lie in one chunk of a file.
        """
        return self._runs_within(self._files.chunk_starts)

    def document_starts(self) -> Numbers:
        """The number of each document's first record, and then the number of records.

        A document of a view is a run of its records that lie in one document of the files.
        """
        return self._runs_within(self._files.document_starts)

    def document_numbers(self, indices: Sequence[int] | NDArray[Any]) -> Numbers:
        """The document that each of these records lies in. All views of the same files number them alike."""
        return (
            np.searchsorted(self._files.document_starts, self._numbers(self._checked(indices)), "right") - 1
        )

    def locate(self, index: int) -> Location:
        """The file that has the record at `index`, and its number there."""
        place, number = self._locate(index)
        return Location(self._files.parts[place].file.name, number)

    def blame(self, index: int, error: RecordioError) -> RecordioError:
        """Give `error` the file and place of the record at `index`."""
        place, number = self._locate(index)
        return self._files.parts[place].blame(number, error)

    @property
    def _run(self) -> range | None:
        """The selection, if its records follow each other."""
        return self._selection if isinstance(self._selection, range) and self._selection.step == 1 else None

    @property
    def _is_whole(self) -> bool:
        return self._run == range(self._files.count)

    @cached_property
    def _key_table(self) -> KeyTable:
        return KeyTable(self._files, None if self._is_whole else self._all_numbers())

    def _view(self, selection: range | Numbers, files: Files | None = None) -> Self:
        return _restore(type(self), files or self._files, self._message, selection, self._extras())

    def _selected(self, values: NDArray[Any]) -> NDArray[Any]:
        """This view's share of one value for each record of the files."""
        return values[self._all_numbers() if self._run is None else slice(self._run.start, self._run.stop)]

    def _runs_within(self, starts: Numbers) -> Numbers:
        """Where this view passes into another of the files' runs, which begin at `starts`, and its length."""
        if self._run is not None:
            return np.unique(np.clip(starts - self._run.start, 0, len(self)))
        runs = np.searchsorted(starts, self._all_numbers(), "right")
        return np.append(np.flatnonzero(np.diff(runs, prepend=-1)), len(self))

    def _extras(self) -> dict[str, Any]:
        """What a subclass has stored, which its views and copies need too."""
        own = {*self._own_names, "_own_names", "_key_table", "fingerprint"}
        return {name: value for name, value in vars(self).items() if name not in own}

    def _item(self, index: Any) -> Any:
        if type(index) is not int:
            if isinstance(index, slice):
                return self._view(self._selection[index])
            if np.ndim(index):
                return self._view(self._numbers(self._checked(index)))
        place, number = self._locate(index)
        payload = self._files.parts[place].payload(number)
        self._files.map(place)
        return payload if self._message is None else self._decode(RecordBlock.of([payload]), [index])[0]

    def _items(self, indices: Numbers) -> list[Any]:
        items = self._quick_items(indices)
        if items is None:
            numbers = self._numbers(indices)
            items = self._decode(self._files.read(numbers), indices)
            self._files.map_those_of(numbers)
        return items

    def _locate(self, index: int) -> tuple[int, int]:
        if isinstance(index, str):
            raise TypeError("a Dataset is indexed by numbers; `by_key` finds a record by its key")
        index = operator.index(index)
        if not -len(self) <= index < len(self):
            raise self._out_of_range(index)
        return self._files.locate(int(self._selection[index]))

    def _checked(self, indices: Iterable[int]) -> Numbers:
        """A new array of these indices, none of them negative, or of the places where a mask is true."""
        given = np.asarray(indices)
        if given.ndim == 1 and given.dtype == bool:
            if len(given) != len(self):
                raise IndexError(f"the mask has {len(given)} values, and the Dataset {len(self)} records")
            return np.flatnonzero(given)
        if given.ndim != 1 or (given.size and given.dtype.kind not in "iu"):
            found = f"{given.dtype} of shape {given.shape}"
            raise TypeError(f"record numbers are a flat list of integers or a mask, not {found}")
        lowest, highest = (int(given.min()), int(given.max())) if given.size else (0, -1)
        if lowest < -len(self) or highest >= len(self):
            raise self._out_of_range(lowest if lowest < -len(self) else highest)
        return given.astype(np.int64) % len(self) if lowest < 0 else given.astype(np.int64)

    def _numbers(self, indices: Numbers) -> Numbers:
        """Checked indices into this view as numbers in the whole of the files."""
        if isinstance(self._selection, range):
            return self._selection.start + indices * (self._selection.step if len(self) > 1 else 1)
        return self._selection[indices]

    def _all_numbers(self) -> Numbers:
        return self._numbers(np.arange(len(self)))

    def _out_of_range(self, number: int) -> IndexError:
        return IndexError(f"there is no record {number} in a Dataset of {len(self)}")

    def _decode(self, block: RecordBlock, indices: Any) -> list[Any]:
        if self._message is None:
            return block.payloads()
        try:
            return list(parse_messages(RecordBlock(block.data, block.count), self._message, raise_error))
        except RecordioError as error:
            index, error.record = indices[error.record or 0], None
            raise self.blame(index, error) from None

    def _steps(self) -> Iterator[Numbers]:
        step = self._files.records_per_block
        return (np.arange(start, min(start + step, len(self))) for start in range(0, len(self), step))

    def _numbered_block(self, indices: Numbers) -> RecordBlock:
        block = self.read_block(indices)
        block.first = int(indices[0])
        return block

    def _batches(self) -> Iterator[Iterable[Any]]:
        if type(self).__getitem__ is not MappedSequence.__getitem__:
            yield map(self.__getitem__, range(len(self)))
        elif self._run is None:
            yield from map(self._items, self._steps())
        elif self._message is None:
            yield from map(RecordBlock.payloads, self.blocks())
        else:
            for block in self.blocks():
                errors: list[RecordioError] = []
                yield parse_messages(block, self._message, partial(_note_and_raise, errors))
                if errors:  # a caller that has caught it must not go on past the rest of the block
                    return


def _note_and_raise(errors: list[RecordioError], error: RecordioError) -> None:
    errors.append(error)
    raise error


def _restore(
    kind: type[AnyDataset],
    files: Files,
    message: type[Any] | None,
    selection: range | Numbers,
    extras: dict[str, Any],
) -> AnyDataset:
    view = kind.__new__(kind)
    vars(view).update(extras)
    view._set_up(files, message, selection)
    return view


def _open_parts(source: Sources, settings: ReadSettings, cache: IndexCache) -> list[Part]:
    places = expand_sources(source)
    for place in places:
        if not is_path(place):
            raise UsageError("a Dataset needs files that it can open by name", name_of(place))

    def open_one(place: Place) -> Part:
        return open_part(open_ranges(path_of(place)), settings, cache)

    is_shared = isinstance(settings.format, DocumentFormat)  # one instance cannot serve several threads
    parts = [*map(open_one, places)] if is_shared else map_places(open_one, places)
    cache.prune()
    if "fields" in settings.options and any(
        "fields" not in getattr(part.format, "options", ()) for part in parts if len(part.index)
    ):
        raise UsageError("a Dataset takes `fields` only for files of rows; `convert --fields` takes any")
    if settings.options and {part.format is None for part in parts if len(part.index)} == {True}:
        raise UsageError(f"there is no option {next(iter(settings.options))!r} for record files")
    return parts
