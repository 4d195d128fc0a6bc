"""The wanted fields of a block of Sentences, as a matrix of int64s with a row for each token.

A row has two numbers for each field. For a string they are its span in the block; for an integer, its value
(`NO_VALUE` if it is unset) and 0. FEATS that SyntaxNet stored as morphology are spelt out in `extra`, whose
spans count on from the block's end. All spans come from the Decoder, and a row is reserved before it is written.
"""

from __future__ import annotations

from array import array
from collections.abc import Sequence

import cython

from .table import STRING_FIELDS

if not cython.compiled:
    from .decoder import Decoder
    from .framing import FRAMING, HEADER, payload_end
    from .memory import Buffer, bytes_of, fail, int64s_of
    from .pointers import Bytes, Integers, memcmp
    from .schema import BREAK_TAG, TOKEN_TAG
    from .table import ARGUMENTS, ATTRIBUTES, CELLS, END, FEATS, HEAD, START, UNSET, Rows, Table
    from .wire import Fields

MISSING_INTEGER = NO_VALUE = -100  # the short name is a C variable, which Python code cannot import
INTEGER_FIELDS = ("head", "start", "end", "break_level")
COLUMN_PREFIX = "columns."
BREAK_LEVEL = -1  # in place of a place, as the table does not hold it
SPACE_BREAK = 1
LAST_BREAK = 3


class SentenceCells:
    """`fields` are Token's string and integer fields, and named columns. `read` is called once.

    Beside `cells`, each sentence adds the spans of its docid and text to `headings`, and the number of tokens
    so far to `token_splits`. With `lists`, its comments and its tokens' arguments are kept in the same way.
    """

    def __init__(self, fields: Sequence[str], lists: bool = False) -> None:
        columns = [field for field in fields if field.startswith(COLUMN_PREFIX)]
        places = dict(zip(INTEGER_FIELDS, (HEAD, START, END, BREAK_LEVEL), strict=True))
        for slot, name in enumerate([*STRING_FIELDS, *columns]):
            places[name] = CELLS + 2 * slot
        self.place_storage = array("q", [places[field] for field in fields])
        self.places = int64s_of(self.place_storage)
        self.width = len(fields)
        self.table = Table([column.removeprefix(COLUMN_PREFIX) for column in columns])
        self.decoder = Decoder(self.table)
        self.sentence, self.token = Fields(), Fields()
        self.lists = lists
        self.cells, self.extra, self.headings = Buffer(), Buffer(), Buffer()
        self.comments, self.arguments = Buffer(), Buffer()
        self.token_splits, self.comment_splits, self.argument_splits = _splits(), _splits(), _splits()
        self.record = self.token_count = 0

    def read(self, records: bytes) -> None:
        """After a Fault, `record` says which one it was."""
        data = bytes_of(records)
        self.block_size = len(records)
        at = 0
        with cython.nogil:
            while at < self.block_size:
                stop = payload_end(data, at, self.block_size)
                self.base = at + HEADER
                self._read_sentence(data + self.base, stop - self.base, self.table)
                self.record += 1
                at = stop + FRAMING - HEADER

    def _read_sentence(self, data: Bytes, size: int, table: Table) -> int:
        self.decoder.decode(data, size)
        self.cells.reserve(16 * self.width * table.words.count)
        for field in range(self.width if table.words.count else 0):
            cell = self.cells.int64s() + 2 * (self.token_count * self.width + field)
            if self.places[field] == BREAK_LEVEL:
                self._put_breaks(cell, data, size)
            elif self.places[field] < CELLS:
                self._put_integers(cell, table.words, self.places[field])
            else:
                self._put_spans(cell, table.words, self.places[field])
        self.cells.size += 16 * self.width * table.words.count
        self.token_count += table.words.count
        self.token_splits.add_int64(self.token_count)
        self._add_span(self.headings, table.docid, table.docid_end)
        self._add_span(self.headings, table.text, table.text_end)
        return self._add_lists(table) if self.lists else 0

    def _put_spans(self, cell: Integers, words: Rows, place: int) -> int:
        base, step, width = self.base, 2 * self.width, words.width
        row = words.items
        for _index in range(words.count):
            cell[0] = base + row[place]  # an unset one is empty, and lies in the header
            cell[1] = base + row[place + 1]
            if place == FEATS and row[place] == UNSET and row[ATTRIBUTES] != UNSET:
                cell[0] = self.block_size + self.extra.size
                self._add_morphology(row)
                cell[1] = self.block_size + self.extra.size
            row += width
            cell += step
        return 0

    def _put_integers(self, cell: Integers, words: Rows, place: int) -> int:
        for index in range(words.count):
            value = words.items[index * words.width + place]
            if place == HEAD and value > words.count:
                return fail(b"stored head", 0, index)
            cell[0] = NO_VALUE if value == UNSET else value - (place == END)
            cell[1] = 0
            cell += 2 * self.width
        return 0

    def _put_breaks(self, cell: Integers, data: Bytes, size: int) -> int:
        """This meets the tokens that the Decoder counted. Protobuf ignores a level that the enum lacks."""
        self.sentence.open(data, 0, size)
        while self.sentence.next():
            if self.sentence.tag == TOKEN_TAG:
                cell[0], cell[1] = SPACE_BREAK, 0
                self.token.enter(self.sentence)
                while self.token.next():
                    if self.token.tag == BREAK_TAG and 0 <= self.token.int32() <= LAST_BREAK:
                        cell[0] = self.token.int32()
                cell += 2 * self.width
        return 0

    def _add_morphology(self, row: Integers) -> int:
        """As the FEATS column has it, where a bare name stands for the value `on`."""
        data = self.table.data
        for index in range(row[ATTRIBUTES], row[ATTRIBUTES + 1]):
            pair = self.table.attributes.row(index)
            if index > row[ATTRIBUTES]:
                self.extra.add_byte(ord("|"))
            self.extra.add(data + pair[0], pair[1] - pair[0])
            if pair[0] == pair[1] or pair[3] - pair[2] != 2 or memcmp(data + pair[2], b"on", 2) != 0:
                self.extra.add_byte(ord("="))
                self.extra.add(data + pair[2], pair[3] - pair[2])
        return 0

    def _add_lists(self, table: Table) -> int:
        self._add_spans(self.comments, table.comments, 0, table.comments.count)
        self.comment_splits.add_int64(self.comments.size // 16)
        for index in range(table.words.count):
            row = table.words.row(index)
            self._add_spans(self.arguments, table.arguments, row[ARGUMENTS], row[ARGUMENTS + 1])
            self.argument_splits.add_int64(self.arguments.size // 16)
        return 0

    def _add_spans(self, out: Buffer, spans: Rows, first: int, end: int) -> int:
        for index in range(first, end):
            self._add_span(out, spans.row(index)[0], spans.row(index)[1])
        return 0

    def _add_span(self, out: Buffer, start: int, end: int) -> int:
        out.add_int64(self.base + start)
        return out.add_int64(self.base + end)


def _splits() -> Buffer:
    splits = Buffer()
    splits.add_int64(0)
    return splits
