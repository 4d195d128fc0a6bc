"""The Index and its file: where each record lies, and in which chunk."""

from .index import CHUNK_SIZE, RECORDS, TOKENS, Index
from .sidecar import load_sidecar, load_sidecar_unchecked, sidecar_path, write_sidecar

__all__ = [
    "CHUNK_SIZE",
    "RECORDS",
    "TOKENS",
    "Index",
    "load_sidecar",
    "load_sidecar_unchecked",
    "sidecar_path",
    "write_sidecar",
]
