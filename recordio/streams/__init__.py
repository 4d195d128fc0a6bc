"""Bytes in and out: paths, `-` and file objects, compression, shard names and atomic output."""

from .input import Input, open_input
from .output import Output
from .sources import Place, Sources, expand_sources, name_of, refuse_overlap

__all__ = ["Input", "Output", "Place", "Sources", "expand_sources", "name_of", "open_input", "refuse_overlap"]
