"""One file of a dataset, with its index."""

import io
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..documents import DocumentFormat, ReadSettings, TextBlock
from ..errors import CorruptRecordError, FormatError, RecordioError
from ..index import Index
from ..kernels.framing import FRAMING_SIZE, claimed_length, take_intact
from ..kernels.survey import Survey, checksums_of
from ..records import RecordBlock
from ..streams.encoding import check_encoding
from ..streams.input import BLOCK_SIZE, FileInput
from ..streams.ranges import RangeFile
from .cache import IndexCache
from .content import CompressedContent, Content, PagedContent, RecodedContent
from .corpus_builder import is_one_to_one, one_record, parse, single_records
from .indexes import open_index

Numbers = NDArray[np.int64]


class Part:
    """A record file."""

    format: DocumentFormat | None = None

    def __init__(self, file: RangeFile, index: Index, settings: ReadSettings, cache: IndexCache) -> None:
        self.file = file
        self.index = index
        self.settings = settings
        self._cache = cache
        self._starts, self._ends = np.asarray(index.starts), np.asarray(index.ends)

    def __reduce__(self) -> tuple[Any, ...]:
        """A mapped index is found again rather than copied."""
        index = None if self.index.is_mapped else self.index
        return _restore, (self.file, index, self.index.facts.digest, self.format, self.settings, self._cache)

    @cached_property
    def content(self) -> Content:
        if self.format is not None and (encoding := check_encoding(self.settings.encoding)):
            return RecodedContent(self.file, self.index, encoding)
        return CompressedContent(self.file, self.index) if self.index.facts.compression else self.file

    @property
    def prefers_chunks(self) -> bool:
        return isinstance(self.content, PagedContent) and not self.content.is_seekable

    def read(self, numbers: Numbers) -> bytes:
        """The framed records with these numbers, which must not fall."""
        data = self._read_ranges(numbers)
        stop, count = take_intact(data, 0, len(data), self.settings.max_record_size, None)
        if stop != len(data) or count != len(numbers):
            for number in numbers.tolist():
                self.payload(number)
            raise self._misfit()
        return data

    def payload(self, number: int) -> bytes:
        start, end = self.index.starts[number], self.index.ends[number]
        payloads: list[bytes] = []
        if end - start - FRAMING_SIZE > self.settings.max_record_size:
            cause = f"the record has {end - start - FRAMING_SIZE} bytes"
            raise self.blame(
                number, FormatError(f"{cause}; raise max_record_size from {self.settings.max_record_size}")
            )
        try:
            data = self.content.read(start, end)
        except RecordioError as error:
            raise self.blame(number, error) from None
        if take_intact(data, 0, len(data), len(data), payloads) == (end - start, 1):
            return payloads[0]
        self.file.check_unchanged()
        length = claimed_length(data, 0)
        if length is not None and length + FRAMING_SIZE != len(data):
            raise self.blame(number, self._misfit())
        cause = f"the record's {'length' if length is None else 'payload'} fails its checksum"
        raise self.blame(number, CorruptRecordError(f"{cause}; `recordio repair` saves the rest"))

    def blocks(self, start: int, stop: int) -> Iterator[RecordBlock]:
        """The records before a bad one are yielded before it raises."""
        while start < stop:
            end = int(np.searchsorted(self._ends, self._starts[start] + BLOCK_SIZE))
            end = min(max(end, start + 1), stop)
            try:
                blocks: Any = [self._block(start, end)]
            except RecordioError:
                blocks = (self._block(number, number + 1) for number in range(start, end))
            yield from blocks
            start = end

    def blame(self, number: int, error: RecordioError) -> RecordioError:
        return error.at(self.file.name, record=number, offset=self.index.starts[number])

    def _block(self, start: int, stop: int) -> RecordBlock:
        offset = self.index.starts[start] if self.format is None else None
        return RecordBlock(self.read(np.arange(start, stop)), stop - start, self.file.name, start, offset)

    def _read_ranges(self, numbers: Numbers) -> bytes:
        try:
            return self.content.read_ranges(self._starts[numbers], self._ends[numbers])
        except CorruptRecordError:
            for number in numbers.tolist():  # find the first record that the damage costs
                try:
                    self.content.read(self.index.starts[number], self.index.ends[number])
                except CorruptRecordError as error:
                    raise self.blame(number, error) from None
            raise

    def _misfit(self) -> RecordioError:
        cause = "the file differs from the one that was indexed; run `recordio index` on it"
        return CorruptRecordError(cause, self.file.name)


class CorpusPart(Part):
    """A corpus in which each record is one message."""

    format: DocumentFormat

    def read(self, numbers: Numbers) -> bytes:
        text, starts, ends = self._read_text(numbers)
        self._compare(numbers, checksums_of(text, starts, ends))
        spans = np.column_stack([starts, ends])
        cuts = [0, *(np.flatnonzero(np.diff(numbers) != 1) + 1).tolist(), len(numbers)]
        pieces = []
        for first, stop in pairwise(cuts):
            start, number = int(starts[first]), int(numbers[first])
            run = text[start : ends[stop - 1]], (spans[first:stop] - start).tobytes()
            try:
                pieces.append(parse(self.format, TextBlock(*run, self.file.name, number, 1, 0)).data)
            except RecordioError:
                self._raise_with_line(numbers[first:stop])
                raise
        return b"".join(pieces)

    def payload(self, number: int) -> bytes:
        return RecordBlock(self.read(np.array([number])), 1).payloads()[0]

    def blame(self, number: int, error: RecordioError) -> RecordioError:
        try:
            return error.at(self.file.name, line=self._line_of(number), record=number)
        except RecordioError:  # the text before it cannot be read
            return super().blame(number, error)

    def _read_text(self, numbers: Numbers) -> tuple[bytes, Numbers, Numbers]:
        """The records' text, joined, and where each starts and ends in it."""
        text = self._read_ranges(numbers)
        sizes = self._ends[numbers] - self._starts[numbers]
        ends = np.cumsum(sizes)
        if len(text) != ends[-1] or sizes.min() < 0:
            raise self._misfit()
        return text, ends - sizes, ends

    def _compare(self, numbers: Numbers, checksums: Any) -> None:
        wrong = np.asarray(self.index.columns["checksums"])[numbers] != np.asarray(checksums)
        if wrong.any():
            raise self.blame(int(numbers[wrong.argmax()]), self._misfit())

    def _raise_with_line(self, numbers: Numbers) -> None:
        for number in numbers.tolist():
            text = self.content.read(self.index.starts[number], self.index.ends[number])
            try:
                parse(self.format, one_record(text, self.file.name, 1))
            except RecordioError as error:
                error.line = self._line_of(number) + (error.line or 1) - 1
                raise error.at(self.file.name, record=number) from None

    def _line_of(self, number: int) -> int:
        """Only errors need lines, so they are counted then."""
        end = self.index.starts[number]
        steps = range(0, end, BLOCK_SIZE)
        return 1 + sum(self.content.read(start, min(start + BLOCK_SIZE, end)).count(b"\n") for start in steps)


class PlugInPart(CorpusPart):
    """A corpus whose records give any number of messages. Those of one record have the same place."""

    def read(self, numbers: Numbers) -> bytes:
        firsts = np.searchsorted(self._starts, self._starts[numbers])
        records = np.unique(firsts)
        text, starts, ends = self._read_text(records)
        messages = {
            first: self._parse(first, text[start:end])
            for first, start, end in zip(records.tolist(), starts.tolist(), ends.tolist(), strict=True)
        }
        pieces = []
        for number, first in zip(numbers.tolist(), firsts.tolist(), strict=True):
            if number - first >= messages[first].count:
                raise self.blame(number, self._misfit())
            pieces.append(messages[first].part(number - first, number - first + 1).data)
        data = b"".join(pieces)
        self._compare(numbers, Survey(data, 0).checksums)
        return data

    def _parse(self, first: int, text: bytes) -> RecordBlock:
        record = one_record(text, self.file.name, 1)
        try:
            if self.format.has_own_records:
                found = single_records(FileInput(io.BytesIO(text)), self.format, len(text))
                record = next(found, [record])[0]._replace(path=self.file.name)
            return parse(self.format, record._replace(first=first))
        except FormatError as error:  # it did not fail when the index was built
            raise self.blame(first, self._misfit()) from error

    def _misfit(self) -> RecordioError:
        cause = f"{self.format.name} reads this differently than when it was indexed"
        advice = "run `recordio index` if the file or the format has changed; if the format remembers earlier records"
        return FormatError(f"{cause}; {advice}, convert the corpus to a record file", self.file.name)


def open_part(file: RangeFile, settings: ReadSettings, cache: IndexCache) -> Part:
    index, corpus_format = open_index(file, settings, cache)
    return _make_part(file, index, corpus_format, settings, cache)


def _make_part(
    file: RangeFile,
    index: Index,
    corpus_format: DocumentFormat | None,
    settings: ReadSettings,
    cache: IndexCache,
) -> Part:
    if corpus_format is None:
        return Part(file, index, settings, cache)
    part = (CorpusPart if is_one_to_one(corpus_format) else PlugInPart)(file, index, settings, cache)
    part.format = corpus_format
    return part


def _restore(
    file: RangeFile,
    index: Index | None,
    digest: int,
    corpus_format: DocumentFormat | None,
    settings: ReadSettings,
    cache: IndexCache,
) -> Part:
    if index is None:
        index, _ = open_index(file, settings, cache)
    if index.facts.digest != digest:
        raise RecordioError("the file has changed since this Dataset was pickled; open it again", file.name)
    return _make_part(file, index, corpus_format, settings, cache)
