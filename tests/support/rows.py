"""Rows to test with, and a comparison that tells 1 from 1.0 and True."""

import io
import json

from hypothesis import strategies as st

import recordio
from support.records import converted

# Few keys, so that paths meet, with those that mean something to another form of JSON or to TFDS.
keys = st.sampled_from(
    [
        "a",
        "b",
        "",
        "a/b",
        "a/ragged_flat_values",
        "a/ragged_row_lengths_0",
        "text",
        "docid",
        "token",
        "context",
    ]
) | st.text(max_size=3)
scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-3, 3),
    st.integers(-(2**65), 2**65),
    st.sampled_from([2**24 + 1, 2**63 - 1, 2**63, -(2**63), -(2**63) - 1, 2**64 - 1, 2**64, 0.5, -0.0]),
    st.floats(),
    st.text(max_size=20),
    st.sampled_from(["\ud800", "a\udfff\n", '"\\' * 9, "\0"]),
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=12,
)
rows = st.dictionaries(keys, values, max_size=4)


def spelt(value):
    """Equal only for the same values, types and order of keys."""
    return json.dumps(value)


def lines_of(rows, **options):
    return "".join(json.dumps(row, **options) + "\n" for row in rows).encode()


def records_of(rows, **options):
    return converted(lines_of(rows), from_format="jsonl", **options)


def dicts_in(records):
    return list(recordio.ProtoRecordReader(io.BytesIO(records), dict))


def features_of(example):
    """Each feature as its kind and values."""
    return {
        name: (kind := feature.WhichOneof("kind"))
        and (kind.removesuffix("_list"), [*getattr(feature, kind).value])
        for name, feature in example.features.feature.items()
    }


def examples_in(records):
    return list(recordio.ProtoRecordReader(io.BytesIO(records), recordio.Example))
