"""CoNLL-U Plus, whose first line names its columns."""

from collections.abc import Sequence
from typing import Any

from recordio import ColumnFormat, Confidence, FormatError, Sample, UsageError, register_format
from recordio.documents import Source
from recordio.documents.columns import CONLLU_COLUMNS, declared_columns
from recordio.documents.format import fields_of
from recordio.kernels.messages.decoder import FIELD_NAMES
from recordio.records import RecordBlock

_HEADER = "# global.columns = "
_FIELDS = {**CONLLU_COLUMNS, "RECORDIO:CHUNK": "chunk", "RECORDIO:NER": "ner"}
_NAMES = {field: name for name, field in _FIELDS.items()}


@register_format
class Conllup(ColumnFormat):
    """All that CoNLL-U keeps, other columns by name, and document boundaries."""

    name = "conllup"
    extensions = (".conllup",)
    columns: Sequence[str] = tuple(CONLLU_COLUMNS.values())
    boundary_comments = True

    @classmethod
    def recognise(cls, sample: Sample) -> Confidence:
        return Confidence.CERTAIN if declared_columns(sample.first_line) else super().recognise(sample)

    def for_input(self, source: Source) -> ColumnFormat:
        names = declared_columns(source.first_line())
        if not names and not source.is_empty:
            raise FormatError(
                f"CoNLL-U Plus starts with `{_HEADER}` and their names; see also --from conllu", line=1
            )
        return _with_columns(names or list(CONLLU_COLUMNS))

    def for_output(self, first: RecordBlock) -> tuple[ColumnFormat, bytes]:
        fields = fields_of(first) - {"break_level", "unknown fields", "more columns", "argument"}
        if names := _own_columns(first):
            stored = _with_columns(names)
            if fields <= (stored.keeps or fields):
                return stored, b""  # the sentence's first comment is the header
        is_like_input = self.declaration and fields <= (self.keeps or fields)  # as in a split or shuffle
        names = self.declaration.split() if is_like_input else _names_for(fields)
        return _with_columns(names), f"{_HEADER}{' '.join(names)}\n".encode()

    def can_add_column(self, field: str) -> bool:
        return field in (_with_columns(_names_for(frozenset([field]))).keeps or ())


def _names_for(fields: frozenset[str]) -> list[str]:
    extra = [_NAMES[field] for field in ("chunk", "ner") if field in fields]
    named = sorted(name for name in fields.difference(FIELD_NAMES) if name.split() == [name])
    return [*CONLLU_COLUMNS, *extra, *named]


def _with_columns(names: list[str]) -> Conllup:
    layout = Conllup()
    layout.declaration = " ".join(names)
    try:
        layout.set_columns([_FIELDS.get(name.upper(), name) for name in names])
    except UsageError as error:
        raise FormatError(error.cause, line=1) from None
    return layout


def _own_columns(first: RecordBlock) -> list[str]:
    """The columns that the first sentence declares, if it began a file of this format."""
    payloads = first.part(0, 1).payloads()
    if not payloads or b"global.columns" not in payloads[0]:
        return []
    from google.protobuf.message import DecodeError

    from recordio import Sentence

    try:
        comments: Any = Sentence.FromString(payloads[0]).comment
    except DecodeError:  # reported when it is written
        return []
    return declared_columns(comments[0]) if comments and isinstance(comments[0], str) else []
