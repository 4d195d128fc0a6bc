"""Message types as rows of int32s, which drive the JSON parser and renderer.

A row of `types` is a message or an enum, and its members are a run of rows in `members`. Names are spans of
`names`. Whoever builds a Schema keeps these references inside it; no input has a say in them. Type 0 is the root.
"""

from __future__ import annotations

from array import array
from collections.abc import Sequence

import cython

if not cython.compiled:
    from ..base.memory import bytes_of, int32s_of
    from ..base.pointers import Bytes, Integers, memcmp

SHAPE, FIRST_MEMBER, MEMBER_COUNT, TYPE_WIDTH = range(4)
NUMBER, WIRE, KIND, BITS, STYLE, LABEL, CHILD, NAME, NAME_SIZE, ALIAS, ALIAS_SIZE, MEMBER_WIDTH = range(12)

# A wrapper is written as its only member.
SHAPES = ("object", "wrapper", "opaque")
OBJECT, WRAPPER, OPAQUE = range(3)
KINDS = ("signed", "unsigned", "zigzag", "bool", "enum", "float", "text", "base64", "message")
SIGNED, UNSIGNED, ZIGZAG, BOOL, ENUM, FLOAT, TEXT, BASE64, MESSAGE = range(9)
# A plain member refuses what JSON tools would spoil, and the next member, with the same number, takes that.
STYLES = ("standard", "plain", "quoted")
STANDARD, PLAIN, QUOTED = range(3)
LABELS = ("single", "list", "packed", "map")
SINGLE, LIST, PACKED, MAP = range(4)

MAX_NESTING = 100  # of messages, as in the protobuf runtime
MAX_EXACT = 2**53  # beyond this, a tool that reads numbers as doubles would round


class Schema:
    def __init__(self, types: Sequence[int], members: Sequence[int], names: bytes) -> None:
        type_rows, member_rows = array("i", types), array("i", members)
        self._alive = type_rows, member_rows, names
        self.types = int32s_of(type_rows)
        self.members = int32s_of(member_rows)
        self.names = bytes_of(names)

    def type_of(self, member: Integers) -> Integers:
        return self.types + TYPE_WIDTH * member[CHILD]

    def member(self, owner: Integers, index: int) -> Integers:
        return self.members + MEMBER_WIDTH * (owner[FIRST_MEMBER] + index)

    def find_number(self, owner: Integers, number: int, guess: int) -> int:
        """The index of the first member with this number, or -1. Fields tend to come in order."""
        for index in range(guess, owner[MEMBER_COUNT]):
            if self.member(owner, index)[NUMBER] == number:
                return index
        for index in range(min(guess, owner[MEMBER_COUNT])):
            if self.member(owner, index)[NUMBER] == number:
                return index
        return -1

    def find_name(self, owner: Integers, name: Bytes, size: int, guess: int) -> int:
        index = guess
        for _ in range(owner[MEMBER_COUNT]):
            index = index if index < owner[MEMBER_COUNT] else 0
            member = self.member(owner, index)
            if (member[NAME_SIZE] == size and memcmp(self.names + member[NAME], name, size) == 0) or (
                member[ALIAS_SIZE] == size and memcmp(self.names + member[ALIAS], name, size) == 0
            ):
                return index
            index += 1
        return -1


def is_bytes_key(name: Bytes, size: int) -> bool:
    """Whether this is the key that holds encoded fields."""
    return size == 6 and memcmp(name, b"@bytes", 6) == 0
