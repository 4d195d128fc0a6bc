"""Documents whose tokens say where they belong, and what packed batches hold of them."""

import numpy as np

import recordio

from .training import example, write

IDS = {"input_ids": int}
STRIDE = 1 << 20


def tokens_of(number, length):
    return list(range(number * STRIDE, number * STRIDE + length))


def documents(path, lengths, **options):
    """Examples in which token t of record n has the id n * STRIDE + t."""
    records = (example(input_ids=tokens_of(number, length) or None) for number, length in enumerate(lengths))
    return recordio.Dataset(write(path, records), recordio.Example, **options)


def web_lengths(count, seed=0):
    """Log-normal, with a median of 600 tokens and a long tail."""
    return np.random.default_rng(seed).lognormal(np.log(600), 1.1, count).astype(np.int64) + 20


def rows_of(batches):
    """Each row that is not all padding, as its segments' (record, first token, size). It checks the layout."""
    rows = []
    for batch in batches:
        for ids, positions, segments, index in zip(
            *(batch[name].tolist() for name in ("input_ids", "position_ids", "segment_ids", "index")),
            strict=True,
        ):
            row, at = [], 0
            for segment, record in enumerate(number for number in index if number >= 0):
                size, first = segments.count(segment + 1), ids[at] % STRIDE
                assert segments[at : at + size] == [segment + 1] * size
                assert positions[at : at + size] == list(range(size))
                assert ids[at : at + size] == tokens_of(record, first + size)[first:]
                row.append((record, first, size))
                at += size
            assert not any(ids[at:] + segments[at:])
            rows += [tuple(row)] if row else []
    return rows
