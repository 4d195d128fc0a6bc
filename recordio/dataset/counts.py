"""Where a file's documents start, and how many tokens its records have.

Both come from its index. What that lacks is counted in one pass over the records, and kept in the cache.
"""

from array import array
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import CorruptRecordError, FormatError
from ..index import TOKENS, Index
from ..kernels.messages.index_entries import IndexEntries
from .cache import IndexCache
from .parts import Numbers, Part
from .signatures import cache_signature


def documents_of(part: Part, cache: IndexCache) -> Numbers:
    """The numbers of the Sentences that have a header. Any other record is a document by itself."""
    if not part.holds_sentences:
        return np.arange(len(part.index))

    def find() -> "array[int]":
        found, start = array("q"), 0
        while start < len(part.index):
            try:
                for block in part.blocks(start, len(part.index)):
                    found.extend(start + at for at in IndexEntries(block.data).documents)
                    start += block.count
            except (FormatError, CorruptRecordError):  # it raises again for whoever reads that record
                start += 1
        return found

    marked = _column(part, cache, "documents", find)
    if len(marked) and (marked[0] < 0 or marked[-1] >= len(part.index) or (np.diff(marked) <= 0).any()):
        raise part.mismatch()
    return marked


def tokens_of(part: Part, cache: IndexCache, feature: str) -> NDArray[np.uint32]:
    """For each record, a Sentence's words, or the values that an example has for `feature`."""
    if part.holds_sentences:
        return part.index.samples

    def count() -> "array[int]":
        counts = array("I")
        for block in part.blocks(0, len(part.index)):
            counts += IndexEntries(block.data, feature=feature).tokens
        return counts

    return _column(part, cache, TOKENS + feature, count)


def _column(part: Part, cache: IndexCache, name: str, make: Callable[[], "array[int]"]) -> NDArray[Any]:
    if name not in part.index.columns:
        reading = cache_signature(part.format, part.settings, part.file.name)
        index = cache.load(part.file, reading)
        if index is None or index.facts.digest != part.index.facts.digest or name not in index.columns:
            is_same = index is not None and index.facts.digest == part.index.facts.digest
            known = {**(index.columns if index and is_same else {}), **part.index.columns}
            index = Index(part.index.facts, {**known, name: make()})
            cache.store(part.file, reading, index)
        part.index = index
    return np.asarray(part.index.columns[name])
