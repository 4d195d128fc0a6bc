"""From any JSON object to a row's Example. It takes what Python's `json` takes, and reads only through JsonInput."""

from __future__ import annotations

from collections.abc import Iterable

import cython

if not cython.compiled:
    from ..base.doubles import INFINITY_BITS, double_of, read_double
    from ..base.memory import fail
    from ..base.pointers import Bytes
    from ..base.terms import Terms
    from ..messages.example_values import as_signed
    from ..messages.row import DIGITS, MAX_ROW_DEPTH, TEXT, Row
    from ..messages.row_encoder import RowEncoder
    from ..records.wire import ALL_BITS
    from .json_input import FRACTIONAL, LONG_WHOLE, SHORT_WHOLE, JsonInput
    from .json_parser import JsonParser
    from .json_schema import Schema, is_bytes_key

# The keys of a Feature in an Example's typed JSON.
TYPED_KEYS = frozenset(
    ["bytes_list", "float_list", "int64_list", "base64_list", "float_strings", "int64_strings", "@bytes"]
)
LEAST_MAGNITUDE = 1 << 63  # of an int64


class JsonRowParser(JsonParser):
    """If it `takes_typed`, an object whose values are all typed features is read as `schema` directs, and is no row.

    `fields` and `floats` are the Row's. If it `learns`, each float that it meets adds to the latter.
    """

    def __init__(
        self,
        schema: Schema,
        takes_typed: bool,
        fields: Iterable[bytes] | None,
        floats: Iterable[bytes],
        learns: bool = False,
    ) -> None:
        super().__init__(schema)
        self.takes_typed = takes_typed
        self.typed_keys = Terms()
        for key in TYPED_KEYS:
            self.typed_keys.add_term(key.encode())
        self.input = JsonInput(True)
        self.row = Row(fields, floats)
        self.encoder = RowEncoder(self.row, learns)

    def parse(self, data: Bytes, size: int) -> int:
        if self.takes_typed and self._is_typed(data, size):
            return JsonParser.parse(self, data, size)
        self.input.open(data, size)
        self.row.clear()
        self.row.source = data
        if not self.input.take(ord("{")):
            return fail(b"json object", self.input.at, 0)
        self._read_members()
        self.input.peek()
        if self.input.at < size:
            return fail(b"json end", self.input.at, 0)
        return self.encoder.encode(self.out)

    def _is_typed(self, data: Bytes, size: int) -> bool:
        self.input.open(data, size)
        more = self.input.take(ord("{")) and not self.input.take(ord("}"))
        while more:
            self.input.read_key()
            if not is_bytes_key(self.input.text, self.input.size) and self.input.peek() != ord("n"):
                start = self.input.at
                if not self.input.take(ord("{")):
                    return False
                if not self.input.take(ord("}")):
                    self.input.read_key()
                    if self.typed_keys.find(self.input.text, self.input.size) < 0:
                        return False
                self.input.at = start
            self.input.skip_value()
            more = self.input.has_more(ord("}"))
        return True

    def _read_members(self) -> int:
        more = not self.input.take(ord("}"))
        while more:
            self.input.read_key()
            if self.row.add_key(self.input.text, self.input.size):
                self._read_any()
            else:
                self.input.skip_value()
            more = self.input.has_more(ord("}"))
        return 0

    def _read_any(self) -> int:
        byte = self.input.peek()
        if byte != ord("{") and byte != ord("["):
            self.input.read_scalar()
            if not self.input.quoted:
                return self._add_unquoted()
            if self.input.is_in_place:
                return self.row.add_borrowed(TEXT, self.input.start + 1, self.input.size)
            return self.row.add_text(self.input.text, self.input.size)
        if self.row.depth == MAX_ROW_DEPTH:
            return fail(b"json depth", self.input.at, MAX_ROW_DEPTH)
        self.input.at += 1
        if byte == ord("{"):
            self.row.begin_object()
            self._read_members()
            return self.row.end()
        self.row.begin_list()
        more = not self.input.take(ord("]"))
        while more:
            self._read_any()
            more = self.input.has_more(ord("]"))
        return self.row.end()

    def _add_unquoted(self) -> int:
        number = self.input.as_number()
        negative = self.input.negative
        if number == FRACTIONAL:
            value = read_double(self.input.text, negative, self.input.size)
            return self.row.add_double(-value if negative else value)
        if number == SHORT_WHOLE or (number == LONG_WHOLE and self.input.as_integer()):
            magnitude = self.input.bits[0]
            if not negative:
                return self.row.add_unsigned(magnitude)
            if magnitude <= LEAST_MAGNITUDE:
                return self.row.add_integer(as_signed((ALL_BITS - magnitude + 1) & ALL_BITS))
        if number == SHORT_WHOLE or number == LONG_WHOLE:
            return self.row.add_borrowed(DIGITS, self.input.start, self.input.size)
        return self._add_word(negative)

    def _add_word(self, negative: bool) -> int:
        if not negative:
            if self.input.is_word(b"null", 4):
                return self.row.add_null()
            if self.input.is_word(b"true", 4) or self.input.is_word(b"false", 5):
                return self.row.add_boolean(self.input.size == 4)
            if self.input.is_word(b"NaN", 3):
                return self.row.add_double(double_of(INFINITY_BITS | INFINITY_BITS >> 1))
        if self.input.is_word(b"Infinity", 8):
            return self.row.add_double(-double_of(INFINITY_BITS) if negative else double_of(INFINITY_BITS))
        return fail(b"json scalar", self.input.start, 0)
