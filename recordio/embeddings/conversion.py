"""From one file of embeddings to another, without holding the matrix in memory."""

import os
from collections.abc import Iterable

from ..errors import raise_error
from ..streams import Place, Sources, name_of, refuse_overlap
from ..streams.sources import is_path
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


def words_of_corpus(sources: Sources) -> set[str]:
    """The distinct words of some corpora, or of files of Sentence records."""
    from ..documents import read_blocks  # protobuf, which nothing else here needs, is slow to import
    from ..protos.sentence_pb2 import Sentence
    from ..records.messages import parse_messages

    blocks = (parse_messages(block, Sentence, raise_error) for block in read_blocks(sources))
    return {token.word for block in blocks for sentence in block for token in sentence.token}


def _folder_of(output: Place) -> str | None:
    """Where there should be room for the matrix. The system's temporary folder is often in memory."""
    path = name_of(output)
    if not is_path(output) or path.startswith(("/dev/std", "/dev/fd/")):
        return None
    return (
        os.path.dirname(os.path.realpath(path)) if os.path.isfile(path) or not os.path.exists(path) else None
    )
