"""DocumentFormat: how the text of a corpus becomes messages, and back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self

from ..errors import FormatError, RecordioError, UsageError, check_choice
from ..kernels.base.lines import Cutter
from ..kernels.base.memory import Buffer, Fault
from ..kernels.messages.renderer import Renderer
from ..kernels.records.framing import add_record
from ..records import RecordBlock
from ..records.messages import Serializer, kind_of_class, message_class, parse_messages
from .faults import invalid_utf8
from .sample import Confidence, Sample, has_extension

if TYPE_CHECKING:
    from google.protobuf.message import Message

    from .cutting import LineStream


class TextBlock(NamedTuple):
    """Whole records of a corpus, as UTF-8: those from number `first` on."""

    data: bytes
    spans: bytes  # native int64 pairs: where each record starts and ends in `data`
    path: str
    first: int
    line: int  # the number of the line that `data` starts with
    offset: int  # where `data` starts in the input
    lines: Sequence[int] | None = None  # each record's, where `read_record` has changed the text

    @property
    def size(self) -> int:
        return len(self.spans) // 16

    @property
    def bounds(self) -> memoryview:
        return memoryview(self.spans).cast("q")

    @property
    def key_prefix(self) -> str:
        """A record's key is this and its number."""
        return self.path.rpartition("/")[2].encode(errors="replace").decode() + ":"

    def numbered(self) -> TextBlock:
        """This block with its `lines`, so that each of many errors need not count them from its start."""
        if self.lines:
            return self
        steps = (self.data.count(b"\n", *span) for span in pairwise([0, *self.bounds[::2]]))
        return self._replace(lines=[self.line + count for count in accumulate(steps)])

    def blame(self, index: int, position: int, error: RecordioError) -> RecordioError:
        """Give `error` the line of the byte at `position` in record `index`."""
        start = self.bounds[2 * index]
        first = self.lines[index] if self.lines else self.line + self.data.count(b"\n", 0, start)
        return error.at(self.path, line=first + self.data.count(b"\n", start, start + position))


class Rendered(NamedTuple):
    text: bytes
    size: int  # messages
    dropped: frozenset[str] = frozenset()  # the fields that they held and the text does not


class DocumentFormat:
    """Subclass this, set `name` and `record`, and write `from_string` and `to_string`."""

    name: ClassVar[str]
    extensions: ClassVar[tuple[str, ...]] = ()
    record: ClassVar[Literal["line", "block"]] = "line"
    # Each option's default. The constructor takes them as keywords, and makes attributes of them.
    options: ClassVar[Mapping[str, Any]] = {}
    # True if a message is to be stored just as `from_string` made it: no docid, text or offsets filled in.
    verbatim: ClassVar[bool] = False
    # True if each record is one message, and blocks may be parsed and rendered in several threads at once.
    threaded: ClassVar[bool] = False
    # True if, even so, what is written depends on the blocks before.
    renders_in_order: ClassVar[bool] = False
    # True if each line is one message and stands alone, and `split` and `shuffle` are to move it as it is.
    moves_as_lines: ClassVar[bool] = False

    message: type[Message] | None = None  # None stands for Sentence, and spares importing protobuf
    keeps: frozenset[str] | None = None  # the Sentence fields that `to_string` writes, if not all

    def __init__(self, **options: Any) -> None:
        for name in options.keys() - self.options.keys():
            known = f"its options are {', '.join(self.options)}" if self.options else "it has none"
            raise UsageError(f"{self.name} has no option {name!r}; {known}")
        for name, default in self.options.items():
            setattr(self, name, _typed(name, options.get(name, default), default))

    def from_string(self, key: str, text: str) -> Iterable[Any]:
        """The messages in one record, whose `text` has no final line end. `key` is the default docid."""
        raise UsageError(f"{self.name} can only be written")

    def to_string(self, sentence: Any) -> str:
        """One record. The line end, or the blank line after a block, is added if it is missing."""
        raise UsageError(f"{self.name} can only be read")

    def read_record(self, stream: LineStream) -> str | None:
        """Override this if a record is no line or block: take the next from `stream`, or return None at its end."""
        raise NotImplementedError

    @classmethod
    def recognise(cls, sample: Sample) -> Confidence:
        return Confidence.NAMED if has_extension(sample.name, cls.extensions) else Confidence.NO

    # What follows serves formats that have a header, or work on many records at once.

    def with_options(self, **changes: Any) -> Self:
        """A copy in which some options differ."""
        return type(self)(**{name: getattr(self, name) for name in self.options} | changes)

    def for_input(self, source: Any) -> DocumentFormat:
        """The format to read one input with. `source.samples()` looks at it without consuming it."""
        return self

    def for_output(self, first: RecordBlock) -> tuple[DocumentFormat, bytes]:
        """The format to write with, given the first records, and the bytes that open the file."""
        return self, b""

    def could_keep(self, field: str) -> bool:
        """Whether `for_output` makes room for this field if the first records hold it."""
        return False

    @property
    def kind(self) -> str:
        return "Sentence" if self.message is None else kind_of_class(self.message)

    @property
    def has_own_records(self) -> bool:
        return type(self).read_record is not DocumentFormat.read_record

    @property
    def record_end(self) -> str:
        """What each record that is written ends with."""
        return "" if self.has_own_records else "\n" if self.record == "line" else "\n\n"

    def cutter(self) -> Cutter:
        check_choice(f"the `record` of {self.name}", self.record, ("line", "block"))
        return Cutter(by_line=self.record == "line")

    def parse_block(self, block: TextBlock) -> Iterator[RecordBlock | RecordioError]:
        """The messages as runs of records, and between them an error for each record that fails."""
        serialize = Serializer(message_class(self.message), complete=not self.verbatim)
        fill_docid = self.kind == "Sentence" and not self.verbatim
        records, prefix, bounds = Buffer(), block.key_prefix, block.bounds.tolist()
        has_crlf = b"\r\n" in block.data
        first = number = block.first
        for index in range(block.size):
            size, before = records.size, number
            try:
                text = block.data[bounds[2 * index] : bounds[2 * index + 1]].decode()
                key = f"{prefix}{number}"
                for message in self.from_string(key, text.replace("\r\n", "\n") if has_crlf else text):
                    if fill_docid and (message.docid or key) == key:
                        message.docid = message.derived_docid = (
                            key if number == before else f"{prefix}{number}"
                        )
                    add_record(records, serialize(message))
                    number += 1
            except (UsageError, OSError, MemoryError):
                raise
            except Exception as error:
                records.size = size
                yield RecordBlock(records.take(), before - first, block.path, first)
                block = block.numbered()
                yield self._blame(block, index, error)
                first = number = before + 1
        yield RecordBlock(records.take(), number - first, block.path, first)

    def render_block(self, block: RecordBlock) -> Iterator[Rendered | RecordioError]:
        """The records as runs of text, and between them an error for each record that fails."""
        dropped = self._dropped(block)
        record_end = self.record_end
        texts: list[bytes] = []
        errors: list[RecordioError] = []
        places: list[int] = []  # how many texts come before each error

        def fail(error: RecordioError) -> None:
            errors.append(error)
            places.append(len(texts))

        for message in parse_messages(block, message_class(self.message), fail):
            try:
                text = self.to_string(message)
                texts.append((text if text.endswith(record_end) else text.rstrip("\n") + record_end).encode())
            except (UsageError, OSError, MemoryError):
                raise
            except Exception as error:
                fail(block.blame(len(texts) + len(errors), self._explain(error)))
        for start, stop, fault in zip([0, *places], [*places, len(texts)], [*errors, None], strict=True):
            yield Rendered(b"".join(texts[start:stop]), stop - start, dropped)
            if fault is not None:
                yield fault

    def _dropped(self, block: RecordBlock) -> frozenset[str]:
        if self.keeps is None or self.kind != "Sentence":
            return frozenset()
        return fields_of(block) - self.keeps

    def _blame(self, block: TextBlock, index: int, error: Exception) -> RecordioError:
        if isinstance(error, UnicodeDecodeError) and error.encoding == "utf-8":
            return block.blame(index, error.start, FormatError(invalid_utf8(error.object[error.start])))
        fault = self._explain(error)
        within, fault.line = fault.line or 1, None  # a format counts lines from the record's start
        block.blame(index, 0, fault)
        fault.line = (fault.line or 1) + within - 1
        return fault

    def _explain(self, error: Exception) -> RecordioError:
        if isinstance(error, RecordioError):
            return error
        fault = FormatError(f"{self.name}: {error if isinstance(error, ValueError) else repr(error)}")
        fault.__cause__ = error
        return fault


def fields_of(block: RecordBlock) -> frozenset[str]:
    """The fields and named columns that the Sentences of a block hold, by the names that `keeps` uses."""
    census = Renderer()
    while census.index < block.count:
        try:
            census.run(block.data)
        except Fault:  # reported when the record is parsed
            continue
    return census.fields_seen()


def _typed(name: str, value: Any, default: Any) -> Any:
    """An option from the command line is text, and takes the type of its default."""
    if not isinstance(value, str) or not isinstance(default, int | float):
        return value
    if isinstance(default, bool):
        check_choice(name, value.lower(), ("true", "false"))
        return value.lower() == "true"
    try:
        return type(default)(value)
    except ValueError:
        raise UsageError(f"{name} is {value!r}; give a number, such as {default}") from None
