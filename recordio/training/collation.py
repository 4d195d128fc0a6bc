"""From a block of records to batches. A block holds many batches, so that little is done for each."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..embeddings import Embeddings
from ..errors import UsageError
from ..kernels.batching import Padder
from ..records import RecordBlock
from .columns import Column, read_columns
from .features import Encoder, Feature, Items, Kind
from .order import Numbers, round_up
from .plan import NO_LIMIT
from .vocabulary import IGNORED

Batch = dict[str, NDArray[Any]]
Features = Mapping[str, Kind | Feature]
Arrays = list[NDArray[Any]]

BLOCK_BYTES = 1 << 20  # of records, decoded at once
EMBEDDED_BLOCK_BYTES = 1 << 16  # a vector takes a hundred times the room of its word


class Frames(NamedTuple):
    """An array for each of `widths`, of the rows of `splits` between two `cuts`, each cut to `limit` items."""

    splits: Numbers
    cuts: Numbers
    widths: list[int]
    limit: int | None

    @classmethod
    def single(cls, splits: Numbers, width: int, limit: int | None) -> "Frames":
        return cls(splits - splits[0], np.array([0, len(splits) - 1]), [width], limit)

    def each(self) -> Iterator[tuple[tuple[int, int], int]]:
        return zip(pairwise(self.cuts.tolist()), self.widths, strict=True)


class Collator:
    """Holds no state between calls, so any thread or process may use it."""

    def __init__(self, features: Features, message: str, max_length: int | None, pad_multiple: int) -> None:
        self.message = message
        self.max_length = max_length
        self.pad_multiple = pad_multiple
        self.encoders = [
            Encoder(name, feature if isinstance(feature, Feature) else Feature(feature), message)
            for name, feature in features.items()
        ]
        embedded = any(isinstance(encoder.kind, Embeddings) for encoder in self.encoders)
        self.block_bytes = EMBEDDED_BLOCK_BYTES if embedded else BLOCK_BYTES
        added = {"index", "length" if message == "Sentence" else None}
        for name in features.keys() & added.union(*(encoder.length_names for encoder in self.encoders)):
            advice = f"choose another key, with recordio.Feature(..., source={name!r})"
            raise UsageError(f"the Loader puts its own {name!r} in each batch; {advice}")

    def lengths(self, block: RecordBlock) -> Numbers:
        """What `max_tokens` counts: a sentence's tokens, or an Example's longest padded feature."""
        padded = [encoder for encoder in self.encoders if encoder.length_names and self.message != "Sentence"]
        columns, tokens = read_columns(block, self.message, [encoder.request for encoder in padded])
        if tokens is not None:
            columns = [Column(memoryview(b""), (tokens,))]
        if not columns:
            raise UsageError(
                "max_tokens needs a feature of varying length, with shape=(None,); use batch_size"
            )
        lengths: Numbers = np.max([np.diff(_levels(column)[0]) for column in columns], axis=0)
        return lengths

    def collate(self, block: RecordBlock, index: Numbers, cuts: Numbers) -> list[Batch]:
        """A batch of the records between each two `cuts`. `index` has their numbers. May raise BadRow."""
        columns, tokens = read_columns(block, self.message, [encoder.request for encoder in self.encoders])
        arrays: dict[str, Arrays] = {}
        for encoder, column in zip(self.encoders, columns, strict=True):
            arrays.update(self._arrays(encoder, column, cuts))
        if tokens is not None:
            arrays["length"] = _slices(self._kept(np.frombuffer(tokens, np.int64)), cuts)
        arrays["index"] = _slices(index, cuts)
        return [dict(zip(arrays, batch, strict=True)) for batch in zip(*arrays.values(), strict=True)]

    def _arrays(self, encoder: Encoder, column: Column, cuts: Numbers) -> Iterator[tuple[str, Arrays]]:
        values, padding = encoder.encode(column)
        if encoder.is_head and self.max_length is not None:
            values = np.where(values > self.max_length, IGNORED, values)
        values = values.reshape(len(values) // max(column.size, 1), *encoder.element, *values.shape[1:])
        levels = _levels(column)
        if not levels:
            yield encoder.name, _slices(values, cuts)
            return
        lengths = self._kept(levels[0])
        widths = round_up(np.maximum.reduceat(lengths, cuts[:-1]), self.pad_multiple).tolist()
        frames = Frames(levels[0], cuts, widths, self.max_length)
        if len(levels) == 1:
            yield encoder.name, _padded(Items(values, padding), frames)
        else:
            yield encoder.name, _padded_twice(Items(values, padding), levels[1], encoder.inner_width, frames)
            inner = _at_most(np.diff(levels[1]), encoder.inner_width)
            yield str(encoder.length_names[1]), _padded(Items(inner, 0), frames)
        if encoder.length_names[0] is not None:
            yield encoder.length_names[0], _slices(lengths, cuts)

    def _kept(self, splits: Numbers) -> Numbers:
        return _at_most(np.diff(splits), self.max_length)


def _at_most(lengths: Numbers, limit: int | None) -> Numbers:
    return lengths if limit is None else np.minimum(lengths, limit)


def _levels(column: Column) -> list[Numbers]:
    """The column's splits, counting whole elements."""
    levels = [np.frombuffer(splits, np.int64) for splits in column.splits]
    return levels if column.size == 1 else [splits // column.size for splits in levels]


def _slices(values: NDArray[Any], cuts: Numbers) -> Arrays:
    return [values[first:end].copy() for first, end in pairwise(cuts.tolist())]


def _padded(items: Items, frames: Frames) -> Arrays:
    values, padding = items
    element, dtype = values.shape[1:], values.dtype
    if dtype.hasobject:  # their addresses cannot simply be copied, so their places are padded
        table = np.concatenate([values, np.full((1, *element), padding, object)])
        return [table[rows] for rows in _padded(Items(np.arange(len(values)), len(values)), frames)]
    padder = Padder(
        values, frames.splits, np.full(element, padding, dtype).tobytes(), frames.limit or NO_LIMIT
    )

    def make(rows: int, width: int) -> NDArray[Any]:
        return np.empty((rows, width, *element), dtype)

    return [padder.pad(first, end, width, make) for (first, end), width in frames.each()]


def _padded_twice(items: Items, inner: Numbers, inner_width: int | None, frames: Frames) -> Arrays:
    """Rows of rows, such as the characters of each token. `inner` splits the items into the inner rows."""
    sizes = np.diff(inner)
    if frames.limit is not None:  # what is cut off must not widen the rest
        places = np.arange(len(sizes)) - np.repeat(frames.splits[:-1], np.diff(frames.splits))
        sizes[places >= frames.limit] = 0
    arrays = []
    for (first, end), width in frames.each():
        outer = frames.splits[first : end + 1]
        start, stop = outer[0], outer[-1]
        part = Items(items.values[inner[start] : inner[stop]], items.padding)
        depth = inner_width or int(sizes[start:stop].max(initial=1))
        (rows,) = _padded(part, Frames.single(inner[start : stop + 1], depth, None))
        arrays += _padded(Items(rows, items.padding), Frames.single(outer, width, frames.limit))
    return arrays
