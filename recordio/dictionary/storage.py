"""A whole input in memory.

It is a private copy, not a mapping of the file, so a trainer that rewrites the file cannot crash its reader.
"""

from ..errors import FormatError
from ..storage.posix import allocate_pages
from ..streams import InputStream

FIRST_CAPACITY = 1 << 22
GROWTH = 4  # pages cost nothing until they are written, while each move copies all before it
FREE_SIZE = LONGEST_LINE = 64 << 20
MAX_EXPANSION = 100  # beyond FREE_SIZE; a file that does more is nearly all repetition


def read_all(stream: InputStream, is_text: bool = False) -> memoryview:
    storage = allocate_pages(stream.size or FIRST_CAPACITY)
    size = line_start = 0
    while stream.want(1):
        end = size + stream.available
        if end > FREE_SIZE + MAX_EXPANSION * stream.file.offset:
            cause = (
                f"this expands to over {MAX_EXPANSION} times its size; if that is right, decompress it first"
            )
            raise FormatError(cause, stream.name)
        if is_text:
            last = max(stream.buffer.rfind(mark, stream.start, stream.end) for mark in b"\r\n")
            line_start = line_start if last < 0 else size + last + 1 - stream.start
            if end - line_start > LONGEST_LINE:
                cause = f"a line goes on for more than {LONGEST_LINE >> 20} MiB"
                raise FormatError(cause, stream.name, offset=line_start)
        if end > len(storage):
            old, storage = storage, allocate_pages(GROWTH * end)
            storage[:size] = old[:size]
            del old
        storage[size:end] = memoryview(stream.buffer)[stream.start : stream.end]
        stream.start, size = stream.end, end
    return storage[:size].toreadonly()
