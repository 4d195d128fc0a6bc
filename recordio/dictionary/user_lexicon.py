"""User lexicons: CSV rows of `surface,left id,right id,cost,feature...`, in vibrato's dialect.

The `csv` module will not do, as a row's feature is kept as it was written, quotes and all.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import FormatError, excerpt, warn
from ..storage import Place, name_of
from ..streams import open_stream
from ..streams.encoding import check_encoding
from .storage import read_all

ROW_SHAPE = "surface,left id,right id,cost,feature"
CELL_LIMIT = 4096  # vibrato refuses a lexicon with a cell this long, so it could not load the export
NUMBERS = (("left id", 0, 65535), ("right id", 0, 65535), ("cost", -32768, 32767))
COMPUTED = (0, 0, 0)  # the numbers of a row that leaves them to the model

# A quote is special only at the start of a cell, and one that is never closed runs to the end.
_CELL = rb'(?:"(?:[^"]++|"")*+"?+)?+[^,\r\n]*+'
_ROW = re.compile(rb"(%b(?:,%b)*+)(?:\r\n|\r|\n|\Z)" % (_CELL, _CELL))
_CELLS = re.compile(rb"(?:\A|,)(%b)" % _CELL)
_QUOTED = re.compile(rb'"((?:[^"]++|"")*+)("?)(.*)', re.DOTALL)
_NUMBER = re.compile(rb"([+-]?)0*([0-9]{1,5})")
_LINE_END = re.compile(r"\r\n|\r|\n")


class UserRow(NamedTuple):
    surface: bytes
    numbers: tuple[int, ...]  # left id, right id, cost
    feature: bytes  # as written
    columns: list[bytes]  # the feature's cells


def read_rows(place: Place, encoding: str) -> list[UserRow]:
    name, encoding = name_of(place), check_encoding(encoding) or "utf-8"
    with open_stream(place) as source:
        text = _to_utf8(read_all(source, is_text=True), encoding, name)
    rows: list[UserRow] = []
    for line, written in _numbered_rows(text):
        try:
            row = _parse_row(written, is_first=not rows)
        except FormatError as error:
            raise error.at(name, line=line) from None
        if b'"' in row.feature and _is_unclosed(_CELLS.findall(row.feature)[-1]):
            warn(f"{name}: line {line}: a quote is never closed, so this row takes in the rest of the file")
        if row.surface:
            rows.append(row)
        else:
            warn(f"{name}: line {line}: skipped a row with an empty surface")
    return rows


def _to_utf8(data: memoryview, encoding: str, name: str) -> bytes:
    try:
        return str(data, encoding).removeprefix("\ufeff").encode()
    except UnicodeError as error:
        line = None
        if isinstance(error, UnicodeDecodeError):
            line = len(_LINE_END.findall(error.object[: error.start].decode(encoding, "replace"))) + 1
        cause = f"this is not {encoding} text; name its encoding with --encoding (encoding=), such as "
        raise FormatError(cause + "cp932 for Shift-JIS, euc-jp or utf-16", name, line=line) from None


def _numbered_rows(text: bytes) -> Iterator[tuple[int, bytes]]:
    line = 1
    for match in _ROW.finditer(text):
        if match[1].strip(b", \t"):  # a spreadsheet saves an empty row as commas
            yield line, match[1]
        line += len(match[0].splitlines())


def _parse_row(written: bytes, is_first: bool) -> UserRow:
    quoted = b'"' in written
    raw = _CELLS.findall(written) if quoted else written.split(b",")
    cells = [_unquote(cell) for cell in raw] if quoted else raw
    try:
        if len(cells) < 5:
            raise FormatError(f"a row needs five cells or more ({ROW_SHAPE}), but this has {len(cells)}")
        numbers = COMPUTED if cells[1:4] == [b"0", b"0", b"0"] else _parse_numbers(cells[1:4])
    except FormatError as error:
        cause = _likely_cause(written, raw, is_first) or error.cause
        raise FormatError(f"{cause}: {excerpt(written)}") from None
    if len(written) >= CELL_LIMIT and (longest := max(map(len, cells))) >= CELL_LIMIT:
        raise FormatError(f"a cell has {longest} bytes, and vibrato's limit is {CELL_LIMIT - 1}")
    columns = cells[4:]
    if len(raw) > 5 and not raw[-1]:  # vibrato's trainer counts a final comma twice
        columns.append(b"")
    return UserRow(cells[0], numbers, b",".join(raw[4:]), columns)


def _unquote(cell: bytes) -> bytes:
    match = _QUOTED.match(cell)
    return match[1].replace(b'""', b'"') + match[3] if match else cell


def _is_unclosed(cell: bytes) -> bool:
    match = _QUOTED.match(cell)
    return match is not None and not match[2]


def _parse_numbers(cells: list[bytes]) -> tuple[int, ...]:
    numbers = []
    for cell, (what, least, most) in zip(cells, NUMBERS, strict=True):
        match = _NUMBER.fullmatch(cell)
        if not match or (match[1] == b"-" and least == 0) or not least <= int(match[1] + match[2]) <= most:
            raise FormatError(
                f"the {what} must be a whole number from {least} to {most}, not {excerpt(cell)}"
            )
        numbers.append(int(match[1] + match[2]))
    return tuple(numbers)


def _likely_cause(written: bytes, raw: list[bytes], is_first: bool) -> str | None:
    """What is wrong with a refused row, where its look says more than the rule that it broke."""
    if written.startswith(b"sep="):
        return "this line is a spreadsheet's note of the separator; remove it, and save the file with commas"
    unsplit = written if len(raw) < 5 else raw[0]
    for separator, called in ((b";", "semicolons"), (b"\t", "tabs"), (b"|", "vertical bars")):
        if unsplit.count(separator) >= 4:
            return f"the cells are separated by {called}; save the file with commas"
    if _is_unclosed(raw[-1]):
        return "a quote is never closed"
    labels = [_unquote(cell).strip() for cell in raw[1:4]]
    if is_first and len(raw) >= 5 and all(label and not re.search(rb"[0-9]", label) for label in labels):
        return f"this looks like a header row; remove it, as every row must be {ROW_SHAPE}"
    return None
