"""Counting records, and finding one by its number, with as little parsing as that allows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..documents import Source, TextBlock
from ..errors import RecordioError, error_handler
from ..records import RecordBlock
from ..storage import Sources
from .inputs import Inputs

SPAN_SIZE = 16  # bytes of TextBlock.spans for each record


class FileCount(NamedTuple):
    path: str
    format: str | None  # None for an empty file
    records: int


class Run(NamedTuple):
    """Consecutive records of one input, which may still be text."""

    source: Source
    piece: TextBlock | RecordBlock

    @property
    def size(self) -> int:
        return self.piece.size if isinstance(self.piece, TextBlock) else self.piece.count

    def parse(self, start: int, stop: int) -> Iterator[RecordBlock]:
        """The records from index `start` up to `stop`. Faults in the others go unnoticed."""
        piece = self.piece
        if isinstance(piece, RecordBlock):
            yield piece.part(start, stop)
            return
        spans, lines = (
            piece.spans[SPAN_SIZE * start : SPAN_SIZE * stop],
            piece.lines and piece.lines[start:stop],
        )
        for block in self.source.decode(piece._replace(spans=spans, first=piece.first + start, lines=lines)):
            if isinstance(block, RecordioError):
                raise block
            yield block


def runs_of(source: Source) -> Iterator[Run]:
    """Text is parsed only if that alone tells how many messages it gives, or which are to be skipped."""
    on_error = error_handler(source.settings.on_error)
    is_lazy = source.format is not None and source.format.threaded and source.settings.on_error == "raise"
    for piece in source.pieces() if is_lazy else source.blocks():
        if isinstance(piece, RecordioError):
            on_error(piece)
        elif (run := Run(source, piece)).size:
            yield run


def count(source: Sources, **reading: Any) -> int:
    """The number of records or sentences in record files and corpora. Keywords are `convert`'s for reading.

    Every checksum is checked. A corpus is cut into sentences, most of which are not parsed.
    """
    return sum(file.records for file in count_inputs(Inputs.of(source, **reading)))


def count_inputs(inputs: Inputs) -> Iterator[FileCount]:
    for source in inputs:
        yield FileCount(source.name, None if source.is_empty else source.format_name, _count(source))


def _count(source: Source) -> int:
    """The first record is parsed, as it shows a wrong format, and the last, as it shows a cut."""
    total, last = 0, None
    for run in runs_of(source):
        if last is None:
            list(run.parse(0, 1))
        total, last = total + run.size, run
    if last is not None:
        list(last.parse(last.size - 1, last.size))
    return total
