"""Building the index of a corpus.

Where each record is one message, the index has the checksum of its text. Any other format has to be run, as
only it knows how many messages a record gives; each of those gets an entry, with its record's place and the
checksum of its payload.
"""

from array import array
from collections.abc import Iterator
from functools import partial

from ..documents import DocumentFormat, ReadSettings, Source, TextBlock
from ..documents.cutting import LineStream, text_blocks
from ..errors import RecordioError
from ..index import Index
from ..index.builder import IndexBuilder
from ..kernels.survey import Survey, checksums_of
from ..records import RecordBlock
from ..streams import Input
from ..streams.ranges import RangeFile
from ..streams.workers import Workers
from .signatures import format_signature

Columns = dict[str, "array[int]"]


def index_corpus(file: RangeFile, settings: ReadSettings, jobs: int | None = 1) -> Index:
    builder = IndexBuilder(file)
    builder.columns.update(starts=array("q"), ends=array("q"), checksums=array("I"))

    def add(columns: Columns) -> None:
        builder.add(columns["checksums"], **columns)

    with Source(builder.stream(), settings) as source, Workers(jobs) as workers:
        corpus_format, limit = source.format, settings.max_sentence_size
        assert corpus_format is not None
        signature = format_signature(corpus_format, settings, file.name)
        if is_one_to_one(corpus_format):
            for block in text_blocks(source.input, corpus_format, limit):
                if block.size:
                    workers.submit(partial(_scan, corpus_format, block), add)
        else:
            for record, start, end in single_records(source.input, corpus_format, limit):
                survey = Survey(parse(corpus_format, record._replace(first=builder.count)).data, 0)
                starts, ends = (array("q", [place]) * survey.count for place in (start, end))
                add(
                    {"starts": starts, "ends": ends, "checksums": survey.checksums, "samples": survey.samples}
                )
    return builder.finish(signature)


def is_one_to_one(corpus_format: DocumentFormat) -> bool:
    return corpus_format.threaded and not corpus_format.has_own_records


def parse(corpus_format: DocumentFormat, block: TextBlock) -> RecordBlock:
    """All the messages of `block`, or its first error."""
    runs = []
    for run in corpus_format.parse_block(block):
        if isinstance(run, RecordioError):
            raise run
        runs.append(run)
    return RecordBlock(b"".join(run.data for run in runs), sum(run.count for run in runs))


def single_records(
    source: Input, corpus_format: DocumentFormat, limit: int
) -> Iterator[tuple[TextBlock, int, int]]:
    """Each record as a block of its own, with its start and end in `source`."""
    if corpus_format.has_own_records:
        yield from _own_records(source, corpus_format, limit)
        return
    for block in text_blocks(source, corpus_format, limit):
        line, before = block.line, 0
        for start, end in zip(block.bounds[::2], block.bounds[1::2], strict=True):
            line, before = line + block.data.count(b"\n", before, start), start
            yield (
                one_record(block.data[start:end], source.name, line),
                block.offset + start,
                block.offset + end,
            )


def one_record(text: bytes, path: str, line: int) -> TextBlock:
    return TextBlock(text, array("q", [0, len(text)]).tobytes(), path, 0, line, 0)


def _own_records(
    source: Input, corpus_format: DocumentFormat, limit: int
) -> Iterator[tuple[TextBlock, int, int]]:
    stream = LineStream(source, limit)
    while True:
        stream.record_start, line = source.offset, stream.line
        try:
            text = corpus_format.read_record(stream)
        except RecordioError as error:
            raise error.at(source.name, line=stream.line - 1) from None
        if text is None:
            return
        yield one_record(text.encode(), source.name, line), stream.record_start, source.offset


def _scan(corpus_format: DocumentFormat, block: TextBlock) -> Columns:
    starts, ends = (array("q", block.bounds[side::2].tobytes()) for side in (0, 1))
    return {
        "starts": array("q", [block.offset + start for start in starts]),
        "ends": array("q", [block.offset + end for end in ends]),
        "checksums": checksums_of(block.data, starts, ends),
        "samples": _samples_by_parsing(corpus_format, block),
    }


def _samples_by_parsing(corpus_format: DocumentFormat, block: TextBlock) -> "array[int]":
    samples = array("I")
    for run in corpus_format.parse_block(block):  # a bad record raises when it is read
        samples += array("I", [0]) if isinstance(run, RecordioError) else Survey(run.data, 0).samples
    return samples
