"""Feature templates and rewrite results, filled with a word's columns.

Both are lists of pieces: bytes are literal, a number is that column, and None is the word's character
category. Columns are Python lists, which check their indices, and output goes through a Buffer.
"""

from __future__ import annotations

from typing import Any

import cython

if not cython.compiled:
    from ..base.lines import put_number
    from ..base.memory import Buffer, bytes_of
    from ..records.framing import store32

MISSING = b"*"
ID_SIZE = 4


def _value(piece: Any, columns: list[bytes]) -> bytes:
    if type(piece) is bytes:
        return piece
    column = piece
    return columns[column] if column < len(columns) else MISSING


def fill(pieces: list[Any], columns: list[bytes]) -> list[bytes]:
    return [_value(piece, columns) for piece in pieces]


def _applies(required: list[int], columns: list[bytes]) -> bool:
    for column in required:
        if _value(column, columns) == MISSING:
            return False
    return True


def _put_u32(out: Buffer, number: int) -> int:
    out.reserve(ID_SIZE)
    store32(out.data + out.size, number)
    out.size += ID_SIZE
    return 0


class Expander:
    """Expands templates, each (required columns, pieces), and numbers the names that result.

    A name that is not in `ids` is added to it and to `new_names`, whose ids run on from `first_new_id`.
    """

    def __init__(
        self,
        templates: list[Any],
        has_gaps: bool,
        ids: dict[bytes, int],
        new_names: list[bytes],
        first_new_id: int,
    ) -> None:
        self.templates = templates
        self.has_gaps = has_gaps
        self.ids = ids
        self.new_names = new_names
        self.first_new_id = first_new_id
        self.name, self.out = Buffer(), Buffer()

    def expand(self, columns: list[bytes], category: int) -> bytes:
        """A bincode list: of optional ids, one per template, if there are gaps, and else of ids."""
        count = 0
        self.out.size = 0
        for required, pieces in self.templates:
            applies = _applies(required, columns)
            if self.has_gaps:
                self.out.add_byte(applies)
            if applies:
                _put_u32(self.out, self._id_of(self._name(pieces, columns, category)))
            count += applies or self.has_gaps
        return int(count).to_bytes(8, "little") + self.out.take()

    def _name(self, pieces: list[Any], columns: list[bytes], category: int) -> bytes:
        for piece in pieces:
            if piece is None:
                put_number(self.name, category)
            else:
                value = _value(piece, columns)
                self.name.add(bytes_of(value), len(value))
        return self.name.take()

    def _id_of(self, name: bytes) -> int:
        new_id = self.first_new_id + len(self.new_names)
        number = self.ids.setdefault(name, new_id)
        if number == new_id:
            self.new_names.append(name)
        return number
