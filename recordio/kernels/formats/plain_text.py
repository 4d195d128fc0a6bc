"""A sentence as one line, kept exactly, whose tokens lie between spaces and tabs."""

from __future__ import annotations

import cython

if not cython.compiled:
    from ..base.lines import is_blank, skip_blanks, skip_bom
    from ..base.memory import fail, find_byte
    from ..base.pointers import Bytes
    from ..messages.alignment import derive_text
    from ..messages.parser import Parser, put_word
    from ..messages.renderer import Renderer
    from ..messages.table import UNSET
    from ..messages.wire_tags import DERIVED_TAG, DOCID_TAG, TEXT_TAG
    from ..records.wire import end_message, put_bytes


class LineParser(Parser):
    def parse(self, data: Bytes, size: int) -> int:
        put_bytes(self.out, DOCID_TAG, self.key.data, self.key.size)
        put_bytes(self.out, TEXT_TAG, data, size)
        start = skip_blanks(data, 0, size)
        while start < size:
            end = start + 1
            while end < size and data[end] != ord(" ") and data[end] != ord("\t"):
                end += 1
            end_message(self.out, put_word(self.out, data, start, end))
            start = skip_blanks(data, end, size)
        return put_bytes(self.out, DERIVED_TAG, self.key.data, self.key.size)


class LineRenderer(Renderer):
    def render(self) -> int:
        if self.table.text == UNSET:
            self.decoder.check_ranges()
            derive_text(self.table, True, self.derived)
            text = self.derived.data
            size = self.derived.size
        else:
            text = self.table.data + self.table.text
            size = self.table.text_end - self.table.text
        if is_blank(text, 0, size):
            return fail(b"no text", 0, 0)
        if find_byte(text, 0, size, ord("\n")) < size or text[size - 1] == ord("\r"):
            return fail(b"line break in text", 0, 0)
        if skip_bom(text, 0, size):
            return fail(b"leading bom", 0, 0)
        self.out.add(text, size)
        return self.out.add_byte(ord("\n"))
