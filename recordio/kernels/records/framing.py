"""TFRecord framing.

    u64 length | u32 masked CRC of the length | payload | u32 masked CRC of the payload

A length is compared with the bytes that remain before anything is read at it, so every index stays
inside the buffer. A "block" is whole records back to back.
"""

from __future__ import annotations

from array import array
from typing import Any

import cython

if not cython.compiled:
    from ..base.memory import Buffer, bytes_of, fail, int64_zeros, int64s_of, uint32s_of
    from ..base.pointers import Bytes, memcpy
    from .checksums import crc32c, extend

HEADER_SIZE = HEADER = 12  # the short names are C variables, which Python code cannot import
FRAMING_SIZE = FRAMING = 16

# A CRC is linear, so that of a length is an XOR of one term per byte. That is quicker than a call.
zero_length_crc = crc32c(bytes(8))
_length_table = array(
    "I",
    [
        crc32c((byte << 8 * place).to_bytes(8, "little")) ^ zero_length_crc
        for place in range(8)
        for byte in range(256)
    ],
)
length_terms = uint32s_of(_length_table)


def load32(data: Bytes) -> int:
    return data[0] | data[1] << 8 | data[2] << 16 | cython.cast(cython.uint, data[3]) << 24


def load64(data: Bytes) -> int:
    return load32(data) | cython.cast(cython.ulonglong, load32(data + 4)) << 32


def store32(data: Bytes, value: int) -> None:
    data[0] = value & 0xFF
    data[1] = value >> 8 & 0xFF
    data[2] = value >> 16 & 0xFF
    data[3] = value >> 24 & 0xFF


def mask(crc: int) -> int:
    rotated = crc >> 15 | crc << 17
    return (rotated + cython.cast(cython.uint, 0xA282EAD8)) & cython.cast(cython.uint, 0xFFFFFFFF)


def length_checksum(header: Bytes) -> int:
    crc = zero_length_crc
    for place in range(8):
        crc ^= length_terms[256 * place + header[place]]
    return mask(crc)


def header_is_intact(header: Bytes) -> bool:
    return length_checksum(header) == load32(header + 8)


def put_header(header: Bytes, length: int) -> None:
    store32(header, length & cython.cast(cython.uint, 0xFFFFFFFF))
    store32(header + 4, length >> 32)
    store32(header + 8, length_checksum(header))


def payload_checksum(payload: Bytes, size: int) -> int:
    return mask(extend(0, payload, size))


def is_intact(record: Bytes, size: int) -> bool:
    """Whether record[:size] is one record whose checksums hold."""
    return (
        size >= FRAMING
        and load64(record) == cython.cast(cython.ulonglong, size - FRAMING)
        and header_is_intact(record)
        and payload_checksum(record + HEADER, size - FRAMING) == load32(record + size - FRAMING + HEADER)
    )


def payload_end(data: Bytes, at: int, end: int) -> int:
    """Where the payload of the record at `at` ends. It starts at `at + 12`; the next record is 4 further."""
    if end - at < FRAMING:
        return fail(b"framing", at, 0)
    length = load64(data + at)
    if length > cython.cast(cython.ulonglong, end - at - FRAMING):
        return fail(b"framing", at, 0)
    return at + HEADER + length


def begin_record(out: Buffer) -> int:
    """Leave room for a header, and return the place to give to `end_record`."""
    out.reserve(HEADER)
    at = out.size
    out.size += HEADER
    return at


def end_record(out: Buffer, at: int) -> int:
    """Finish the record begun at `at`, with its header and its payload's checksum."""
    out.reserve(FRAMING - HEADER)
    size = out.size - at - HEADER
    put_header(out.data + at, size)
    store32(out.data + out.size, payload_checksum(out.data + at + HEADER, size))
    out.size += FRAMING - HEADER
    return 0


def add_record(out: Buffer, payload: Any) -> int:
    """Add a finished record, and return the size of `out`."""
    if type(payload) is not bytes:
        payload = memoryview(payload).tobytes()
    size = len(payload)
    out.reserve(size + FRAMING)
    record = out.data + out.size
    data = bytes_of(payload)
    put_header(record, size)
    memcpy(record + HEADER, data, size)
    store32(record + HEADER + size, payload_checksum(data, size))
    out.size += size + FRAMING
    return out.size


def frame_around(payload: Any) -> tuple[bytes, bytes]:
    """What comes before and after a payload of single bytes, for one that is too large to be worth copying."""
    out = Buffer()
    put_header(out.data, len(payload))
    store32(out.data + HEADER, mask(crc32c(payload)))
    return out.data[:HEADER], out.data[HEADER:FRAMING]


def claimed_length(buffer: Any, at: int) -> int | None:
    """The payload length in the header at `at`, or None if no intact header is there."""
    data = bytes_of(buffer)
    if 0 <= at <= len(buffer) - HEADER and header_is_intact(data + at):
        return load64(data + at)
    return None


def find_header(buffer: Any, start: int, end: int) -> int:
    """The first place in buffer[start:end] that holds an intact header, or -1."""
    data = bytes_of(buffer)
    for at in range(start, min(end, len(buffer)) - HEADER + 1):
        if header_is_intact(data + at):
            return at
    return -1


def take_intact(
    buffer: Any, start: int, end: int, limit: int, payloads: list[bytes] | None
) -> tuple[int, int]:
    """Check records from `start`, up to the first that is incomplete, damaged or longer than `limit`.

    Returns where that one starts, and how many came before it. Those go into `payloads`, if given.
    """
    data = bytes_of(buffer)
    end = min(end, len(buffer))
    at = start
    count = 0
    with cython.nogil:
        while end - at >= FRAMING:
            length = load64(data + at)
            if length > limit or length > cython.cast(cython.ulonglong, end - at - FRAMING):
                break
            if not is_intact(data + at, FRAMING + length):
                break
            at += FRAMING + length
            count += 1
    if payloads is not None:
        _add_payloads(data, start, at, payloads)
    return at, count


def payloads_of(records: Any) -> list[bytes]:
    """The payloads of a block that has been checked."""
    return _add_payloads(bytes_of(records), 0, len(records), [])


def _add_payloads(data: Bytes, at: int, end: int, payloads: list[bytes]) -> list[bytes]:
    while at < end:
        stop = payload_end(data, at, end)
        payloads.append(data[at + HEADER : stop])
        at = stop + FRAMING - HEADER
    return payloads


def record_starts(records: Any, count: int) -> array[int]:
    """Where each of the first `count` records of a block starts, and where the last one ends."""
    data = bytes_of(records)
    end = len(records)
    result = int64_zeros(count + 1)
    starts = int64s_of(result)
    at = 0
    for index in range(count):
        at = payload_end(data, at, end) + FRAMING - HEADER
        starts[index + 1] = at
    return result


def boundary_after(records: Any, start: int, size: int) -> int:
    """The first record boundary at least `size` bytes past the one at `start`, or the block's end."""
    data = bytes_of(records)
    end = len(records)
    at = start
    while at < end and at - start < size:
        at = payload_end(data, at, end) + FRAMING - HEADER
    return at
