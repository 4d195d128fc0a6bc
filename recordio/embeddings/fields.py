"""The little-endian fields of a binary file. Nothing is allocated for a size until its bytes are there."""

import io
import math
import mmap
import os
import struct
from collections.abc import Iterator
from typing import Any, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..errors import FormatError, TruncatedError
from ..kernels.embeddings.word_lists import split_entries
from ..streams import InputStream
from .arrays import BLOCK_SIZE, SharedMap, release
from .options import ReadOptions
from .words import PackedWords

LONGEST_ENTRY = 64 << 20
MOST_ENTRIES_AT_ONCE = 1 << 15


def fill_entry(source: InputStream, what: str) -> bool:
    """`source.fill()`, for a line or word whose end has not come yet."""
    if source.available > LONGEST_ENTRY:
        raise FormatError(f"{what} goes on for more than {LONGEST_ENTRY >> 20} MiB", offset=source.offset)
    return source.fill()


class MappedInput(InputStream):
    """A plain file, all of which is in the window."""

    def __init__(self, name: str, stream: io.FileIO) -> None:
        super().__init__(name)
        self.stream = stream
        self.buffer = cast(bytearray, SharedMap(stream.fileno(), 0, access=mmap.ACCESS_READ))
        self.end = self._total = len(self.buffer)
        self._ended = True
        self.stamp = self.end, os.fstat(stream.fileno()).st_mtime_ns  # tells a later file of the same name

    @property
    def size(self) -> int:
        return self.end


class Fields:
    """Reads fields in order. `part` names what is being read, for messages."""

    def __init__(self, source: InputStream, options: ReadOptions) -> None:
        self.source = source
        self.options = options
        self.part = "the header"

    def require(self, size: int) -> bool:
        """Raise if fewer than `size` bytes remain. False if that cannot be told without reading them."""
        if self.source.size is None:
            return False
        remaining = self.source.size - self.source.offset
        if size > remaining:
            cause = f"{self.part} needs {size} more bytes, but {remaining} remain"
            raise TruncatedError(f"{cause}: the file is cut short or damaged", offset=self.source.offset)
        return True

    def at_end(self) -> bool:
        return not self.source.want(1)

    def read(self, size: int) -> bytes:
        return b"".join(bytes(piece) for piece in self._pieces(size))

    def skip(self, size: int) -> None:
        if isinstance(self.source, MappedInput) and self.require(size):
            self.source.start += size
        else:
            for _ in self._pieces(size):
                pass

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack("<" + layout, self.read(struct.calcsize("<" + layout)))

    def array(self, dtype: DTypeLike, *shape: int, writable: bool = False) -> NDArray[Any]:
        """The next array: mapped where it lies if that is wanted and possible, else a copy."""
        source = self.source
        size = math.prod(shape) * np.dtype(dtype).itemsize
        present = self.require(size)
        if isinstance(source, MappedInput) and not self.options.mmap:
            source.stream.seek(source.start)
            content = np.fromfile(source.stream, np.uint8, size)
            if len(content) < size:
                raise self._cut_short()
            self.skip(size)
        elif isinstance(source, MappedInput) and not writable:
            content = np.frombuffer(source.buffer, np.uint8, size, source.start)
            self.skip(size)
        else:
            spool = self.options.spool(size if present else None)
            for piece in self._pieces(size):
                spool.add(piece)
            content = spool.finish()
        return content.view(dtype).reshape(shape)

    def entries(self, count: int, layout: int, payload_size: int = 0) -> Iterator[tuple[PackedWords, Any]]:
        """`count` entries of a `word_lists` layout, in blocks: the words, and a row of bytes for each.

        The next block overwrites the rows.
        """
        source = self.source
        limit = min(count, MOST_ENTRIES_AT_ONCE, BLOCK_SIZE // (payload_size + 1) + 1)
        payloads = np.empty((limit, payload_size), np.uint8)
        while count:
            source.start, text, offsets = split_entries(
                source.buffer, source.start, source.end, layout, min(count, limit), payloads, payload_size
            )
            words = PackedWords.from_kernel(text, offsets)
            if words:
                count -= len(words)
                yield words, payloads[: len(words)]
            elif isinstance(source, MappedInput) or not fill_entry(source, "a word"):
                raise self._cut_short(f", with {count} of its words still to come")

    def _pieces(self, size: int) -> Iterator[memoryview]:
        source = self.source
        self.require(size)
        while size:
            if not source.want(1):
                raise self._cut_short()
            count = min(size, source.available, BLOCK_SIZE)
            source.start += count
            size -= count
            piece = memoryview(source.buffer)[source.start - count : source.start]
            yield piece
            if count == BLOCK_SIZE:
                release(np.frombuffer(piece, np.uint8))

    def _cut_short(self, detail: str = "") -> TruncatedError:
        cause = f"the file ends inside {self.part}{detail}: it is cut short or damaged"
        return TruncatedError(cause, offset=self.source.offset)
