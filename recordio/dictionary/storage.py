"""A whole input in memory.

It is a private copy, not a mapping of the file, so a trainer that rewrites the file cannot crash its reader.
"""

import contextlib
import mmap

from ..streams import Input

FIRST_CAPACITY = 1 << 22
GROWTH = 4  # pages cost nothing until they are written, while each move copies all before it


def read_all(source: Input) -> memoryview:
    storage = _allocate(source.size or FIRST_CAPACITY)
    size = 0
    while source.want(1):
        end = size + source.available
        if end > len(storage):
            old, storage = storage, _allocate(GROWTH * end)
            storage[:size] = old[:size]
            del old
        storage[size:end] = memoryview(source.buffer)[source.start : source.end]
        source.start, size = source.end, end
    return storage[:size].toreadonly()


def _allocate(size: int) -> memoryview:
    pages = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    with contextlib.suppress(OSError, AttributeError):  # only Linux has huge pages, which fill much faster
        pages.madvise(mmap.MADV_HUGEPAGE)
    return memoryview(pages)
