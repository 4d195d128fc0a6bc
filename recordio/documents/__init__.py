"""Corpora: the formats' interface and registry, and reading and writing through them."""

from .columns import ColumnFormat
from .descriptors import load_message
from .format import DocumentFormat, Rendered, TextBlock
from .kernel_format import KernelFormat
from .reader import TextReader
from .registry import register_format
from .sample import Confidence, Sample
from .source import ReadSettings, Source
from .writer import TextWriter

__all__ = [
    "ColumnFormat",
    "Confidence",
    "DocumentFormat",
    "KernelFormat",
    "ReadSettings",
    "Rendered",
    "Sample",
    "Source",
    "TextBlock",
    "TextReader",
    "TextWriter",
    "load_message",
    "register_format",
]
