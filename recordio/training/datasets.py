"""What training needs to know about a Dataset."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from ..columns import BadRow, message_kind
from ..dataset import Dataset
from ..errors import UsageError
from ..index import RECORDS, Index
from ..records import RecordBlock
from ..records.messages import kind_of_class
from ..streams.workers import Workers

Result = TypeVar("Result")


def message_of(data: Dataset) -> str:
    """Sentence, Example or SequenceExample.

    The first records decide if the Dataset gives bytes, or was given no message and holds no Sentences.
    """
    if data.message is None or (data.message_is_default and not any(map(_fits_default, data.indexes))):
        return next((message_kind(block) for block in data.blocks() if block.count), "Sentence")
    kind = kind_of_class(data.message)
    if kind.startswith("."):
        raise UsageError(f"training reads Sentence, Example and SequenceExample records, not {kind[1:]}")
    return kind


def _fits_default(index: Index) -> bool:
    """A corpus has its format's message, and only Sentence records have keys."""
    return index.facts.format != RECORDS or "keys" in index.columns


def mean_record_size(data: Dataset) -> int:
    """In bytes, as stored but uncompressed, over the whole of the files."""
    indexes = [index for index in data.indexes if len(index)]
    total = sum(int(index.ends[-1]) for index in indexes)
    return max(total // max(sum(map(len, indexes)), 1), 1)


def read_all(
    data: Dataset,
    work: Callable[[RecordBlock], Result],
    consume: Callable[[Result], object],
    jobs: int | None,
) -> None:
    """`work` on each block on any of `jobs` cores, and `consume` the results in order. A BadRow gets its place."""

    def task(block: RecordBlock, first: int) -> Result:
        try:
            return work(block)
        except BadRow as bad:
            raise data.blame(first + bad.row, bad.error) from None

    first = 0
    with Workers(jobs) as workers:
        for block in data.blocks():
            workers.submit(partial(task, block, first), consume)
            first += block.count
