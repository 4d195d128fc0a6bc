"""A dependency tree in a terminal: a word a line, in order, and at the left a bracket for each head.

A line runs from the bracket of the word's head, through its own bracket, to the word. Where it only crosses
another bracket, that one is drawn unbroken.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from .arcs import ROOT, Lanes, cycles_of, faults_of, heads_of
from .tables import Screen, table

if TYPE_CHECKING:
    from ..protos.sentence_pb2 import Sentence

MAX_LANES = 60  # deeper trees are drawn in parts
CELLS_PER_LANE = 5  # of a terminal's width. A lane takes two of them, and the words the rest
# By whether the bracket goes on upwards and downwards. The second of each pair also connects to the left.
_JOINTS = {(False, True): "╭┬", (True, True): "├┼", (True, False): "╰┴"}


def tree_lines(sentence: Sentence, screen: Screen) -> Iterator[str]:
    heads = heads_of(sentence)
    notes = faults_of(heads)
    parents = {word: head for word, head in enumerate(heads) if head is not None and 0 <= head < len(heads)}
    for cycle in cycles_of(heads):
        del parents[min(cycle)]
    lanes, drawn = _lay_out(parents, len(heads), _most_lanes(screen))
    for word in parents.keys() - drawn.keys():
        notes.setdefault(word, "no room")
    tags = "category" if any(token.category for token in sentence.token) else "tag"
    rows: list[list[str]] = [["", "id", "word", tags, "label", "head", ""]]
    for word, (token, gutter) in enumerate(zip(sentence.token, _gutter(heads, lanes, drawn), strict=True)):
        head = heads[word]
        number = "_" if head is None else str(head + 1)
        tag = getattr(token, tags)
        rows.append([gutter, str(word + 1), token.word, tag, token.label, number, notes.get(word, "")])
    return table(rows, screen, right=(0, 1, 5), keep=(2, 6))


def _most_lanes(screen: Screen) -> int:
    return MAX_LANES if screen.width is None else min(screen.width // CELLS_PER_LANE, MAX_LANES)


def _lay_out(parents: dict[int, int], count: int, limit: int) -> tuple[dict[int, int], dict[int, int]]:
    """The lane of each head's bracket, outside those of its dependents; and the arcs that found room."""
    dependents: dict[int, list[int]] = {}
    for word, head in parents.items():
        dependents.setdefault(head, []).append(word)
    order = [word for word in range(count) if word not in parents]
    for word in order:  # grows, so that each head comes before its dependents
        order.extend(dependents.get(word, ()))
    room = Lanes(count, limit)
    lanes: dict[int, int] = {}
    drawn: dict[int, int] = {}
    for head in reversed(order):
        members = [word for word in dependents.get(head, ()) if lanes.get(word, 0) < limit - 1]
        if members:
            lowest = max(lanes.get(word, -1) for word in members) + 1
            lane = room.claim(min(head, *members), max(head, *members) + 1, lowest)
            if lane is not None:
                lanes[head] = lane
                drawn.update(dict.fromkeys(members, head))
    return lanes, drawn


def _gutter(heads: list[int | None], lanes: dict[int, int], parents: dict[int, int]) -> list[str]:
    width = 2 * max(lanes.values(), default=-1) + 4
    columns = {head: width - 2 - 2 * lane for head, lane in lanes.items()}
    members = {head: {head} for head in lanes}
    for word, head in parents.items():
        members[head].add(word)
    starts = [
        0 if head == ROOT else columns.get(parents.get(word, word), width) for word, head in enumerate(heads)
    ]
    grid = [[" "] * start + ["─"] * (width - start) for start in starts]
    for head, column in columns.items():
        top, bottom = min(members[head]), max(members[head])
        for word in range(top, bottom + 1):
            joints = _JOINTS[word > top, word < bottom]
            grid[word][column] = joints[starts[word] < column] if word in members[head] else "│"
    return ["".join(row) for row in grid]
