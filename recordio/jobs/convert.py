"""Converting between corpora and record files."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from ..documents import ReadSettings, Source
from ..documents.context import Context
from ..documents.cutting import MAX_SENTENCE_SIZE
from ..documents.registry import RECORDS, FormatChoice, is_records, option_names
from ..errors import OnError, UsageError
from ..records import MAX_RECORD_SIZE
from ..storage import Place, Sources, refuse_overlap
from ..streams.workers import Workers
from .destination import Destination, WriteSettings, format_chosen_in, replaced_by
from .inputs import Inputs


class Converted(NamedTuple):
    records: int
    skipped: int
    from_formats: list[str]
    to_format: str


def convert(
    source: Sources,
    destination: Place = "-",
    *,
    from_format: FormatChoice | None = None,
    to_format: FormatChoice | None = None,
    context: Context | None = None,
    message: type[Any] | str | None = None,
    descriptor_set: Place | None = None,
    encoding: str | None = None,
    compression: str | None = None,
    shard_size: int | None = None,
    overwrite: bool = False,
    on_error: OnError = "raise",
    jobs: int | None = None,
    executor: Any = None,
    max_record_size: int = MAX_RECORD_SIZE,
    max_sentence_size: int = MAX_SENTENCE_SIZE,
    **options: Any,
) -> Converted:
    """Convert corpora or record files into one output. Other keywords are the formats' options.

    `from_format` defaults to what each input's content says. `to_format` defaults to what the destination's
    name says, or else to the opposite of the input: records for a corpus, and text for records.
    With a `context`, `source` names its inputs. `message` is the payloads' class, or its name in `descriptor_set`.
    An `executor`, such as a Dask client, gets one task for each shard of the destination.
    """
    inputs = Inputs.of(
        source,
        from_format=from_format,
        context=context,
        message=message,
        descriptor_set=descriptor_set,
        encoding=encoding,
        on_error=on_error,
        max_record_size=max_record_size,
        max_sentence_size=max_sentence_size,
        **options,
    )
    writing = WriteSettings(to_format, {}, compression, jobs, shard_size, overwrite)
    if executor is None:
        return convert_inputs(inputs, destination, writing)
    from .cluster import convert_on

    return convert_on(executor, inputs, destination, writing)


def convert_inputs(inputs: Inputs, place: Place, writing: WriteSettings) -> Converted:
    refuse_overlap(inputs.all_read, replaced_by(place, writing))
    settings = inputs.settings
    to_format = format_chosen_in(place, writing)
    writing = share_options(inputs, to_format, writing)
    sources: Iterator[Source] = (source for source in inputs if not source.is_empty)
    # With records, these describe the output.
    if settings.message is not None or "columns" in inputs.settings.options:
        first = list(islice(sources, 1))
        sources = chain(first, sources)
        if first and first[0].format is None:
            to_format = to_format or ("columns" if settings.message is None else "jsonl")
            _, options = _divide_options(settings._replace(format=RECORDS), to_format)
            writing = writing._replace(format=to_format, options=options)
    from_formats: dict[str, None] = {}
    destination = Destination(place, writing, inputs.on_error)
    with destination, Workers(writing.jobs) as workers:
        for source in sources:
            from_formats[source.format_name] = None
            destination.expect(source)
            pause = destination.flush if destination.holds_back else None
            source.process(destination.prepare, destination.write, workers, pause)
    return Converted(destination.count, inputs.skipped, list(from_formats), destination.format_name)


def share_options(inputs: Inputs, to_format: FormatChoice | None, writing: WriteSettings) -> WriteSettings:
    """Move the options that are for the output's format from `inputs` to `writing`."""
    read_options, write_options = _divide_options(inputs.settings, to_format)
    inputs.settings = inputs.settings._replace(
        options=read_options,
        shared_options=tuple(item for item in write_options.items() if item[0] != "columns"),
    )
    return writing._replace(options=write_options)


def _divide_options(
    settings: ReadSettings, to_format: FormatChoice | None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Each option goes to the formats that have it. A format yet to be recognised gets those that remain.

    `columns` describes a corpus that is read, unless the output's format is `columns` itself.
    """
    options, from_format = settings.options, settings.format
    readable, writable = option_names(from_format), option_names(to_format)
    if to_format != "columns" and not is_records(from_format):
        writable -= {"columns"}
    if from_format is None:
        readable = options.keys() - writable
    for name in options.keys() - readable - writable:
        known = ", ".join(sorted(readable | writable)) or "none"
        raise UsageError(f"there is no option {name!r}; these formats have {known}")
    message = {"message": settings.message} if settings.message and "message" in writable else {}
    return (
        {name: options[name] for name in readable & options.keys()},
        {name: options[name] for name in writable & options.keys()} | message,
    )
