"""From the counters of several censuses to the figures that `stats` reports.

A figure is exact, or it is None because there were too many distinct strings to keep. Whether there were depends
on all the records together, and so not on which census saw which.
"""

from __future__ import annotations

import struct
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from ..kernels.messages.table import STRING_FIELDS
from ..kernels.stats.feature_counts import COUNTERS, FeatureCensus, merge_counters
from ..kernels.stats.sentence_counts import MAX_NAMED_COLUMNS, UNCOUNTED_FIELDS, SentenceCensus

if TYPE_CHECKING:
    from array import array

MAX_DISTINCT = 100_000  # values of one column, or names of features
MAX_DISTINCT_BYTES = 4 << 20
TYPES = ("bytes", "float", "int64")
_FIELD_ORDER = ("word", "lemma", "category", "tag", "feats", "label", "deps", "chunk", "ner", "misc")

Figures = dict[str, Any]
Rows = dict[bytes, "array[int]"]


def spread(least: int, greatest: int, total: int, count: int) -> Figures | None:
    return {"min": least, "mean": total / count, "max": greatest} if count else None


def sentence_figures(censuses: Sequence[SentenceCensus], lengths: Counter[int]) -> Figures:
    histogram = dict(sorted(lengths.items()))
    sentences, words = lengths.total(), sum(length * count for length, count in lengths.items())
    names = [census.column_names() for census in censuses]
    all_names = sorted({name for some in names for name in some})
    too_many = len(all_names) >= MAX_NAMED_COLUMNS
    columns = {
        field: _column([(census, STRING_FIELDS.index(field)) for census in censuses], field)
        for field in _FIELD_ORDER
    }
    for name in () if too_many else all_names:
        slots = [
            (census, len(STRING_FIELDS) + some.index(name))
            for census, some in zip(censuses, names, strict=True)
            if name in some
        ]
        columns[f"columns.{_text(name)}"] = _column(slots, None)
    return {
        "sentences": sentences,
        "words": words,
        "multiword_tokens": sum(census.multiword_tokens for census in censuses),
        "empty_nodes": sum(census.empty_nodes for census in censuses),
        "words_with_head": sum(census.heads for census in censuses),
        "length": {
            **(spread(min(lengths), max(lengths), words, sentences) or {}),
            "median": _median(histogram),
        },
        "length_histogram": histogram,
        "columns": {name: column for name, column in columns.items() if column["filled"]},
        "too_many_named_columns": too_many,
    }


def _median(histogram: dict[int, int]) -> float:
    lengths, reached = list(histogram), list(accumulate(histogram.values()))
    return (
        sum(lengths[bisect_right(reached, rank)] for rank in ((reached[-1] - 1) // 2, reached[-1] // 2)) / 2
    )


def _column(slots: list[tuple[SentenceCensus, int]], field: str | None) -> Figures:
    column: Figures = {"filled": sum(census.filled[slot] for census, slot in slots)}
    if field in UNCOUNTED_FIELDS or not column["filled"]:
        return column
    rows = _joined((census.values.rows_of(slot) for census, slot in slots), _add_count)
    column["distinct"] = None if rows is None else len(rows)
    if field != "word":  # those are a vocabulary
        column["frequencies"] = None if rows is None else _frequencies(rows)
    return column


def _frequencies(rows: Rows) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for value in sorted(rows):
        counts[_text(value)] += rows[value][0]
    return dict(counts.most_common())


def _add_count(row: array[int], other: array[int]) -> None:
    row[0] += other[0]


def _joined(parts: Iterable[Rows | None], merge: Callable[[array[int], array[int]], None]) -> Rows | None:
    joined: Rows = {}
    for rows in parts:
        if rows is None:
            return None
        for key in rows.keys() & joined.keys():
            merge(rows[key], joined[key])
        joined |= rows
        if len(joined) > MAX_DISTINCT or sum(map(len, joined)) > MAX_DISTINCT_BYTES:
            return None
    return joined


def _text(value: bytes) -> str:
    return value.decode(errors="backslashreplace")


def feature_figures(censuses: Sequence[FeatureCensus], examples: int) -> Figures:
    figures: Figures = {}
    for group, title in enumerate(("features", "feature_lists")):
        rows = _joined((census.features.rows_of(group) for census in censuses), merge_counters)
        figures[title] = rows and {
            _text(name): _feature(
                dict(zip(COUNTERS, rows[name], strict=False)), examples, is_list=bool(group)
            )
            for name in sorted(rows)
        }
    return figures


def _feature(row: dict[str, int], examples: int, is_list: bool) -> Figures:
    typed = row["steps"] - row["no kind"]
    feature: Figures = {
        "types": {name: row[name] for name in TYPES if row[name]},
        "missing": examples - (row["records"] if is_list else typed),
        "no_kind": row["no kind"],
        "length": spread(row["min length"], row["max length"], row["values"], typed),
        "ranges": {
            name: [
                _float(row[end]) if name == "float" else row[end] for end in (f"min {name}", f"max {name}")
            ]
            for name in TYPES
            if row[f"min {name}"] <= row[f"max {name}"]
        },
        "not_finite": row["not finite"],
    }
    if is_list:
        feature["steps"] = spread(row["min steps"], row["max steps"], row["steps"], row["records"])
    return feature


def _float(ordered: int) -> float:
    value: float = struct.unpack("<f", abs(ordered).to_bytes(4, "little"))[0]
    return -value if ordered < 0 else value
