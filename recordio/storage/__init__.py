"""Where bytes live: paths and URLs, shard names, byte ranges and atomic files."""

from .base import Storage
from .filesystem import storage_of
from .sources import Place, Sources, expand_sources, name_of, path_of, refuse_overlap

__all__ = [
    "Place",
    "Sources",
    "Storage",
    "expand_sources",
    "name_of",
    "path_of",
    "refuse_overlap",
    "storage_of",
]
