"""One field or feature of a block of records, as flat values with the splits that group them."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..errors import FormatError, RecordioError, UsageError, counted
from ..kernels.base.memory import Fault
from ..kernels.messages.example_values import KINDS as VALUE_KINDS
from ..kernels.messages.example_values import ExampleValues
from ..kernels.messages.payloads import KINDS, kinds_of
from ..kernels.messages.table import STRING_FIELDS
from ..kernels.training.sentence_cells import COLUMN_PREFIX, INTEGER_FIELDS, SentenceCells
from ..kernels.training.strings import Strings
from ..records import RecordBlock
from ..records.messages import kind_of_block, wrong_kind

ValueKind = Literal["bytes", "float", "int64"]

RAGGED = -1  # a size: each step of a feature list has its own
CHARACTERS = ".char"
HEADINGS = ("docid", "text")
LISTS = ("comment", "argument")
NAMES_SHOWN = 40


class Request(NamedTuple):
    """A field of Sentences, or a feature of Examples, which the other three describe."""

    source: str
    kind: ValueKind = "bytes"
    size: int = RAGGED  # values in a record, or if `variable` in an element
    variable: bool = True
    default: bytes | None = b""  # an encoded Feature message


class Column(NamedTuple):
    """`splits` are int64s, outermost first: item i of a level is the next one's splits[i] to splits[i + 1].

    Without any, each record has `size` values. A memoryview has the bytes of int64s or float32s.
    """

    values: Strings | memoryview
    splits: tuple[bytes, ...] = ()
    size: int = 1

    def row_of(self, value: int) -> int:
        """The record that a value came from."""
        for splits in reversed(self.splits):
            value = bisect_right(memoryview(splits).cast("q"), value) - 1
        return value if self.splits else value // self.size


class BadRow(Exception):
    """An error in a record of a block. Whoever knows where the block came from gives it its place."""

    def __init__(self, row: int, error: RecordioError) -> None:
        super().__init__(row, error)
        self.row = row
        self.error = error


def message_kind(block: RecordBlock) -> str:
    """How to read records whose message nobody has named."""
    kind = kind_of_block(block)
    if kind == "other":
        raise FormatError("these records are no Sentences, Examples or SequenceExamples", block.path)
    # A SequenceExample with no lists looks like an Example, and every Example can be read as one.
    return "Sentence" if kind in ("Sentence", "undecided") else "SequenceExample"


def split_field(source: str) -> tuple[str, bool]:
    """The field of Sentence or Token that `source` names, and whether its characters are meant."""
    field = "word" if source == "char" else source.removesuffix(CHARACTERS)
    strings = (*STRING_FIELDS, *HEADINGS, *LISTS)
    if source not in INTEGER_FIELDS and field not in strings and not field.startswith(COLUMN_PREFIX):
        known = ", ".join((*strings, *INTEGER_FIELDS))
        raise UsageError(
            f"Sentences have no field {source!r}; choose from {known}, char, or {COLUMN_PREFIX}NAME for a "
            "named column. For other records, give the Dataset its message, such as message=recordio.Example"
        )
    if field in LISTS and field != source:
        raise UsageError(f"{field} is a list of strings, so it cannot be split into characters")
    return field, field != source


def read_columns(
    block: RecordBlock, message: str, requests: Sequence[Request]
) -> tuple[list[Column], bytes | None]:
    """A Column for each request, and for Sentences the splits of their tokens. May raise BadRow."""
    if message == "Sentence":
        return _read_sentences(block, [split_field(request.source) for request in requests])
    return _read_examples(block, message, requests), None


def _read_sentences(block: RecordBlock, wanted: list[tuple[str, bool]]) -> tuple[list[Column], bytes]:
    fields = list(dict.fromkeys(field for field, _ in wanted if field not in HEADINGS + LISTS))
    reader = SentenceCells(fields, any(field in LISTS for field, _ in wanted))
    try:
        reader.read(block.data)
    except Fault as fault:
        raise BadRow(reader.record, _sentence_error(fault)) from None
    text, headings, tokens = block.data, reader.headings.take(), reader.token_splits.take()
    found = {
        "comment": Column(Strings(text, reader.comments.take(), 0, 2), (reader.comment_splits.take(),)),
        "argument": Column(
            Strings(text, reader.arguments.take(), 0, 2), (tokens, reader.argument_splits.take())
        ),
    }
    for place, field in enumerate(HEADINGS):
        found[field] = Column(Strings(text, headings, 2 * place, 2 * len(HEADINGS)))
    for field, cells in reader.cells.items():
        numbers = cells.numbers.take()
        values = memoryview(numbers) if field in INTEGER_FIELDS else Strings(cells.text.take(), numbers)
        found[field] = Column(values, (tokens,))
    columns = []
    for field, characters in wanted:
        column = found[field]
        if characters and isinstance(column.values, Strings):
            letters, splits = column.values.characters()
            column = Column(letters, (*column.splits, splits))
        columns.append(column)
    return columns, tokens


def _sentence_error(fault: Fault) -> FormatError:
    if fault.kind == "stored head":
        return FormatError(f"the head of token[{fault.detail}] is no token's index, or -1")
    return wrong_kind(KINDS[fault.detail] if fault.kind == "no sentence" else "other", "Sentence")


def _read_examples(block: RecordBlock, message: str, requests: Sequence[Request]) -> list[Column]:
    names = [request.source.encode("utf-8", "surrogatepass") for request in requests]
    reader = ExampleValues(names, message == "SequenceExample")
    columns = []
    request = Request("")
    try:
        reader.locate(block.data, block.count)
        for name, request in zip(names, requests, strict=True):
            reader.read(name, VALUE_KINDS[request.kind], request.size, request.variable, request.default)
            columns.append(_example_column(reader, block, request))
    except Fault as fault:
        record = block.part(reader.record, reader.record + 1)
        raise BadRow(reader.record, _example_error(fault, record, message, request)) from None
    return columns


def _example_column(reader: ExampleValues, block: RecordBlock, request: Request) -> Column:
    values: Strings | memoryview
    if request.kind == "bytes":
        values = Strings(block.data + (request.default or b""), reader.values.take(), 0, 2)
    else:
        values = reader.take_numbers()
    if request.size == RAGGED:
        return Column(values, (reader.step_splits.take(), reader.step_value_splits.take()))
    return Column(values, (reader.value_splits.take(),) if request.variable else (), request.size)


def _example_error(fault: Fault, record: RecordBlock, message: str, request: Request) -> FormatError:
    if kinds_of(record.data) == ["Sentence"]:
        return wrong_kind("Sentence", message)
    present = describe_features(record.payloads()[0])
    if fault.kind == "wire" or present is None:
        return wrong_kind("other", message)
    found = counted(fault.detail, "value")
    if fault.kind == "missing":
        problem = "is missing, and has no default; give it one with recordio.Feature(..., default=...)"
    elif fault.kind == "kind":
        problem = f"holds {list(VALUE_KINDS)[fault.detail - 1]} values, not {request.kind}"
    elif fault.kind == "step":
        problem = f"has a step of {found}, not {request.size}; shape=(None, None) takes steps of any size"
    elif request.variable:
        problem = f"has {found}, which is no multiple of its shape's {request.size}"
    else:
        problem = f"has {found}, not {request.size}; recordio.Feature(..., shape=(None,)) takes any number"
    return FormatError(f"the feature {request.source!r} {problem}. This record has {present}")


def describe_features(payload: bytes) -> str | None:
    """The names and kinds of what an Example or SequenceExample holds, or None if it is neither."""
    from google.protobuf.message import DecodeError

    from ..protos.example_pb2 import SequenceExample

    try:
        example = SequenceExample.FromString(payload)
    except (DecodeError, UnicodeDecodeError):
        return None
    names = [f"{name} (feature list)" for name in example.feature_lists.feature_list]
    for name, feature in example.context.feature.items():
        names.append(f"{name} ({(feature.WhichOneof('kind') or 'no value').removesuffix('_list')})")
    more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
    return ", ".join(sorted(names)[:NAMES_SHOWN]) + more or "no features"
