"""What the drawings of a dependency tree share. Nothing here assumes that the heads do form a tree."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..protos.sentence_pb2 import Sentence

ROOT = -1


def heads_of(sentence: Sentence) -> list[int | None]:
    """Each word's head as stored, ROOT, or None where it has none."""
    implied_roots = not getattr(sentence, "explicit_roots", False)  # SyntaxNet's own class lacks the field
    return [
        token.head if token.HasField("head") else ROOT if implied_roots and token.label else None
        for token in sentence.token
    ]


def cycles_of(heads: list[int | None]) -> list[list[int]]:
    cycles = []
    reached_from: dict[int, int] = {}
    for start in range(len(heads)):
        path = []
        word: int | None = start
        while word is not None and 0 <= word < len(heads) and word not in reached_from:
            reached_from[word] = start
            path.append(word)
            word = heads[word]
        if word is not None and reached_from.get(word) == start:
            cycles.append(path[path.index(word) :])
    return cycles


def faults_of(heads: list[int | None]) -> dict[int, str]:
    """What keeps each word out of a tree, for those that something does."""
    faults = {word: "in a cycle" for cycle in cycles_of(heads) for word in cycle}
    for word, head in enumerate(heads):
        if head is None:
            faults[word] = "no head"
        elif not ROOT <= head < len(heads):
            faults[word] = "no such head"
    return faults


class Lanes:
    """Parallel tracks beside a sentence, in which lines are laid so that none overlaps another."""

    def __init__(self, length: int, limit: int) -> None:
        self._taken = [bytearray(length) for _ in range(limit)]
        self.count = 0

    def claim(self, start: int, stop: int, lowest: int = 0) -> int | None:
        """The first lane from `lowest` that is free from `start` up to `stop`, or None if all are taken."""
        for lane in range(lowest, len(self._taken)):
            if self._taken[lane].find(1, start, stop) < 0:
                self._taken[lane][start:stop] = b"\1" * (stop - start)
                self.count = max(self.count, lane + 1)
                return lane
        return None
