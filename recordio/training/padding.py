"""From ids to batches: the chosen rows of each column, padded to rectangles."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels.training.padding import Padder
from .encoded import PIECES, ROWS, WORDS, Encoded
from .order import Numbers, Runs, round_up, splits_of

Batch = dict[str, NDArray[Any]]
Arrays = Iterator[NDArray[Any]]  # one for each batch


class Layout(NamedTuple):
    """How the array `key` is shaped. `levels` names the splits of its padded axes, outermost first.

    With none it has an item for each record, or if `by_row` for each row.
    """

    key: str
    levels: tuple[str, ...] = ()
    padding: Any = 0
    inner_width: int | None = None
    by_row: bool = False


class Limits(NamedTuple):
    """Rows are cut at `max_length`, and padded to a multiple of `multiple`, but not beyond `max_width`."""

    max_length: int | None = None
    multiple: int = 1
    max_width: int | None = None


class _Spans(NamedTuple):
    """Where the rows of all batches lie on one level, and each batch's width."""

    starts: Numbers
    sizes: Numbers
    widths: list[int]


def padded_batches(
    encoded: Encoded,
    layouts: Sequence[Layout],
    limits: Limits,
    records: Numbers,
    numbers: dict[str, Numbers],
    cuts: Numbers,
) -> Iterator[Batch]:
    """A batch of the `records` of `encoded` between each two `cuts`, made when it is asked for.

    `numbers` has further arrays, such as `index`, with an item for each of them.
    """
    rows = records
    if ROWS in encoded.splits:
        rows = encoded.splits[ROWS][records]
        counts = encoded.splits[ROWS][records + 1] - rows
        if counts.max() > 1:
            rows, cuts = Runs(rows, counts).numbers(), splits_of(counts)[cuts]
            records = np.repeat(records, counts)
            numbers = {key: np.repeat(array, counts) for key, array in numbers.items()}
    firsts, ends = cuts[:-1].tolist(), cuts[1:].tolist()
    batches = list(map(slice, firsts, ends))

    @cache  # the fields of a sentence share their splits
    def spans_of(level: str) -> _Spans:
        chosen = rows if level in (WORDS, PIECES) else records
        starts = encoded.splits[level].take(chosen)
        sizes = _at_most(encoded.splits[level][1:].take(chosen) - starts, limits.max_length)
        widths = round_up(np.maximum.reduceat(sizes, cuts[:-1]), limits.multiple)
        return _Spans(starts, sizes, _at_most(widths, limits.max_width if level == PIECES else None).tolist())

    def by_batch(array: Numbers) -> Arrays:
        return map(np.ndarray.copy, map(array.__getitem__, batches))

    def padded(values: NDArray[Any], padding: Any, spans: _Spans) -> Arrays:
        return map(_padder(values, spans.starts, spans.sizes, padding), firsts, ends, spans.widths)

    def arrays_of(layout: Layout) -> Iterator[tuple[str, Arrays]]:
        values = encoded.values[layout.key]
        if not layout.levels:
            chosen = rows if layout.by_row else records
            yield layout.key, (_widened(values.take(chosen[batch], 0)) for batch in batches)
            return
        spans = spans_of(layout.levels[0])
        if len(layout.levels) == 1:
            yield layout.key, padded(values, layout.padding, spans)
        else:
            nested = _Nested(values, encoded.splits[layout.levels[1]], layout, spans)
            yield layout.key, starmap(nested.items, zip(batches, spans.widths, strict=True))
            yield layout.levels[1], starmap(nested.lengths, zip(batches, spans.widths, strict=True))
        if layout.key == "input_ids" and layout.levels == (PIECES,):
            ones = np.ones(max(spans.widths), np.int64)
            yield "attention_mask", padded(ones, 0, spans._replace(starts=np.zeros_like(spans.starts)))
        elif layout.levels[0] not in (WORDS, PIECES):
            yield layout.levels[0], by_batch(spans.sizes)

    arrays = {key: each for layout in layouts for key, each in arrays_of(layout)}
    if WORDS in encoded.splits:
        arrays["length"] = by_batch(spans_of(WORDS).sizes)
    arrays |= {key: by_batch(array) for key, array in numbers.items()}
    return (dict(zip(arrays, batch, strict=True)) for batch in zip(*arrays.values(), strict=True))


class _Nested(NamedTuple):
    """Rows of rows, such as the characters of each token."""

    values: NDArray[Any]
    inner_splits: Numbers
    layout: Layout
    outer: _Spans

    def items(self, batch: slice, width: int) -> NDArray[Any]:
        starts, sizes = self._inner(batch)
        inner_width = self.layout.inner_width or int(sizes.max(initial=1))
        inner = _padder(self.values, starts, sizes, self.layout.padding)(0, len(sizes), inner_width)
        return self._by_row(inner, self.layout.padding, batch, width)

    def lengths(self, batch: slice, width: int) -> NDArray[Any]:
        return self._by_row(self._inner(batch)[1], 0, batch, width)

    def _inner(self, batch: slice) -> tuple[Numbers, Numbers]:
        chosen = Runs(self.outer.starts[batch], self.outer.sizes[batch]).numbers()
        starts = self.inner_splits[chosen]
        return starts, _at_most(self.inner_splits[chosen + 1] - starts, self.layout.inner_width)

    def _by_row(self, values: NDArray[Any], padding: Any, batch: slice, width: int) -> NDArray[Any]:
        sizes = self.outer.sizes[batch]
        return _padder(values, splits_of(sizes), sizes, padding)(0, len(sizes), width)


def _at_most(lengths: Numbers, limit: int | None) -> Numbers:
    return lengths if limit is None else np.minimum(lengths, limit)


def _widened(values: NDArray[Any]) -> NDArray[Any]:
    return values.astype(np.int64) if values.dtype == np.int32 else values


def _padder(
    values: NDArray[Any], starts: Numbers, sizes: Numbers, padding: Any
) -> Callable[[int, int, int], NDArray[Any]]:
    """What gives the rows from one number up to another as an array of some width."""
    element, widen = values.shape[1:], values.dtype == np.int32
    dtype = np.dtype(np.int64) if widen else values.dtype

    def pad_objects(first: int, end: int, width: int) -> NDArray[Any]:
        """Their addresses cannot simply be copied."""
        result = np.full((end - first, width, *element), padding, object)
        is_item = np.arange(width) < sizes[first:end, None]
        result[is_item] = values[(starts[first:end, None] + np.arange(width))[is_item]]
        return result

    def make(count: int, width: int) -> NDArray[Any]:
        return np.empty((count, width, *element), dtype)

    if dtype.hasobject:
        return pad_objects
    return Padder(values, starts, sizes, np.full(element, padding, dtype).tobytes(), widen, make).pad
