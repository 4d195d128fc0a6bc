"""Compressing a stream as a series of members, whose cuts depend on its content alone."""

from collections.abc import Callable
from functools import partial

from .compression import Codec
from .workers import Workers

# (data, start, size): the first place at least `size` past `start` where a member may end, or len(data)
Boundary = Callable[[bytes | memoryview, int, int], int]

STEP_SIZE = 1 << 18  # how much a codec without members is fed at a time
TASK_SIZE = 1 << 19  # small members go to a thread together


def anywhere(data: bytes | memoryview, start: int, size: int) -> int:
    return min(start + size, len(data))


class MemberWriter:
    def __init__(
        self, emit: Callable[[bytes], None], codec: Codec, boundary: Boundary, jobs: int | None
    ) -> None:
        self._emit = emit
        self._codec = codec
        self._boundary = boundary
        self._single = None if codec.member_size else codec.create()
        self._size = codec.member_size or STEP_SIZE
        self._workers = Workers(jobs if codec.member_size else 1)
        self._open = bytearray()
        self._full: list[bytearray] = []
        self._is_empty = True

    def write(self, data: bytes | memoryview) -> None:
        start = 0
        while start < len(data):
            end = self._boundary(data, start, self._size - len(self._open))
            self._open += memoryview(data)[start:end]
            start = end
            if len(self._open) >= self._size:
                self._end_member()

    def flush(self) -> None:
        if self._open:
            self._end_member()
        self._submit()
        self._workers.drain()

    def finish(self) -> None:
        if self._is_empty:  # a file of no bytes is no valid compressed file
            self._end_member()
        self.flush()
        if self._single is not None:
            self._emit(self._single.flush())
        self.close()

    def break_off(self, mark: bytes) -> None:
        """End with `mark`, in a stream that is cut short, which every decompressor notices."""
        self.flush()
        last = self._single or self._codec.create()
        self._emit((last.compress(mark) + last.flush())[:-1])

    def close(self) -> None:
        self._workers.close()

    def _end_member(self) -> None:
        self._full.append(self._open)
        self._open = bytearray()
        self._is_empty = False
        if len(self._full) * self._size >= TASK_SIZE:
            self._submit()

    def _submit(self) -> None:
        members, self._full = self._full, []
        if members:
            self._workers.submit(partial(self._compress, members), self._emit, sum(map(len, members)))

    def _compress(self, members: list[bytearray]) -> bytes:
        pieces = []
        for member in members:
            compressor = self._single or self._codec.create()
            pieces.append(compressor.compress(memoryview(member)))
            if self._single is None:
                pieces.append(compressor.flush())
        return b"".join(pieces)
