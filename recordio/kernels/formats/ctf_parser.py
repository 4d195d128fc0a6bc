"""From a sequence of CNTK's text format to a SequenceExample.

Its lines are first cut into samples, which are chained by stream; each stream then becomes a feature list, or
two if it is sparse. `streams` and `samples` are tables of int64s that grow as rows are added, and hold only the
numbers of rows that exist and places inside the sequence.
"""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from typing import Any

import cython

if not cython.compiled:
    from ..base.decimals import read_decimal
    from ..base.lines import skip_bom
    from ..base.memory import Buffer, bytes_of, fail, find_byte, floats_of, uint64s_of
    from ..base.pointers import Bytes, memset
    from ..base.terms import Terms
    from ..messages.parser import MAX_SOURCE_SIZE, Parser
    from ..messages.wire_tags import KEY_TAG, VALUE_TAG
    from ..records.wire import begin_message, end_message, length_tag, put_bytes, put_varint
    from .ctf_lines import SequenceCutter, is_digit, skip_space

CONTEXT_TAG = length_tag("SequenceExample", "context")
LISTS_TAG = length_tag("SequenceExample", "feature_lists")
ITEM_TAG = length_tag("FeatureList", "feature")  # and the one field of every other map and list
BYTES_TAG = length_tag("Feature", "bytes_list")
FLOATS_TAG = length_tag("Feature", "float_list")
INTEGERS_TAG = length_tag("Feature", "int64_list")

UNKNOWN, DENSE, SPARSE = range(3)
# A stream's row: SEQUENCE and LINE are where it was seen last, and FIRST and LAST are its samples there.
KIND, DIMENSION, SEQUENCE, LINE, FIRST, LAST, STREAM_WIDTH = range(7)
# A sample's row: the span of its values, and the place in `samples` of its stream's next one, or -1.
START, END, NEXT = range(3)

INDEX_LIMIT = 10**17  # one more digit still fits an int64
TOO_LARGE = float("inf")


class SequenceParser(Parser):
    """`streams` are (name, is sparse, dimension or 0). With none, all are read, as what they look like.

    `keys` has a uint64 for each span, which is used where a sequence is a line.
    """

    def __init__(
        self, syntax: SequenceCutter, streams: Sequence[tuple[bytes, bool, int]], needs_all: bool, keys: Any
    ) -> None:
        super().__init__()
        self.syntax = syntax
        self.needs_all = needs_all
        self.names = Terms()
        self.streams, self.samples, self.present = Buffer(), Buffer(), Buffer()
        for name, is_sparse, dimension in streams:
            if self.names.add_term(name) == self.streams.size // (8 * STREAM_WIDTH):
                self._add_stream(SPARSE if is_sparse else DENSE, dimension)
        self.declared = self.names.count
        self.sequence = 0
        self._alive = keys
        self.line_keys = uint64s_of(keys)
        self.key_count = memoryview(keys).nbytes // 8
        self._single = array("f", [0])
        self.single = floats_of(self._single)
        self.single_bytes = bytes_of(self._single)

    def stream_name(self, number: int) -> bytes:
        return self.names.term(number)

    def parse(self, data: Bytes, size: int) -> int:
        self.sequence += 1
        self.samples.size = self.present.size = self.dense_size = 0
        self._put_context(data, size)
        at = 0
        while at < size:
            newline = find_byte(data, at, size, ord("\n"))
            self._read_line(data, skip_bom(data, at, newline), newline)
            at = newline + 1
        for number in range(self.declared if self.needs_all else 0):
            if self.streams.int64s()[number * STREAM_WIDTH + SEQUENCE] != self.sequence:
                return fail(b"missing stream", 0, number)
        at = begin_message(self.out, LISTS_TAG)
        for number in range(self.present.size // 8):
            self._put_stream(data, self.present.int64s()[number])
        return end_message(self.out, at)

    def _put_context(self, data: Bytes, size: int) -> int:
        if not self.syntax.by_line:
            id_end = self.syntax.read_id(data, 0, size)
            key = self.syntax.key
        elif self.index < self.key_count:
            id_end = 0
            key = self.line_keys[self.index]
        else:
            return fail(b"span", 0, 0)
        context = begin_message(self.out, CONTEXT_TAG)
        entry = begin_message(self.out, ITEM_TAG)
        put_bytes(self.out, KEY_TAG, b"key", 3)
        feature = begin_message(self.out, VALUE_TAG)
        values = begin_message(self.out, BYTES_TAG if self.syntax.symbolic else INTEGERS_TAG)
        packed = begin_message(self.out, ITEM_TAG)
        if self.syntax.symbolic:
            self.out.add(data, id_end)
        else:
            put_varint(self.out, key)
        end_message(self.out, packed)
        end_message(self.out, values)
        end_message(self.out, feature)
        end_message(self.out, entry)
        return end_message(self.out, context)

    def _read_line(self, data: Bytes, line: int, end: int) -> int:
        at = skip_space(data, self.syntax.id_end(data, line, end), end)
        if at < end and data[at] != self.syntax.prefix:
            return fail(b"stray text", at, 0)
        while at < end:
            name = at + 1
            values = self.syntax.name_end(data, name, end)
            at = find_byte(data, values, end, self.syntax.prefix)
            if values == name:
                return fail(b"no name", name - 1, 0)
            if data[name] != ord("#"):
                self._add_sample(data, line, name, values, at)
        return 0

    def _add_sample(self, data: Bytes, line: int, name: int, start: int, end: int) -> int:
        number = self.names.find(data + name, start - name)
        if number < 0:
            if self.declared:
                return 0
            number = self.names.add(data + name, start - name)
            self._add_stream(UNKNOWN, 0)
        stream = self.streams.int64s() + number * STREAM_WIDTH
        if stream[KIND] == DENSE:  # its zeros could fill any memory before the record's size is looked at
            self.dense_size += 4 * stream[DIMENSION]
            if self.dense_size > MAX_SOURCE_SIZE:
                return fail(b"too large", 0, 0)
        sample = self.samples.size // 8
        if stream[SEQUENCE] != self.sequence:
            stream[SEQUENCE] = self.sequence
            stream[FIRST] = sample
            self.present.add_int64(number)
        elif stream[LINE] == line:
            return fail(b"repeated stream", name - 1, number)
        else:
            self.samples.int64s()[stream[LAST] + NEXT] = sample
        stream[LINE] = line
        stream[LAST] = sample
        self.samples.add_int64(start)
        self.samples.add_int64(end)
        return self.samples.add_int64(-1)

    def _add_stream(self, kind: int, dimension: int) -> int:
        for column in range(STREAM_WIDTH):
            self.streams.add_int64(kind if column == KIND else dimension if column == DIMENSION else 0)
        return 0

    def _put_stream(self, data: Bytes, number: int) -> int:
        stream = self.streams.int64s() + number * STREAM_WIDTH
        kind = stream[KIND] if stream[KIND] != UNKNOWN else self._kind_of(data, stream[FIRST], number)
        if kind == SPARSE:
            self._put_list(data, number, kind, INTEGERS_TAG)
        return self._put_list(data, number, kind, FLOATS_TAG)

    def _kind_of(self, data: Bytes, sample: int, number: int) -> int:
        """Going by the first sample that has a value."""
        while sample >= 0:
            row = self.samples.int64s() + sample
            at = skip_space(data, row[START], row[END])
            if at < row[END]:
                return SPARSE if find_byte(data, at, row[END], ord(":")) < row[END] else DENSE
            sample = row[NEXT]
        return fail(b"unknown kind", 0, number)

    def _put_list(self, data: Bytes, number: int, kind: int, tag: int) -> int:
        stream = self.streams.int64s() + number * STREAM_WIDTH
        entry = begin_message(self.out, ITEM_TAG)
        name = begin_message(self.out, KEY_TAG)
        self.out.add(self.names.data_of(number), self.names.size_of(number))
        if kind == SPARSE and tag == INTEGERS_TAG:
            self.out.add(b"/indices", 8)
        elif kind == SPARSE:
            self.out.add(b"/values", 7)
        end_message(self.out, name)
        steps = begin_message(self.out, VALUE_TAG)
        sample = stream[FIRST]
        while sample >= 0:
            row = self.samples.int64s() + sample
            feature = begin_message(self.out, ITEM_TAG)
            values = begin_message(self.out, tag)
            packed = begin_message(self.out, ITEM_TAG)
            if kind == SPARSE:
                self._put_sparse(data, row[START], row[END], stream[DIMENSION], tag)
            else:
                self._put_dense(data, row[START], row[END], stream[DIMENSION])
            if self.out.size == packed:  # an empty list has no field
                self.out.size = values
            else:
                end_message(self.out, packed)
            end_message(self.out, values)
            end_message(self.out, feature)
            sample = row[NEXT]
        end_message(self.out, steps)
        return end_message(self.out, entry)

    def _put_dense(self, data: Bytes, at: int, end: int, dimension: int) -> int:
        count = 0
        at = skip_space(data, at, end)
        while at < end:
            if count == dimension != 0:
                return fail(b"too many values", at, dimension)
            at = skip_space(data, self._read_number(data, at, end), end)
            self.out.add(self.single_bytes, 4)
            count += 1
        if count < dimension:
            self.out.reserve(4 * (dimension - count))
            memset(self.out.data + self.out.size, 0, 4 * (dimension - count))
            self.out.size += 4 * (dimension - count)
        return 0

    def _put_sparse(self, data: Bytes, at: int, end: int, dimension: int, tag: int) -> int:
        """Write the indices or the values, as `tag` says."""
        at = skip_space(data, at, end)
        while at < end:
            start = at
            index = 0
            while at < end and is_digit(data[at]) and index < INDEX_LIMIT:
                index = 10 * index + data[at] - ord("0")
                at += 1
            if at == start or at == end or data[at] != ord(":"):
                return fail(b"pair", start, 0)
            if index >= dimension != 0:
                return fail(b"index", start, dimension)
            at = skip_space(data, self._read_number(data, at + 1, end), end)
            if tag == INTEGERS_TAG:
                put_varint(self.out, index)
            else:
                self.out.add(self.single_bytes, 4)
        return 0

    def _read_number(self, data: Bytes, start: int, end: int) -> int:
        """Put the number at `start` into `single`, and return where it ends: at a space, or the next one's sign."""
        at = read_decimal(data, start, end, self.single) if start < end else -1
        if at < 0 or (at < end and skip_space(data, at, at + 1) == at and not _is_sign(data[at])):
            return fail(b"number", start, 0)
        if not -TOO_LARGE < self.single[0] < TOO_LARGE:
            return fail(b"large number", start, 0)
        return at


def _is_sign(byte: int) -> bool:
    return byte == ord("-") or byte == ord("+")
