"""The three hashes by which embeddings find an n-gram's rows. Each reads data[:size] and nothing else.

The masks change nothing in C; they keep Python's integers to the same width.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from ..base.pointers import Bytes, Integers

FNV32_START, FNV32_FACTOR = 2166136261, 16777619
FNV64_START, FNV64_FACTOR = 0xCBF29CE484222325, 0x100000001B3
MURMUR_FIRST, MURMUR_SECOND = 0x87C37B91114253D5, 0x4CF5AD432745937F
AVALANCHE_FIRST, AVALANCHE_SECOND = 0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53


def _wrap(value: int) -> int:
    return value & cython.cast(cython.ulonglong, 0xFFFFFFFFFFFFFFFF)


def _low_half(value: int) -> int:
    return value & cython.cast(cython.uint, 0xFFFFFFFF)


def fasttext_hash(data: Bytes, size: int) -> int:
    """32-bit FNV-1a, with each byte sign-extended."""
    state = FNV32_START
    for at in range(size):
        state = _low_half((state ^ ((data[at] ^ 0x80) - 0x80)) * FNV32_FACTOR)
    return state


def _add_little_endian(state: int, value: int, size: int) -> int:
    for place in range(size):
        state = _wrap((state ^ (value >> 8 * place & 0xFF)) * FNV64_FACTOR)
    return state


def code_point_hash(data: Bytes, size: int, code_points: int) -> int:
    """64-bit FNV-1a over the number of code points as u64, and then each of them as u32."""
    state = _add_little_endian(FNV64_START, code_points, 8)
    at = 0
    while at < size:
        lead = data[at]
        code_point = lead & (0x7F if lead < 0x80 else 0x1F if lead < 0xE0 else 0x0F if lead < 0xF0 else 0x07)
        at += 1
        while at < size and data[at] & 0xC0 == 0x80:
            code_point = _low_half(code_point << 6 | data[at] & 0x3F)
            at += 1
        state = _add_little_endian(state, code_point, 4)
    return state


def _rotate(value: int, bits: int) -> int:
    return _wrap(value << bits | value >> (64 - bits))


def _lane(data: Bytes, start: int, size: int) -> int:
    """The little-endian u64 at `start`, with zeros for the bytes past `size`."""
    value = 0
    for at in range(start, min(start + 8, size)):
        value |= cython.cast(cython.ulonglong, data[at]) << 8 * (at - start)
    return value


def _avalanche(value: int) -> int:
    value = _wrap((value ^ value >> 33) * AVALANCHE_FIRST)
    value = _wrap((value ^ value >> 33) * AVALANCHE_SECOND)
    return value ^ value >> 33


def murmur_hash(data: Bytes, size: int, seed: int, digest: Integers) -> None:
    """MurmurHash3 x64 128, as four 32-bit numbers in digest[:4]."""
    first = second = seed
    at = 0
    while at < size:
        whole = size - at >= 16  # the tail is mixed in alike, but without the steps between blocks
        first ^= _wrap(_rotate(_wrap(_lane(data, at, size) * MURMUR_FIRST), 31) * MURMUR_SECOND)
        if whole:
            first = _wrap((_rotate(first, 27) + second) * 5 + 0x52DCE729)
        second ^= _wrap(_rotate(_wrap(_lane(data, at + 8, size) * MURMUR_SECOND), 33) * MURMUR_FIRST)
        if whole:
            second = _wrap((_rotate(second, 31) + first) * 5 + 0x38495AB5)
        at += 16
    first ^= size
    second ^= size
    first = _wrap(first + second)
    second = _avalanche(_wrap(second + first))
    first = _wrap(_avalanche(first) + second)
    second = _wrap(second + first)
    digest[0] = _low_half(first)
    digest[1] = first >> 32
    digest[2] = _low_half(second)
    digest[3] = second >> 32
