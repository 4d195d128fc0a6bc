"""Formats that are no text: TFRecord, and the base of those that bring their own sections and writer."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar, Protocol

from ..errors import RecordioError, UsageError
from ..kernels.records.framing import find_header
from ..records import RecordBlock, RecordScanner
from ..streams import InputStream
from .blocks import Limits, Position, RawBlock, Rendered, Section
from .format import DocumentFormat


class BlockWriter(Protocol):
    """Encodes one file of a binary format."""

    def write(self, block: RecordBlock) -> None:
        """Blocks come in order, and none is empty."""

    def finish(self) -> None:
        """Write what was held back, and the footer."""

    def abort(self) -> None:
        """Let go of what is held. The output is about to be discarded."""


class RecordFormat(DocumentFormat):
    """A format that is no text. Its output takes records as they are, and does any encoding itself."""

    verbatim = True
    thread_safe = True
    one_message_per_record = True

    def render_block(self, block: RecordBlock) -> Iterator[Rendered]:
        yield Rendered(block.data, block.count)


class BinaryFormat(RecordFormat):
    """A file that says itself where its sections lie, as Parquet does of its row groups.

    `for_input(source)` opens `source.file`, and returns a format that has its `sections`. `read_section` gives
    RowBlocks in order, and `parse_block` turns each into records on any thread.
    """

    magic: ClassVar[tuple[bytes, ...]] = ()  # what a file may start with

    def sections(self) -> Sequence[Section]:
        """In order. `start` and `stop` rise, and need be no more exact than progress and equal shares require."""
        return [Section()]

    def read_section(self, section: Section) -> Iterator[RawBlock | RecordioError]:
        """In blocks of about a megabyte, numbered from `section.before.records`."""
        raise UsageError(f"{self.name} can only be written")

    def like(self, input_format: DocumentFormat, first: Callable[[], RecordBlock]) -> BinaryFormat:
        """The format to write with, given the first input's format, whose metadata it may hand on, and records."""
        return self

    def open_writer(self, write: Callable[[bytes], None]) -> BlockWriter:
        """A writer of one file, whose bytes it hands to `write`."""
        raise UsageError(f"{self.name} can only be read")

    @property
    def can_be_cut(self) -> bool:
        return False


class TFRecord(RecordFormat):
    """Any payload, byte for byte."""

    name = "tfrecord"
    extensions = (".tfrecord", ".tfrecords", ".tfrec", ".tfr", ".records", ".rio")

    @property
    def can_be_cut(self) -> bool:
        return True

    def find_cut(self, data: bytes) -> int:
        zeros = data.find(b"\0\0\0")  # the end of any length; this passes over large payloads quickly
        return -1 if zeros < 0 else find_header(data, max(zeros - 5, 0), len(data))

    def read_blocks(
        self, stream: InputStream, limits: Limits, before: Position
    ) -> Iterator[RawBlock | RecordioError]:
        return RecordScanner(stream, limits.skips_faults, limits.record_size, before.records).blocks()

    def parse_block(self, block: RecordBlock) -> Iterator[RecordBlock]:
        yield block
