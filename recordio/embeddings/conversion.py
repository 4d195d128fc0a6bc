"""From one file of embeddings to another, without holding the matrix in memory."""

import os
from collections.abc import Iterable

from ..streams import Place, name_of, refuse_overlap
from ..streams.sources import is_path
from ..streams.urls import is_url
from .embeddings import Embeddings
from .formats import output_format


def convert(
    source: Place,
    output: Place,
    *,
    from_format: str | None = None,
    to_format: str | None = None,
    words: Iterable[str] | None = None,
    compression: str | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> Embeddings:
    """Convert `source`, or its `subset` for some `words`, and return what was written."""
    to_format = output_format(output, to_format)
    refuse_overlap([source], [output])
    embeddings = Embeddings.read(
        source, mmap=True, format=from_format, encoding=encoding, errors=errors, scratch=_folder_of(output)
    )
    if words is not None:
        embeddings = embeddings.subset(words)
    embeddings.write(output, format=to_format, compression=compression)
    return embeddings


def _folder_of(output: Place) -> str | None:
    """Where there should be room for the matrix. The system's temporary folder is often in memory."""
    path = name_of(output)
    if not is_path(output) or is_url(output) or path.startswith(("/dev/std", "/dev/fd/")):
        return None
    return (
        os.path.dirname(os.path.realpath(path)) if os.path.isfile(path) or not os.path.exists(path) else None
    )
