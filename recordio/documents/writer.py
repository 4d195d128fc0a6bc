"""Writing a corpus sentence by sentence."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

from ..errors import UsageError, raise_error
from ..kernels.base.memory import Fault
from ..kernels.messages.renderer import Renderer
from ..records import RecordBlock
from ..records.messages import Serializer, message_class
from ..records.writer import Writer
from ..storage import Place, name_of
from ..streams.encoding import check_encoding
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
        self._start(self._target.output)
        self._is_recoded = check_encoding(encoding) is not None
        self._number = 0
        self._held: list[Rendered] = []
        self._held_size = 0
        self._renderer: Renderer | None = None

    def write(self, message: Message) -> None:
        if self._renderer is None or self._is_recoded:
            self._in_turn(self._hold_message, message)
            size = self._held_size
        else:
            size = self._render(self._renderer, message)
        if size >= self._threshold:
            self._drain()

    def close(self) -> None:
        if not self._is_ended:
            super().close()
            self._target.report_dropped()

    def _adopt(self, first: Message) -> None:
        """A format for any message takes the class of the first, unless it was given one."""
        chosen = self._target.format
        if "message" in chosen.options and chosen.message is None and hasattr(first, "DESCRIPTOR"):
            self._target.format = chosen.with_options(message=type(first))
            self._serialize = _serializer(self._target.format)

    def _render(self, renderer: Renderer, message: Message) -> int:
        """Returns the size of the renderer's text. Its kernel holds the GIL, so threads need not take turns."""
        payload = self._serialize(message)
        self._number += 1
        try:
            return renderer.add(payload)
        except Fault as fault:
            error = writing_error(fault, self._target.format.name)
            raise error.at(self._output.name, record=self._number - 1) from None

    def _hold_message(self, message: Message) -> None:
        if self._renderer is not None:
            self._render(self._renderer, message)
            self._hold(self._take_rendered(self._renderer))
            return
        if self._number == 0:
            self._adopt(message)
        block = RecordBlock.of([self._serialize(message)], self._output.name, self._number)
        self._number += 1
        if not self._target.has_begun:
            self._target.begin(block)
        for result in self._target.render(block):
            if not isinstance(result, Rendered):
                raise result
            self._hold(result)
        chosen = self._target.format
        if isinstance(chosen, KernelFormat) and chosen.renders_as_stored:
            self._renderer = chosen.renderer()  # a block for each message costs more than its text

    def _hold(self, rendered: Rendered) -> None:
        if self._is_recoded:  # found only when the buffer is written, a fault would cost all of it
            self._target.refuse_unencodable(rendered.text, self._number - 1)
        self._held.append(rendered)
        self._held_size += len(rendered.text)

    def _take_rendered(self, renderer: Renderer) -> Rendered:
        """Other threads may be adding to it, so it is neither rewound nor asked for a count."""
        return cast(KernelFormat, self._target.format).take_from(renderer, 0)

    def _write_buffer(self) -> None:
        held, self._held, self._held_size = self._held, [], 0
        if self._renderer is not None:
            held.append(self._take_rendered(self._renderer))
        dropped = frozenset[str]().union(*(one.dropped for one in held))
        self._target.write([Rendered(b"".join(one.text for one in held), 0, dropped)])


def _serializer(corpus_format: DocumentFormat) -> Serializer:
    """A kernel derives the text that it needs, in its format's own way."""
    as_given = corpus_format.verbatim or isinstance(corpus_format, KernelFormat)
    return Serializer(message_class(corpus_format.message), complete=not as_given)
