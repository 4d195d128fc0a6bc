"""The unit in which records move between the parts of recordio."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ..errors import RecordioError
from ..forking import cached_property
from ..kernels.base.memory import Buffer
from ..kernels.records import framing

if TYPE_CHECKING:
    from array import array


class RecordBlock:
    """`count` whole records with good checksums, as they would be in a file.

    They are those of `path` from number `first` on. `offset` is their place if that is a record file.
    """

    def __init__(
        self, data: bytes, count: int, path: str | None = None, first: int = 0, offset: int | None = None
    ) -> None:
        self.data = data
        self.count = count
        self.path = path
        self.first = first
        self.offset = offset

    @classmethod
    def of(cls, payloads: Iterable[bytes], path: str | None = None, first: int = 0) -> RecordBlock:
        records = Buffer()
        count = 0
        for payload in payloads:
            framing.add_record(records, payload)
            count += 1
        return cls(records.take(), count, path, first)

    @cached_property
    def starts(self) -> array[int]:
        """Where each record starts in `data`, and where the last one ends."""
        return framing.record_starts(self.data, self.count)

    def payloads(self) -> list[bytes]:
        return framing.payloads_of(self.data)

    def part(self, start: int, stop: int) -> RecordBlock:
        """The records from index `start` up to `stop`."""
        stop = min(stop, self.count)
        offset = None if self.offset is None else self.offset + self.starts[start]
        data = self.data[self.starts[start] : self.starts[stop]]
        return RecordBlock(data, stop - start, self.path, self.first + start, offset)

    def blame(self, index: int, error: RecordioError) -> RecordioError:
        """Give `error` the place of the record at `index`."""
        offset = None if self.offset is None else self.offset + self.starts[index]
        return error.at(self.path, record=self.first + index, offset=offset)
