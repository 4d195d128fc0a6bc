"""Building the index of a record file. Headers are checked here, and payloads when they are read."""

from array import array

from ..errors import CorruptRecordError, RecordioError, TruncatedError
from ..index import RECORDS, TOKENS, Index
from ..index.builder import IndexBuilder
from ..kernels.messages.index_entries import TOKEN_IDS, IndexEntries, whole_records_end
from ..kernels.records.framing import FRAMING_SIZE, HEADER_SIZE, claimed_length
from ..storage.ranges import RangeFile
from ..streams import InputStream
from .scanner import MAX_RECORD_SIZE, RecordScanner


def index_records(file: RangeFile, max_record_size: int = MAX_RECORD_SIZE) -> Index:
    """Index a record file on one core: a copy of the records for another thread would cost more than it saves."""
    builder = IndexBuilder(file)
    builder.columns.update(bounds=array("q", [0]), documents=array("q"))
    stream = builder.input
    try:
        while _want_record(stream, max_record_size):
            end = whole_records_end(stream.buffer, stream.start, stream.end, max_record_size)
            _add(builder, IndexEntries(memoryview(stream.buffer)[stream.start : end], stream.offset))
            stream.start = end
    except (CorruptRecordError, TruncatedError) as error:  # in the compressed stream
        raise error.at(file.name, record=builder.count, offset=stream.offset) from None
    if stream.available:
        raise _diagnose(stream, builder.count, max_record_size)
    return builder.finish(RECORDS)


def _add(builder: IndexBuilder, entries: IndexEntries) -> None:
    columns = {"bounds": entries.ends, "samples": entries.samples, "payload_checksums": entries.checksums}
    columns["documents"] = array("q", [builder.count + number for number in entries.documents])
    for name, values, is_needed in (
        ("keys", entries.keys, entries.sentences),
        (TOKENS + TOKEN_IDS, entries.tokens, entries.with_feature),
    ):
        if is_needed and name not in builder.columns:
            builder.columns[name] = array("I", [0]) * builder.count
        if name in builder.columns:
            columns[name] = values
    builder.add(entries.checksums, **columns)


def _want_record(stream: InputStream, limit: int) -> bool:
    length = claimed_length(stream.buffer, stream.start) if stream.want(HEADER_SIZE) else None
    return length is not None and length <= limit and stream.want(FRAMING_SIZE + length)


def _diagnose(stream: InputStream, number: int, limit: int) -> RecordioError:
    scanner = RecordScanner(stream, max_record_size=limit)
    error = next(item for item in scanner.blocks() if isinstance(item, RecordioError))
    error.record = number
    return error
