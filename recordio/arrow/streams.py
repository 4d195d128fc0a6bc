"""A sequence of records as an Arrow stream, for pyarrow, Polars and DuckDB."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from ..records import RecordBlock
from .tables import Reread, Tabulator, batches_of

KEPT_SIZE = 256 << 20  # up to here the records are read only once


def tabulate(blocks: Iterable[RecordBlock], holds_sentences: bool) -> Tabulator:
    tabulator = Tabulator(KEPT_SIZE, holds_sentences)
    for batch in batches_of(blocks):
        tabulator.look_at(batch)
    tabulator.report_dropped()
    return tabulator


def stream_capsule(tabulator: Tabulator, reread: Reread, requested_schema: object) -> Any:
    reader = pa.RecordBatchReader.from_batches(tabulator.schema, tabulator.batches(reread))
    return reader.__arrow_c_stream__(requested_schema)
