"""Pieces of text as the payloads of records, and back. Each span is compared with the text's size first."""

from __future__ import annotations

from typing import Any

import cython

if not cython.compiled:
    from ..base.memory import Buffer, bytes_of, fail, int64s_of
    from ..records.framing import FRAMING, HEADER, begin_record, end_record, payload_end


def frame_spans(text: Any, spans: Any) -> bytes:
    """A record of each of the int64 pairs in `spans`, without a final line feed."""
    data, bounds = bytes_of(text), int64s_of(spans)
    size, count = len(text), len(spans) // 16
    out = Buffer()
    with cython.nogil:
        out.reserve(size + FRAMING * count)
        for index in range(count):
            start, end = bounds[2 * index], bounds[2 * index + 1]
            if not 0 <= start <= end <= size:
                fail(b"span", index, 0)
            at = begin_record(out)
            out.add(data + start, end - start - (end > start and data[end - 1] == ord("\n")))
            end_record(out, at)
    return out.take()


def join_lines(records: Any) -> bytes:
    """The payloads, each followed by a line feed."""
    data, size = bytes_of(records), len(records)
    out = Buffer()
    at = 0
    with cython.nogil:
        out.reserve(size)
        while at < size:
            end = payload_end(data, at, size)
            out.add(data + at + HEADER, end - at - HEADER)
            out.add_byte(ord("\n"))
            at = end + FRAMING - HEADER
    return out.take()
