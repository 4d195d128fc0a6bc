"""Binary lists of words, each followed by a payload of one fixed size (which may be 0).

    COUNTED     u32 length | word | payload            finalfusion's vocabularies
    NUL_ENDED   word | NUL | payload                   fastText's dictionary
    SPACE_ENDED word | space | payload | newline       word2vec; readers do without the newline

Words come and go packed, as in `terms`. An entry is read only when all of it lies before `end`, and the
number of entries is bounded by the size of the buffer for their payloads.
"""

from __future__ import annotations

from array import array
from typing import Any

import cython

if not cython.compiled:
    from ..base.memory import Buffer, bytes_of, find_byte, int64_zeros, int64s_of, writable_bytes_of
    from ..base.pointers import memcpy
    from ..base.terms import packed_count, packed_size
    from ..records.framing import load32, store32

COUNTED = -1
NUL_ENDED = 0
SPACE_ENDED = 32
LENGTH_SIZE = 4
NEWLINE = 10


def split_entries(
    buffer: Any, start: int, end: int, layout: int, limit: int, payloads: Any, payload_size: int
) -> tuple[int, bytes, array[int]]:
    """Read up to `limit` whole entries, and copy their payloads. Returns where it stopped, and the words."""
    data, target = bytes_of(buffer), writable_bytes_of(payloads)
    counted, space_ended = layout == COUNTED, layout == SPACE_ENDED
    start, end = max(start, 0), min(end, len(buffer))
    payload_size = max(payload_size, 0)
    if payload_size:
        limit = min(limit, memoryview(payloads).nbytes // payload_size)
    text = Buffer()
    result = int64_zeros(max(limit, 0) + 1)
    offsets = int64s_of(result)
    count = 0
    with cython.nogil:
        while count < limit and end - start > (LENGTH_SIZE - 1 if counted else 0):
            if counted:
                word = start + LENGTH_SIZE
                word_end = payload = word + load32(data + start)
            else:
                word = start + (space_ended and data[start] == NEWLINE)
                word_end = find_byte(data, word, end, layout)
                payload = word_end + 1
            if payload_size > end - payload:
                break
            text.add(data + word, word_end - word)
            memcpy(target + count * payload_size, data + payload, payload_size)
            count += 1
            offsets[count] = text.size
            start = payload + payload_size
    return start, text.take(), result[: count + 1]


def join_entries(text: bytes, offsets: Any, layout: int, payloads: Any) -> bytes:
    """The entries of some packed words, among which `payloads` is shared out evenly."""
    data, text_size = bytes_of(text), len(text)
    starts, count = int64s_of(offsets), packed_count(offsets)
    source, payload_size = bytes_of(payloads), memoryview(payloads).nbytes // max(count, 1)
    counted, space_ended = layout == COUNTED, layout == SPACE_ENDED
    out = Buffer()
    with cython.nogil:
        for index in range(count):
            size = packed_size(starts, index, text_size)
            if counted:
                out.reserve(LENGTH_SIZE)
                store32(out.data + out.size, size)
                out.size += LENGTH_SIZE
            out.add(data + starts[index], size)
            if not counted:
                out.add_byte(layout)
            out.add(source + index * payload_size, payload_size)
            if space_ended:
                out.add_byte(NEWLINE)
    return out.take()
