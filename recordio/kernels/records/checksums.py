"""CRC-32C without the GIL, from Google's library, which uses the processor's instruction where there is one.

Compiled kernels call `crc32c_extend` of its C interface, found once in the copy that `google_crc32c` has loaded.
"""

# This module calls C's dynamic loader, with names that only the .pxd declares.
# mypy: disable-error-code="call-overload, name-defined, no-any-return"
# ruff: noqa: F821

from __future__ import annotations

import os
from typing import Any

import cython
from google_crc32c import _crc32c as library

if not cython.compiled:
    from ..base.memory import bytes_of
    from ..base.pointers import Bytes


def _find_c_function() -> int:
    global c_extend
    if cython.compiled:
        path = os.fsencode(library.__file__)
        handle = dlopen(path, RTLD_LAZY)
        address = dlsym(handle, b"crc32c_extend") if handle else cython.NULL
        if not address:
            raise ImportError(f"{library.__file__} has no crc32c_extend; install google-crc32c from a wheel")
        c_extend = cython.cast(extend_function, address)
    return 0


_find_c_function()


def extend(crc: int, data: Bytes, size: int) -> int:
    """The CRC of data[:size], after bytes whose CRC is `crc`."""
    if cython.compiled:
        return c_extend(crc, data, size)
    else:
        return library.extend(crc, data[:size])


def crc32c(buffer: Any, previous: int = 0) -> int:
    """The CRC of a contiguous buffer, after bytes whose CRC is `previous`."""
    view = memoryview(buffer)  # keeps the buffer's size while other threads run
    data = bytes_of(view)
    size = view.nbytes
    with cython.nogil:
        crc = extend(previous, data, size)
    return crc
