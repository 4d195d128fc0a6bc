"""From one file of embeddings to another, without holding the matrix in memory."""

from collections.abc import Iterable

from ..storage import Place, refuse_overlap
from ..storage.sinks import scratch_folder
from .embeddings import Embeddings
from .formats import output_format


def convert(
    source: Place,
    destination: Place,
    *,
    from_format: str | None = None,
    to_format: str | None = None,
    words: Iterable[str] | None = None,
    compression: str | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> Embeddings:
    """Convert `source`, or its `subset` for some `words`, and return what was written."""
    to_format = output_format(destination, to_format)
    refuse_overlap([source], [destination])
    embeddings = Embeddings.read(
        source,
        mmap=True,
        format=from_format,
        encoding=encoding,
        errors=errors,
        scratch=scratch_folder(destination),
    )
    if words is not None:
        embeddings = embeddings.subset(words)
    embeddings.write(destination, format=to_format, compression=compression)
    return embeddings
