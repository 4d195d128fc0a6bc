"""TFRecord files: blocks of records, readers and writers."""

from .block import RecordBlock
from .reader import ProtoRecordReader, RecordReader
from .scanner import MAX_RECORD_SIZE, RecordScanner
from .writer import ProtoRecordWriter, RecordWriter

__all__ = [
    "MAX_RECORD_SIZE",
    "ProtoRecordReader",
    "ProtoRecordWriter",
    "RecordBlock",
    "RecordReader",
    "RecordScanner",
    "RecordWriter",
]
