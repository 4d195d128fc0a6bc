"""Writing records one by one, as bytes or as messages."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..documents.output_format import chosen_format
from ..documents.registry import RECORDS
from ..errors import UsageError
from ..kernels.records.framer import Framer
from ..kernels.records.framing import add_record, frame_around
from ..records.messages import Serializer, kind_of_class, message_class
from ..records.output import check_appended_kind, open_record_output
from ..records.scanner import MAX_RECORD_SIZE, too_large
from ..records.writer import BUFFER_SIZE, Writer
from ..storage import Place
from ..streams import Output
from ..streams.sharded_output import shards_to_write

if TYPE_CHECKING:
    from google.protobuf.message import Message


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
        chosen_format(destination, RECORDS, is_sharded=shards_to_write(destination, shard_size) is not None)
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
