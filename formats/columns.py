"""Any layout with a row for each word and a blank line after each sentence: `--columns word,tag,ner`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from recordio import ColumnFormat, FormatError, RecordioError, UsageError, register_format
from recordio.documents import Source, TextBlock
from recordio.documents.columns import CONLLU_COLUMNS
from recordio.documents.sample import SAMPLE_SIZE
from recordio.errors import check_choice, excerpt
from recordio.kernels.messages.table import STRING_FIELDS
from recordio.records import RecordBlock

DOCSTART = "-DOCSTART-"
_SEPARATORS = {"tab": "\t", "\t": "\t", "space": " ", " ": " "}
_FIELDS = {
    **{name: name for name in (*STRING_FIELDS, "argument")},
    **{name.lower(): field for name, field in CONLLU_COLUMNS.items()},
    "pos": "tag",
}
_TITLES = {*_FIELDS, "token", "tokens", "words", "tags", "labels", "entity", "ner_tags"}
_QUOTED_CELL = re.compile(r'(?<![^\t]) *"((?:[^"\t]|"")*)" *(?![^\t])')


@register_format
class Columns(ColumnFormat):
    """The columns that --columns names."""

    name = "columns"
    options: ClassVar[Mapping[str, Any]] = {"columns": "", "separator": "tab", "quotes": ""}
    quotes: str
    spaced_cells = True

    def set_columns(self, columns: Sequence[str]) -> None:
        """With IDs it follows CoNLL-U's rules, and without them those of the NER layouts."""
        names = [name.strip() for name in columns.split(",")] if isinstance(columns, str) else columns
        names = [_FIELDS.get(name.lower(), name) for name in names]
        if "word" not in names:
            raise UsageError("the columns must include `word`, as in --columns word,tag,ner")
        if self.separator not in _SEPARATORS:
            check_choice("separator", self.separator, ("tab", "space"))
        if self.quotes:
            check_choice("quotes", self.quotes, ("keep", "remove"))
        self.separator = _SEPARATORS[self.separator]
        self.comments = self.placeholder = "id" in names
        self.boundary = "" if "id" in names else DOCSTART
        super().set_columns(names)

    def for_input(self, source: Source) -> ColumnFormat:
        self._refuse_title(source.first_line())
        if not self.quotes and _quoting(source):
            source.input.peek(SAMPLE_SIZE)  # a pipe or download may yet bring a quote that clears it
            if error := _quoting(source):
                raise error
        return self

    @property
    def parses_as_stored(self) -> bool:
        return self.quotes != "remove"

    def parse_keyed(self, block: TextBlock, key: str) -> Iterator[RecordBlock | RecordioError]:
        return super().parse_keyed(block if self.parses_as_stored else _unquoted(block), key)

    def _refuse_title(self, line: str) -> None:
        cells = line.lower().replace('"', "").split()
        titles = {*_TITLES, *map(str.lower, self.columns)} - {"_"}
        # `Tags tag` and `Words word` are tokens with their lemmas.
        is_distinct = len({cell.removesuffix("s") for cell in cells}) == len(self.columns) > 1
        if is_distinct and {*cells} <= titles:
            raise FormatError(f"the first row, {excerpt(line)}, is a title and no token; remove it")


def _unquoted(block: TextBlock) -> TextBlock:
    data = bytearray(block.data)
    for start, end in zip(block.bounds[::2], block.bounds[1::2], strict=True):
        if data.find(b'"', start, end) >= 0:
            lines = data[start:end].decode("latin-1").split("\n")  # the kernel checks the UTF-8
            data[start:end] = "\n".join(map(_unquoted_line, lines)).encode("latin-1")
    return block._replace(data=bytes(data))


def _unquoted_line(line: str) -> str:
    """CRs at its end, which are no data, keep it as long as it was, so that the block's spans still hold."""
    row = _QUOTED_CELL.sub(lambda cell: cell[1].replace('""', '"'), line.rstrip("\r"))
    # It is too late to end a sentence, so such a row is refused for its empty cells.
    if '"' in line and not row.strip(" \t"):
        row = '"' + row
    return row.ljust(len(line), "\r")


def _quoting(source: Source) -> FormatError | None:
    """Corpora have tokens such as `"` and `""`, so only quoting with no such token beside it is a spreadsheet's."""
    lines = next(source.samples()).lines
    rows = {number: line for number, line in enumerate(lines, 1) if '"' in line and "\t" in line}
    if any('"' in _QUOTED_CELL.sub("", row) for row in rows.values()):
        return None
    for number, row in rows.items():
        cells = _QUOTED_CELL.findall(row)
        if len(cells) > 1 or any('"' in cell or "," in cell for cell in cells):
            advice = "give --option quotes=remove, or quotes=keep if they belong to the text"
            cause = f"{excerpt(row)} has quotes as a spreadsheet adds them; {advice}"
            return FormatError(cause, line=number)
    return None
