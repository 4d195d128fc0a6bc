"""From a table's rows to encoded Tokens, with their fields in the order of their numbers.

A row's spans lie apart in the table's data, so room for all of that and a margin holds any Token.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from ..base.memory import Buffer
    from ..base.pointers import Bytes, Integers, memcpy
    from ..records.wire import end_message, store_varint
    from .table import CELLS, END, HEAD, NAMED, START, Table
    from .wire_tags import END_TAG, HEAD_TAG, START_TAG, string_tags

MARGIN = 256  # each field's tag and length or value, and the bytes that are copied beyond a string


def put_tokens(out: Buffer, tag: int, table: Table, row: Integers, count: int) -> int:
    """A Token under the one-byte `tag` for each of `count` rows, without named columns and arguments.

    The last one stays open: returns the place for `end_message`.
    """
    room, last_safe = table.size + MARGIN, table.size - 32
    while True:
        if out.size + room > out.capacity:
            out.reserve(room)
        begun = out.size + 2
        target = out.data + begun
        size = _store_fields(target, row, table.data, last_safe) - target
        target[-2] = tag
        out.size = begun + size
        count -= 1
        if count <= 0:
            return begun
        if size < 0x80:  # which spares a call into another module
            target[-1] = size
        else:
            end_message(out, begun)
        row += table.words.width


def _store_fields(target: Bytes, row: Integers, data: Bytes, last_safe: int) -> Bytes:
    cells, tags, end = row + CELLS, string_tags, 2 * NAMED
    target = _store_string(target, tags, cells, data, last_safe)
    target = _store_integer(target, START_TAG, row[START], 0)
    target = _store_integer(target, END_TAG, row[END], 1)
    target = _store_integer(target, HEAD_TAG, row[HEAD], 1)
    for at in range(2, end, 2):
        target = _store_string(target, tags + at, cells + at, data, last_safe)
    return target


def _store_string(target: Bytes, tag: Integers, cell: Integers, data: Bytes, last_safe: int) -> Bytes:
    start = cell[0]
    if start < 0:
        return target
    size = cell[1]
    size -= start
    memcpy(target, tag, 2)
    target += tag[1]
    if size <= 32 and start <= last_safe:  # a fixed size needs no call and no guess
        memcpy(target + 1, data + start, 32)
        target[0] = size
        return target + size + 1
    target += store_varint(target, 0, size)
    memcpy(target, data + start, size)
    return target + size


def _store_integer(target: Bytes, tag: int, stored: int, added: int) -> Bytes:
    """The row has the value plus `added`."""
    if stored < 0:
        return target
    target[0] = tag
    if added <= stored < added + 0x80:
        target[1] = stored - added
        return target + 2
    return target + store_varint(
        target, 1, (stored - added) & cython.cast(cython.ulonglong, 0xFFFFFFFFFFFFFFFF)
    )
