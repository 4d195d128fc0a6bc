"""Writing: compression, and an output that is whole or not there."""

import contextlib
import os
import weakref
from collections.abc import Callable, Iterator
from typing import Self

from ..errors import UsageError, warn
from .compression import Codec, choose_codec
from .input import with_name
from .sinks import Sink, open_sink
from .sources import Place, name_of

# (data, start, size): the first place at least `size` past `start` where a member may end, or len(data)
Boundary = Callable[[bytes | memoryview, int, int], int]


def anywhere(data: bytes | memoryview, start: int, size: int) -> int:
    return min(start + size, len(data))


class Output:
    """One output. `close` completes it; `abort`, or an exception in a `with` block, leaves the old file.

    `compression` defaults to what the name says. `failure_mark` is written after a failure to an output that
    cannot be undone, so that whoever reads it fails too. File objects are flushed, never closed.
    """

    def __init__(
        self,
        place: Place,
        compression: str | None = None,
        *,
        append: bool = False,
        boundary: Boundary = anywhere,
        failure_mark: bytes = b"",
    ) -> None:
        self.name = name_of(place)
        # A file object's name says nothing: gzip.open("a.gz") compresses by itself.
        codec = choose_codec(compression, self.name if isinstance(place, str | os.PathLike) else "")
        self.compression = codec and codec.name
        self._encoder = _Members(codec, boundary) if codec else None
        self._failure_mark = failure_mark
        try:
            self.sink = open_sink(place, append)
        except OSError as error:
            raise with_name(error, self.name) from None
        self._finished = False
        self._unclosed = weakref.finalize(self, _abandon, self.sink, self.name, os.getpid())

    @property
    def closed(self) -> bool:
        return not self._unclosed.alive

    def write(self, data: bytes | memoryview) -> None:
        """Write `data`, which must end at a boundary. There is no buffer, so write large pieces."""
        with self._writing():
            for piece in self._encoder.add(data) if self._encoder else (data,):
                self.sink.write(piece)

    def flush(self) -> None:
        """Pass everything on to a reader at the other end of a pipe."""
        if not self.sink.can_undo:
            with self._writing():
                if self._encoder:
                    self.sink.write(self._encoder.end_member())
                self.sink.flush()

    def finish(self) -> None:
        """The first half of `close`: all is on disk, but not yet under its name."""
        if not self._finished:
            with self._writing():
                if self._encoder:
                    self.sink.write(self._encoder.end_stream())
                self.sink.finish()
            self._finished = True

    def close(self) -> None:
        if not self.closed:
            self.finish()
            with self._writing():
                self.sink.publish()
            self._unclosed.detach()

    def abort(self) -> None:
        if not self._unclosed.detach():
            return
        with contextlib.suppress(OSError, ValueError):  # the first failure is the one to report
            if not self.sink.can_undo and not self._finished:
                self.sink.write(
                    self._encoder.end_badly(self._failure_mark) if self._encoder else self._failure_mark
                )
                self.sink.flush()
        self.sink.discard()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is None:
            self.close()
        else:
            self.abort()

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        if self.closed:
            raise UsageError("this output is closed", self.name)
        try:
            yield
        except BaseException as error:
            self.abort()
            if isinstance(error, OSError):
                raise with_name(error, self.name) from None
            raise


def _abandon(sink: Sink, name: str, process: int) -> None:
    if os.getpid() == process:  # a forked child must leave its parent's file alone
        warn(f"{name} was not completed, as its writer was never closed; use `with`, or call close()")
        sink.discard()


class _Members:
    """Cuts a stream into members and compresses them. The cuts do not depend on the sizes of the writes."""

    def __init__(self, codec: Codec, boundary: Boundary) -> None:
        self._codec = codec
        self._boundary = boundary
        self._single = None if codec.member_size else codec.create()
        self._size = codec.member_size or 1 << 18
        self._pending = bytearray()
        self._started = False

    def add(self, data: bytes | memoryview) -> Iterator[bytes]:
        start = 0
        while start < len(data):
            end = self._boundary(data, start, self._size - len(self._pending))
            self._pending += memoryview(data)[start:end]
            start = end
            if len(self._pending) >= self._size:
                yield self.end_member()

    def end_member(self) -> bytes:
        content, self._pending = memoryview(self._pending), bytearray()
        if self._single is not None:
            return self._single.compress(content)
        self._started |= bool(content)
        return self._compress(content) if content else b""

    def end_stream(self) -> bytes:
        last = self.end_member()
        if self._single is not None:
            return last + self._single.flush()
        return last if self._started else self._compress(memoryview(b""))

    def end_badly(self, mark: bytes) -> bytes:
        """All that is pending and `mark`, in a stream that is cut short, which every decompressor notices."""
        self._pending += mark
        self._started = False
        return self.end_stream()[:-1]

    def _compress(self, content: memoryview) -> bytes:
        compressor = self._codec.create()
        return compressor.compress(content) + compressor.flush()
