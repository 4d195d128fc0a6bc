"""Writing a job's records to a file or a shard set, in a format that has been settled."""

from collections.abc import Callable, Mapping
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

from ..documents import BinaryFormat, Rendered, Source, TFRecord
from ..documents.binary_output import BinaryOutput, open_binary_output
from ..documents.registry import RECORDS, FormatChoice, make_format
from ..documents.target import TextTarget
from ..errors import ErrorHandler, RecordioError, UsageError
from ..pipeline.progress import ContentScale
from ..records import RecordBlock
from ..records.output import open_record_output
from ..storage import Place
from ..storage.shards import existing_shards
from ..storage.sinks import is_terminal
from ..storage.sources import map_places, size_of
from ..streams import Output
from ..streams.completion import Completable
from ..streams.sharded_output import ShardedOutput, shards_to_write
from .inputs import Inputs

SMALL_WRITE = 1 << 17  # smaller blocks, as small files give, are joined

Prepared = RecordBlock | list[Rendered | RecordioError]


class WriteSettings(NamedTuple):
    format: FormatChoice | None = None
    options: Mapping[str, Any] = MappingProxyType({})
    compression: str | None = None
    jobs: int | None = 1
    shard_size: int | None = None
    overwrite: bool = False
    is_chosen: bool = True  # by the user, who thereby agrees to lose what the format has no place for


class Converted(NamedTuple):
    records: int
    skipped: int
    from_formats: list[str]
    to_format: str


def replaced_by(place: Place, settings: WriteSettings) -> list[Place]:
    """What writing to `place` would replace."""
    shards = shards_to_write(place, settings.shard_size)
    return [place] if shards is None else [*existing_shards(shards)]


def refuse_terminal(place: Place) -> None:
    if is_terminal(place):
        raise UsageError("this output is binary, and would go to the terminal; add `-o FILE` or `> FILE`")


class Destination(Completable):
    """One output of any format. `prepare` may run in any thread; `write` takes blocks or its results, in order."""

    def __init__(self, place: Place, settings: WriteSettings, on_error: ErrorHandler) -> None:
        choice, options, compression, jobs, shard_size, overwrite, is_chosen = settings
        self.format = make_format(choice or RECORDS, options)
        self.output: Output | ShardedOutput | BinaryOutput
        self._jobs = jobs
        self._text: TextTarget | None = None
        self._records = self._held_size = 0
        self._held: list[bytes] = []
        if isinstance(self.format, TFRecord | BinaryFormat):
            refuse_terminal(place)
            binary = (
                partial(open_binary_output, self.format) if isinstance(self.format, BinaryFormat) else None
            )
            self.output = (binary or open_record_output)(
                place, compression, shard_size=shard_size, overwrite=overwrite, jobs=jobs
            )
        else:
            self._text = TextTarget(
                place, self.format, on_error, is_chosen=is_chosen, compression=compression, jobs=jobs
            )
            self.output = self._text.output

    @property
    def count(self) -> int:
        return self._text.count if self._text else self._records

    def write_all(self, inputs: Inputs) -> Converted:
        """Read, convert and write all of `inputs`, on the engine."""
        from_formats: dict[str, None] = {}
        pause = self.output.flush if self.output.holds_back else None
        sizes = map_places(size_of, inputs.places) if isinstance(self.output, ShardedOutput) else [None]
        scale = None if None in sizes else ContentScale(inputs.places, [size or 0 for size in sizes])

        def work_for(source: Source) -> Callable[[RecordBlock], Prepared]:
            nonlocal scale
            from_formats[source.format.name] = None
            scale = scale if source.knows_progress else None
            return self.prepare

        def advance(done: int) -> None:
            self.advance(scale.share_before(done) if scale else None)

        inputs.process(work_for, self.write, self._jobs, pause=pause, advance=advance)
        inputs.refuse_total_loss(self.count)
        return Converted(self.count, inputs.skipped, list(from_formats), self.format.name)

    def advance(self, progress: float | None) -> None:
        """Say what share of all will be there after the next `write`. Shards then need no temporary file."""
        if isinstance(self.output, ShardedOutput):
            self.output.progress = progress

    def prepare(self, block: RecordBlock) -> Prepared:
        text = self._text
        if text is None or not text.has_begun or not text.format.thread_safe or text.format.renders_in_order:
            return block
        return list(text.render(block))

    def write(self, prepared: Prepared) -> None:
        if self._text is None:
            assert isinstance(prepared, RecordBlock)
            self._held.append(prepared.data)
            self._held_size += len(prepared.data)
            self._records += prepared.count
            if self._held_size >= SMALL_WRITE or not self.output.can_undo:  # a pipe's reader may be waiting
                self._write_held()
        elif isinstance(prepared, RecordBlock):
            if not self._text.has_begun:  # the first records settle the layout
                self._text.begin(prepared)
            self._text.write(self._text.render(prepared))
        else:
            self._text.write(prepared)

    def finish(self) -> None:
        """Complete the output but for giving it its name, so that several can appear together."""
        self._write_held()
        self.output.finish()

    def close(self) -> None:
        self._write_held()
        self.output.close()
        if self._text is not None:
            self._text.report_dropped()

    def abort(self) -> None:
        self.output.abort()

    def _write_held(self) -> None:
        held, self._held, self._held_size = self._held, [], 0
        if held:
            self.output.write(b"".join(held))
