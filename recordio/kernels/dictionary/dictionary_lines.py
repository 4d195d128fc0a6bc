"""Costs, CSV cells, and the lines of lex.csv.

The cursors keep reads inside the model, and word numbers are compared with the number of feature sets.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from ..base.lines import put_number
    from ..base.memory import Buffer, bytes_of, doubles_of, uint32s_of
    from ..base.pointers import Bytes
    from .bincode import Cursor
    from .feature_sets import FeatureSets

WORD_COST_LIMIT = 32767
BIGRAM_COST_LIMIT = 2147483647


def _truncate(value: float, limit: int) -> int:
    """As Rust casts: toward zero, stopping at the ends of the range, and 0 for NaN."""
    if value >= limit:
        return limit
    if value <= -limit - 1:
        return -limit - 1
    return cython.cast(cython.longlong, value) if value == value else 0


def cost_of(weight: float, scale: float) -> int:
    return _truncate(-weight * scale, WORD_COST_LIMIT)


def bigram_cost_of(weight: float, scale: float) -> int:
    """A single bigram weight has no say in the scale, so its cost may need more than 16 bits."""
    return _truncate(-weight * scale, BIGRAM_COST_LIMIT)


def put_cost(out: Buffer, cost: int) -> int:
    if cost < 0:
        out.add_byte(ord("-"))
    return put_number(out, -cost if cost < 0 else cost)


def _needs_quotes(text: Bytes, size: int) -> bool:
    for at in range(size):
        if text[at] == ord(",") or text[at] == ord('"') or text[at] == ord("\r") or text[at] == ord("\n"):
            return True
    return size == 0


def _put_cell(out: Buffer, text: Bytes, size: int) -> int:
    if not _needs_quotes(text, size):
        return out.add(text, size)
    out.add_byte(ord('"'))
    for at in range(size):
        if text[at] == ord('"'):
            out.add_byte(ord('"'))
        out.add_byte(text[at])
    return out.add_byte(ord('"'))


def csv_cell(text: bytes) -> bytes:
    out = Buffer()
    _put_cell(out, bytes_of(text), len(text))
    return out.take()


def lexicon_lines(
    surfaces: Cursor, features: Cursor, sets: FeatureSets, scale: float, word: int, end: int, size: int
) -> tuple[bytes, int]:
    """About `size` bytes of the words from `word`, where the cursors are, up to `end`; and the next word."""
    if not 0 <= word <= end <= len(sets.weights):
        raise IndexError("these words have no feature sets")
    tables = sets.weights, sets.left_ids, sets.right_ids  # alive for the pointers
    weights, left_ids, right_ids = doubles_of(tables[0]), uint32s_of(tables[1]), uint32s_of(tables[2])
    out = Buffer(size)
    with cython.nogil:
        while word < end and out.size < size:
            length = surfaces.count(1)
            _put_cell(out, surfaces.data + surfaces.skip(length), length)
            _put_numbers(out, left_ids[word], right_ids[word], cost_of(weights[word], scale))
            length = features.count(1)
            out.add(features.data + features.skip(length), length)
            out.add_byte(ord("\n"))
            word += 1
    return out.take(), word


def _put_numbers(out: Buffer, left_id: int, right_id: int, cost: int) -> int:
    out.add_byte(ord(","))
    put_number(out, left_id)
    out.add_byte(ord(","))
    put_number(out, right_id)
    out.add_byte(ord(","))
    put_cost(out, cost)
    return out.add_byte(ord(","))
