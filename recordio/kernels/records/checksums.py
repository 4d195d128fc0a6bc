"""CRC-32C without the GIL: ISA-L's C function, found once in the copy of that library which `isal` has loaded."""

# This module calls C's dynamic loader, with names that only the .pxd declares.
# mypy: disable-error-code="call-overload, name-defined, no-any-return"
# ruff: noqa: F821, SIM108

from __future__ import annotations

import os
from typing import Any

import cython
from isal import igzip_lib

if not cython.compiled:
    import ctypes

    from ..base.memory import bytes_of
    from ..base.pointers import Bytes

STEP = 1 << 30  # the function takes an int
ALL_BITS = 0xFFFFFFFF


def _function_names() -> list[bytes]:
    """The functions to try. ISA-L 2.32's own choice takes up to twice as long on x86 without AVX-512."""
    try:
        with open("/proc/cpuinfo", "rb", buffering=0) as processors:
            flags = set(processors.read(4000).partition(b"\n\n")[0].split())
    except OSError:
        flags = set()
    prefers_instruction = {b"sse4_2", b"pclmulqdq"} <= flags and b"avx512f" not in flags
    return [b"crc32_iscsi_01"] * prefers_instruction + [b"crc32_iscsi"]


def _find_function() -> int:
    global update
    path = os.fsencode(igzip_lib.__file__)
    for name in _function_names():
        if cython.compiled:
            update = cython.cast(crc_function, dlsym(dlopen(path, RTLD_LAZY), name))
        else:
            update = getattr(ctypes.CDLL(igzip_lib.__file__), name.decode(), None)
        if update:
            return 0
    raise ImportError(f"{igzip_lib.__file__} has no crc32_iscsi; install isal from a wheel")


_find_function()


def extend(crc: int, data: Bytes, size: int) -> int:
    """The CRC of data[:size], after bytes whose CRC is `crc`."""
    crc ^= ALL_BITS
    while size:
        step = min(size, STEP)
        if cython.compiled:
            crc = update(data, step, crc)
        else:
            crc = update(data[:step], step, crc) & ALL_BITS
        data += step
        size -= step
    return crc ^ ALL_BITS


def crc32c(buffer: Any, previous: int = 0) -> int:
    """The CRC of a contiguous buffer, after bytes whose CRC is `previous`."""
    view = memoryview(buffer)  # keeps the buffer's size while other threads run
    data = bytes_of(view)
    size = view.nbytes
    with cython.nogil:
        crc = extend(previous, data, size)
    return crc
