"""Fills in the text and offsets that an encoded Sentence lacks. Everything else is copied as it is."""

from __future__ import annotations

import cython

if not cython.compiled:
    from ..base.memory import Buffer, bytes_of
    from ..base.pointers import Bytes
    from ..records.wire import Fields, begin_message, end_message, put_bytes
    from .alignment import align, derive_text
    from .decoder import Decoder
    from .parser import put_offsets
    from .table import END, START, UNSET, Rows, Table
    from .wire_tags import TEXT_TAG, TOKEN_TAG


class Completer:
    def __init__(self) -> None:
        self.table = Table()
        self.decoder = Decoder(self.table)
        self.fields = Fields()
        self.given = Rows(2)  # the offsets that each word came with
        self.text = Buffer()
        self.out = Buffer()

    def complete(self, payload: bytes) -> bytes:
        data = bytes_of(payload)
        table = self.table
        self.decoder.decode(data, len(payload))
        if table.words.count == 0 or (self._note_given() == 0 and table.text != UNSET):
            return payload
        self.decoder.check_ranges()
        self.out.size = 0
        if table.text == UNSET:
            derive_text(table, True, self.text)
            align(table, self.text.data, self.text.size)
            if not self._agrees_with_given():  # they count in some other text
                return payload
            put_bytes(self.out, TEXT_TAG, self.text.data, self.text.size)
        else:
            align(table, data + table.text, table.text_end - table.text)
        self._add_offsets(data, len(payload))
        return self.out.take()

    def _note_given(self) -> int:
        """Returns the number of words that lack an offset."""
        self.given.count = missing = 0
        for index in range(self.table.words.count):
            row = self.table.words.row(index)
            if row[START] == UNSET or row[END] == UNSET:
                missing += 1
                self.given.add()
            else:
                self.given.add_span(row[START], row[END])
        return missing

    def _agrees_with_given(self) -> bool:
        for index in range(self.table.words.count):
            row = self.table.words.row(index)
            given = self.given.row(index)
            if given[0] != UNSET and (given[0] != row[START] or given[1] != row[END]):
                return False
        return True

    def _add_offsets(self, data: Bytes, size: int) -> int:
        fields = self.fields
        fields.open(data, 0, size)
        index = copied = 0
        while fields.next():
            if fields.tag == TOKEN_TAG and self.given.row(index)[0] == UNSET:
                row = self.table.words.row(index)
                at = begin_message(self.out, TOKEN_TAG)
                self.out.add(data + fields.start, fields.at - fields.start)
                put_offsets(self.out, row[START], row[END])
                end_message(self.out, at)
            else:
                self.out.add(data + copied, fields.at - copied)
            index += fields.tag == TOKEN_TAG
            copied = fields.at
        return 0
