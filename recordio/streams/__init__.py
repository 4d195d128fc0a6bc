"""Bytes in and out: paths, `-` and file objects, compression, shard names and atomic output."""

from .input import Input, open_input
from .output import Output
from .sources import Place, Sources, expand_sources, name_of, path_of, refuse_overlap
from .storage import Storage, storage_of

__all__ = [
    "Input",
    "Output",
    "Place",
    "Sources",
    "Storage",
    "expand_sources",
    "name_of",
    "open_input",
    "path_of",
    "refuse_overlap",
    "storage_of",
]
