"""Sections of an input, which start and end at record boundaries and can be read on any machine."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..documents import ReadSettings, Source, TextBlock
from ..documents.source import Piece
from ..errors import RecordioError
from ..kernels.records.framing import find_header
from ..records import RecordBlock
from ..records.salvage import find_record_member
from ..storage.ranges import RangeFile, changed
from ..streams import Input
from ..streams.compression import CODECS
from ..streams.encoding import check_encoding
from ..streams.input import DecompressedInput, FileInput
from .inputs import Inputs

SEARCH_SIZES = (1 << 17, 1 << 20, 1 << 24)  # with no boundary this near, an input is not cut there


class Position(NamedTuple):
    """How much of an input comes before a place."""

    records: int = 0
    lines: int = 0
    offset: int = 0  # uncompressed bytes


class Section(NamedTuple):
    """The stored bytes of `place` from `start` up to `stop`, or to its end."""

    place: str
    start: int = 0
    stop: int | None = None
    before: Position = Position()
    file_size: int | None = None  # when the file was cut


class _Slice(io.RawIOBase):
    _stream: Any = None

    def __init__(self, section: Section) -> None:
        file = RangeFile(section.place)
        if file.size != section.file_size:  # not its version, which may differ between machines
            raise changed(file.name)
        self.name = file.name
        self._stream = file.stream(section.start)
        self._left = (section.stop or file.size) - section.start

    def readinto(self, room: Any) -> int:
        count: int = self._stream.readinto(memoryview(room)[: self._left]) if self._left else 0
        self._left -= count
        return count

    def close(self) -> None:
        if self._stream is not None:
            self._stream.close()


class SectionSource(Source):
    """Reads a section, with the format, docids and error positions that it has in the whole input."""

    def __init__(self, section: Section, settings: ReadSettings) -> None:
        super().__init__(section.place, settings)
        self._before = section.before
        self._slice: _Slice | None = None
        if section.start or section.stop is not None:
            self.input.close()
            self._slice = _Slice(section)
            stored: Input = FileInput(self._slice)  # type: ignore[arg-type]
            compression = self.input.compression
            self.input = stored if compression is None else DecompressedInput(stored, CODECS[compression])

    def pieces(self) -> Iterator[Piece]:
        records, lines, offset = self._before
        try:
            for piece in super().pieces():
                if isinstance(piece, TextBlock):
                    yield piece._replace(
                        first=piece.first + records, line=piece.line + lines, offset=piece.offset + offset
                    )
                elif isinstance(piece, RecordBlock):
                    start = (piece.offset or 0) + offset
                    yield RecordBlock(piece.data, piece.count, piece.path, piece.first + records, start)
                else:
                    yield self._moved(piece)
        except RecordioError as error:
            raise self._moved(error) from None

    def close(self) -> None:
        super().close()
        if self._slice is not None:
            self._slice.close()

    def _moved(self, error: RecordioError) -> RecordioError:
        for name, before in zip(("record", "line", "offset"), self._before, strict=True):
            if getattr(error, name) is not None:
                setattr(error, name, getattr(error, name) + before)
        return error


class SectionInputs(Inputs):
    def __init__(self, sections: Sequence[Section], settings: ReadSettings) -> None:
        super().__init__([], settings)
        self._sections = sections

    def __iter__(self) -> Iterator[Source]:
        for section in self._sections:
            with SectionSource(section, self.settings) as source:
                yield source


def find_cut(place: str, offset: int, settings: ReadSettings) -> int | None:
    """A place soon after `offset` where a record seems to start. Only `measure` can tell that it does."""
    try:
        with Source(place, settings) as source:
            corpus_format, compression = source.format, source.input.compression
    except RecordioError:  # the task that reads it reports this, in its turn
        return None
    if corpus_format is None:
        if compression not in (None, "gzip"):
            return None
    elif (
        compression
        or check_encoding(settings.encoding)
        or corpus_format.has_own_records
        or not corpus_format.threaded
    ):
        return None
    file = RangeFile(place)
    for size in SEARCH_SIZES[: 2 if compression else None]:
        data = file.read(offset, offset + size)
        if corpus_format is None:
            found = find_record_member(data) if compression else find_header(data, 0, len(data))
        else:  # the first record seen may lack its start, and in CTF the second may be the rest of the first
            line = data.find(b"\n") + 1 or len(data)
            bounds = memoryview(corpus_format.cutter().cut(data, line, len(data), False)).cast("q")
            found = data.rfind(b"\n", 0, line + bounds[4]) + 1 if len(bounds) > 4 else -1
        if found >= 0:
            return offset + found
    return None


def measure(section: Section, settings: ReadSettings) -> Position | None:
    """What a section holds, or None if it is damaged or does not end at a boundary. Text is not parsed."""
    records = lines = 0
    try:
        with SectionSource(section, settings._replace(on_error="raise")) as source:
            for piece in source.pieces():
                if isinstance(piece, RecordioError):
                    return None
                if isinstance(piece, TextBlock):
                    records, lines, last = piece.first + piece.size, piece.line - 1, piece.data
                else:
                    records, last = piece.first + piece.count, b""
            return Position(records, lines + last.count(b"\n"), source.input.offset)
    except RecordioError:
        return None
