"""What an index notes about each record: its end, checksum, key and lengths, and whether it opens a document.

A payload may be any bytes, so its fields are walked without raising, each length compared with the bytes
that remain. Keys and digests are stored in index files: their definitions must never change.
"""

from __future__ import annotations

from array import array
from typing import Any

import cython

if not cython.compiled:
    from ..base.memory import Buffer, bytes_of, int64_zeros, int64s_of, uint32s_of
    from ..base.pointers import Bytes, memcmp
    from ..records.framing import FRAMING, HEADER, header_is_intact, load32, load64
    from ..records.wire import FIXED32, FIXED64, GROUP_END, GROUP_START, LENGTH, MAX_DEPTH, VARINT, Fields
    from .payloads import EXAMPLE, SENTENCE, SEQUENCE_EXAMPLE, classify
    from .wire_tags import BEFORE_TAG, COMMENT_TAG, DOCID_TAG, KEY_TAG, TEXT_TAG, TOKEN_TAG, VALUE_TAG

DIGEST_MULTIPLIER = MULTIPLIER = 0x9E3779B97F4A7C15
ALL_BITS = 0xFFFFFFFFFFFFFFFF
TOKEN_IDS = "input_ids"  # the feature whose values every index counts
BYTES_LIST, FLOAT_LIST, INT64_LIST = 1, 2, 3  # their field numbers in Feature


def hash_key(data: Bytes, start: int, end: int) -> int:
    """CNTK's hash of a symbolic key, which takes bytes as signed."""
    state = 5381
    for at in range(start, end):
        byte = data[at]
        state = (state * 33 ^ (byte if byte < 0x80 else byte - 0x100)) & ALL_BITS
    return state


def symbolic_key(key: bytes) -> int:
    return hash_key(bytes_of(key), 0, len(key))


def docid_key(docid: bytes) -> int:
    return symbolic_key(docid) & cython.cast(cython.uint, 0xFFFFFFFF)


def digest_of(checksums: Any) -> int:
    """A polynomial in the uint32 `checksums`, so that the digests of neighbouring runs can be joined."""
    values = uint32s_of(checksums)
    count = memoryview(checksums).nbytes // 4
    digest = 0
    for index in range(count):
        digest = (digest * MULTIPLIER + values[index] + 1) & ALL_BITS
    return digest


def whole_records_end(buffer: Any, start: int, end: int, limit: int) -> int:
    """Where the first record starts that is incomplete, longer than `limit`, or has a damaged header."""
    if not 0 <= start <= end <= len(buffer):
        raise IndexError("the span lies outside the buffer")
    data = bytes_of(buffer)
    at = start
    while end - at >= FRAMING and header_is_intact(data + at):
        length = load64(data + at)
        if length > limit or length > cython.cast(cython.ulonglong, end - at - FRAMING):
            break
        at += FRAMING + length
    return at


def _lacks_our_tags(data: Bytes, start: int, end: int) -> bool:
    """Whether no byte could start a delimited field from 1 to 3. It is faster than a walk over the fields."""
    found = 0
    while start < end and not found:
        stop = min(start + 128, end)
        for at in range(start, stop):  # no early exit, so that it is vectorised
            found |= data[at] & 0x67 == 0x02
        start = stop
    return not found


def is_inner_markup(data: Bytes, at: int, end: int) -> bool:
    """Whether a boundary is markup that opens no document: a closing tag, a sentence's or a paragraph's."""
    if end - at < 3 or data[at] != ord("<"):
        return False
    if data[at + 2] == ord(" ") or data[at + 2] == ord(">"):
        return data[at + 1] == ord("s") or data[at + 1] == ord("p")
    if end - at > 9 and (
        memcmp(data + at, b"<sentence", 9) == 0 or memcmp(data + at, b"<paragraph", 10) == 0
    ):
        return True
    return data[at + 1] == ord("/")


def opens_document(data: Bytes, at: int, end: int) -> bool:
    """Whether a comment is CoNLL-U's `# newdoc`."""
    at += 1
    while at < end and data[at] <= ord(" "):
        at += 1
    if end - at < 6 or memcmp(data + at, b"newdoc", 6) != 0:
        return False
    return end - at == 6 or not ord("a") <= data[at + 6] <= ord("z")


def _count_varints(data: Bytes, start: int, end: int) -> int:
    total = 0
    while start < end:
        stop = min(start + 224, end)  # so that a byte can hold the count, which vectorises best
        count = 0
        for at in range(start, stop):
            count += data[at] < 0x80
        total += count
        start = stop
    return total


def document_starts(records: Any) -> array[int]:
    """The numbers, within a block, of the Sentences that open a document."""
    return IndexEntries(records).documents


class IndexEntries:
    """Arrays for the whole records at the start of `records`, which lie at `offset` in their file.

    `samples` are a Sentence's words, the length of a SequenceExample's longest list, and otherwise 1.
    `tokens` are a Sentence's words, the values of an example's `feature`, and otherwise 0.
    `documents` are the numbers of the records that open one. `sentences` and `with_feature` count records.
    """

    def __init__(self, records: Any, offset: int = 0, feature: str = TOKEN_IDS) -> None:
        self.fields = Fields()
        self.count = self.sentences = self.with_feature = 0
        wanted = feature.encode()
        self.wanted = bytes_of(wanted)
        self.wanted_size = len(wanted)
        self.openers = Buffer()
        self._run(records, len(records), offset)
        self.documents = array("q", self.openers.take())

    def _run(self, records: Any, size: int, offset: int) -> int:
        self.data = bytes_of(records)
        at = 0
        while size - at >= FRAMING and load64(self.data + at) <= cython.cast(
            cython.ulonglong, size - at - FRAMING
        ):
            at += FRAMING + load64(self.data + at)
            self.count += 1
        self.ends = int64_zeros(self.count)
        self.samples = array("I", [0]) * self.count
        self.tokens = array("I", [0]) * self.count
        self.keys = array("I", [0]) * self.count
        self.checksums = array("I", [0]) * self.count
        ends = int64s_of(self.ends)
        samples = uint32s_of(self.samples)
        tokens = uint32s_of(self.tokens)
        keys = uint32s_of(self.keys)
        checksums = uint32s_of(self.checksums)
        at = 0
        with cython.nogil:
            for index in range(self.count):
                stop = at + HEADER + load64(self.data + at)
                samples[index] = self._describe(at + HEADER, stop)
                tokens[index] = self.token_count
                keys[index] = self.key
                if self.is_opener:
                    self.openers.add_int64(index)
                checksums[index] = load32(self.data + stop)
                at = stop + FRAMING - HEADER
                ends[index] = offset + at
        return 0

    def _describe(self, start: int, end: int) -> int:
        """Set `key`, `token_count` and `is_opener`, and return the sample count."""
        self.key = self.token_count = words = docid = docid_end = 0
        self.is_opener = is_marked = False
        self.at = start
        if start < end and self.data[start] > TOKEN_TAG and _lacks_our_tags(self.data, start, end):
            return 1
        while self.at < end:
            tag = self._next_field(end)
            if tag == TOKEN_TAG:
                words += 1
            elif tag == DOCID_TAG:
                docid = self.start
                docid_end = self.at
            elif tag == COMMENT_TAG:
                is_marked |= opens_document(self.data, self.start, self.at)
            elif tag == BEFORE_TAG:
                is_marked |= not is_inner_markup(self.data, self.start, self.at)
            elif tag < 0:
                return 1
        kind = classify(self.fields, self.data + start, end - start)
        if kind == EXAMPLE or kind == SEQUENCE_EXAMPLE:
            values = self._values_in(TEXT_TAG, start, end)
            if values < 0:
                values = self._values_in(DOCID_TAG, start, end)
            self.with_feature += values >= 0
            self.token_count = max(values, 0)
        if kind == SEQUENCE_EXAMPLE:
            return self._longest_list(start, end)
        if kind != SENTENCE:
            return 1
        self.sentences += 1
        self.key = hash_key(self.data, docid, docid_end) & cython.cast(cython.uint, 0xFFFFFFFF)
        self.token_count, self.is_opener = words, is_marked
        return words

    def _values_in(self, map_tag: int, start: int, end: int) -> int:
        """The values of the wanted feature among the features or the feature lists, or -1 if it is not there."""
        values = -1
        self.at = start
        while self._find(map_tag, end):
            map_end, self.at = self.at, self.start
            while self._find(KEY_TAG, map_end):
                entry, entry_end = self.start, self.at
                if self._is_wanted(entry, entry_end):
                    values = self._values_of_entry(entry, entry_end, map_tag == TEXT_TAG)
                self.at = entry_end
            self.at = map_end
        return values

    def _is_wanted(self, start: int, end: int) -> bool:
        name = size = 0
        self.at = start
        while self._find(KEY_TAG, end):
            name, size = self.start, self.at - self.start
        return size == self.wanted_size and memcmp(self.data + name, self.wanted, size) == 0

    def _values_of_entry(self, start: int, end: int, is_list: bool) -> int:
        earlier_steps = self.list_kind = self.list_size = 0
        self.at = start
        while self._find(VALUE_TAG, end):
            stop, self.at = self.at, self.start
            while is_list and self._find(KEY_TAG, stop):
                earlier_steps += self.list_size
                self.list_kind = self.list_size = 0
                self._merge_feature(self.start, self.at)
            if not is_list:
                self._merge_feature(self.at, stop)
            self.at = stop
        return earlier_steps + self.list_size

    def _merge_feature(self, start: int, end: int) -> None:
        """Add to `list_size`. As in protobuf, a list of another kind replaces the one before."""
        self.at = start
        while self.at < end and (tag := self._next_field(end)) >= 0:
            if tag & 7 == LENGTH and tag >> 3 <= INT64_LIST:
                if tag >> 3 != self.list_kind:
                    self.list_kind, self.list_size = tag >> 3, 0
                stop, self.at = self.at, self.start
                while self.at < stop and (tag := self._next_field(stop)) >= 0:
                    self.list_size += self._values_of_field(tag)
                self.at = stop
        self.at = end

    def _values_of_field(self, tag: int) -> int:
        if self.list_kind == BYTES_LIST:
            return 1 if tag == KEY_TAG else 0
        if self.list_kind == FLOAT_LIST:
            return (self.at - self.start) // 4 if tag == KEY_TAG or tag == KEY_TAG - LENGTH + FIXED32 else 0
        if tag == KEY_TAG:
            return _count_varints(self.data, self.start, self.at)
        return 1 if tag == KEY_TAG - LENGTH + VARINT else 0

    def _longest_list(self, start: int, end: int) -> int:
        longest = name = size = 0
        self.at = self.lists_end = start
        while self._next_list(end):
            if self.steps >= longest:
                longest, name, size = self.steps, self.name, self.name_size
            elif self.name_size == size and memcmp(self.data + self.name, self.data + name, size) == 0:
                return self._longest_last_list(start, end)
        return longest

    def _longest_last_list(self, start: int, end: int) -> int:
        """For a payload that repeats a name, of whose lists protobuf keeps the last."""
        steps = {}
        self.at = self.lists_end = start
        while self._next_list(end):
            steps[self.data[self.name : self.name + self.name_size]] = self.steps
        return max(steps.values())

    def _next_list(self, end: int) -> bool:
        """Go on to the next entry of any SequenceExample.feature_lists, and note its name and steps."""
        while self.at < end:
            is_inside = self.at < self.lists_end
            tag = self._next_field(self.lists_end if is_inside else end)
            if tag < 0:
                break
            if is_inside and tag == KEY_TAG:
                self._read_list(self.start, self.at)
                return True
            if not is_inside and tag == TEXT_TAG:
                self.lists_end = self.at
                self.at = self.start
        return False

    def _read_list(self, start: int, end: int) -> None:
        self.steps = self.name = self.name_size = 0
        self.at = start
        while self.at < end and (tag := self._next_field(end)) >= 0:
            if tag == KEY_TAG:
                self.name, self.name_size = self.start, self.at - self.start
            elif tag == VALUE_TAG:  # an entry's values merge
                stop, self.at = self.at, self.start
                while self._find(KEY_TAG, stop):
                    self.steps += 1
                self.at = stop
        self.at = end

    def _find(self, wanted: int, end: int) -> bool:
        """Go on to the next field with this tag."""
        while self.at < end and (tag := self._next_field(end)) >= 0:
            if tag == wanted:
                return True
        return False

    def _next_field(self, end: int) -> int:
        """The tag of the field at `at`, or -1 if none is there. Its value is then data[start:at]."""
        tag = self._next_piece(end)
        if tag & 7 == GROUP_START:
            return tag if self._pass_group(tag, end, 0) else -1
        return -1 if tag & 7 == GROUP_END else tag

    def _pass_group(self, opening: int, end: int, depth: int) -> bool:
        while depth < MAX_DEPTH:
            tag = self._next_piece(end)
            if tag < 0 or tag & 7 == GROUP_END:
                return tag == opening + GROUP_END - GROUP_START
            if tag & 7 == GROUP_START and not self._pass_group(tag, end, depth + 1):
                break
        return False

    def _next_piece(self, end: int) -> int:
        """The same, but a group's start and end each count as a field."""
        if not self._read_varint(end) or self.value < 8 or self.value >> 32:
            return -1
        tag = self.value
        if tag & 7 == LENGTH or tag & 7 == VARINT:
            if not self._read_varint(end):
                return -1
            size = self.value if tag & 7 == LENGTH else 0
        elif tag & 7 == FIXED32 or tag & 7 == FIXED64:
            size = 4 if tag & 7 == FIXED32 else 8
        elif tag & 7 == GROUP_START or tag & 7 == GROUP_END:
            size = 0
        else:
            return -1
        if size > cython.cast(cython.ulonglong, end - self.at):
            return -1
        self.start = self.at
        self.at += size
        return tag

    def _read_varint(self, end: int) -> bool:
        self.value = shift = 0
        while self.at < end and shift < 64:
            byte = self.data[self.at]
            self.at += 1
            self.value |= (byte & (0x7F if shift < 63 else 1)) << shift
            if byte < 0x80:
                return True
            shift += 7
        return False
