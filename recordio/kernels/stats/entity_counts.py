"""The entities of each type, and how often each prefix of a tag follows each other, which shows the scheme.

`transitions` has a count for each prefix before, prefix after, and whether the two tags have the same type.
A sentence has an O before and after it. `_place_of` is below 6, which keeps every index inside.
"""

from __future__ import annotations

import cython

if not cython.compiled:
    from ..base.memory import int64_zeros, int64s_of
    from ..formats.entity_tags import OPENS, PREFIX, TYPE, TYPE_END, Entities
    from ..messages.table import Table
    from .counters import Counters

PREFIXES = "OBIEST"


class EntityCounts:
    def __init__(self, max_types: int, max_bytes: int) -> None:
        self.entities = Entities()
        self.types = Counters([0], max_types, max_bytes)
        self.transitions = int64_zeros(2 * len(PREFIXES) ** 2)
        self.counts = int64s_of(self.transitions)

    def add(self, table: Table) -> int:
        self.entities.read(table)
        before = 0
        for index in range(table.words.count):
            tag = self.entities.tags.row(index)
            prefix = _place_of(tag[PREFIX])
            self.counts[
                12 * before + 2 * prefix + (prefix > 0 and self.entities.follows_its_type(index))
            ] += 1
            if tag[OPENS]:
                self.types.counters(0, table.data + tag[TYPE], tag[TYPE_END] - tag[TYPE])[0] += 1
            before = prefix
        self.counts[12 * before] += 1
        return 0


def _place_of(prefix: int) -> int:
    letters = b"OBIEST"
    place = 0
    while place < 5 and letters[place] != prefix:
        place += 1
    return place
