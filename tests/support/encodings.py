"""Sentences and Examples in any valid encoding: fields reordered, repeated or unknown, long varints, unpacked lists."""

import struct

from hypothesis import strategies as st

from .wire import delimited, integer, message, padding, strings, unknown, varint

tokens = message(
    *(delimited(number, strings) for number in (1, 5, 6, 7, 1000, 1004, 1007)),
    integer(2, st.integers(0, 1 << 20) | st.just((1 << 32) + 7)),
    integer(3, st.integers(-1, 1 << 20)),
    integer(4, st.sampled_from([-1, 0, 1 << 32, (1 << 32) - 1])),
    integer(8, st.integers(-1, 5)),
    delimited(63949837, message(delimited(3, message(delimited(1, strings), delimited(2, strings))))),
    integer(1, st.just(3)),  # the wrong wire type makes it unknown
    delimited(1006, message(delimited(1, st.sampled_from([b"A", b"B"])), delimited(2, strings))),
    unknown,
)
sentences = message(
    delimited(1, strings), delimited(2, strings), delimited(3, tokens), delimited(3, tokens),
    integer(1003, st.integers(0, 2)), delimited(1000, strings), unknown,
    start=b"\x1a\x03\x0a\x01w",
)  # fmt: skip

int64s = st.integers(-(1 << 63), (1 << 63) - 1) | st.integers(0, 300)
floats = st.floats(width=32, allow_nan=False).map(struct.Struct("<f").pack)
LISTS = {
    bytes: delimited(1, message(delimited(1, st.binary(max_size=3)), unknown)),
    float: delimited(2, message(floats.map(b"\x0d".__add__), delimited(1, message(floats)), unknown)),
    int: delimited(
        3, message(integer(1, int64s), delimited(1, message(st.builds(varint, int64s, padding))), unknown)
    ),
}


def a_map(values, keys):
    """Runtimes disagree on unknown fields inside a map's entry, so there are none."""
    parts = st.tuples(
        delimited(1, st.sampled_from(keys)), delimited(2, values), message(delimited(2, values))
    )
    return message(delimited(1, parts.flatmap(st.permutations).map(b"".join)), unknown)


def examples(kind):
    features = message(LISTS[kind], unknown) | st.tuples(st.one_of(*LISTS.values()), LISTS[kind]).map(
        b"".join
    )
    lists = a_map(message(delimited(1, features), unknown), [b"steps", b"other"])
    return message(delimited(1, a_map(features, [b"x", b"xx"])), delimited(2, lists), unknown)
