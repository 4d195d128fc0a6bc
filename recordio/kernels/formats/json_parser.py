"""From a line of JSON to an encoded message, as a Schema directs. Fields are written in the order that they come.

The line is read only through JsonInput. The detail of a Fault about a value is its member's row in the Schema.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from ..base.lines import starts_with
    from ..base.memory import fail
    from ..base.pointers import Bytes, Integers
    from ..messages.parser import Parser
    from ..records.wire import LENGTH, VARINT, begin_message, end_message, put_bytes, put_integer, put_varint
    from .json_input import JsonInput
    from .json_schema import (
        BASE64,
        BITS,
        BOOL,
        ENUM,
        FLOAT,
        KIND,
        LABEL,
        MAP,
        MAX_NESTING,
        MEMBER_WIDTH,
        MESSAGE,
        NUMBER,
        PACKED,
        SHAPE,
        SINGLE,
        TEXT,
        TYPE_WIDTH,
        UNSIGNED,
        WIRE,
        WRAPPER,
        ZIGZAG,
        Schema,
        is_bytes_key,
    )


class JsonParser(Parser):
    """If it `is_strict`, it refuses what would not come back the same: a null, or one value in place of a list."""

    def __init__(self, schema: Schema, is_strict: bool = False) -> None:
        super().__init__()
        self.is_strict = is_strict
        self.schema = schema
        self.json = JsonInput(False)

    def parse(self, data: Bytes, size: int) -> int:
        self.json.open(data, size)
        self.depth = 0
        if self.json.peek() != ord("{"):
            return fail(b"json object", self.json.at, 0)
        if self._is_all_encoded():
            self._read_object(self.schema.types)
        else:
            self._read_message(self.schema.types)
        self.json.peek()
        return 0 if self.json.at == size else fail(b"json end", self.json.at, 0)

    def _is_all_encoded(self) -> bool:
        """Whether the line starts with "@bytes", which a wrapper would take for a key of its map."""
        start = self.json.at
        self.json.at += 1
        self.json.peek()
        found = starts_with(self.json.data, self.json.at, self.json.end, b'"@bytes"', 8)
        self.json.at = start
        return found

    def _read_message(self, message: Integers) -> int:
        if self.depth == MAX_NESTING:
            return fail(b"json depth", self.json.at, MAX_NESTING)
        self.depth += 1
        if message[SHAPE] == WRAPPER:
            self._read_member(self.schema.member(message, 0))
        else:
            self._read_object(message)
        self.depth -= 1
        return 0

    def _read_object(self, message: Integers) -> int:
        if not self.json.take(ord("{")):
            return fail(b"json object", self.json.at, 0)
        more = not self.json.take(ord("}"))
        index = 0
        while more:
            self.json.read_key()
            index = self.schema.find_name(message, self.json.text, self.json.size, max(index, 0))
            if index < 0 and not is_bytes_key(self.json.text, self.json.size):
                return fail(b"json key", self.json.start, (message - self.schema.types) // TYPE_WIDTH)
            if self.is_strict or not self.json.take_null():
                self._read_encoded() if index < 0 else self._read_member(self.schema.member(message, index))
            more = self.json.has_more(ord("}"))
        return 0

    def _read_encoded(self) -> int:
        self.json.read_scalar()
        if not self.json.as_base64():
            return fail(b"json bytes", self.json.start, 0)
        return self.out.add(self.json.text, self.json.size)

    def _read_member(self, member: Integers) -> int:
        if member[LABEL] == SINGLE:
            return self._read_value(member, True)
        if member[LABEL] == MAP:
            return self._read_map(member)
        listed = self.json.take(ord("["))  # a single value stands for a list of one
        if self.is_strict and not listed:
            return fail(b"json", self.json.at, ord("["))
        if listed and self.json.take(ord("]")):
            return 0
        packed = member[LABEL] == PACKED
        start = begin_message(self.out, _tag(member, LENGTH)) if packed else 0
        self._read_value(member, not packed)
        while listed and self.json.has_more(ord("]")):
            self._read_value(member, not packed)
        return end_message(self.out, start) if packed else 0

    def _read_map(self, member: Integers) -> int:
        if not self.json.take(ord("{")):
            return fail(b"json object", self.json.at, 0)
        entry = self.schema.type_of(member)
        more = not self.json.take(ord("}"))
        while more:
            self.json.read_key()
            if not self.json.take_null():
                start = begin_message(self.out, _tag(member, LENGTH))
                self._put_scalar(self.schema.member(entry, 0), True)
                self._read_value(self.schema.member(entry, 1), True)
                end_message(self.out, start)
            more = self.json.has_more(ord("}"))
        return 0

    def _read_value(self, member: Integers, tagged: bool) -> int:
        if member[KIND] != MESSAGE:
            self.json.read_scalar()
            return self._put_scalar(member, tagged)
        start = begin_message(self.out, _tag(member, LENGTH))
        self._read_message(self.schema.type_of(member))
        return end_message(self.out, start)

    def _put_scalar(self, member: Integers, tagged: bool) -> int:
        if not self._fits(member):
            return fail(b"json value", self.json.start, (member - self.schema.members) // MEMBER_WIDTH)
        if member[WIRE] == LENGTH:
            return put_bytes(self.out, _tag(member, LENGTH), self.json.text, self.json.size)
        if tagged and member[WIRE] == VARINT:
            return put_integer(self.out, _tag(member, VARINT), self.json.bits[0])
        if tagged:
            put_varint(self.out, _tag(member, member[WIRE]))
        if member[WIRE] == VARINT:
            return put_varint(self.out, self.json.bits[0])
        self.out.reserve(8)
        for place in range(8):
            self.out.data[self.out.size + place] = self.json.bits[0] >> 8 * place & 0xFF
        self.out.size += member[BITS] // 8
        return 0

    def _fits(self, member: Integers) -> bool:
        """Whether the scalar suits the member. Its wire value then is json.bits[0], or else json.text."""
        kind = member[KIND]
        if kind == TEXT:
            return self.json.quoted
        if kind == BASE64:
            return self.json.as_base64()
        if kind == FLOAT:
            return self.json.as_float(member[BITS])
        if kind == ENUM and self.json.quoted:
            values = self.schema.type_of(member)
            index = self.schema.find_name(values, self.json.text, self.json.size, 0)
            if index >= 0:
                number = self.schema.member(values, index)[NUMBER]
                self.json.bits[0] = number & cython.cast(cython.ulonglong, 0xFFFFFFFFFFFFFFFF)
                return True
        if self.json.size > 0 and self.json.text[0] > ord("9") and self._truth() >= 0:
            self.json.bits[0] = self._truth()
        elif kind == BOOL or not self.json.as_integer():
            return False
        return self._fits_integer(kind, member[BITS])

    def _fits_integer(self, kind: int, width: int) -> bool:
        all_ones = cython.cast(cython.ulonglong, 0xFFFFFFFFFFFFFFFF)
        magnitude = self.json.bits[0]
        negative = self.json.negative and magnitude != 0
        largest = all_ones >> (64 - width)
        if kind == UNSIGNED:
            return magnitude <= largest and not negative
        if kind == ZIGZAG:
            self.json.bits[0] = (2 * magnitude - negative) & all_ones
        elif negative:
            self.json.bits[0] = all_ones - magnitude + 1
        return magnitude <= (largest >> 1) + negative

    def _truth(self) -> int:
        """1 if the scalar is true, 0 if it is false, and otherwise -1."""
        self.json.negative = False
        return 1 if self.json.is_word(b"true", 4) else 0 if self.json.is_word(b"false", 5) else -1


def _tag(member: Integers, wire: int) -> int:
    return cython.cast(cython.uint, member[NUMBER]) << 3 | wire
