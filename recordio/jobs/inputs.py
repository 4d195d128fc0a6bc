"""Opening a job's inputs in turn, and telling how far it has come."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, Self

from ..documents import ReadSettings, Source
from ..documents.context import Context, named_inputs
from ..documents.descriptors import chosen_message
from ..documents.registry import FormatChoice
from ..errors import RecordioError, UsageError, error_handler, report_skipped
from ..forking import cached_property
from ..pipeline.shares import Share
from ..records import RecordBlock
from ..storage import Place, Sources, expand_sources
from ..storage.sources import is_path, map_places, size_of
from ..streams.input import in_turn

SETTINGS = ("encoding", "on_error", "max_record_size", "max_sentence_size")


class Inputs:
    """The inputs of one job. Another thread may read `total` and `done`, which count stored bytes."""

    def __init__(self, sources: Sources, settings: ReadSettings) -> None:
        self.places = expand_sources(sources)
        # With what an option may name, such as CTF's `secondary`. No output may replace any of them.
        self.all_read = [*self.places, *filter(is_path, settings.options.values())]
        self._report = error_handler(settings.on_error)
        self.settings = (
            settings if settings.on_error == "raise" else settings._replace(on_error=self.on_error)
        )
        self.skipped = 0
        self.finished = 0
        self._current: Source | None = None
        self._sources: Iterator[Source] | None = None  # if the first is open already

    @classmethod
    def of(
        cls,
        sources: Sources,
        options: Mapping[str, Any] | None = None,
        /,
        *,
        from_format: FormatChoice | None = None,
        context: Context | None = None,
        message: type[Any] | str | None = None,
        descriptor_set: Place | None = None,
        **keywords: Any,
    ) -> Self:
        """From a job's keywords for reading. Those that name no setting join the format's `options`."""
        for wrong, right in (("format", "from_format"), ("to", "to_format")):
            if wrong in keywords:
                raise UsageError(f"there is no keyword {wrong!r} here; a job on whole files has {right!r}")
        settings = {name: keywords.pop(name) for name in SETTINGS if name in keywords}
        keywords.update(options or {})
        if context is not None:
            sources, from_format, keywords = named_inputs(context, sources, from_format, keywords)
        message = chosen_message(message, descriptor_set)
        inputs = cls(sources, ReadSettings(from_format, keywords, message=message, **settings))
        inputs.all_read += filter(is_path, (context, descriptor_set))
        return inputs

    def __iter__(self) -> Iterator[Source]:
        sources, self._sources = self._sources, None
        return self._open_each() if sources is None else sources

    def first(self) -> Source | None:
        """The first input that is not empty. Iteration then starts with it."""
        sources = iter(self)
        source = next((source for source in sources if not source.is_empty), None)
        self._sources = chain(filter(None, [source]), sources)
        return source

    def _open_each(self) -> Iterator[Source]:
        for place in in_turn(self.places):
            with self.open(place) as source:
                yield source

    @contextlib.contextmanager
    def open(self, place: Place) -> Iterator[Source]:
        try:
            with Source(place, self.settings) as self._current:
                yield self._current
        finally:
            self.finished, self._current = self.done, None

    def on_error(self, error: RecordioError) -> None:
        self._report(error)
        self.skipped += 1

    def refuse_total_loss(self, records: int) -> None:
        """Skipping is for some bad records. If it left none, the input was most likely read in the wrong way."""
        if self.skipped and not records and self._report is report_skipped:
            raise RecordioError("every record was skipped, so there is no result; see the causes above")

    def blocks(self) -> Iterator[RecordBlock]:
        """The records of all inputs, in blocks that are not empty."""
        for source in self:
            yield from self.blocks_of(source)

    def blocks_of(self, source: Source) -> Iterator[RecordBlock]:
        for block in source.blocks():
            if isinstance(block, RecordioError):
                self.on_error(block)
            elif block.count:
                yield block

    @property
    def total(self) -> int | None:
        current = self._current
        if len(self.places) == 1 and current is not None:
            return current.input.file.size
        return self._size_of_all

    @cached_property
    def _size_of_all(self) -> int | None:
        sizes = map_places(size_of, self.places)
        return None if None in sizes else sum(filter(None, sizes))

    @property
    def done(self) -> int:
        current = self._current
        return self.finished + (current.done if current else 0)


class ShareInputs(Inputs):
    """The inputs of one task on an executor."""

    def __init__(self, share: Share, settings: ReadSettings) -> None:
        self.faults: list[RecordioError] = []  # those that were skipped, for the client to report
        is_skipping = settings.on_error != "raise"
        super().__init__([], settings._replace(on_error=self.faults.append) if is_skipping else settings)
        self._share = share

    def refuse_total_loss(self, records: int) -> None:
        """Other shares may have some."""

    def _open_each(self) -> Iterator[Source]:
        for file in self._share:
            with file.open(self.settings) as source:
                yield source
