"""Named entities and chunks: CoNLL-2003, CoNLL-2000 and two columns, separated by tabs or spaces."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from recordio import ColumnFormat, Confidence, FormatError, RecordioError, Sample, register_format
from recordio.documents import Source
from recordio.documents.format import fields_of
from recordio.errors import excerpt
from recordio.records import RecordBlock

from .columns import DOCSTART, Columns

AGREEMENT = 0.9  # the share of rows that must end in a tag; the others are then reported as damage
_LAYOUTS = {2: ("word", "ner"), 3: ("word", "tag", "chunk"), 4: ("word", "tag", "chunk", "ner")}
_ANNOTATIONS = {"tag", "chunk", "ner"}
_SPAN_TAG = re.compile(r"O|[BIESLUM]-[^\W\d]\S*|[BI]")
_CHUNK_TAG = re.compile(r"[BIES]-(NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP)")


@register_format
class Conll2003(Columns):
    """word, tag, chunk and ner, and the -DOCSTART- lines."""

    name = "conll2003"
    extensions = (".conll2003", ".iob", ".iob2", ".bio")
    options: ClassVar[Mapping[str, Any]] = {**Columns.options, "separator": ""}

    def set_columns(self, columns: Sequence[str]) -> None:
        self._given = {"columns": columns, "separator": self.separator}  # the rest follows from the data
        self.separator = self.separator or "space"
        super().set_columns(columns or _LAYOUTS[4])

    @classmethod
    def recognise(cls, sample: Sample) -> Confidence:
        rows = _rows(sample.lines)
        tags = [row[-1] for row in rows if 2 <= len(row) <= 5 and _SPAN_TAG.fullmatch(row[-1])]
        is_marked = "O" in tags or sum(tag.startswith(("B-", "I-")) for tag in tags) >= 2
        if sample.first_line.startswith(DOCSTART) or (
            is_marked and len(tags) >= max(2, AGREEMENT * len(rows))
        ):
            return max(Confidence.LIKELY, super().recognise(sample))
        return super().recognise(sample)

    def for_input(self, source: Source) -> ColumnFormat:
        if self._given["columns"]:
            return super().for_input(source)
        for sample in source.samples():
            if rows := _telling_rows(sample.lines):
                break
        else:
            rows = _rows(sample.lines)
        columns = _layout_of(rows) if rows else _LAYOUTS[4]
        layout = Conll2003(columns=columns, separator=self._given["separator"], quotes=self.quotes)
        return layout.for_input(source)

    def for_output(self, first: RecordBlock) -> tuple[ColumnFormat, bytes]:
        fields = fields_of(first) & _ANNOTATIONS
        columns = (
            self._given["columns"]
            or _LAYOUTS[2 if fields == {"ner"} else 3 if fields == {"tag", "chunk"} else 4]
        )
        boundary = (
            re.search(DOCSTART.encode() + rb"([ \t])", first.data) if "boundary" in fields_of(first) else None
        )
        usual = boundary[1].decode() if boundary else "\t" if columns == _LAYOUTS[2] else " "
        layout = Conll2003(columns=columns, separator=self._given["separator"] or usual)
        if not self._given["separator"] and any(
            isinstance(item, RecordioError) for item in layout.render_block(first)
        ):
            layout = Conll2003(columns=columns, separator="tab")  # which allows spaces in words
        return layout, b""

    def could_keep(self, field: str) -> bool:
        return field in _ANNOTATIONS and not self._given["columns"]


def _rows(lines: Iterable[str]) -> list[list[str]]:
    """Without padding or quotes, which would hide the tags."""
    lines = (line.rstrip(" \t") for line in lines if line and not line.startswith(DOCSTART))
    return [
        [cell.strip(' "') or cell for cell in line.split("\t")]
        if "\t" in line
        else [*filter(None, line.split(" "))]
        for line in lines
    ]


def _telling_rows(lines: list[str]) -> list[list[str]]:
    """The rows of the fewest whole sentences that show the layout, or none if more must come."""
    rows: list[list[str]] = []
    has_span = False  # three columns end in chunks or in entities, and `O` may be either
    for line in lines:
        for row in _rows([line]):
            rows.append(row)
            has_span |= row[-1] != "O"
        may_be_title = not rows or (len(rows) < 3 and not _SPAN_TAG.fullmatch(rows[0][-1]))
        if not line and not may_be_title and (has_span or len(rows[0]) != 3):
            return rows
    return []


def _layout_of(rows: list[list[str]]) -> Sequence[str]:
    first, *others = rows
    is_tagged = [bool(_SPAN_TAG.fullmatch(row[-1])) for row in others]
    if not _SPAN_TAG.fullmatch(first[-1]) and sum(is_tagged) >= max(2, AGREEMENT * len(others)):
        line = excerpt(" ".join(first))
        raise FormatError(
            f"the first row, {line}, does not end in a tag as the others do; if it is a title, remove it"
        )
    is_numbered = [row[0] for row in rows[:3]] == ["1", "2", "3"] and len(first) > 2
    is_chunked = any(_CHUNK_TAG.fullmatch(row[-1]) for row in rows)
    if len(first) in _LAYOUTS and not is_numbered and (len(first) != 3 or is_chunked):
        return _LAYOUTS[len(first)]
    example = ["id", "word"] if is_numbered else ["word", "tag"]
    example = [*example, *["_"] * (len(first) - 3)][: max(len(first) - 1, 1)]
    found = f"the rows have {len(first)} columns, and nothing says what they hold"
    raise FormatError(f"{found}; name them, as in --columns {','.join(example)},ner")
