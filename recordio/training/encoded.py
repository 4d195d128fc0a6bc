"""The columns of many records as ids, between decoding and padding."""

import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .order import Numbers

# Splits have the name of the array that tells a batch about them. All features share these.
WORDS = "length"  # the words of each record, or with a tokenizer of each row
PIECES = "attention_mask"  # the subwords of each row
ROWS = "index"  # the rows of each record, which has one unless a tokenizer has cut it


class Encoded(NamedTuple):
    """Each array's values end to end, under its key in a batch, and the splits that group them.

    Item i of a level is the next one's splits[i] up to splits[i + 1]. An int32 stands for an int64.
    """

    values: dict[str, NDArray[Any]]
    splits: dict[str, Numbers]


class GrowingArray:
    """An array that is added to at its end. What `view` gave stays as it was, so other threads may read it."""

    def __init__(self, dtype: DTypeLike, element: tuple[int, ...] = ()) -> None:
        self._room: NDArray[Any] = np.empty((0, *element), dtype)
        self._count = self._object_bytes = 0

    @property
    def view(self) -> NDArray[Any]:
        return self._room[: self._count]

    @property
    def nbytes(self) -> int:
        return self.view.nbytes + self._object_bytes

    def extend(self, values: NDArray[Any], growth: float = 2) -> None:
        """Int32s become int64s when a value needs it. When full, the room becomes `growth` times the need."""
        dtype, end = self._room.dtype, self._count + len(values)
        if dtype != values.dtype and values.size and not -(1 << 31) <= values.min() <= values.max() < 1 << 31:
            dtype = values.dtype
        if end > len(self._room) or dtype != self._room.dtype:
            room = np.empty((max(int(end * growth), end), *self._room.shape[1:]), dtype)
            room[: self._count] = self.view
            self._room = room
        self._room[self._count : end] = values
        self._count = end
        if dtype.hasobject:
            self._object_bytes += sum(map(sys.getsizeof, values.flat))
