"""Writing records one by one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..errors import FormatError, UsageError
from ..kernels.framing import add_record
from ..kernels.memory import Buffer
from ..streams import Output, Place
from ..streams.completion import Completable
from .messages import Serializer, message_class
from .output import open_record_output
from .scanner import MAX_RECORD_SIZE

if TYPE_CHECKING:
    from google.protobuf.message import Message

BUFFER_SIZE = 1 << 18


class Writer(Completable):
    """The file appears when `close` is called or the `with` block ends; after a failure it does not."""

    _output: Output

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


class _FramingWriter(Writer):
    def __init__(
        self,
        destination: Place,
        *,
        compression: str | None = None,
        append: bool = False,
        max_record_size: int = MAX_RECORD_SIZE,
    ) -> None:
        self._output = open_record_output(
            destination, compression, append=append, max_record_size=max_record_size
        )
        self._records = Buffer()
        self._limit = max_record_size
        self._threshold = BUFFER_SIZE

    def close(self) -> None:
        self._threshold = 0  # a later write goes straight to the closed output, which raises
        super().close()

    def abort(self) -> None:
        self._threshold = 0
        super().abort()

    def _add(self, payload: bytes | bytearray | memoryview) -> None:
        if len(payload) > self._limit:
            cause = f"the record has {len(payload)} bytes; raise max_record_size from {self._limit}"
            raise FormatError(cause, self._output.name)
        try:
            size = add_record(self._records, payload)
        except TypeError:
            raise UsageError(f"a record is bytes, not {type(payload).__name__}; encode it first") from None
        if size >= self._threshold:
            self._drain()

    def _drain(self) -> None:
        self._output.write(self._records.take())


class RecordWriter(_FramingWriter):
    """Writes payloads to a TFRecord file. `compression` defaults to what the file's name says."""

    write = _FramingWriter._add


class ProtoRecordWriter(_FramingWriter):
    """Writes messages to a TFRecord file: Sentences, unless `message` is another class."""

    def __init__(
        self,
        destination: Place,
        message: type[Message] | None = None,
        *,
        compression: str | None = None,
        append: bool = False,
        max_record_size: int = MAX_RECORD_SIZE,
    ) -> None:
        self.message = message_class(message)
        self._serialize = Serializer(self.message)
        super().__init__(destination, compression=compression, append=append, max_record_size=max_record_size)

    def write(self, message: Message) -> None:
        self._add(self._serialize(message))
