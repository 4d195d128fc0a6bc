"""Text in a terminal's cells: escaping it, measuring it, and lining it up in columns."""

import json
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import bidirectional, category, east_asian_width

from ..errors import printable

GAP = "  "
NARROWEST = 8  # a column is never cut to less
WIDEST = 200  # a longer cell sticks out, or it would be padded for in every row
# Persian and the Indic scripts spell with the joiners, and CJK text has its own space.
_SPELLING = "\u200c\u200d\u3000"
_LEFT_TO_RIGHT_MARK = "\u200e"


class Screen(NamedTuple):
    """Where the lines go."""

    width: int | None = None  # cells are cut so that rows fit
    terminal: bool = False  # right-to-left text gets direction marks, which a pager would show as codes
    bold: bool = False  # headings
    full: bool = False  # long values and lists are not shortened

    def heading(self, line: str) -> str:
        return f"\x1b[1m{line}\x1b[0m" if self.bold else line

    def isolated(self, text: str) -> str:
        """Keeps a terminal that reorders right-to-left text from dragging the next cells along."""
        if self.terminal and is_right_to_left(text):
            return _LEFT_TO_RIGHT_MARK + text + _LEFT_TO_RIGHT_MARK
        return text


def visible(text: str | bytes) -> str:
    """`text` with control characters escaped. Protobuf gives bytes for a string that is not UTF-8."""
    if isinstance(text, bytes):
        text = text.decode(errors="backslashreplace")
    if text.isprintable():
        return text
    return "".join(letter if letter in _SPELLING else printable(letter) for letter in text)


def visible_json(text: str) -> str:
    """The same JSON, with the controls escaped that JSON allows as they are, such as U+009B and U+202E."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else json.dumps(letter)[1:-1] for letter in text)


def json_line(value: object) -> str:
    return visible_json(json.dumps(value, ensure_ascii=False))


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and any(bidirectional(letter) in ("R", "AL", "AN") for letter in text)


def width_of(text: str) -> int:
    """The cells that visible text takes, by the rules of C's `wcwidth`, which terminals follow."""
    return len(text) if text.isascii() else sum(map(_letter_width, text))


@lru_cache(maxsize=1 << 14)
def _letter_width(letter: str) -> int:
    joins_syllable = "\u1160" <= letter <= "\u11ff" or "\ud7b0" <= letter <= "\ud7ff"  # Hangul, decomposed
    if joins_syllable or category(letter) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if east_asian_width(letter) in ("W", "F") else 1


def shortened(text: str, width: int) -> str:
    if width_of(text) <= width:
        return text
    used = end = 0
    while (used := used + _letter_width(text[end])) < width:
        end += 1
    return text[:end] + "…"


def number_text(value: float) -> str:
    """A fraction gets the fewest digits that give the same 32 bits: 0.1, and not 0.10000000149."""
    if isinstance(value, float) and not (value.is_integer() and abs(value) < 1e16):
        for digits in range(1, 10):
            short = float(f"{value:.{digits}g}")
            if array("f", [short]) == array("f", [value]):
                return repr(short)
    return repr(value)


def table(
    rows: Sequence[Sequence[str | bytes]],
    screen: Screen,
    *,
    right: Collection[int] = (),
    keep: Collection[int] = (),
    headed: bool = True,
) -> Iterator[str]:
    """Rows of equal length as lines. The columns in `right` are flush right; those in `keep` are cut last."""
    cells = [[visible(cell) for cell in row] for row in rows]
    widths = [min(max(map(width_of, column)), WIDEST) for column in zip(*cells, strict=True)]
    if screen.width is not None:
        room = screen.width - len(GAP) * (sum(map(bool, widths)) - 1)
        _narrow(widths, [index for index in range(len(widths)) if index not in (*keep, *right)], room)
        _narrow(widths, [index for index in keep if index not in right], room)
    for number, row in enumerate(cells):
        parts = []
        for index, (cell, width) in enumerate(zip(row, widths, strict=True)):
            text = cell if screen.width is None else shortened(cell, width)
            padding, text = " " * (width - width_of(text)), screen.isolated(text)
            if width:
                parts.append(padding + text if index in right else text + padding)
        line = GAP.join(parts).rstrip(" ")
        yield screen.heading(line) if headed and number == 0 else line


def least_width(cells: Iterable[str]) -> int:
    """What a column takes in a table that has to be narrow, with the gap after it."""
    return min(max(width_of(visible(cell)) for cell in cells), NARROWEST) + len(GAP)


def _narrow(widths: list[int], columns: list[int], room: int) -> None:
    """Take from the widest of `columns` until all fit."""
    for _ in range(sum(widths) - room if columns else 0):
        widest = max(columns, key=widths.__getitem__)
        if widths[widest] <= NARROWEST:
            return
        widths[widest] -= 1
