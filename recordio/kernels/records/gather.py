"""Joining many byte ranges of a buffer or an open descriptor, with one release of the GIL for them all.

Range i is [starts[i], ends[i]), in two int64 arrays. Every range is compared with the size of its source
before any is read.
"""

from __future__ import annotations

import os
from typing import Any

import cython

if not cython.compiled:
    from ..base.memory import Buffer, blank_bytes, bytes_of, fail, int64s_of, room_in
    from ..base.pointers import Bytes, Integers, memcpy
    from .framing import FRAMING, HEADER, header_is_intact, load32, load64, payload_checksum

    def pread(descriptor: int, target: Bytes, size: int, offset: int) -> int:
        data = os.pread(descriptor, size, offset)
        memcpy(target, data, len(data))
        return len(data)


MAX_GAP = 4096  # copying this much costs about as much as another system call
MAX_RUN = 1 << 18


def range_count(starts: Any, ends: Any) -> int:
    count = memoryview(starts).nbytes // 8
    if memoryview(ends).nbytes != 8 * count:
        raise ValueError("there are not as many ends as starts")
    return count


def total_size(starts: Integers, ends: Integers, count: int, limit: int) -> int:
    """The ranges' total size. Fails unless each range lies in the first `limit` bytes."""
    total = 0
    for index in range(count):
        if not 0 <= starts[index] <= ends[index] <= limit:
            return fail(b"span", index, 0)
        total += ends[index] - starts[index]
    return total


def copy_ranges(buffer: Any, starts: Any, ends: Any) -> bytes:
    count = range_count(starts, ends)
    first = int64s_of(starts)
    last = int64s_of(ends)
    data = bytes_of(buffer)
    result = blank_bytes(total_size(first, last, count, len(buffer)))
    out = room_in(result)
    for index in range(count):
        memcpy(out, data + first[index], last[index] - first[index])
        out += last[index] - first[index]
    return bytes(result)


def read_ranges(descriptor: int, size: int, starts: Any, ends: Any) -> bytes:
    """The ranges, joined. Close neighbours are fetched together. A read that fails is the Fault "read"."""
    count = range_count(starts, ends)
    first = int64s_of(starts)
    last = int64s_of(ends)
    result = blank_bytes(total_size(first, last, count, size))
    out = room_in(result)
    run = Buffer()
    index = 0
    with cython.nogil:
        while index < count:
            stop = _run_end(first, last, index, count)
            start = first[index]
            if _is_seamless(first, last, index, stop):
                _read(descriptor, start, last[stop - 1], out)
                out += last[stop - 1] - start
                index = stop
                continue
            run.reserve(last[stop - 1] - start)
            _read(descriptor, start, last[stop - 1], run.data)
            while index < stop:
                memcpy(out, run.data + (first[index] - start), last[index] - first[index])
                out += last[index] - first[index]
                index += 1
    return bytes(result)


def read_payload(descriptor: int, start: int, length: int, after: Buffer) -> tuple[bytes | None, int | None]:
    """The payload of the record at `start`, read straight into its bytes, or None if it is damaged.

    With it comes the length in the next header, or None if no intact one follows. `after` is scratch space.
    """
    payload = blank_bytes(length)
    data = room_in(payload)
    after.reserve(FRAMING)
    end = start + HEADER + length
    with cython.nogil:
        _read(descriptor, end - length, end, data)
        count = pread(descriptor, after.data, FRAMING, end)
        is_whole = count >= FRAMING - HEADER and payload_checksum(data, length) == load32(after.data)
    header = after.data + FRAMING - HEADER
    following = load64(header) if count == FRAMING and header_is_intact(header) else None
    return bytes(payload) if is_whole else None, following


def _run_end(starts: Integers, ends: Integers, index: int, count: int) -> int:
    """Where the run of ranges that one read can fetch ends.

    Starts and ends both rise within a run, so its ranges lie between its first start and its last end.
    """
    stop = index + 1
    while (
        stop < count
        and starts[stop - 1] <= starts[stop] <= ends[stop - 1] + MAX_GAP
        and ends[stop - 1] <= ends[stop] <= starts[index] + MAX_RUN
    ):
        stop += 1
    return stop


def _is_seamless(starts: Integers, ends: Integers, index: int, stop: int) -> bool:
    for later in range(index + 1, stop):
        if starts[later] != ends[later - 1]:
            return False
    return True


def _read(descriptor: int, start: int, end: int, out: Bytes) -> int:
    while start < end:
        count = pread(descriptor, out, end - start, start)
        if count <= 0:
            return fail(b"read", start, 0)
        out += count
        start += count
    return 0
