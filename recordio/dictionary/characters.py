"""Character categories, which decide how unknown words are cut, and the char.def that states them."""

from array import array
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

CODE_POINTS = 1 << 16

# A character's info: bits 0-17 its set of categories, 18-25 its base category, 26 invoke, 27 group, and
# 28-31 length. The last three are settings of the base category.
SET_BITS = 18
INVOKE_BIT, GROUP_BIT, LENGTH_BIT = 26, 27, 28
DEFAULT_ONLY = 1  # base category 0, and a set of just that


def _base(info: int) -> int:
    return info >> SET_BITS & 0xFF


class Characters(NamedTuple):
    infos: "array[int]"  # by code point
    categories: list[bytes]

    def is_consistent(self) -> bool:
        return all(_base(info) < len(self.categories) for info in set(self.infos))

    def category_of(self, surface: bytes) -> int:
        code_point = ord(surface.decode()[0])
        return _base(self.infos[code_point if code_point < CODE_POINTS else 0])

    def definition_lines(self) -> Iterator[bytes]:
        """A char.def that compiles to these same infos."""
        # The model keeps no settings for a category that is no character's base, and none are ever used.
        settings = {_base(info): info for info in sorted(set(self.infos))}
        for category, name in enumerate(self.categories):
            info = settings.get(category, 0)
            yield b"%b %d %d %d\n" % (name, info >> INVOKE_BIT & 1, info >> GROUP_BIT & 1, info >> LENGTH_BIT)
        first = 0
        for info, run in groupby(self.infos):
            last = first + len(list(run)) - 1
            if info % (1 << INVOKE_BIT) != DEFAULT_ONLY:
                span = b"0x%04X" % first if first == last else b"0x%04X..0x%04X" % (first, last)
                yield b" ".join([span, *self._names_in(info)]) + b"\n"
            first = last + 1

    def _names_in(self, info: int) -> list[bytes]:
        base = _base(info)
        numbered = enumerate(self.categories[:SET_BITS])
        return [self.categories[base], *(name for bit, name in numbered if info >> bit & 1 and bit != base)]
