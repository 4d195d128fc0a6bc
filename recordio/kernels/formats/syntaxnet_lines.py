"""SyntaxNet's formats that make tokens of a line's words or characters, and the line that they write.

The text has been checked to be UTF-8, and each loop stops at the end of its span.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from ..base.lines import is_blank, put_number, skip_bom, starts_with, trim_line_end
    from ..base.memory import Buffer, fail, find_byte
    from ..base.pointers import Bytes, memcmp
    from ..messages.decoder import HAS_TEXT
    from ..messages.parser import Parser, put_word
    from ..messages.renderer import Renderer
    from ..messages.table import HEAD, TAG, UNSET, WORD, Rows
    from ..messages.wire_tags import BREAK_TAG, DERIVED_TAG, DOCID_TAG, TEXT_TAG
    from ..records.wire import end_message, put_bytes, put_integer

NO_BREAK, SPACE_BREAK = 0, 1


class WordParser(Parser):
    """The tokens lie between spaces, and the text joins them with one."""

    def __init__(self) -> None:
        super().__init__()
        self.text = Buffer()

    def parse(self, data: Bytes, size: int) -> int:
        self.text.reserve(size + 1)
        text = self.text.data
        length = 0
        last = ord(" ")
        for at in range(size):
            text[length] = data[at]
            length += (data[at] != ord(" ")) | (last != ord(" "))
            last = data[at]
        length -= length > 0 and last == ord(" ")
        _put_heading(self.out, self.key, text, length)
        start = 0
        while start < length:
            end = start + 1
            while end < length and text[end] != ord(" "):
                end += 1
            end_message(self.out, put_word(self.out, text, start, end))
            start = end + 1
        return put_bytes(self.out, DERIVED_TAG, self.key.data, self.key.size)


class CharacterParser(Parser):
    def parse(self, data: Bytes, size: int) -> int:
        _put_heading(self.out, self.key, data, size)
        start = 0
        while start < size:
            end = _character_end(data, start, size)
            end_message(self.out, put_word(self.out, data, start, end))
            start = end
        return put_bytes(self.out, DERIVED_TAG, self.key.data, self.key.size)


class SegmentParser(Parser):
    """Rows of a word and SPACE or NO_SPACE. Each character is a token, whose break level marks the words."""

    def __init__(self) -> None:
        super().__init__()
        self.text = Buffer()
        self.words = Rows(2)  # spans of `text`; a space is a word of its own

    def parse(self, data: Bytes, size: int) -> int:
        self.text.size = self.words.count = at = 0
        while at < size:
            newline = find_byte(data, at, size, ord("\n"))
            self._read_row(data, at, trim_line_end(data, at, newline))
            at = newline + 1
        if self.words.count == 0:
            return fail(b"no words", 0, 0)
        text = self.text.data
        _put_heading(self.out, self.key, text, self.text.size)
        for index in range(self.words.count):
            word = self.words.row(index)
            start = word[0]
            while start < word[1]:
                end = _character_end(text, start, word[1])
                token = put_word(self.out, text, start, end)
                put_integer(self.out, BREAK_TAG, SPACE_BREAK if start == word[0] else NO_BREAK)
                end_message(self.out, token)
                start = end
        return put_bytes(self.out, DERIVED_TAG, self.key.data, self.key.size)

    def _read_row(self, data: Bytes, start: int, end: int) -> int:
        tab = find_byte(data, start, end, ord("\t"))
        if tab == end and start < end and data[start] == ord("#"):
            return 0
        spaced = end - tab == 6 and starts_with(data, tab, end, b"\tSPACE", 6)
        if tab == start or not (spaced or (end - tab == 9 and starts_with(data, tab, end, b"\tNO_SPACE", 9))):
            return fail(b"segment row", start, 0)
        self._add_word(data + start, tab - start)
        return self._add_word(b" ", 1) if spaced else 0

    def _add_word(self, word: Bytes | bytes, size: int) -> int:
        self.words.add_span(self.text.size, self.text.size + size)
        return self.text.add(word, size)


class WordRenderer(Renderer):
    """Each token as `word`, `word_tag` or `word_tag_head`, with a space between. A root has no head."""

    def __init__(self, spaces_are_words: bool) -> None:
        super().__init__()
        self.separator = ord("\n") if spaces_are_words else ord(" ")

    def render(self) -> int:
        if self.table.words.count == 0:
            return fail(b"no tokens", 0, 0)
        self.decoder.check_structure()
        line = self.out.size
        for index in range(self.table.words.count):
            row = self.table.words.row(index)
            start = self.out.size
            self._put_cell(row[WORD], row[WORD + 1], index)
            if self.out.size == start:
                return fail(b"misread row", 0, index)
            if row[TAG] != UNSET:
                self.out.add_byte(ord("_"))
                self._put_cell(row[TAG], row[TAG + 1], index)
            if row[HEAD] > 0:
                self.out.add_byte(ord("_"))
                put_number(self.out, row[HEAD] - 1)
            self.out.add_byte(ord(" "))
        end = self.out.size - 1
        self.out.data[end] = ord("\n")
        if is_blank(self.out.data, line, end) or skip_bom(self.out.data, line, end) > line:
            return fail(b"misread row", 0, 0)
        if self.out.data[end - 1] == ord("\r"):
            return fail(b"misread row", 0, self.table.words.count - 1)
        if end - line == self.table.text_end - self.table.text and not memcmp(
            self.out.data + line, self.table.data + self.table.text, end - line
        ):
            self.decoder.seen &= ~HAS_TEXT  # nothing is lost with it
        return 0

    def _put_cell(self, start: int, end: int, index: int) -> int:
        if self.out.size + end - start > self.out.capacity:
            self.out.reserve(end - start)
        data = self.table.data
        target = self.out.data + self.out.size
        wrong = False
        for at in range(end - start):
            target[at] = byte = data[start + at]
            wrong |= (byte == self.separator) | (byte == ord("\n"))
        self.out.size += end - start
        return fail(b"delimiter in word", 0, index) if wrong else 0


def _put_heading(out: Buffer, key: Buffer, text: Bytes, size: int) -> int:
    put_bytes(out, DOCID_TAG, key.data, key.size)
    return put_bytes(out, TEXT_TAG, text, size)


def _character_end(data: Bytes, start: int, end: int) -> int:
    start += 1
    while start < end and data[start] & 0xC0 == 0x80:
        start += 1
    return start
