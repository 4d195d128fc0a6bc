"""From any encoded message to a line of JSON, as a Schema directs.

What JSON cannot show goes under the key "@bytes" of the nearest object, still encoded: unknown fields, and all
from the first field that is refused or comes a second time. All spans come from `Fields`, so they lie inside the
payload. `stack` holds, for each open object, a byte for each member that it has had and then its encoded fields.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from ..base.memory import Buffer, fail
    from ..base.pointers import Bytes, Integers, memcpy, memset
    from ..messages.renderer import Renderer
    from ..records.framing import load32, load64
    from ..records.wire import FIXED32, FIXED64, LENGTH, VARINT, Fields
    from .json_output import JsonOutput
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
        MEMBER_COUNT,
        MESSAGE,
        NAME,
        NAME_SIZE,
        NUMBER,
        OPAQUE,
        QUOTED,
        SHAPE,
        SINGLE,
        STANDARD,
        STYLE,
        TEXT,
        UNSIGNED,
        WIRE,
        WRAPPER,
        ZIGZAG,
        Schema,
        is_bytes_key,
    )

REFUSED = -1


class JsonRenderer(Renderer):
    """Every value is written with a comma after it, which `_close` takes back."""

    def __init__(self, schema: Schema) -> None:
        super().__init__()
        self.schema = schema
        self.json = JsonOutput(self.out)
        self.field = Fields()
        self.stack = Buffer()

    def convert(self, data: Bytes, size: int) -> int:
        self.data = data
        self.stack.size = self.depth = 0
        line = self.out.size
        if self.schema.types[SHAPE] == OPAQUE or not self._put_message(self.schema.types, 0, size):
            self.out.size = line
            self._put_byte(ord("{"))
            self._put_encoded(data, size)
            self._put_byte(ord("}"))
        return self._put_byte(ord("\n"))

    def _put_message(self, message: Integers, start: int, end: int) -> bool:
        if self.depth == MAX_NESTING:
            return False
        self.depth += 1
        shown = True
        if message[SHAPE] == WRAPPER:
            shown = self._put_run(self.schema.member(message, 0), start, end) == end
        else:
            self._put_object(message, start, end)
        self.depth -= 1
        return shown

    def _put_object(self, message: Integers, at: int, end: int) -> int:
        had = self.stack.size
        self.stack.reserve(message[MEMBER_COUNT])
        memset(self.stack.data + had, 0, message[MEMBER_COUNT])
        encoded = self.stack.size = had + message[MEMBER_COUNT]
        self._put_byte(ord("{"))
        index = 0
        while at < end:
            stop = self._read_field(at, end)
            index = self.schema.find_number(message, self.field.tag >> 3, max(index, 0))
            if index < 0:
                self.stack.add(self.data + at, stop - at)
            else:
                stop = REFUSED if self.stack.data[had + index] else self._put_member(message, index, at, end)
                self.stack.data[had + index] = 1
            if stop == REFUSED:
                self.stack.add(self.data + at, end - at)
                break
            at = stop
        if self.stack.size > encoded:
            self._put_encoded(self.stack.data + encoded, self.stack.size - encoded)
        self.stack.size = had
        return self._close(ord("}"))

    def _put_encoded(self, data: Bytes, size: int) -> int:
        self.out.add(b'"@bytes":', 9)
        return self.json.put_base64(data, size)

    def _put_member(self, message: Integers, index: int, at: int, end: int) -> int:
        """Write the field that has just been read at `at`, with its repeats. Returns where they end."""
        member = self.schema.member(message, index)
        before = self.out.size
        self._put_name(member)
        self._put_byte(ord(":"))
        stop = self._put_single(member) if member[LABEL] == SINGLE else self._put_run(member, at, end)
        if stop != REFUSED:
            self._put_byte(ord(","))
            return stop
        self.out.size = before
        if (
            index + 1 < message[MEMBER_COUNT]
            and self.schema.member(message, index + 1)[NUMBER] == member[NUMBER]
        ):
            self._read_field(at, end)
            return self._put_member(message, index + 1, at, end)
        return REFUSED

    def _put_single(self, member: Integers) -> int:
        stop = self.field.at
        if self.field.tag == member[NUMBER] * cython.cast(cython.longlong, 8) + member[
            WIRE
        ] and self._put_value(member, self.field.value, self.field.start, stop):
            return stop
        return REFUSED

    def _put_run(self, member: Integers, at: int, end: int) -> int:
        """Write the fields from `at` on that are this member's, if any, and return where they end."""
        if member[LABEL] == SINGLE:
            return self._put_single(member) if at < end and self._read_field(at, end) else REFUSED
        self._put_byte(ord("{") if member[LABEL] == MAP else ord("["))
        while at < end:
            stop = self._read_field(at, end)
            if self.field.tag >> 3 != member[NUMBER]:
                break
            if not self._put_items(member, self.field.start, stop):
                return REFUSED
            at = stop
        self._close(ord("}") if member[LABEL] == MAP else ord("]"))
        return at

    def _put_items(self, member: Integers, start: int, end: int) -> bool:
        if self.field.tag & 7 != member[WIRE]:
            return self.field.tag & 7 == LENGTH and self._put_packed(member, start, end)
        if member[LABEL] == MAP:
            shown = self._put_entry(self.schema.type_of(member), start, end)
        else:
            shown = self._put_value(member, self.field.value, start, end)
        self._put_byte(ord(","))
        return shown

    def _put_packed(self, member: Integers, start: int, end: int) -> bool:
        self.field.open(self.data, start, end)
        width = member[BITS] // 8
        while self.field.at < end:
            if member[WIRE] == VARINT:
                self.field.read_varint()
            elif end - self.field.at < width:
                fail(b"wire", self.field.at, 0)
            else:
                self.field.value = self._load(self.field.at, width)
                self.field.at += width
            if not self._put_value(member, self.field.value, 0, 0):
                return False
            self._put_byte(ord(","))
        return True

    def _put_entry(self, entry: Integers, at: int, end: int) -> bool:
        key = self.schema.member(entry, 0)
        item = self.schema.member(entry, 1)
        key_value = item_value = key_start = key_end = item_start = item_end = 0
        while at < end:
            at = self._read_field(at, end)
            if self.field.tag == 1 << 3 | key[WIRE]:
                key_value, key_start, key_end = self.field.value, self.field.start, at
            elif self.field.tag == 2 << 3 | item[WIRE] and item_end == 0:
                item_value, item_start, item_end = self.field.value, self.field.start, at
            else:
                return False
        if key[KIND] == TEXT and is_bytes_key(self.data + key_start, key_end - key_start):
            return False
        if not self._put_value(key, key_value, key_start, key_end):
            return False
        self._put_byte(ord(":"))
        return self._put_value(item, item_value, item_start, item_end)

    def _put_value(self, member: Integers, value: int, start: int, end: int) -> bool:
        """A number is `value`, and anything else is data[start:end]."""
        kind = member[KIND]
        if kind == TEXT:
            return self.json.put_string(self.data + start, end - start, member[STYLE])
        if kind == MESSAGE:
            return self._put_message(self.schema.type_of(member), start, end)
        if kind == FLOAT:
            return self.json.put_float(value, member[BITS], member[STYLE])
        if kind == BASE64:
            self.json.put_base64(self.data + start, end - start)
        elif kind == BOOL:
            self.out.add(b'"', member[STYLE] == QUOTED)
            self.out.add(b"true", 4) if value else self.out.add(b"false", 5)
            self.out.add(b'"', member[STYLE] == QUOTED)
        else:
            return self._put_integer(member, value)
        return True

    def _put_integer(self, member: Integers, value: int) -> bool:
        ones = cython.cast(cython.ulonglong, 0xFFFFFFFFFFFFFFFF) >> (64 - member[BITS])
        magnitude = value & ones
        negative = False
        if member[KIND] == ZIGZAG:
            negative = magnitude & 1 != 0
            magnitude = (magnitude >> 1) + negative
        elif member[KIND] != UNSIGNED and magnitude > ones >> 1:
            negative = True
            magnitude = ones - magnitude + 1
        if member[KIND] != ENUM:
            return self.json.put_integer(magnitude, negative, member[STYLE])
        number = cython.cast(cython.longlong, magnitude)
        index = self.schema.find_number(self.schema.type_of(member), -number if negative else number, 0)
        if index < 0:
            return self.json.put_integer(magnitude, negative, STANDARD)
        self._put_name(self.schema.member(self.schema.type_of(member), index))
        return True

    def _read_field(self, at: int, end: int) -> int:
        """Read one field, with a number of any width in `field.value`, and return where it ends."""
        self.field.data, self.field.at, self.field.end = self.data, at, end
        self.field.next()
        if self.field.tag & 7 == FIXED32 or self.field.tag & 7 == FIXED64:
            self.field.value = self._load(self.field.start, self.field.at - self.field.start)
        return self.field.at

    def _load(self, at: int, width: int) -> int:
        return load32(self.data + at) if width == 4 else load64(self.data + at)

    def _put_name(self, member: Integers) -> int:
        size = member[NAME_SIZE]
        self._put_byte(ord('"'))
        if self.out.size + size > self.out.capacity:
            self.out.reserve(size)
        memcpy(self.out.data + self.out.size, self.schema.names + member[NAME], size)
        self.out.size += size
        return self._put_byte(ord('"'))

    def _close(self, bracket: int) -> int:
        self.out.size -= self.out.data[self.out.size - 1] == ord(",")
        return self._put_byte(bracket)

    def _put_byte(self, byte: int) -> int:
        if self.out.size == self.out.capacity:  # `add_byte` is in another module, and would not be inlined
            self.out.reserve(1)
        self.out.data[self.out.size] = byte
        self.out.size += 1
        return 0
