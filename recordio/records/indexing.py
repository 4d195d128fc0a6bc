"""Building the index of a record file. Headers are checked here, and payloads when they are read."""

from array import array

from ..errors import CorruptRecordError, RecordioError, TruncatedError
from ..index import RECORDS, Index
from ..index.builder import IndexBuilder
from ..kernels.messages.index_entries import Survey, whole_records_end
from ..kernels.records.framing import FRAMING_SIZE, HEADER_SIZE, claimed_length
from ..storage.ranges import RangeFile
from ..streams import Input
from .scanner import MAX_RECORD_SIZE, RecordScanner


def index_records(file: RangeFile, max_record_size: int = MAX_RECORD_SIZE) -> Index:
    """On one core: a copy of the records for another thread would cost more than their survey."""
    builder = IndexBuilder(file)
    builder.columns["bounds"] = array("q", [0])
    source = builder.input
    sentences = 0
    try:
        while _want_record(source, max_record_size):
            end = whole_records_end(source.buffer, source.start, source.end, max_record_size)
            survey = Survey(memoryview(source.buffer)[source.start : end], source.offset)
            sentences += survey.sentences
            builder.add(survey.checksums, bounds=survey.ends, samples=survey.samples, keys=survey.keys)
            source.start = end
    except (CorruptRecordError, TruncatedError) as error:  # in the compressed stream
        raise error.at(file.name, record=builder.count, offset=source.offset) from None
    if source.available:
        raise _diagnose(source, builder.count, max_record_size)
    if not sentences:
        builder.columns.pop("keys", None)
    return builder.finish(RECORDS)


def _want_record(source: Input, limit: int) -> bool:
    length = claimed_length(source.buffer, source.start) if source.want(HEADER_SIZE) else None
    return length is not None and length <= limit and source.want(FRAMING_SIZE + length)


def _diagnose(source: Input, number: int, limit: int) -> RecordioError:
    scanner = RecordScanner(source, max_record_size=limit)
    error = next(item for item in scanner.blocks() if isinstance(item, RecordioError))
    error.record = number
    return error
