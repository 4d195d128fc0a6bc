"""From the words of sentences to rows of subword ids, each of which holds whole words and fits the model.

A word is the number of a term, whose pieces are the int32s ids[splits[term] : splits[term + 1]]. `_cut` checks
each term, each such span and each sentence's words, and counts the ids, for which room is made before `_assemble`.
"""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from typing import Any

import cython

if not cython.compiled:
    from ..base.memory import Buffer, fail, int32s_of, int64_zeros, int64s_of
    from ..base.pointers import Integers
    from ..base.terms import packed_count, packed_size


class PieceRows:
    """The rows of a block. A sentence has at least one, with `prefix`, up to `room` pieces, and `suffix`.

    A word with more pieces than that keeps its first ones. All results but `ids` are int64s:
    for each word, `first_pieces` (its place in its row) and `piece_counts`; for each row, `first_words` (in its
    sentence); and the splits of rows by sentence, of words by row, and of ids by row.
    """

    def __init__(
        self, ids: Any, splits: Any, prefix: Sequence[int], suffix: Sequence[int], room: int
    ) -> None:
        if room < 1:
            raise ValueError("a row has room for one piece at least")
        frame = array("i", [*prefix, *suffix])
        self.storage = ids, splits, frame
        self.term_ids, self.term_id_count = int32s_of(ids), memoryview(ids).nbytes // 4
        self.term_splits, self.term_count = int64s_of(splits), packed_count(splits)
        self.frame, self.prefix_size, self.suffix_size = int32s_of(frame), len(prefix), len(suffix)
        self.room = room
        self.first_words, self.row_splits = Buffer(), Buffer()
        self.word_splits, self.id_splits = Buffer(), Buffer()

    def build(self, words: array[int], sentence_splits: Any) -> None:
        """Call it once."""
        word_count, sentence_count = len(words), packed_count(sentence_splits)
        self.first_pieces, self.piece_counts = int64_zeros(word_count), int64_zeros(word_count)
        self.firsts, self.counts = int64s_of(self.first_pieces), int64s_of(self.piece_counts)
        self.terms, bounds = int64s_of(words), int64s_of(sentence_splits)
        if not sentence_count or bounds[0] != 0:
            raise ValueError("the sentences start at the first word")
        self.id_count = 0
        with cython.nogil:
            self.row_splits.add_int64(0)
            self.word_splits.add_int64(0)
            self.id_splits.add_int64(0)
            for sentence in range(sentence_count):
                packed_size(bounds, sentence, word_count)
                self._cut(bounds[sentence], bounds[sentence + 1])
                self.row_splits.add_int64(self.first_words.size // 8)
        self.ids = array("i", [0]) * self.id_count
        target = int32s_of(self.ids)
        with cython.nogil:
            self._assemble(target)

    def _cut(self, first: int, end: int) -> int:
        used = 0
        self.first_words.add_int64(0)
        for word in range(first, end):
            term = self.terms[word]
            if not 0 <= term < self.term_count:
                return fail(b"offsets", word, 0)
            start, stop = self.term_splits[term], self.term_splits[term + 1]
            if not 0 <= start <= stop <= self.term_id_count:
                return fail(b"offsets", word, 0)
            count = min(stop - start, self.room)
            if used + count > self.room:
                self._end_row(word, used)
                self.first_words.add_int64(word - first)
                used = 0
            self.firsts[word], self.counts[word] = self.prefix_size + used, count
            used += count
        return self._end_row(end, used)

    def _end_row(self, end_word: int, pieces: int) -> int:
        self.id_count += self.prefix_size + pieces + self.suffix_size
        self.word_splits.add_int64(end_word)
        return self.id_splits.add_int64(self.id_count)

    def _assemble(self, target: Integers) -> None:
        bounds = self.word_splits.int64s()
        for row in range(self.first_words.size // 8):
            target = _copy(target, self.frame, self.prefix_size)
            for word in range(bounds[row], bounds[row + 1]):
                target = _copy(target, self.term_ids + self.term_splits[self.terms[word]], self.counts[word])
            target = _copy(target, self.frame + self.prefix_size, self.suffix_size)


def _copy(target: Integers, source: Integers, count: int) -> Integers:
    for index in range(count):
        target[index] = source[index]
    return target + count
