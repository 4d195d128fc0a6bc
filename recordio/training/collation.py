"""From a block of records to batches. A block holds many batches, so that little is done for each."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import pairwise, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..columns import Column, read_columns
from ..embeddings import Embeddings
from ..errors import UsageError
from ..kernels.training.batching import Padder
from ..records import RecordBlock
from .features import Encoder, Feature, Items, Kind
from .order import Numbers, Runs, round_up, splits_of
from .plan import NO_LIMIT
from .vocabulary import IGNORED

Batch = dict[str, NDArray[Any]]
Features = Mapping[str, Kind | Feature]
Arrays = list[NDArray[Any]]
Measures = tuple[Numbers, list[tuple[Numbers, int]]]  # each record's length, and each batch's rows and width

BLOCK_BYTES = 2 << 20  # of records, decoded at once. Smaller costs calls, and larger costs cache misses
EMBEDDED_BLOCK_BYTES = 1 << 16  # a vector takes a hundred times the room of its word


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

    def collate(self, block: RecordBlock, index: Numbers, rows: Numbers, cuts: Numbers) -> list[Batch]:
        """A batch of the block's `rows` between each two `cuts`. `index` numbers the block. May raise BadRow."""
        columns, tokens = read_columns(block, self.message, [encoder.request for encoder in self.encoders])
        batches = [rows[first:end] for first, end in pairwise(cuts.tolist())]

        @cache  # the fields of a sentence share their splits
        def measure(splits: bytes, size: int) -> Measures:
            bounds: Numbers = np.frombuffer(splits, np.int64)
            lengths = _at_most((bounds[1:] - bounds[:-1]) // size, self.max_length)
            widths = round_up(np.maximum.reduceat(lengths[rows], cuts[:-1]), self.pad_multiple)
            return lengths, list(zip(batches, widths.tolist(), strict=True))

        arrays: dict[str, Arrays] = {}
        for encoder, column in zip(self.encoders, columns, strict=True):
            arrays.update(self._arrays(encoder, column, batches, measure))
        if tokens is not None:
            arrays["length"] = _picked(measure(tokens, 1)[0], batches)
        arrays["index"] = _picked(index, batches)
        return [dict(zip(arrays, batch, strict=True)) for batch in zip(*arrays.values(), strict=True)]

    def _arrays(
        self,
        encoder: Encoder,
        column: Column,
        batches: list[Numbers],
        measure: Callable[[bytes, int], Measures],
    ) -> Iterator[tuple[str, Arrays]]:
        values, padding = encoder.encode(column)
        if encoder.is_head and self.max_length is not None:
            values = np.where(values > self.max_length, IGNORED, values)
        values = values.reshape(len(values) // max(column.size, 1), *encoder.element, *values.shape[1:])
        levels = _levels(column)
        if not levels:
            yield encoder.name, _picked(values, batches)
            return
        lengths, frames = measure(column.splits[0], column.size)
        if len(levels) == 1:
            pad = _padder(Items(values, padding), levels[0], self.max_length)
            yield encoder.name, list(starmap(pad, frames))
        else:
            inner = _at_most(np.diff(levels[1]), encoder.inner_width)
            pad_inner = _padder(Items(values, padding), levels[1])

            def pad_twice(rows: Numbers, width: int) -> NDArray[Any]:
                """Rows of rows, such as the characters of each token."""
                kept = Runs(levels[0][rows], lengths[rows]).numbers()
                padded = pad_inner(kept, encoder.inner_width or int(inner[kept].max(initial=1)))
                return _padder(Items(padded, padding), splits_of(lengths[rows]))(np.arange(len(rows)), width)

            yield encoder.name, list(starmap(pad_twice, frames))
            pad = _padder(Items(inner, 0), levels[0], self.max_length)
            yield str(encoder.length_names[1]), list(starmap(pad, frames))
        if encoder.length_names[0] is not None:
            yield encoder.length_names[0], _picked(lengths, batches)


def _at_most(lengths: Numbers, limit: int | None) -> Numbers:
    return lengths if limit is None else np.minimum(lengths, limit)


def _levels(column: Column) -> list[Numbers]:
    """The column's splits, counting whole elements."""
    levels = [np.frombuffer(splits, np.int64) for splits in column.splits]
    return levels if column.size == 1 else [splits // column.size for splits in levels]


def _picked(values: NDArray[Any], batches: list[Numbers]) -> Arrays:
    return [values.take(rows, 0) for rows in batches]


def _padder(
    items: Items, splits: Numbers, limit: int | None = None
) -> Callable[[Numbers, int], NDArray[Any]]:
    """What gives chosen rows of `splits` as one array of some width, each with `limit` items at most."""
    values, padding = items
    element, dtype = values.shape[1:], values.dtype
    if dtype.hasobject:  # their addresses cannot simply be copied, so their places are padded
        table = np.concatenate([values, np.full((1, *element), padding, object)])
        pad_places = _padder(Items(np.arange(len(values)), len(values)), splits, limit)
        return lambda rows, width: table[pad_places(rows, width)]
    padder = Padder(values, splits, np.full(element, padding, dtype).tobytes(), limit or NO_LIMIT)

    def make(count: int, width: int) -> NDArray[Any]:
        return np.empty((count, width, *element), dtype)

    return lambda rows, width: padder.pad(rows, width, make)
