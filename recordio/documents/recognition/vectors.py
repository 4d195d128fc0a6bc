"""Word vectors, which no format claims, and which would be misread as a table of words or as text."""

import re

from ...errors import FormatError
from ..sample import Sample

VECTORS_LOOKED_AT = 10
_VECTOR = r"\S+( -?\d+(\.\d+)?(e-?\+?\d+)?){4,}+ ?"


def refuse_vectors(sample: Sample) -> None:
    lines = [line for line in sample.lines[: 2 * VECTORS_LOOKED_AT] if line]
    rows = lines[1:VECTORS_LOOKED_AT]  # the first line may give the sizes
    is_even = len(rows) > 1 and len({row.count(" ") for row in rows}) == 1
    has_points = is_even and any("." in row.partition(" ")[2] for row in rows)
    if has_points and all(re.fullmatch(_VECTOR, row) for row in rows):
        cause = "these are word vectors, and no corpus; `recordio embeddings` reads them"
        raise FormatError(f"{cause}, or give --from text to read each line as a sentence", sample.name)
