"""Writing JSON's strings and numbers. Each method reserves the most that it can write before it writes."""

from __future__ import annotations

from array import array
from binascii import b2a_base64

import cython

if not cython.compiled:
    from ..base.decimals import store_decimal
    from ..base.lines import store_number
    from ..base.memory import Buffer, bytes_of, doubles_of, floats_of, uint64s_of
    from ..base.pointers import Bytes, memcpy
    from ..base.scans import is_utf8
    from .json_schema import MAX_EXACT, PLAIN, QUOTED

NUMBER_ROOM = 32
ESCAPE_SIZE = 6  # of \u001f

# What follows the backslash in the escape of each byte, or 0 where none is needed.
_escape_table = (b"uuuuuuuubtnufr" + b"u" * 18 + b'\0\0"' + bytes(57) + b"\\").ljust(256, b"\0")
escapes = bytes_of(_escape_table)
_hex_table = b"0123456789abcdef"
hex_digits = bytes_of(_hex_table)


class JsonOutput:
    """The methods that can refuse a value return whether they wrote it, and may leave a part behind if not."""

    def __init__(self, out: Buffer) -> None:
        self.out = out
        bits, single, double = array("Q", [0]), array("f", [0]), array("d", [0])
        self._alive = bits, single, double
        self.bits = uint64s_of(bits)
        self.single = floats_of(single)
        self.wide = doubles_of(double)

    def put_string(self, data: Bytes, size: int, style: int) -> bool:
        """Refuses what is not UTF-8 and, if plain, what has a zero byte and so is no text either."""
        if self.out.size + size + 2 > self.out.capacity:
            self.out.reserve(size + 2)
        target = self.out.data + self.out.size + 1
        high = escaped = 0
        for at in range(size):
            target[at] = byte = data[at]
            high |= byte
            escaped |= (byte < ord(" ")) | (byte == ord('"')) | (byte == ord("\\"))
        if high >= 0x80 and not is_utf8(data, size):
            return False
        if escaped:
            return self._put_escaped(data, size, style)
        self.out.data[self.out.size] = target[size] = ord('"')
        self.out.size += size + 2
        return True

    def _put_escaped(self, data: Bytes, size: int, style: int) -> bool:
        self.out.reserve(ESCAPE_SIZE * size + 2)
        target = self.out.data
        target[self.out.size] = ord('"')
        at = self.out.size + 1
        for index in range(size):
            byte = data[index]
            if byte == 0 and style == PLAIN:
                return False
            if escapes[byte] == 0:
                target[at] = byte
                at += 1
                continue
            memcpy(target + at, b"\\u00", 4)
            target[at + 1] = escapes[byte]
            target[at + 4] = hex_digits[byte >> 4]
            target[at + 5] = hex_digits[byte & 15]
            at += ESCAPE_SIZE if escapes[byte] == ord("u") else 2
        target[at] = ord('"')
        self.out.size = at + 1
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
        target[0] = ord("0")
        size = store_decimal(target, 0, self.single[0], self.single) if bits else 1
        self.out.size += size
        for at in range(size):
            if target[at] == ord(".") or target[at] == ord("e"):
                return 0
        return self.out.add(b".0", 2)

    def _put_double(self, bits: int) -> int:
        self.bits[0] = bits
        memcpy(self.wide, self.bits, 8)
        return self._put_bytes(repr(self.wide[0]).encode())

    def _put_bytes(self, text: bytes) -> int:
        return self.out.add(bytes_of(text), len(text))
