"""Writing records one by one."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..errors import RecordioError, UsageError
from ..kernels.records.framer import Framer
from ..kernels.records.framing import add_record, frame_around
from ..storage import Place
from ..storage.posix import after_fork
from ..streams import Output
from ..streams.completion import Completable
from .messages import Serializer, kind_of_class, message_class
from .output import check_appended_kind, open_record_output
from .scanner import MAX_RECORD_SIZE, too_large

if TYPE_CHECKING:
    from google.protobuf.message import Message

    from ..streams.sharded_output import ShardedOutput

BUFFER_SIZE = 1 << 18


class Writer(Completable):
    """What all writers share.

    The file appears when `close` is called or the `with` block ends; after a failure it does not.
    """

    def _start(self, output: Output | ShardedOutput) -> None:
        self._output = output
        self._threshold = (
            BUFFER_SIZE  # at 0, each write goes to the output at once, which raises if it is closed
        )
        self._lock = threading.RLock()
        self._is_inherited = self._is_ended = False
        _writers.add(self)

    def flush(self) -> None:
        """Pass what has been written on to a pipe or file object."""
        self._drain()
        self._in_turn(self._output.flush)

    def close(self) -> None:
        with self._lock:
            if not self._end():
                return
            if self._output.closed:
                raise RecordioError("an earlier write failed, so this was not completed", self._output.name)
            with self._output:
                self._drain()

    def abort(self) -> None:
        """Leave the old file as it was. A pipe gets what was written, and a mark that makes its reader raise."""
        with self._lock:
            if not self._end():
                return
            try:
                if not self._output.closed and not self._output.can_undo:
                    self._drain()
            finally:
                self._output.abort()

    def _end(self) -> bool:
        """Whether it falls to this call to end the output."""
        is_first = not self._is_ended
        self._is_ended, self._threshold = True, 0
        return is_first

    def _in_turn(self, step: Callable[..., object], *arguments: Any) -> None:
        """Run a step that uses the output, in one thread at a time."""
        if self._is_inherited:
            raise UsageError("this writer belongs to the parent process; open one in each", self._output.name)
        with self._lock:
            try:
                step(*arguments)
            except BaseException:
                if self._output.closed:
                    self._threshold = 0
                raise

    def _drain(self) -> None:
        self._in_turn(self._write_buffer)

    def _write_buffer(self) -> None:
        raise NotImplementedError


_writers: weakref.WeakSet[Writer] = weakref.WeakSet()


def _leave_writers_to_parent() -> None:
    """Disable the writers in a forked child: what it wrote would be lost, and its exit would remove the file."""
    for writer in _writers:
        writer._lock, writer._is_inherited = threading.RLock(), True
        writer._end()


after_fork(_leave_writers_to_parent)


class _FramingWriter(Writer, Framer):
    """Frames payloads into a buffer, and writes that out when it is full."""

    def __init__(
        self,
        destination: Place,
        *,
        compression: str | None = None,
        append: bool = False,
        shard_size: int | None = None,
        overwrite: bool = False,
        max_record_size: int = MAX_RECORD_SIZE,
    ) -> None:
        super().__init__(BUFFER_SIZE, min(BUFFER_SIZE, max_record_size))
        output = open_record_output(
            destination,
            compression,
            append=append,
            shard_size=shard_size,
            overwrite=overwrite,
            max_record_size=max_record_size,
        )
        self._start(output)
        self._limit = max_record_size

    def _add_unusual(self, payload: Any) -> None:
        try:
            view = memoryview(payload)
        except TypeError:
            raise UsageError(f"a record is bytes, not {type(payload).__name__}; encode it first") from None
        if view.nbytes > self._limit:
            raise too_large(view.nbytes, self._limit).at(self._output.name)
        if view.nbytes <= BUFFER_SIZE:
            self._add(view.tobytes())
        elif isinstance(self._output, Output) and self._output.compression is None and view.c_contiguous:
            self._in_turn(self._write_uncopied, view.cast("B"))
        else:
            add_record(self._records, payload)
            self._drain()

    def _write_uncopied(self, payload: memoryview) -> None:
        header, checksum = frame_around(payload)
        try:
            for piece in (self._records.take() + header, payload, checksum):
                self._output.write(piece)
        except BaseException:  # nothing may follow half a record
            self._output.abort()
            raise

    def _write_buffer(self) -> None:
        self._output.write(self._take())


class RecordWriter(_FramingWriter):
    """Writes payloads to a TFRecord file or a shard set. `compression` defaults to what the name says."""

    write = Framer._add


class ProtoRecordWriter(_FramingWriter):
    """Writes messages to a TFRecord file: Sentences, unless `message` is another class."""

    def __init__(
        self,
        destination: Place,
        message: type[Message] | None = None,
        *,
        compression: str | None = None,
        append: bool = False,
        shard_size: int | None = None,
        overwrite: bool = False,
        max_record_size: int = MAX_RECORD_SIZE,
    ) -> None:
        self.message = message_class(message)
        self._serialize = Serializer(self.message)
        if append:
            check_appended_kind(destination, kind_of_class(self.message), max_record_size)
        super().__init__(
            destination,
            compression=compression,
            append=append,
            shard_size=shard_size,
            overwrite=overwrite,
            max_record_size=max_record_size,
        )

    def write(self, message: Message) -> None:
        self._add(self._serialize(message))
