"""Whether a sentence's spans agree with its words: each holds its word, or is empty, or is its multiword token's.

The table's ranges must have been checked. A span is compared with the size of the text before the text is read.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from ..base.pointers import Bytes, Integers, memcmp
    from .table import END, FIRST, LAST, START, UNSET, WORD, Table


def has_span(row: Integers) -> bool:
    return row[START] != UNSET and row[END] != UNSET


def holds_word(table: Table, row: Integers, text: Bytes, size: int) -> bool:
    length = row[WORD + 1] - row[WORD]
    if row[START] < 0 or row[END] > size or row[END] - row[START] != length:
        return False
    return length == 0 or memcmp(text + row[START], table.data + row[WORD], length) == 0


def _is_wrong(table: Table, row: Integers, text: Bytes, size: int) -> bool:
    is_empty = row[START] == row[END] and row[END] <= size
    return has_span(row) and not is_empty and not holds_word(table, row, text, size)


def wrong_word(table: Table, text: Bytes, size: int) -> int:
    """The first word whose span holds something else, or UNSET."""
    next_range = 0
    for word in range(table.words.count):
        row = table.words.row(word)
        if _is_wrong(table, row, text, size):
            while next_range < table.ranges.count and table.ranges.row(next_range)[LAST] < word:
                next_range += 1
            if next_range == table.ranges.count or not _shares(table, row, word, next_range, text, size):
                return word
    return UNSET


def _shares(table: Table, row: Integers, word: int, index: int, text: Bytes, size: int) -> bool:
    """Whether the word is part of the range at `index`, and its span holds that range's form."""
    surface = table.ranges.row(index)
    length = surface[WORD + 1] - surface[WORD]
    if surface[FIRST] > word or row[END] > size or length == 0 or row[END] - row[START] != length:
        return False
    return memcmp(text + row[START], table.data + surface[WORD], length) == 0


def wrong_range(table: Table, text: Bytes, size: int) -> int:
    """The first multiword token whose span holds something else, or UNSET."""
    for index in range(table.ranges.count):
        if _is_wrong(table, table.ranges.row(index), text, size):
            return index
    return UNSET


def strayed_range(table: Table) -> int:
    """The first multiword token that one of its words lies outside of, or UNSET."""
    for index in range(table.ranges.count):
        surface = table.ranges.row(index)
        for word in range(surface[FIRST], surface[LAST] + 1 if has_span(surface) else 0):
            row = table.words.row(word)
            if (
                has_span(row)
                and row[START] < row[END]
                and (row[START] < surface[START] or row[END] > surface[END])
            ):
                return index
    return UNSET
