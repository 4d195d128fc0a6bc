"""Building the index of a file in a binary format, such as Parquet."""

from array import array

from ..documents import BinaryFormat, ReadSettings
from ..documents.blocks import RawBlock
from ..errors import RecordioError, UsageError
from ..index import Index
from ..index.builder import IndexBuilder
from ..kernels.messages.index_entries import IndexEntries
from ..storage.ranges import RangeFile
from .corpus_builder import join_runs
from .signatures import format_signature


def index_table(file: RangeFile, table: BinaryFormat, settings: ReadSettings) -> Index:
    """The places are those that the records would have in a record file."""
    builder = IndexBuilder(file)
    if builder.input.compression:
        cause = f"a Dataset cannot read {table.name} inside {builder.input.compression}"
        raise UsageError(f"{cause}; decompress the file, which compresses its own columns", file.name)
    builder.columns.update(starts=array("q"), ends=array("q"), checksums=array("I"))
    end = 0
    for section in table.sections():
        for block in table.read_section(section):
            end = _add(builder, table, block, end)
    return builder.finish(format_signature(table, settings, file.name))


def _add(builder: IndexBuilder, table: BinaryFormat, block: RawBlock | RecordioError, start: int) -> int:
    if isinstance(block, RecordioError):
        raise block
    data = join_runs(table.parse_block(block)).data
    entries = IndexEntries(data, start)
    starts = (array("q", [start]) + entries.ends)[:-1]
    columns = {
        "starts": starts,
        "ends": entries.ends,
        "checksums": entries.checksums,
        "samples": entries.samples,
    }
    builder.add(entries.checksums, **columns)
    return start + len(data)
