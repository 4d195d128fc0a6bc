"""Strategies for protobuf encodings that are valid, but that no ordinary writer makes."""

from hypothesis import strategies as st

padding = st.sampled_from([0, 0, 0, 1, 2])


def varint(value, extra=0, most=10):
    value &= (1 << 64) - 1
    groups = [value >> shift & 0x7F for shift in range(0, max(value.bit_length(), 1), 7)]
    groups += [0] * min(extra, most - len(groups))
    return bytes(group | 0x80 for group in groups[:-1]) + bytes(groups[-1:])


def integer(number, values):
    return st.builds(
        lambda value, a, b: varint(number << 3, a, 5) + varint(value, b), values, padding, padding
    )


def delimited(number, contents):
    def encode(content, a, b):
        return varint(number << 3 | 2, a, 5) + varint(len(content), b) + content

    return st.builds(encode, contents, padding, padding)


def message(*fields, start=b""):
    return st.lists(st.one_of(*fields), max_size=8).map(lambda parts: start + b"".join(parts))


strings = st.one_of(st.text("abé_", max_size=4), st.just("x" * 200)).map(str.encode)
unknown = st.one_of(
    integer(77, st.integers(-5, 1 << 40)),
    delimited(5000, st.binary(max_size=5)),
    st.sampled_from([varint(78 << 3 | 5) + bytes(4), varint(79 << 3 | 1) + bytes(8)]),
    st.just(varint(80 << 3 | 3) + b"\x0a\x01x" + varint(80 << 3 | 4)),
)
