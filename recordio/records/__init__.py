"""TFRecord files: blocks of records, their readers and their outputs."""

from .block import RecordBlock
from .reader import ProtoRecordReader, RecordReader
from .scanner import MAX_RECORD_SIZE, RecordScanner

__all__ = [
    "MAX_RECORD_SIZE",
    "ProtoRecordReader",
    "RecordBlock",
    "RecordReader",
    "RecordScanner",
]
