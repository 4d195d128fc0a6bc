"""Tables to test with, and the ways there and back."""

import io
import json
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq

from .records import converted

NER = ["O", "B-PER", "I-PER", "B-LOC"]
MOMENT = datetime(2026, 3, 1, 12, 30, 5)
# A type, and two values of it.
TYPES = {
    "bool": (pa.bool_(), True, False),
    "int8": (pa.int8(), -128, 127),
    "uint16": (pa.uint16(), 0, 65535),
    "int64": (pa.int64(), -(2**63), 2**63 - 1),
    "uint64": (pa.uint64(), 1, 2**64 - 1),
    "float16": (pa.float16(), 0.5, -2.0),
    "float32": (pa.float32(), 0.1, float("inf")),
    "float64": (pa.float64(), 1767225600.25, 1.0),
    "string": (pa.string(), "Zoë", ""),
    "binary": (pa.binary(), b"\xff\0", b"plain"),
    "fixed binary": (pa.binary(2), b"ab", b"\0\xff"),
    "timestamp": (pa.timestamp("ms"), MOMENT, datetime(1, 1, 1)),
    "nanoseconds": (pa.timestamp("ns"), 1, -(2**62)),
    "zoned": (pa.timestamp("us", "Europe/Oslo"), MOMENT.replace(tzinfo=UTC), 0),
    "date": (pa.date32(), date(1969, 12, 31), date(9999, 12, 31)),
    "time32": (pa.time32("ms"), time(0, 0), time(23, 59, 59, 5000)),
    "time64": (pa.time64("ns"), 1, time(1, 2, 3)),
    "duration": (pa.duration("ms"), timedelta(days=-1), timedelta(0)),
    "decimal": (pa.decimal128(30, 10), Decimal("1e-10"), Decimal("-12345678901234567890.5")),
    "uuid": (pa.uuid(), UUID(int=7).bytes, UUID(int=2**127).bytes),
    "json": (pa.json_(), '{"a":[1,"x"]}', "2"),
    "category": (pa.dictionary(pa.int32(), pa.string()), "a", "b"),
    "null": (pa.null(), None, None),
    "list": (pa.list_(pa.int32()), [1, None], []),
    "lists": (pa.list_(pa.list_(pa.string())), [["a"], [], None], [[None]]),
    "vector": (pa.list_(pa.float32(), 2), [0.1, 2], [3, 4]),
    "map": (pa.map_(pa.string(), pa.int8()), [("a", 1), ("b", None)], []),
    "struct": (pa.struct({"a/b": pa.int8(), "c": pa.string()}), {"a/b": 1}, {}),
    "structs": (pa.list_(pa.struct({"at": pa.timestamp("ms"), "n": pa.int64()})), [{"at": MOMENT}, None], []),
}
if int(pa.__version__.split(".")[0]) < 26:  # it writes no null of a fixed size to Parquet
    del TYPES["vector"]


def typed_table():
    return pa.table(
        {name: pa.array([first, None, second], kind) for name, (kind, first, second) in TYPES.items()}
    )


def hub_table(list_type="List"):
    """As the Hugging Face Hub keeps CoNLL-2003."""
    tags = {"_type": list_type, "feature": {"_type": "ClassLabel", "names": NER}}
    rows = {"id": ["a", "b"], "tokens": [["Zoë", "Lind", "won"], ["Oslo"]], "ner_tags": [[1, 2, 0], [3]]}
    return pa.table(rows, metadata={"huggingface": json.dumps({"info": {"features": {"ner_tags": tags}}})})


def parquet_of(table, **options):
    out = io.BytesIO()
    pq.write_table(table, out, **options)
    return out.getvalue()


def stream_of(table):
    out = io.BytesIO()
    with pa.ipc.new_stream(out, table.schema) as writer:
        writer.write_table(table)
    return out.getvalue()


def table_of(data, **options):
    """What pyarrow reads in the Parquet that recordio makes of `data`."""
    parquet = io.BytesIO(converted(data, to_format="parquet", **options))
    return pq.ParquetFile(parquet, arrow_extensions_enabled=True).read(use_threads=False)


def rows_of(data, **options):
    return [json.loads(line) for line in converted(data, to_format="jsonl", **options).splitlines()]


def lines_of(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()
