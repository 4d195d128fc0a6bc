"""A sentence on each line, with the tags joined to their words: `Dogs/NNS bark/VBP`, or `Oslo|NNP|B-LOC`."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from recordio import ColumnFormat, FormatError, RecordioError, UsageError, register_format
from recordio.documents import Source
from recordio.documents.columns import as_flags, column_names, separator_of
from recordio.documents.format import fields_of
from recordio.documents.recognition.formats import first_lines
from recordio.documents.recognition.layouts import infer_tagged_text
from recordio.errors import excerpt
from recordio.kernels.base.lines import Cutter
from recordio.kernels.base.memory import Fault
from recordio.records import RecordBlock

_TAGS = ("tag", "chunk", "ner")


@register_format
class TaggedText(ColumnFormat):
    """Each word and its tags, which are split off at the last separators."""

    name = "tagged-text"
    record = "line"
    options: ClassVar[Mapping[str, Any]] = {"columns": "", "separator": ""}
    comments = placeholder = False

    def set_columns(self, columns: Sequence[str]) -> None:
        self._stated = {"columns": columns, "separator": self.separator}
        names = column_names(columns or ["word", "tag"])
        if self.separator != "#":  # which is free here, as there are no comments
            self.separator = separator_of(self.separator or ("/" if len(names) == 2 else "|"))
        if self.separator in " \t":
            raise UsageError(
                "spaces and tabs divide the words of tagged-text; choose a separator such as / or |"
            )
        super().set_columns(names)

    def cutter(self) -> Cutter:
        return Cutter(by_line=True)

    def for_input(self, source: Source) -> ColumnFormat:
        sample = first_lines(source.input, source.settings.max_sentence_size, until_idle=True)
        found = infer_tagged_text(sample, self.separator if self._stated["separator"] else "")
        options = dict(found.options if found else {}) | {
            name: value for name, value in self._stated.items() if value
        }
        layout = TaggedText(**options)
        if not all(self._stated.values()):
            layout.found_flags = (
                f"--from {self.name} {as_flags({'columns': layout.columns, 'separator': layout.separator})}"
            )
        return layout

    def for_output(self, first: RecordBlock) -> tuple[ColumnFormat, bytes]:
        fields = fields_of(first)
        tags = [name for name in _TAGS if name in fields] or ["category" if "category" in fields else "tag"]
        return TaggedText(**self._stated | {"columns": self._stated["columns"] or ["word", *tags]}), b""

    def can_add_column(self, field: str) -> bool:
        return field in _TAGS and not self._stated["columns"]

    def explain(self, fault: Fault, record: bytes) -> RecordioError:
        if fault.kind not in ("column count", "empty cell") or b"\r" in record:
            return super().explain(fault, record)
        text = record.replace(b"\t", b" ")
        item = text[text.rfind(b" ", 0, fault.position) + 1 :].partition(b" ")[0]
        return FormatError(f"{excerpt(item)} is not {self.separator.join(self.columns)}")
