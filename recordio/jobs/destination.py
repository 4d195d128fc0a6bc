"""Where a job's records go: a record file, or a corpus in a format that is given, named or implied."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple, Self

from ..documents import DocumentFormat, Rendered, Source
from ..documents.output_format import chosen_format, output_format
from ..documents.registry import RECORDS, FormatChoice, is_records, make_format
from ..documents.target import TextTarget
from ..errors import ErrorHandler, RecordioError, UsageError
from ..records import RecordBlock
from ..records.output import open_record_output
from ..storage import Place
from ..storage.shards import existing_shards
from ..storage.sinks import is_terminal
from ..streams import Output
from ..streams.compression import choose_codec
from ..streams.sharded_output import ShardedOutput, shards_to_write
from .inputs import Inputs
from .lines import Lines

Prepared = RecordBlock | list[Rendered | RecordioError]


class WriteSettings(NamedTuple):
    format: FormatChoice | None = None
    options: Mapping[str, Any] = MappingProxyType({})
    compression: str | None = None
    jobs: int | None = 1
    shard_size: int | None = None
    overwrite: bool = False


def replaced_by(place: Place, settings: WriteSettings) -> list[Place]:
    """What writing to `place` would replace."""
    shards = shards_to_write(place, settings.shard_size)
    return [place] if shards is None else [*existing_shards(shards)]


def format_chosen_in(place: Place, settings: WriteSettings, like: Place | None = None) -> FormatChoice | None:
    is_sharded = shards_to_write(place, settings.shard_size) is not None
    return chosen_format(place, settings.format, is_sharded=is_sharded, like=like)


def _refuse_terminal(place: Place) -> None:
    if is_terminal(place):
        raise UsageError("this output is binary, and would go to the terminal; add `-o FILE` or `> FILE`")


class Destination:
    """Call `expect` for each input. `prepare` may then run in any thread; `write` takes its results in order.

    The output opens once its format is known: from the settings or name, the first input, or the first records.
    """

    def __init__(
        self, place: Place, settings: WriteSettings, on_error: ErrorHandler, like: Place | None = None
    ) -> None:
        if choose_codec(settings.compression, "") is not None:
            _refuse_terminal(place)
        self._place = place
        self._settings = settings
        self._on_error = on_error
        self._like = like
        self._choice = format_chosen_in(place, settings, like)
        self._input_format: DocumentFormat | None = None
        self._output: Output | ShardedOutput | None = None
        self._text: TextTarget | None = None
        self._is_ready = self._has_met_input = False
        self._record_count = 0
        if self._choice is not None:
            self._open(self._choice)

    @property
    def format_name(self) -> str:
        return self._text.format.name if self._text else RECORDS

    @property
    def count(self) -> int:
        return self._text.count if self._text else self._record_count

    @property
    def holds_back(self) -> bool:
        return self._output is None or self._output.holds_back

    def expect(self, source: Source) -> None:
        """With no format chosen, the first input decides."""
        if not self._has_met_input and not source.is_empty:
            self._input_format, self._has_met_input = source.format, True

    def expect_like(self, source: Source) -> None:
        """Instead of `expect`: with no format chosen, keep that of the first input."""
        if not source.is_empty and not self._has_met_input:
            self.expect(source)
            if source.format is not None and self._output is None:
                self._decide(RecordBlock.of([]))
            self._move_lines_of(source.format)

    def blocks_from(self, inputs: Inputs, source: Source) -> Iterator[RecordBlock]:
        """After `expect_like`: what to `write`, in any order."""
        if self._text is not None and isinstance(self._text.format, Lines):
            return self._text.format.blocks_of(source, inputs.on_error)
        return inputs.blocks_of(source)

    def prepare(self, block: RecordBlock) -> Prepared:
        text = self._text if self._is_ready else None
        if text is None or not text.format.threaded or text.format.renders_in_order:
            return block
        return list(text.render(block))

    def write(self, prepared: Prepared) -> None:
        if isinstance(prepared, RecordBlock) and not self._is_ready:  # the first records settle the layout
            self._begin(prepared)
        if self._text is not None:
            self._text.write(self._text.render(prepared) if isinstance(prepared, RecordBlock) else prepared)
        elif self._output is not None and isinstance(prepared, RecordBlock):
            self._output.write(prepared.data)
            self._record_count += prepared.count

    def flush(self) -> None:
        if self._output is not None:
            self._output.flush()

    def finish(self) -> None:
        """Complete the output but for giving it its name, so that several can appear together."""
        if self._output is None:
            self._open("text" if is_terminal(self._place) else RECORDS)  # with no records, all are empty
        if self._output is not None:
            self._output.finish()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is None:
            self.finish()
        if self._output is not None:
            self._output.__exit__(kind)
        if kind is None and self._text is not None:
            self._text.report_dropped()

    def _move_lines_of(self, found: DocumentFormat | None) -> None:
        is_restyled = self._settings.options.keys() - {"message"} or isinstance(self._choice, DocumentFormat)
        if (
            self._text
            and found
            and found.moves_as_lines
            and found.name == self.format_name
            and not is_restyled
        ):
            self._text.format = Lines(found)

    def _begin(self, first: RecordBlock) -> None:
        if self._output is None:
            self._decide(first)
        if self._text is not None:
            self._text.begin(first)
        self._is_ready = True

    def _decide(self, first: RecordBlock) -> None:
        self._open(
            *output_format(self._place, None, lambda: first, input_format=self._input_format, like=self._like)
        )

    def _open(self, choice: FormatChoice, is_chosen: bool = True) -> None:
        _, options, compression, jobs, shard_size, overwrite = self._settings
        if is_records(choice):
            _refuse_terminal(self._place)
            self._output = open_record_output(
                self._place, compression, shard_size=shard_size, overwrite=overwrite, jobs=jobs
            )
        else:
            corpus_format = make_format(choice, options)
            self._text = TextTarget(
                self._place,
                corpus_format,
                self._on_error,
                is_chosen=is_chosen,
                compression=compression,
                jobs=jobs,
            )
            self._output = self._text.output
