"""One open input, a corpus or a record file, as blocks of records."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple, Self, TypeVar

from ..errors import FormatError, OnError, RecordioError, TruncatedError, error_handler
from ..kernels.records.framing import HEADER_SIZE, claimed_length
from ..records import MAX_RECORD_SIZE, RecordBlock, RecordScanner
from ..records.messages import kind_of_class
from ..storage import Place
from ..streams import open_input
from ..streams.content import name_foreign_content
from ..streams.encoding import RecodedInput, check_encoding
from ..streams.input import DecompressedInput
from ..streams.workers import Workers
from .cutting import MAX_SENTENCE_SIZE, text_blocks
from .faults import refuse_cr_line_ends
from .format import DocumentFormat, TextBlock
from .recognition import holds_records, recognise_format
from .registry import RECORDS, FormatChoice, is_records, make_format, option_names, refuse_unknown_options
from .sample import SAMPLE_SIZE, Sample

Result = TypeVar("Result")
Piece = TextBlock | RecordBlock | RecordioError


class ReadSettings(NamedTuple):
    format: FormatChoice | None = None  # None recognises it
    options: Mapping[str, Any] = MappingProxyType({})
    encoding: str | None = None
    on_error: OnError = "raise"
    max_record_size: int = MAX_RECORD_SIZE
    max_sentence_size: int = MAX_SENTENCE_SIZE
    message: type[Any] | None = None  # the class of the payloads, if the user has named it
    shared_options: tuple[tuple[str, Any], ...] = ()  # the output's, which a recognised format may have too


class Source:
    """`pieces` cuts the input, which is quick and must go in order; `decode` does the rest, for any piece."""

    def __init__(self, place: Place, settings: ReadSettings) -> None:
        self.settings = settings
        self.input = open_input(place)
        self.name = self.input.name
        self.format: DocumentFormat | None = None  # None for records
        self._next_number = 0
        try:
            if self._starts_with_damage():
                self.is_empty = False
                return
            self.is_empty = not self.input.peek(1) and not self.input.want(1)
            self._choose_format()
        except BaseException:
            self.input.close()
            raise

    @property
    def format_name(self) -> str:
        return RECORDS if self.format is None else self.format.name

    def samples(self, limit: int = SAMPLE_SIZE) -> Iterator[Sample]:
        """Ever longer starts of the input, up to `limit` bytes. Only asking for the next may wait on a pipe."""
        size = max(1, min(self.input.available, SAMPLE_SIZE))
        while True:
            head = self.input.peek(size)
            whole = len(head) < size
            if whole or size >= limit:
                refuse_cr_line_ends(head, self.name)
                yield Sample(self.name, head, whole)
                return
            yield Sample(self.name, head[: head.rfind(b"\n") + 1], False)
            self.input.peek(size + 1)
            size = min(max(size + 1, self.input.available) if size < SAMPLE_SIZE else 2 * size, limit)

    def first_line(self) -> str:
        """The first line that is not blank, without BOM and line end, or "" if none is near."""
        return next((sample.first_line for sample in self.samples() if sample.first_line), "")

    def pieces(self) -> Iterator[Piece]:
        settings = self.settings
        if self.format is None:
            return RecordScanner(self.input, settings.on_error != "raise", settings.max_record_size).blocks()
        blocks = text_blocks(self.input, self.format, settings.max_sentence_size)
        return blocks if settings.on_error == "raise" else _up_to_a_cut(blocks)

    def decode(self, piece: Piece) -> Iterator[RecordBlock | RecordioError]:
        if not isinstance(piece, TextBlock):
            yield piece
        elif self.format is not None and self.format.threaded:
            yield from self.format.parse_block(piece)
        elif self.format is not None:  # a record may give any number of messages, and docids count those
            for item in self.format.parse_block(piece._replace(first=self._next_number)):
                self._next_number += item.count if isinstance(item, RecordBlock) else 1
                yield item

    def blocks(self) -> Iterator[RecordBlock | RecordioError]:
        for piece in self.pieces():
            yield from self.decode(piece)

    def process(
        self,
        work: Callable[[RecordBlock], Result],
        consume: Callable[[Result], object],
        workers: Workers,
        pause: Callable[[], object] | None = None,
    ) -> None:
        """Decode each piece and `work` on its blocks on any core; `consume` results and report errors in order.

        When a pipe pauses, all that has arrived is consumed, and `pause` is called.
        """
        on_error = error_handler(self.settings.on_error)
        in_order = self.format is not None and not self.format.threaded

        def finish(results: list[Result | RecordioError]) -> None:
            for result in results:
                on_error(result) if isinstance(result, RecordioError) else consume(result)

        def task(blocks: Iterator[RecordBlock | RecordioError]) -> list[Result | RecordioError]:
            return [
                block if isinstance(block, RecordioError) else work(block)
                for block in blocks
                if isinstance(block, RecordioError) or block.count
            ]

        for piece in self.pieces():
            if not _is_empty(piece):
                blocks = iter(list(self.decode(piece))) if in_order else self.decode(piece)
                workers.submit(partial(task, blocks), finish, len(getattr(piece, "data", b"")))
            if isinstance(piece, RecordioError) or ((workers.busy or pause) and self.input.is_idle()):
                workers.drain()
                if pause is not None:
                    pause()

    def close(self) -> None:
        self.input.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _starts_with_damage(self) -> bool:
        """Whether this is to be read as records whose first compressed member yields nothing."""
        choice = self.settings.format
        if self.settings.on_error == "raise" or not isinstance(self.input, DecompressedInput):
            return False
        if choice is None or is_records(choice):
            self.input.expect_damage()  # before the first byte is looked at
            return len(self.input.peek(HEADER_SIZE)) < HEADER_SIZE and self.input.has_failed
        return False

    def _choose_format(self) -> None:
        choice, encoding = self.settings.format, check_encoding(self.settings.encoding)
        if is_records(choice) or (choice is None and not self.is_empty and self._holds_records(encoding)):
            refuse_unknown_options(self.settings.options)
            return
        if choice is not None:
            self._refuse_binary(encoding)
        if encoding is not None:
            self.input = RecodedInput(self.input, encoding)
        options = dict(self.settings.options)
        if choice is None and not self.is_empty:
            choice = "columns" if "columns" in options else self._recognise()
        if choice is None:
            return
        options |= {
            name: value for name, value in self.settings.shared_options if name in option_names(choice)
        }
        if self.settings.message is not None and "message" in option_names(choice):
            options["message"] = self.settings.message
        try:
            self.format = make_format(choice, options).for_input(self)
        except FormatError as error:
            raise error.at(self.name) from None

    def _recognise(self) -> FormatChoice:
        found, message = recognise_format(self.input), self.settings.message
        if (
            message is None
            or kind_of_class(message) == "Sentence"
            or found.message
            or "message" in found.options
        ):
            return found
        return "prototext"  # of a message with any field names, which no format could have known

    def _holds_records(self, encoding: str | None) -> bool:
        if encoding is None:
            return holds_records(self.input)
        return claimed_length(self.input.peek(HEADER_SIZE), 0) is not None  # UTF-16 has zero bytes too

    def _refuse_binary(self, encoding: str | None) -> None:
        head = self.input.peek(min(self.input.available, 512))  # only what is there, as a pipe may be slow
        if claimed_length(head, 0) is not None:
            raise FormatError(
                "this is a TFRecord file, and no text; leave the format to be recognised", self.name
            )
        if (
            encoding is None
            and (b"\0" in head or b"\xff" in head)
            and (content := name_foreign_content(head))
        ):
            raise FormatError(f"this is {content}", self.name)


def _up_to_a_cut(blocks: Iterator[TextBlock]) -> Iterator[Piece]:
    """Other damage to a compressed corpus still raises: text has no checksums to say which sentences it changed."""
    try:
        yield from blocks
    except TruncatedError as error:
        yield error


def _is_empty(piece: Piece) -> bool:
    return not isinstance(piece, RecordioError) and not (
        piece.size if isinstance(piece, TextBlock) else piece.count
    )
