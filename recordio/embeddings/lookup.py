"""The vectors of many words at once, known or not."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import FLOAT_SIZE, Floats, Integers, normalise, spans
from .finalfusion import Contents


class Found(NamedTuple):
    """A row for each word. One that is not `present` has no vector, and its row and norm are zero."""

    vectors: Floats
    norms: Floats
    present: NDArray[np.bool_]

    def scaled(self, original: bool) -> Floats:
        """The vectors, brought back to their original lengths (in place) if that is asked for."""
        return np.multiply(self.vectors, self.norms[:, None], out=self.vectors) if original else self.vectors


def look_up(contents: Contents, text: Any, offsets: Integers) -> Found:
    ids = np.frombuffer(contents.vocab.table.find_packed(text, offsets), np.int64)
    known = ids >= 0
    rows = ids[known]
    found = Found(
        np.empty((len(ids), contents.matrix.dims), np.float32), np.zeros(len(ids), np.float32), known
    )
    found.norms[known] = 1 if contents.norms is None else contents.norms.values[rows]
    starts = np.zeros(len(ids) + 1, np.int64)  # a known word is the sum of one row, any other of none
    np.cumsum(known, out=starts[1:])
    contents.matrix.sum(rows, starts, found.vectors)
    if contents.vocab.subwords is not None:
        unknown = np.flatnonzero(~known)
        for span in spans(len(unknown), 4 * contents.matrix.dims * FLOAT_SIZE):
            places = unknown[span]
            vectors, norms, starts = compose(contents, text, offsets, places)
            found.vectors[places], found.norms[places] = vectors, norms
            found.present[places] = np.diff(starts)
    return found


def compose(contents: Contents, text: Any, offsets: Any, places: Any) -> tuple[Floats, Floats, Any]:
    """The vectors and norms that n-grams give the words at `places`, and a running count of rows summed."""
    assert contents.vocab.subwords is not None
    rows, starts = contents.vocab.subwords.rows(text, offsets, places)
    sums = np.empty((len(places), contents.matrix.dims), np.float32)
    contents.matrix.sum(rows, starts, sums)
    return sums, normalise(sums), starts
