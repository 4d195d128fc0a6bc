"""Converting between corpora and record files."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..documents import DocumentFormat, ReadSettings
from ..documents.cutting import MAX_SENTENCE_SIZE
from ..documents.registry import FormatChoice, find_format, is_records
from ..documents.target import format_of_name
from ..errors import OnError, RecordioError, UsageError, error_handler
from ..records import MAX_RECORD_SIZE
from ..streams import Place, Sources, name_of, refuse_overlap
from ..streams.workers import Workers
from .destination import Destination, WriteSettings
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
    encoding: str | None = None,
    compression: str | None = None,
    on_error: OnError = "raise",
    jobs: int | None = None,
    max_record_size: int = MAX_RECORD_SIZE,
    max_sentence_size: int = MAX_SENTENCE_SIZE,
    **options: Any,
) -> Converted:
    """Convert corpora or record files into one output. Other keywords are the formats' options.

    `from_format` defaults to what each input's content says. `to_format` defaults to what the destination's
    name says, or else to the opposite of the input: records for a corpus, and text for records.
    """
    reading = ReadSettings(from_format, options, encoding, on_error, max_record_size, max_sentence_size)
    return convert_inputs(
        Inputs(source, reading), destination, WriteSettings(to_format, {}, compression, jobs)
    )


def convert_inputs(inputs: Inputs, place: Place, writing: WriteSettings) -> Converted:
    refuse_overlap(inputs.places, [place])
    report = error_handler(inputs.settings.on_error)
    skipped = 0

    def on_error(error: RecordioError) -> None:
        nonlocal skipped
        report(error)
        skipped += 1

    to_format = writing.format or format_of_name(name_of(place))
    read_options, write_options = _share_options(inputs.settings.options, inputs.settings.format, to_format)
    inputs.settings = inputs.settings._replace(options=read_options)
    if inputs.settings.on_error != "raise":
        inputs.settings = inputs.settings._replace(on_error=on_error)
    from_formats: dict[str, None] = {}
    destination = Destination(place, writing._replace(options=write_options), on_error)
    with destination, Workers(writing.jobs) as workers:
        for source in inputs:
            if not source.is_empty:
                from_formats[source.format_name] = None
                destination.expect(records=source.format is not None)
                pause = destination.flush if destination.holds_back else None
                source.process(destination.prepare, destination.write, workers, pause)
    return Converted(destination.count, skipped, list(from_formats), destination.format_name)


def _share_options(
    options: Mapping[str, Any], from_format: FormatChoice | None, to_format: FormatChoice | None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Each option goes to the formats that have it. A format yet to be recognised gets those that remain."""
    readable, writable = _option_names(from_format), _option_names(to_format)
    if from_format is None:
        readable = options.keys() - writable
    for name in options.keys() - readable - writable:
        known = ", ".join(sorted(readable | writable)) or "none"
        raise UsageError(f"there is no option {name!r}; these formats have {known}")
    return tuple({name: options[name] for name in names & options.keys()} for names in (readable, writable))  # type: ignore[return-value]


def _option_names(choice: FormatChoice | None) -> set[str]:
    if choice is None or is_records(choice) or isinstance(choice, DocumentFormat):
        return set()
    return set((find_format(choice) if isinstance(choice, str) else choice).options)
