"""Where bytes live: paths and URLs, shard names, byte ranges and atomic files."""

from .base import Storage
from .filesystem import storage_of
from .places import Place, Places, expand_places, name_of, path_of, refuse_overlap

__all__ = [
    "Place",
    "Places",
    "Storage",
    "expand_places",
    "name_of",
    "path_of",
    "refuse_overlap",
    "storage_of",
]
