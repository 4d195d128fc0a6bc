"""The header that opens a document in a Sentence (`# newdoc`, or a boundary line), and copying it to others.

A header is one encoded field. Put before a payload, it becomes that Sentence's first comment or boundary.
Spans come from `Fields`, and ranges are compared with their buffer's size before they are read.
"""

from __future__ import annotations

from typing import Any

import cython

if not cython.compiled:
    from ..base.memory import Buffer, bytes_of, int64s_of
    from ..base.pointers import Bytes
    from ..records.framing import FRAMING, HEADER, begin_record, end_record, payload_end
    from ..records.gather import range_count, total_size
    from ..records.wire import Fields
    from .index_entries import opens_document
    from .wire_tags import BEFORE_TAG, COMMENT_TAG


def headers_of(records: Any, starts: Any) -> list[bytes]:
    """The header of each of the records at `starts`, which the index has found to open a document."""
    data = bytes_of(records)
    places = int64s_of(starts)
    count = range_count(starts, starts)
    total_size(places, places, count, len(records))
    fields = Fields()
    headers = []
    for index in range(count):
        at = places[index]
        headers.append(_header_in(fields, data, at + HEADER, payload_end(data, at, len(records))))
    return headers


def _header_in(fields: Fields, data: Bytes, start: int, end: int) -> bytes:
    fields.open(data, start, end)
    while fields.next():
        if fields.tag == BEFORE_TAG or (
            fields.tag == COMMENT_TAG and opens_document(data, fields.start, fields.at)
        ):
            return bytes(data[start : fields.at])
        start = fields.at
    return b""


def copy_with_headers(records: Any, starts: Any, ends: Any, choices: Any, headers: list[bytes]) -> bytes:
    """The records in these ranges. Each gets the header that its choice numbers, unless that is negative."""
    data = bytes_of(records)
    count = range_count(starts, ends)
    range_count(starts, choices)
    first, last, chosen = int64s_of(starts), int64s_of(ends), int64s_of(choices)
    out = Buffer()
    out.reserve(total_size(first, last, count, len(records)))
    for index in range(count):
        if chosen[index] < 0 or last[index] - first[index] < FRAMING:
            out.add(data + first[index], last[index] - first[index])
            continue
        header = headers[chosen[index]]
        at = begin_record(out)
        out.add(bytes_of(header), len(header))
        out.add(data + first[index] + HEADER, last[index] - first[index] - FRAMING)
        end_record(out, at)
    return out.take()
