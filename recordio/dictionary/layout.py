"""The file that vibrato 0.5 trains: bare bincode, with no magic number, version or checksum.

Decoding checks every field. The large tables stay in the file's bytes, and only their places are kept.
"""

from __future__ import annotations

import contextlib
import struct
from array import array
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import FormatError, RecordioError, TruncatedError, excerpt
from ..kernels.base.memory import Fault
from ..kernels.dictionary.bincode import Cursor
from ..kernels.dictionary.connections import Bigrams
from ..kernels.dictionary.feature_sets import FeatureSets
from ..streams.content import VIBRATO_MODEL, name_content
from .characters import CODE_POINTS, Characters
from .features import U32, U64, Edge, Extractor, Node, Piece, Rewriter, Template

COMPILED_VIBRATO = b"VibratoTokenizer"
COMPILED_MECAB = U32.pack(102)  # the version, which follows a number made from the file's size
KINDS = ("unigram", "left", "right")
WORD_PARAMETERS_SIZE = 6
LAST_ID = 0xFFFFFFFF

FAULTS = {
    "count": "a length of {}",
    "tag": "a tag of {}, which vibrato does not write there",
    "utf-8": "text that is not UTF-8",
    "id": "an id of 0",
    "weight": "a weight that is not a finite number",
    "position": "weight number {}, which is past the last",
}


class UnknownEntry(NamedTuple):
    category: int
    feature: bytes


class Layout:
    """The fields of the model in `data`. `end` is where the last one stops."""

    def __init__(self, data: bytes | memoryview) -> None:
        self.data = memoryview(data)
        self._cursor = Cursor(data)
        self._part = "feature names"
        _refuse_other_files(self.data)
        try:
            self._read_extractors()
            self._read_dictionary()
            self._read_weights()
        except Fault as fault:
            raise self._explain(fault) from None
        self.end = self._cursor.at

    def encode(self, new_sets: list[bytes]) -> Iterator[bytes | memoryview]:
        """The model's bytes, with the names that the extractors have gained and these encoded sets."""
        for extractor in self.extractors:
            yield from extractor.encode_names()
        yield b"".join(U32.pack(extractor.next_id) for extractor in self.extractors)
        yield self.data[self._templates_at : self._sets_at]
        yield U64.pack(len(self.sets.weights))
        yield self.data[self._sets_at + U64.size : self.end]
        yield from new_sets
        yield self.data[self.end :]

    def _read_extractors(self) -> None:
        cursor = self._cursor
        names, last_ids = [], []
        for _ in KINDS:
            start = cursor.at
            last_ids.append(cursor.skip_names())
            names.append(self.data[start : cursor.at])
        next_ids = [cursor.u32() for _ in KINDS]
        for last_id, next_id in zip(last_ids, next_ids, strict=True):
            self._expect(last_id < next_id, f"a next free id of {next_id}, after an id of {last_id}")
        self._part, self._templates_at = "feature templates", cursor.at
        templates = [[self._template() for _ in self._items(3 * U64.size)] for _ in KINDS]
        self._part = "rewrite rules"
        self.extractors = [
            Extractor(names[side], next_ids[side], templates[side], self._rewriter(), kind != "unigram")
            for side, kind in enumerate(KINDS)
        ]

    def _template(self) -> Template:
        cursor = self._cursor
        text = cursor.text()
        required = [self._column() for _ in self._items(U64.size)]
        pieces: list[Piece | None] = []
        done = 0
        for _ in self._items(2 * U64.size):
            start, end = cursor.u64(), cursor.u64()
            # A placeholder is ASCII, so cutting it out splits no character.
            self._expect(done <= start < end <= len(text) and text[start:end].isascii(), "a misplaced column")
            pieces += [text[done:start], None if cursor.tag(U32.size, 2) else self._column()]
            done = end
        return required, [*pieces, text[done:]]

    def _rewriter(self) -> Rewriter:
        nodes: list[Node] = [[self._rule() for _ in self._items(U64.size)] for _ in self._items(U64.size)]
        targets = [item.target for node in nodes for item in node if isinstance(item, Edge)]
        # With one way into each node and none into the root, a search visits no node twice.
        is_tree = len(set(targets)) == len(targets) and all(0 < target < len(nodes) for target in targets)
        self._expect(bool(nodes) and is_tree, "rules that do not form a tree")
        return Rewriter(nodes)

    def _rule(self) -> Edge | list[Piece]:
        cursor = self._cursor
        if cursor.tag(U32.size, 2):
            return [
                cursor.text() if cursor.tag(U32.size, 2) else self._column() for _ in self._items(U64.size)
            ]
        pattern = cursor.tag(U32.size, 3)  # anything, one value, or a list of them
        values = [cursor.text() for _ in (self._items(U64.size) if pattern == 2 else range(pattern))]
        return Edge(frozenset(values) if pattern else None, cursor.u64())

    def _column(self) -> int:
        return min(self._cursor.u64(), LAST_ID)  # as missing as any beyond it, and fits a C integer

    def _read_dictionary(self) -> None:
        cursor = self._cursor
        self._part = "lexicon"
        for item_size in (1, U32.size, WORD_PARAMETERS_SIZE):  # the trie, its postings, and unused costs
            self._array(item_size)
        self.features_at = cursor.at
        self.word_count = cursor.skip_texts()
        cursor.tag(U32.size, 1)  # a system lexicon,
        cursor.tag(1, 1)  # no user lexicon,
        cursor.tag(U32.size, 1)  # a plain matrix: its cells and its shape,
        self._array(struct.calcsize("<h"))
        cursor.skip(2 * U64.size)
        cursor.tag(1, 1)  # and no id mapper
        self._read_characters()
        self._part, self.surfaces_at = "surfaces", cursor.at
        count = cursor.skip_texts()
        self._expect(count == self.word_count, f"{count} surfaces for {self.word_count} words")

    def _read_characters(self) -> None:
        cursor = self._cursor
        self._part = "character categories"
        stored = self._array(U32.size)
        self._expect(len(stored) == CODE_POINTS * U32.size, f"{len(stored) // U32.size} characters")
        infos = array("I", bytes(stored))
        self.characters = Characters(infos, [cursor.text() for _ in self._items(U64.size)])
        self._expect(self.characters.is_consistent(), "a character of a category that has no name")
        self._part = "unknown-word entries"
        self._array(U64.size)
        self.unknown = []
        for _ in self._items(2 * U64.size):
            category = cursor.tag(struct.calcsize("<H"), len(self.characters.categories))
            cursor.skip(WORD_PARAMETERS_SIZE)
            self.unknown.append(UnknownEntry(category, cursor.text()))

    def _read_weights(self) -> None:
        cursor = self._cursor
        self._part = "weights"
        self.weights = cursor.weights()
        self.sets = FeatureSets(cursor, self.weights)
        self.bigrams = Bigrams(cursor, self.weights)
        self._part, self._sets_at = "feature sets", cursor.at
        count, needed = self.sets.read(cursor), self.word_count + len(self.unknown)
        self._expect(count >= needed, f"{count} sets for {needed} entries")

    def _items(self, least_size: int) -> range:
        return range(self._cursor.count(least_size))

    def _array(self, item_size: int) -> memoryview:
        start = self._cursor.skip(item_size * self._cursor.count(item_size))
        return self.data[start : self._cursor.at]

    def _expect(self, holds: bool, found: str) -> None:
        if not holds:
            raise self._damaged(found, self._cursor.at)

    def _damaged(self, found: str, offset: int) -> FormatError:
        if offset <= U64.size:
            return FormatError(f"this is not a model trained by vibrato; it starts with {excerpt(self.data)}")
        cause = f"the model is damaged, or not from vibrato 0.5: in its {self._part}, found {found}"
        return FormatError(cause, offset=offset)

    def _explain(self, fault: Fault) -> RecordioError:
        if fault.kind != "short":
            return self._damaged(FAULTS[fault.kind].format(fault.detail % 2**64), fault.position)
        doubt = "this is no model at all" if fault.position <= U64.size else "a length in it is damaged"
        cause = (
            f"the model is cut short, or {doubt}: it ends after {len(self.data)} bytes, "
            f"inside its {self._part}"
        )
        return TruncatedError(cause, offset=fault.position)


def check_start(start: bytes) -> None:
    """Raise if no model starts like this, so that a large file of another kind is never loaded."""
    with contextlib.suppress(TruncatedError):
        Layout(start)


def _refuse_other_files(data: memoryview) -> None:
    if not data:
        raise TruncatedError("this is empty, not a model trained by vibrato")
    if data[: len(COMPILED_VIBRATO)] == COMPILED_VIBRATO or data[U32.size : U64.size] == COMPILED_MECAB:
        raise FormatError(
            "this is a compiled dictionary, which no longer holds the weights; "
            "give the model that vibrato's `train` wrote"
        )
    if (content := name_content(bytes(data[:512]))) not in (None, VIBRATO_MODEL):
        raise FormatError(f"this is not a model trained by vibrato but {content}")
