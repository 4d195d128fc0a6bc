"""Any layout with a row for each word and a blank line after each sentence: `--columns word,tag,ner`."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from recordio import ColumnFormat, UsageError, register_format
from recordio.documents.columns import CONLLU_COLUMNS
from recordio.errors import check_choice
from recordio.kernels.table import STRING_FIELDS

DOCSTART = "-DOCSTART-"
_SEPARATORS = {"tab": "\t", "\t": "\t", "space": " ", " ": " "}
_FIELDS = {
    **{name: name for name in (*STRING_FIELDS, "argument")},
    **{name.lower(): field for name, field in CONLLU_COLUMNS.items()},
    "pos": "tag",
}


@register_format
class Columns(ColumnFormat):
    """The columns that --columns names."""

    name = "columns"
    options: ClassVar[Mapping[str, Any]] = {"columns": "", "separator": "tab"}
    spaced_cells = True

    def set_columns(self, columns: Sequence[str]) -> None:
        """With IDs it follows CoNLL-U's rules, and without them those of the NER layouts."""
        names = [name.strip() for name in columns.split(",")] if isinstance(columns, str) else columns
        names = [_FIELDS.get(name.lower(), name) for name in names]
        if "word" not in names:
            raise UsageError("the columns must include `word`, as in --columns word,tag,ner")
        if self.separator not in _SEPARATORS:
            check_choice("separator", self.separator, ("tab", "space"))
        self.separator = _SEPARATORS[self.separator]
        self.comments = self.placeholder = "id" in names
        self.boundary = "" if "id" in names else DOCSTART
        super().set_columns(names)
