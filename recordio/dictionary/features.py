"""From a word's feature columns to feature ids, by the rewrite rules and templates of a model."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from ..forking import cached_property
from ..kernels.dictionary.bincode import Cursor
from ..kernels.dictionary.templates import Expander, fill

U32 = struct.Struct("<I")
U64 = struct.Struct("<Q")

Piece = bytes | int  # literal text, or the number of a column
Template = tuple[list[int], list[Piece | None]]  # the required columns, and pieces; None is the category


class Edge(NamedTuple):
    values: frozenset[bytes] | None  # None matches anything
    target: int


Node = list[Edge | list[Piece]]  # edges and results, in the order in which they are tried


class Rewriter:
    """A tree of rewrite rules, whose edges at depth n test column n."""

    def __init__(self, nodes: list[Node]) -> None:
        self._nodes = nodes
        edges = (item for node in nodes for item in node if isinstance(item, Edge))
        self._tested = {value: value for edge in edges for value in edge.values or ()}
        self._results: dict[tuple[bytes | None, ...], list[Piece] | None] = {}

    def rewrite(self, columns: list[bytes]) -> list[bytes]:
        # Values that no rule mentions all act alike, so a few searches serve a whole lexicon.
        key = tuple(map(self._tested.get, columns))
        if key not in self._results:
            self._results[key] = self._search(columns)
        result = self._results[key]
        return columns if result is None else fill(result, columns)

    def _search(self, columns: list[bytes]) -> list[Piece] | None:
        path = [iter(self._nodes[0])]
        while path:
            item = next(path[-1], None)
            depth = len(path) - 1
            if item is None:
                path.pop()
            elif not isinstance(item, Edge):
                return item
            elif depth < len(columns) and (item.values is None or columns[depth] in item.values):
                path.append(iter(self._nodes[item.target]))
        return None


class Extractor:
    """One of a model's three kinds of feature: unigram, left or right.

    `stored_names` is the model's list of (name, id). The ids of left and right features are paired by
    position, so those two have gaps where a template does not apply.
    """

    def __init__(
        self,
        stored_names: memoryview,
        next_id: int,
        templates: list[Template],
        rewriter: Rewriter,
        has_gaps: bool,
    ) -> None:
        self.templates = templates
        self._stored_names = stored_names
        self._first_new_id = next_id
        self._new_names: list[bytes] = []
        self._rewriter = rewriter
        self._has_gaps = has_gaps
        self._contexts: dict[tuple[object, ...], bytes] = {}

    @property
    def next_id(self) -> int:
        return self._first_new_id + len(self._new_names)

    @property
    def name_count(self) -> int:
        return int(U64.unpack_from(self._stored_names)[0]) + len(self._new_names)

    @cached_property
    def ids(self) -> dict[bytes, int]:
        return Cursor(self._stored_names).names()

    def extract(self, columns: list[bytes], category: int) -> bytes:
        """A word's feature ids, as a feature set stores them. A new feature takes the next id."""
        columns = self._rewriter.rewrite(columns)
        if not self._has_gaps:
            return self._expander.expand(columns, category)
        context = (category, *columns)  # rewriting leaves few of these, and each has many templates
        if context not in self._contexts:
            self._contexts[context] = self._expander.expand(columns, category)
        return self._contexts[context]

    def encode_names(self) -> Iterator[bytes | memoryview]:
        yield U64.pack(self.name_count)
        yield self._stored_names[U64.size :]
        yield b"".join(U64.pack(len(name)) + name + U32.pack(self.ids[name]) for name in self._new_names)

    @cached_property
    def _expander(self) -> Expander:
        return Expander(self.templates, self._has_gaps, self.ids, self._new_names, self._first_new_id)
