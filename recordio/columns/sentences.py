"""The fields of Sentences and their tokens as columns."""

from collections.abc import Sequence

from ..errors import FormatError, UsageError
from ..kernels.base.memory import Fault
from ..kernels.messages.decoder import FIELD_NAMES
from ..kernels.messages.payloads import KINDS
from ..kernels.messages.table import STRING_FIELDS
from ..kernels.training.sentence_cells import COLUMN_PREFIX, INTEGER_FIELDS, MISSING_INTEGER, SentenceCells
from ..kernels.training.strings import Strings
from ..records import RecordBlock
from ..records.messages import wrong_kind
from .column import BadRow, Column

CHARACTERS = ".char"
HEADINGS = ("docid", "text")
LISTS = ("comment", "argument")


def split_field(source: str) -> tuple[str, bool]:
    """The field of Sentence or Token that `source` names, and whether its characters are meant."""
    field = "word" if source == "char" else source.removesuffix(CHARACTERS)
    strings = (*STRING_FIELDS, *HEADINGS, *LISTS)
    if source not in INTEGER_FIELDS and field not in strings and not field.startswith(COLUMN_PREFIX):
        known = ", ".join((*strings, *INTEGER_FIELDS))
        raise UsageError(
            f"Sentences have no field {source!r}; choose from {known}, char, document, or {COLUMN_PREFIX}NAME for a "
            "named column. For other records, give the Dataset its message, such as message=recordio.Example"
        )
    if field in LISTS and field != source:
        raise UsageError(f"{field} is a list of strings, so it cannot be split into characters")
    return field, field != source


def read_sentences(block: RecordBlock, sources: Sequence[str]) -> tuple[list[Column], bytes]:
    """A Column for each field, and the splits of the tokens. An unset string is empty, and an integer -100."""
    return _read(block, sources)[:2]


def fields_with_values(block: RecordBlock, sources: Sequence[str]) -> set[str]:
    """Those of `sources` that some record of the block has a value for, and the other fields that it holds."""
    columns, _, reader = _read(block, sources)
    found = {name for name in reader.names() if name in (*STRING_FIELDS, *HEADINGS, *LISTS, "head")}
    found |= {COLUMN_PREFIX + name for name in reader.names().difference(FIELD_NAMES)}
    found -= set(sources)  # one that is set, and always empty, has no value
    return found | {source for source, column in zip(sources, columns, strict=True) if _has_values(column)}


def _has_values(column: Column) -> bool:
    if isinstance(column.values, Strings):
        return bool(column.values.packed(b"")[0])
    return any(value != MISSING_INTEGER for value in column.values.cast("q"))


def _read(block: RecordBlock, sources: Sequence[str]) -> tuple[list[Column], bytes, SentenceCells]:
    wanted = [split_field(source) for source in sources]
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
    return columns, tokens, reader


def _sentence_error(fault: Fault) -> FormatError:
    if fault.kind == "stored head":
        return FormatError(f"the head of token[{fault.detail}] is no token's index, or -1")
    return wrong_kind(KINDS[fault.detail] if fault.kind == "no sentence" else "other", "Sentence")
