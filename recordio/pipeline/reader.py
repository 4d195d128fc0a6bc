"""Reading a corpus sentence by sentence."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from ..documents.columns import ColumnFormat
from ..documents.context import Context, named_inputs
from ..documents.cutting import MAX_SENTENCE_SIZE
from ..documents.registry import FormatChoice, is_records, make_format, option_names
from ..documents.source import ReadSettings, Source
from ..errors import FormatError, OnError, RecordioError
from ..records.messages import message_class, parse_messages
from ..records.reader import Reader
from ..storage import Place, Places
from ..streams.encoding import check_encoding


class TextReader(Reader[Any]):
    """The messages of corpora, plain or compressed: Sentences, in most formats.

    `format` defaults to what the content and name say. With a `context`, `source` names its inputs. Other keywords
    are the format's options.
    """

    def __init__(
        self,
        source: Places,
        format: FormatChoice | None = None,
        *,
        context: Context | None = None,
        encoding: str | None = None,
        on_error: OnError = "raise",
        max_sentence_size: int = MAX_SENTENCE_SIZE,
        **options: Any,
    ) -> None:
        check_encoding(encoding)
        if context is not None:
            source, format, options = named_inputs(context, source, format, options)
        # Any format gives dicts, whether or not it has the option.
        message = dict if options.get("message") in (dict, "dict") else None
        if message and (format is None or "message" not in option_names(format)):
            del options["message"]
        if format is not None and not is_records(format):
            format, options = make_format(format, options), {}
        self._settings = ReadSettings(
            format, options, encoding, on_error, max_sentence_size=max_sentence_size, message=message
        )
        super().__init__(source, on_error)

    def _read(self, place: Place) -> Iterator[Iterable[Any] | RecordioError]:
        with Source(place, self._settings) as source:
            if source.holds_records and not source.is_empty:
                raise FormatError("this is a TFRecord file, which ProtoRecordReader reads", source.name)
            message = message_class(source.message)
            for block in source.blocks():
                if isinstance(block, RecordioError):
                    yield block
                elif isinstance(source.format, ColumnFormat) and source.message is None:
                    yield map(message.FromString, block.payloads())  # its kernel makes only valid Sentences
                else:
                    yield parse_messages(block, message, self._on_error_in_batch)
