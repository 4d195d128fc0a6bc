"""Writing records one by one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..errors import FormatError, UsageError
from ..kernels.framer import Framer
from ..kernels.framing import add_record, frame_around
from ..streams import Output, Place
from ..streams.completion import Completable
from .messages import Serializer, message_class
from .output import open_record_output
from .scanner import MAX_RECORD_SIZE

if TYPE_CHECKING:
    from google.protobuf.message import Message

    from ..streams.sharded_output import ShardedOutput

BUFFER_SIZE = 1 << 18


class Writer(Completable):
    """The file appears when `close` is called or the `with` block ends; after a failure it does not."""

    _output: Output | ShardedOutput

    def flush(self) -> None:
        """Pass what has been written on to a pipe or file object."""
        self._drain()
        self._output.flush()

    def close(self) -> None:
        if not self._output.closed:
            with self._output:
                self._drain()

    def abort(self) -> None:
        """Leave the old file as it was. A pipe gets what was written, and a mark that makes its reader raise."""
        try:
            if not self._output.closed and not self._output.can_undo:
                self._drain()
        finally:
            self._output.abort()

    def _drain(self) -> None:
        raise NotImplementedError


class _FramingWriter(Framer, Writer):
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
        self._output = open_record_output(
            destination,
            compression,
            append=append,
            shard_size=shard_size,
            overwrite=overwrite,
            max_record_size=max_record_size,
        )
        self._limit = max_record_size

    def close(self) -> None:
        self._threshold = 0  # a later write goes straight to the closed output, which raises
        super().close()

    def abort(self) -> None:
        self._threshold = 0
        super().abort()

    def _add_unusual(self, payload: Any) -> None:
        try:
            view = memoryview(payload)
        except TypeError:
            raise UsageError(f"a record is bytes, not {type(payload).__name__}; encode it first") from None
        if view.nbytes > self._limit:
            cause = f"the record has {view.nbytes} bytes; raise max_record_size from {self._limit}"
            raise FormatError(cause, self._output.name)
        if view.nbytes <= BUFFER_SIZE:
            self._add(view.tobytes())
        elif isinstance(self._output, Output) and self._output.compression is None and view.c_contiguous:
            header, checksum = frame_around(view := view.cast("B"))
            try:
                for piece in (self._records.take() + header, view, checksum):
                    self._output.write(piece)
            except BaseException:  # nothing may follow half a record
                self._output.abort()
                raise
        else:
            add_record(self._records, payload)
            self._drain()

    def _drain(self) -> None:
        self._output.write(self._records.take())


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
