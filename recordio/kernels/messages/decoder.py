"""From an encoded Sentence to a table, for any encoding that the protobuf runtime accepts.

All spans come from `Fields`, so they lie inside the payload.
"""

from __future__ import annotations

import cython

from .table import STRING_FIELDS

if not cython.compiled:
    from ..base.memory import fail
    from ..base.pointers import Bytes, Integers, memcmp
    from ..records.wire import Fields
    from .payloads import SENTENCE, UNDECIDED, classify
    from .table import (
        ARGUMENTS,
        ATTRIBUTES,
        CELLS,
        END,
        FIRST,
        HEAD,
        LABEL,
        LAST,
        NAMED,
        START,
        UNSET,
        Rows,
        Table,
    )
    from .wire_tags import (
        AFTER_TAG,
        ARGUMENT_TAG,
        ATTRIBUTE_TAG,
        BEFORE_TAG,
        BREAK_TAG,
        COLUMN_TAG,
        COMMENT_TAG,
        DERIVED_TAG,
        DOCID_TAG,
        EMPTY_TAG,
        END_TAG,
        FIRST_TAG,
        HEAD_TAG,
        INNER_TAG,
        KEY_TAG,
        LAST_TAG,
        MORPHOLOGY_TAG,
        RANGE_TAG,
        ROOTS_TAG,
        START_TAG,
        TAG_LIMIT,
        TEXT_TAG,
        TOKEN_TAG,
        VALUE_TAG,
        token_places,
    )

# `Decoder.seen` has a bit for each of these that a sentence holds, and then one for each named column.
FIELD_NAMES = (
    *STRING_FIELDS,
    *("docid", "text", "comment", "multiword_token", "empty_node", "boundary", "head", "break_level"),
    *("argument", "morphology", "unknown fields", "more columns"),
)
HAS_DOCID = 1 << FIELD_NAMES.index("docid")
HAS_TEXT = 1 << FIELD_NAMES.index("text")
HAS_COMMENT = 1 << FIELD_NAMES.index("comment")
HAS_RANGE = 1 << FIELD_NAMES.index("multiword_token")
HAS_EMPTY = 1 << FIELD_NAMES.index("empty_node")
HAS_BOUNDARY = 1 << FIELD_NAMES.index("boundary")
HAS_HEAD = 1 << FIELD_NAMES.index("head")
HAS_BREAK = 1 << FIELD_NAMES.index("break_level")
HAS_ARGUMENT = 1 << FIELD_NAMES.index("argument")
HAS_MORPHOLOGY = 1 << FIELD_NAMES.index("morphology")
HAS_UNKNOWN = 1 << FIELD_NAMES.index("unknown fields")
HAS_MORE_COLUMNS = 1 << FIELD_NAMES.index("more columns")
FIRST_NAME_BIT = len(FIELD_NAMES)
MAX_NAMES = 64 - FIRST_NAME_BIT
NO_WORD = 0x7FFFFFFF  # the HEAD of a head below -1


class Decoder:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.sentence, self.node, self.token = Fields(), Fields(), Fields()
        self.part, self.pair = Fields(), Fields()
        self.seen = 0

    def decode(self, data: Bytes, size: int) -> int:
        """Fill the table, and `seen`."""
        if size >= NO_WORD:
            return fail(b"too large", 0, 0)
        kind = classify(self.sentence, data, size)
        if kind != SENTENCE and kind != UNDECIDED:
            return fail(b"no sentence", 0, kind)
        self.table.clear(data, size)
        self.seen = self.token.gathered = 0
        self.derived = self.derived_end = UNSET
        self.sentence.open(data, 0, size)
        while self.sentence.next():
            self._read_sentence_field(self.sentence, self.table)
        self._settle(self.table)
        return 0

    def _read_sentence_field(self, field: Fields, table: Table) -> int:
        if field.tag == TOKEN_TAG:
            self._read_token(field, self.token, table.words.add())
        elif field.tag == DOCID_TAG:
            table.docid, table.docid_end = field.start, field.at
        elif field.tag == TEXT_TAG:
            table.text, table.text_end = field.start, field.at
            self.seen |= HAS_TEXT
        elif field.tag == COMMENT_TAG:
            table.comments.add_span(field.start, field.at)
            self.seen |= HAS_COMMENT
        elif field.tag == RANGE_TAG:
            self._read_node(table.ranges.add())
            self.seen |= HAS_RANGE
        elif field.tag == EMPTY_TAG:
            self._read_node(table.empties.add())
            self.seen |= HAS_EMPTY
        elif field.tag == ROOTS_TAG:
            table.explicit_roots = field.value != 0
        elif field.tag == DERIVED_TAG:
            self.derived, self.derived_end = field.start, field.at
        elif field.tag == BEFORE_TAG:
            table.before.add_span(field.start, field.at)
            self.seen |= HAS_BOUNDARY
        elif field.tag == AFTER_TAG:
            table.after.add_span(field.start, field.at)
            self.seen |= HAS_BOUNDARY
        else:
            self.seen |= HAS_UNKNOWN
        return 0

    def _read_node(self, row: Integers) -> int:
        row[FIRST] = row[LAST] = 0
        self.node.enter(self.sentence)
        while self.node.next():
            if self.node.tag == FIRST_TAG:
                row[FIRST] = self.node.int32()
            elif self.node.tag == LAST_TAG:
                row[LAST] = self.node.int32()
            elif self.node.tag == INNER_TAG:
                self._read_token(self.node, self.token, row)
        return 0

    def _read_token(self, outer: Fields, field: Fields, row: Integers) -> int:
        field.enter(outer)
        while field.gather(token_places, TAG_LIMIT, row):
            self._read_token_field(field, row)
        return 0

    def _read_token_field(self, field: Fields, row: Integers) -> int:
        """The fields that have no place in the row, and integers that do not fit theirs."""
        if field.tag == START_TAG:
            row[START] = 0
        elif field.tag == END_TAG:
            row[END] = 0 if field.int32() < 0 else NO_WORD
        elif field.tag == HEAD_TAG:
            row[HEAD] = NO_WORD
            self.seen |= HAS_HEAD
        elif field.tag == BREAK_TAG:
            self.seen |= HAS_BREAK
        elif field.tag == COLUMN_TAG:
            self._read_pair(field)
            self._read_column(self.table, row)
        elif field.tag == ARGUMENT_TAG:
            self.table.arguments.add_last_to(row + ARGUMENTS, field.start, field.at)
            self.seen |= HAS_ARGUMENT
        elif field.tag == MORPHOLOGY_TAG:
            self.part.enter(field)
            while self.part.next():
                if self.part.tag == ATTRIBUTE_TAG:
                    self._read_pair(self.part)
                    self.table.attributes.add_last_to(row + ATTRIBUTES, self.key, self.key_end)
                    attribute = self.table.attributes.row(self.table.attributes.count - 1)
                    attribute[2], attribute[3] = self.value, self.value_end
                    self.seen |= HAS_MORPHOLOGY
        else:
            self.seen |= HAS_UNKNOWN
        return 0

    def _read_pair(self, outer: Fields) -> int:
        self.key = self.key_end = self.value = self.value_end = 0
        self.pair.enter(outer)
        while self.pair.next():
            if self.pair.tag == KEY_TAG:
                self.key, self.key_end = self.pair.start, self.pair.at
            elif self.pair.tag == VALUE_TAG:
                self.value, self.value_end = self.pair.start, self.pair.at
        return 0

    def _read_column(self, table: Table, row: Integers) -> int:
        """Store the pair if the table has a slot for its name. Either way, note the name."""
        index = table.find_name(table.data + self.key, self.key_end - self.key)
        if index == UNSET and table.names.count < MAX_NAMES:
            index = table.names.count
            table.add_name(table.data + self.key, self.key_end - self.key)
        if index == UNSET:
            self.seen |= HAS_MORE_COLUMNS
            return 0
        if index < MAX_NAMES:
            self.seen |= cython.cast(cython.ulonglong, 1) << FIRST_NAME_BIT + index
        if NAMED + index < table.slot_count:
            cell = row + CELLS + 2 * (NAMED + index)
            cell[0], cell[1] = self.value, self.value_end
        return 0

    def _settle(self, table: Table) -> None:
        for index in range(NAMED):
            self.seen |= (self.token.gathered >> CELLS + 2 * index & 1) << index
        if self.token.gathered >> HEAD & 1:
            self.seen |= HAS_HEAD
        if table.docid != UNSET:
            if (
                self.derived != UNSET
                and self.derived_end - self.derived == table.docid_end - table.docid
                and memcmp(
                    table.data + self.derived, table.data + table.docid, self.derived_end - self.derived
                )
                == 0
            ):
                table.docid_is_derived = True
            else:
                self.seen |= HAS_DOCID
        if not table.explicit_roots:
            for index in range(table.words.count):
                row = table.words.row(index)
                if row[HEAD] == UNSET and row[LABEL] < row[LABEL + 1]:
                    row[HEAD] = 0

    def check_ranges(self) -> int:
        previous = -1
        for index in range(self.table.ranges.count):
            row = self.table.ranges.row(index)
            if not previous < row[FIRST] <= row[LAST] < self.table.words.count:
                return fail(b"stored range", 0, index)
            previous = row[LAST]
        return 0

    def check_structure(self) -> int:
        """Fail unless every head, range and empty node refers to words that are there, in order."""
        self.check_ranges()
        previous = 0
        for index in range(self.table.empties.count):
            row = self.table.empties.row(index)
            if not previous <= row[FIRST] <= self.table.words.count:
                return fail(b"stored empty node", 0, index)
            previous = row[FIRST]
        _check_heads(self.table.words, self.table.words.count)
        _check_heads(self.table.ranges, self.table.words.count)
        return _check_heads(self.table.empties, self.table.words.count)

    def names_of(self, seen: int) -> set[str]:
        """The fields and named columns that the bits of `seen` stand for."""
        names = list(FIELD_NAMES)
        for index in range(min(self.table.names.count, MAX_NAMES)):
            span = self.table.names.row(index)
            try:
                names.append(self.table.name_bytes.data[span[0] : span[1]].decode())
            except UnicodeDecodeError:  # with spaces, so that no layout takes it for a column
                names.append("a column whose name is not UTF-8")
        return {name for bit, name in enumerate(names) if seen >> bit & 1}


def _check_heads(rows: Rows, word_count: int) -> int:
    for index in range(rows.count):
        if rows.row(index)[HEAD] > word_count:
            return fail(b"stored head", 0, index)
    return 0
