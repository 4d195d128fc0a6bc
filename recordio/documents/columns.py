"""ColumnFormat: any format with a row for each word and a blank line after each sentence."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from ..errors import RecordioError, UsageError, excerpt
from ..kernels.base.lines import Cutter
from ..kernels.base.memory import Fault
from ..kernels.formats.column_layout import Layout
from ..kernels.formats.column_parser import ColumnParser
from ..kernels.formats.column_renderer import ColumnRenderer
from .faults import reading_error
from .kernel_format import KernelFormat

MAX_COLUMNS = 256
CONLLU_COLUMNS = {
    "ID": "id",
    "FORM": "word",
    "LEMMA": "lemma",
    "UPOS": "category",
    "XPOS": "tag",
    "FEATS": "feats",
    "HEAD": "head",
    "DEPREL": "label",
    "DEPS": "deps",
    "MISC": "misc",
}


class ColumnFormat(KernelFormat):
    """Subclass this and set `name` and `columns`; the other attributes default to CoNLL-U's rules.

    A column is "id", "head", a string field of Token, "_" to ignore it, or any other name, which goes into
    `Token.columns`. A last column "argument" takes all the cells that remain.
    """

    record = "block"
    columns: Sequence[str]
    comments: bool = True  # `#` starts a comment
    placeholder: bool = True  # `_` leaves a string field unset; `word` and named columns always keep it
    spaced_cells: bool = False  # a row with no tab is split at spaces, and spaces around a cell are ignored
    separator: str = "\t"  # between the cells that are written
    spaced_text: bool = True  # a derived text has spaces between its words
    declaration: str = ""  # what a `# global.columns` comment must say, if there is one
    words_only: ClassVar[bool] = False  # comments, multiword tokens and empty nodes are read, but not written
    boundary_comments: ClassVar[bool] = False  # document boundaries are kept in comments
    boundary: str = ""  # the first cell of a line that separates documents
    terminator: ClassVar[str] = ""  # the line that ends a sentence, in place of a blank one

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.set_columns(self.columns)

    def set_columns(self, columns: Sequence[str]) -> None:
        """For a format whose layout depends on the file. Call it before anything is read or written."""
        self.columns = columns
        names = [name for name in columns if name != "_"]
        if (
            len(set(names)) < len(names)
            or "argument" in columns[:-1]
            or names in ([], ["argument"])
            or "" in names
        ):
            raise UsageError(
                f"the columns are {excerpt(','.join(columns))}; name each once, and `argument` last"
            )
        if len(columns) > MAX_COLUMNS:
            raise UsageError(f"there are {len(columns)} columns, and the limit is {MAX_COLUMNS}")
        kept = {*names}
        if "feats" in kept:
            kept.add("morphology")
        if "id" in kept and not self.words_only:
            kept |= {"multiword_token", "empty_node"}
        if self.comments and not self.words_only:
            kept |= {"docid", "text", "comment"}
        if self.boundary or self.boundary_comments:
            kept.add("boundary")
        self.keeps = frozenset(kept)

    @property
    def record_end(self) -> str:
        return f"\n{self.terminator}\n"

    def cutter(self) -> Cutter:
        return Cutter(False, self.comments, self.boundary.encode(), self.terminator.encode())

    def parser(self) -> ColumnParser:
        return ColumnParser(self.layout())

    def renderer(self) -> ColumnRenderer:
        return ColumnRenderer(self.layout())

    def explain(self, fault: Fault, record: bytes) -> RecordioError:
        return reading_error(fault, record, self.name, len(self.columns) - ("argument" in self.columns))

    def layout(self) -> Layout:
        return Layout(
            self.columns,
            self.cutter(),
            self.separator,
            self.spaced_cells,
            self.placeholder,
            self.spaced_text,
            self.declaration,
            self.words_only,
            self.boundary_comments,
        )


def declared_columns(line: str) -> list[str]:
    """The names in a `# global.columns = ` comment, or none if the line is another."""
    key, _, names = line.partition("=")
    return names.split() if key[:1] == "#" and key[1:].strip() == "global.columns" else []
