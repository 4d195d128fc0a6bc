"""Corpora: the formats' interface and registry, and an input that is open in one."""

from .binary import BinaryFormat, BlockWriter, TFRecord
from .blocks import Limits, Position, Rendered, RowBlock, Section, TextBlock
from .columns import ColumnFormat
from .descriptors import load_message
from .format import DocumentFormat
from .kernel_format import KernelFormat
from .registry import register_format
from .sample import Confidence, Sample
from .source import ReadSettings, Source

__all__ = [
    "BinaryFormat",
    "BlockWriter",
    "ColumnFormat",
    "Confidence",
    "DocumentFormat",
    "KernelFormat",
    "Limits",
    "Position",
    "ReadSettings",
    "Rendered",
    "RowBlock",
    "Sample",
    "Section",
    "Source",
    "TFRecord",
    "TextBlock",
    "load_message",
    "register_format",
]
