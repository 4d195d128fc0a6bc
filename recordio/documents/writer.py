"""Writing a corpus sentence by sentence."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..errors import UsageError, raise_error
from ..kernels.memory import Fault
from ..kernels.renderer import Renderer
from ..records import RecordBlock
from ..records.messages import Serializer, message_class
from ..records.writer import BUFFER_SIZE, Writer
from ..streams import Place, name_of
from ..streams.sharded_output import shards_to_write
from .context import Context, named_output
from .faults import writing_error
from .format import DocumentFormat, Rendered
from .kernel_format import KernelFormat
from .registry import FormatChoice, is_records, make_format
from .target import TextTarget, format_of_name

if TYPE_CHECKING:
    from google.protobuf.message import Message


class TextWriter(Writer):
    """Writes messages as a corpus. One that the format cannot hold raises at its `write`, and is left out.

    `format` defaults to what the name says, or else CoNLL-U. With a `context`, `destination` names one of its
    inputs. Other keywords are the format's options.
    """

    def __init__(
        self,
        destination: Place,
        format: FormatChoice | None = None,
        *,
        context: Context | None = None,
        compression: str | None = None,
        encoding: str | None = None,
        **options: Any,
    ) -> None:
        if context is not None:
            (destination,), format, options = named_output(context, destination, format, options)
        choice = (
            format
            or format_of_name(name_of(destination))
            or ("columns" if "columns" in options else "conllu")
        )
        if is_records(choice):
            raise UsageError(
                "this names a TFRecord file, which ProtoRecordWriter writes", name_of(destination)
            )
        if shards_to_write(destination, None):
            raise UsageError(
                "a shard set holds records, which ProtoRecordWriter writes", name_of(destination)
            )
        corpus_format = make_format(choice, options)
        self._serialize = _serializer(corpus_format)
        self._target = TextTarget(
            destination, corpus_format, raise_error, compression=compression, encoding=encoding
        )
        self._output = self._target.output
        self._number = 0
        self._pending: list[Rendered] = []
        self._pending_size = 0
        self._renderer: Renderer | None = None

    def write(self, message: Message) -> None:
        if self._number == 0:
            self._adopt(message)
        payload = self._serialize(message)
        self._number += 1
        if self._renderer is None:
            self._add_block(RecordBlock.of([payload], self._output.name, self._number - 1))
        else:
            try:
                self._pending_size = self._renderer.add(payload)
            except Fault as fault:
                error = writing_error(fault, self._target.format.name)
                raise error.at(self._output.name, record=self._number - 1) from None
        if self._pending_size >= BUFFER_SIZE or self._output.closed:
            self._drain()

    def close(self) -> None:
        if not self._output.closed:
            super().close()
            self._target.report_dropped()

    def _adopt(self, first: Message) -> None:
        """A format for any message takes the class of the first, unless it was given one."""
        chosen = self._target.format
        if "message" in chosen.options and chosen.message is None and hasattr(first, "DESCRIPTOR"):
            self._target.format = chosen.with_options(message=type(first))
            self._serialize = _serializer(self._target.format)

    def _add_block(self, block: RecordBlock) -> None:
        self._target.begin(block)
        chosen = self._target.format
        if isinstance(chosen, KernelFormat) and type(chosen).render_block is KernelFormat.render_block:
            self._renderer = chosen.renderer()  # a block for each message costs more than its text
        for result in self._target.render(block):
            if not isinstance(result, Rendered):
                raise result
            self._pending.append(result)
            self._pending_size += len(result.text)

    def _drain(self) -> None:
        pending, self._pending, self._pending_size = self._pending, [], 0
        if self._renderer is not None and isinstance(self._target.format, KernelFormat):
            pending.append(self._target.format.take_from(self._renderer, self._renderer.index))
            self._renderer.rewind()
        texts, sizes, dropped = zip(*pending, strict=True) if pending else ((), (), ())
        self._target.write([Rendered(b"".join(texts), sum(sizes), frozenset().union(*dropped))])


def _serializer(corpus_format: DocumentFormat) -> Serializer:
    """A kernel derives the text that it needs, in its format's own way."""
    as_given = corpus_format.verbatim or isinstance(corpus_format, KernelFormat)
    return Serializer(message_class(corpus_format.message), complete=not as_given)
