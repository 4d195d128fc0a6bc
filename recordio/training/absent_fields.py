"""Finding the fields that a Loader is asked for and that no sentence has, whose arrays would say nothing."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..columns import BadRow, Request
from ..columns.sentences import fields_with_values
from ..dataset import Dataset
from ..errors import FormatError, RecordioError
from ..records import RecordBlock

SPREAD = 256  # records from all over the data, which spare most passes over data that is partly annotated


class AbsentFields:
    """The fields of Sentences that have no default, until a record is seen that has them."""

    def __init__(self, message: str, requests: Sequence[Request]) -> None:
        wanted = [request.source for request in requests if request.default is None]
        self._absent = list(dict.fromkeys(wanted)) if message == "Sentence" else []
        self._present: set[str] | None = None  # None until there is a record

    def __bool__(self) -> bool:
        return bool(self._absent)

    def look_in(self, block: RecordBlock) -> None:
        if self._absent and block.count:
            try:
                self._present = (self._present or set()) | fields_with_values(block, self._absent)
                self._absent = [field for field in self._absent if field not in self._present]
            except BadRow:  # it is raised at the batch that it belongs to
                self._absent = []

    def check(self, path: str | None) -> None:
        if self._absent and self._present is not None:
            there = ", ".join(sorted(self._present)) or "no fields"
            raise FormatError(
                f"no sentence has {' or '.join(map(repr, self._absent))}; they have {there}. To load data that "
                "lacks a field, as for predicting it, give it a recordio.Feature with default='', or for integers "
                "default=-100",
                path,
            )


def check_fields(message: str, requests: Sequence[Request], sources: Sequence[Dataset]) -> None:
    """Raise if the sources together lack a field. Most data shows in its first records that it does not."""
    absent = AbsentFields(message, requests)
    blocks = (block for read in (_samples, Dataset.blocks) for data in sources for block in read(data))
    try:
        while absent and (block := next(blocks, None)) is not None:
            absent.look_in(block)
    except (RecordioError, OSError):  # it is raised at the batch that it belongs to
        return
    has_one_file = len(sources) == len(sources[0].indexes) == 1 and len(sources[0])
    absent.check(sources[0].blame(0, RecordioError("")).path if has_one_file else None)


def _samples(data: Dataset) -> Iterator[RecordBlock]:
    yield data.read_block(np.arange(min(len(data), 8)))
    if len(data) > SPREAD and not data.prefers_chunks:
        yield data.read_block(np.linspace(0, len(data) - 1, SPREAD, dtype=np.int64))
