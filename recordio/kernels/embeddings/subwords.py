"""From words to the matrix rows of their character n-grams.

A word is copied between its two marks, and n-grams are cut from that copy: by start, longest first.
A character is any byte with the UTF-8 continuation bytes after it, so invalid text is as safe as valid.
Rows are appended as int64 to a Buffer, in which room is reserved for each n-gram.
"""

from __future__ import annotations

from array import array
from typing import Any

import cython

if not cython.compiled:
    from ..base.memory import Buffer, bytes_of, fail, int64_zeros, int64s_of
    from ..base.pointers import Bytes, Integers, memcpy
    from ..base.terms import Terms, packed_count, packed_size
    from .ngram_hashes import code_point_hash, fasttext_hash, murmur_hash

BUCKET, FASTTEXT, EXPLICIT, FLORET = bucket, fasttext, explicit, floret = range(4)  # for Python, and for C
MOST_HASHES = 4


def _continues(byte: int) -> bool:
    return byte & 0xC0 == 0x80


class Subwords:
    """One way to cut and index n-grams. Index j, which is below `buckets`, stands for row `first_row` + j."""

    def __init__(
        self,
        scheme: int,
        min_n: int,
        max_n: int,
        buckets: int,
        first_row: int,
        *,
        marks: tuple[bytes, bytes] = (b"<", b">"),
        lone_marks: bool = True,
        hashes: int = 1,
        seed: int = 0,
        listed: Terms | None = None,
        indices: Any = b"",
    ) -> None:
        """`lone_marks` says whether a mark alone is a 1-gram. `indices` has an int64 per `listed` n-gram."""
        self.scheme = scheme
        self.min_n = max(min_n, 1)
        self.max_n = max_n if buckets else 0
        self.buckets = max(buckets, 1)
        self.first_row = first_row
        self.begin_mark, self.end_mark = bytes(marks[0]), bytes(marks[1])
        self.lone_marks = lone_marks
        self.hashes = max(min(hashes, MOST_HASHES), 1)
        self.seed = seed
        self.listed = Terms() if listed is None else listed
        self.index_storage = bytes(indices)
        self.indices = int64s_of(self.index_storage)
        self.index_count = len(self.index_storage) // 8

    def rows(self, text: Any, offsets: Any, chosen: Any) -> tuple[bytes, array[int]]:
        """The rows (int64) of the packed words at the places `chosen` (int64), and offsets into them."""
        data, text_size = bytes_of(text), memoryview(text).nbytes
        starts, word_count = int64s_of(offsets), packed_count(offsets)
        places, count = int64s_of(chosen), memoryview(chosen).nbytes // 8
        begin, begin_size = bytes_of(self.begin_mark), len(self.begin_mark)
        end, end_size = bytes_of(self.end_mark), len(self.end_mark)
        result, scratch = int64_zeros(count + 1), int64_zeros(MOST_HASHES)
        row_starts, found = int64s_of(result), int64s_of(scratch)
        word, out = Buffer(), Buffer()
        with cython.nogil:
            for index in range(count):
                place = places[index]
                if not 0 <= place < word_count:
                    fail(b"offsets", place, 0)
                size = packed_size(starts, place, text_size)
                word.size = 0
                word.add(begin, begin_size)
                word.add(data + starts[place], size)
                word.add(end, end_size)
                self._add_word(word.data, word.size, found, out)
                row_starts[index + 1] = out.size // 8
        return out.take(), result

    def _add_word(self, word: Bytes, size: int, found: Integers, out: Buffer) -> int:
        if self.scheme == floret:
            self._add_ngram(word, size, 0, found, out)
        for start in range(size):
            if _continues(word[start]):
                continue
            end, n = start, 0
            while n < self.max_n and end < size:
                end += 1
                n += 1
                while end < size and _continues(word[end]):
                    end += 1
            while n >= self.min_n:
                if n > 1 or self.lone_marks or (start > 0 and end < size):
                    self._add_ngram(word + start, end - start, n, found, out)
                end -= 1
                n -= 1
                while _continues(word[end]):  # word[start] stops this
                    end -= 1
        return 0

    def _add_ngram(self, ngram: Bytes, size: int, n: int, found: Integers, out: Buffer) -> int:
        count = 1
        if self.scheme == fasttext:
            found[0] = fasttext_hash(ngram, size) % self.buckets
        elif self.scheme == bucket:
            found[0] = code_point_hash(ngram, size, n) % self.buckets
        elif self.scheme == floret:
            murmur_hash(ngram, size, self.seed, found)
            count = self.hashes
            for number in range(count):
                found[number] %= self.buckets
        else:
            term = self.listed.find(ngram, size)
            if not 0 <= term < self.index_count:
                return 0
            found[0] = self.indices[term]
        if out.size + 8 * count > out.capacity:
            out.reserve(8 * count)
        for number in range(count):
            found[number] += self.first_row
            memcpy(out.data + out.size, found + number, 8)
            out.size += 8
        return 0
