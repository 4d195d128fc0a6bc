"""Choosing the format of an output, and writing blocks of records in it."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from ..errors import ErrorHandler, FormatError, RecordioError, printable, warn
from ..records import RecordBlock
from ..records.output import IndexedOutput
from ..storage import Place
from ..storage.sinks import is_terminal
from ..streams.encoding import check_encoding
from .format import DocumentFormat, Rendered
from .recognition import RECORD_EXTENSIONS
from .registry import RECORDS, local_formats, plug_in_formats
from .sample import has_extension

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def format_of_name(name: str) -> str | None:
    """The format that an output's name asks for."""
    if has_extension(name, RECORD_EXTENSIONS):
        return RECORDS
    if "." not in name:
        return None
    formats = chain.from_iterable(find() for find in (local_formats, plug_in_formats))
    return next((candidate.name for candidate in formats if has_extension(name, candidate.extensions)), None)


class TextTarget:
    """A corpus being written. After `begin`, `render` may run in any thread; `write` takes its results in order."""

    def __init__(
        self,
        place: Place,
        corpus_format: DocumentFormat,
        on_error: ErrorHandler,
        *,
        compression: str | None = None,
        encoding: str | None = None,
        jobs: int | None = 1,
    ) -> None:
        self.format = corpus_format
        self.count = 0
        self.dropped: set[str] = set()
        self._on_error = on_error
        check_encoding(encoding)
        self._encoding = encoding or "utf-8"
        self._encoder = codecs.getincrementalencoder(encoding)() if encoding else None
        self.has_begun = False
        self._could_keep = corpus_format.could_keep
        self.output = IndexedOutput(place, compression, jobs=jobs)
        self._to_terminal = is_terminal(place)

    def begin(self, first: RecordBlock) -> None:
        self.format, header = self.format.for_output(first)
        self.refuse_unencodable(header, first.first)
        self._write_text(header)
        self.has_begun = True

    def render(self, block: RecordBlock) -> Iterator[Rendered | RecordioError]:
        return self.format.render_block(block)

    def write(self, results: Iterable[Rendered | RecordioError]) -> None:
        for result in results:
            if isinstance(result, RecordioError):
                self._on_error(result)
            else:
                self._write_text(result.text)
                self.count += result.size
                self.dropped |= result.dropped

    def refuse_unencodable(self, text: bytes, record: int) -> None:
        """With an `encoding`, all text must pass this before it is written."""
        try:
            text.decode().encode(self._encoding)
        except UnicodeEncodeError as error:
            cause = f"{self._encoding} has no {error.object[error.start]!r}"
            raise FormatError(cause, self.output.name, record=record) from None

    def report_dropped(self) -> None:
        late = self._came_late()
        if others := sorted(self.dropped.difference(late)):
            warn(f"{self.format.name} has no place for these, which were left out: {', '.join(others)}")
        if late:
            cause = f"{self.format.name} took its columns from the first sentence"
            warn(f"{cause}; start with one that also has these, which were left out: {', '.join(late)}")

    def refuse_late_columns(self) -> None:
        """For a job whose input is still there. A writer's sentences may exist nowhere else."""
        if late := self._came_late():
            cause = f"{self.format.name} took its columns from the first sentences, which have no {', '.join(late)}"
            advice = (
                "start with an input that has every column, name them with --to columns, or use --to jsonl"
            )
            raise FormatError(f"{cause}; {advice}", self.output.name)

    def _came_late(self) -> list[str]:
        return sorted(filter(self._could_keep, self.dropped))

    def _write_text(self, text: bytes) -> None:
        if self._to_terminal:
            text = _CONTROLS.sub(lambda match: printable(match[0]), text.decode()).encode()
        if self._encoder is not None:
            text = self._encoder.encode(text.decode())
        self.output.write(text)
