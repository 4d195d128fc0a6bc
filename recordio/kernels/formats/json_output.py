"""Writing JSON's strings and numbers. Each method reserves the most that it can write before it writes."""

from __future__ import annotations

from array import array
from binascii import b2a_base64

import cython

if not cython.compiled:
    from ..base.decimals import store_decimal
    from ..base.doubles import DOUBLE_ROOM, store_double
    from ..base.lines import store_number
    from ..base.memory import Buffer, bytes_of, find_byte, floats_of, uint64s_of
    from ..base.pointers import Bytes, memcpy
    from ..base.scans import is_utf8
    from .json_schema import MAX_EXACT, PLAIN, QUOTED
    from .json_strings import put_quoted

NUMBER_ROOM = 32


class JsonOutput:
    """The methods that can refuse a value return whether they wrote it, and may leave a part behind if not."""

    def __init__(self, out: Buffer) -> None:
        self.out = out
        bits, single = array("Q", [0]), array("f", [0])
        self._alive = bits, single
        self.bits = uint64s_of(bits)
        self.single = floats_of(single)

    def put_string(self, data: Bytes, size: int, style: int) -> bool:
        """Refuses what is not UTF-8 and, if plain, what has a zero byte and so is no text either."""
        if not is_utf8(data, size) or (style == PLAIN and find_byte(data, 0, size, 0) < size):
            return False
        put_quoted(self.out, data, size, False)
        return True

    def put_base64(self, data: Bytes, size: int) -> int:
        return self._put_bytes(b'"%b"' % b2a_base64(data[:size], newline=False))

    def put_integer(self, magnitude: int, negative: bool, style: int) -> bool:
        if style == PLAIN and magnitude > MAX_EXACT:
            return False
        if self.out.size + NUMBER_ROOM > self.out.capacity:
            self.out.reserve(NUMBER_ROOM)
        target = self.out.data
        at = self.out.size
        target[at] = ord('"')
        at += style == QUOTED
        target[at] = ord("-")
        at = store_number(target, at + negative, magnitude)
        target[at] = ord('"')
        self.out.size = at + (style == QUOTED)
        return True

    def put_float(self, bits: int, width: int, style: int) -> bool:
        """Refuses a NaN that carries a payload. A plain NaN is null."""
        fraction_width = 23 if width == 32 else 52
        one = cython.cast(cython.ulonglong, 1)
        negative = bits >> (width - 1) != 0
        magnitude = bits & (one << (width - 1)) - 1
        infinity = (one << (width - 1)) - (one << fraction_width)
        if magnitude > infinity and magnitude != infinity | one << (fraction_width - 1):
            return False
        if magnitude >= infinity and style == PLAIN:
            self.out.add(b"null", 4)
            return magnitude > infinity and not negative
        quoted = magnitude >= infinity or style == QUOTED
        self.out.add(b'"', quoted)
        self.out.add(b"-", negative)
        if magnitude > infinity:
            self.out.add(b"NaN", 3)
        elif magnitude == infinity:
            self.out.add(b"Infinity", 8)
        elif width == 32:
            self._put_single(magnitude)
        else:
            self._put_double(magnitude)
        self.out.add(b'"', quoted)
        return True

    def _put_single(self, bits: int) -> int:
        """The fewest digits that read back the same, with a point, so that no tool takes it for an integer."""
        self.bits[0] = bits
        memcpy(self.single, self.bits, 4)
        self.out.reserve(NUMBER_ROOM)
        target = self.out.data + self.out.size
        size = store_decimal(target, 0, self.single[0], self.single)
        self.out.size += size
        for at in range(size):
            if target[at] == ord(".") or target[at] == ord("e"):
                return 0
        return self.out.add(b".0", 2)

    def _put_double(self, bits: int) -> int:
        self.out.reserve(DOUBLE_ROOM)
        self.out.size = store_double(self.out.data, self.out.size, bits)
        return 0

    def _put_bytes(self, text: bytes) -> int:
        return self.out.add(bytes_of(text), len(text))
