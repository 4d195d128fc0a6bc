"""The Index: flat arrays with one entry for each record of a file."""

from bisect import bisect_right
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import check_number
from ..kernels.messages.index_entries import DIGEST_MULTIPLIER

if TYPE_CHECKING:
    from numpy.typing import NDArray

CHUNK_SIZE = 32 << 20
RECORDS = "tfrecord"
TOKENS = "tokens:"  # with a feature's name, the column that counts its values


class Facts(NamedTuple):
    """What an index says about its file as a whole."""

    format: str  # RECORDS, or a corpus format and all that decides where its records lie
    records: int
    digest: int  # of the records' checksums, in order
    size: int  # of the stored file
    sample: str  # a hash of parts of the stored file
    compression: str | None = None
    location: str | None = None  # these two are in cached indexes only
    version: str | None = None


class Index:
    """Where each record of one file lies. `Dataset.indexes` has those of a dataset's files.

    Offsets count uncompressed bytes. The arrays are read-only NumPy arrays; `columns`, `starts` and `ends`
    are memoryviews, for those who would rather not import NumPy.
    """

    def __init__(self, facts: Facts, columns: Mapping[str, Any], is_mapped: bool = False) -> None:
        self.facts = facts
        self.columns = {name: memoryview(column).toreadonly() for name, column in columns.items()}
        self.is_mapped = is_mapped
        if "bounds" in columns:  # each record starts where the one before it ends
            self.starts, self.ends = self.columns["bounds"][:-1], self.columns["bounds"][1:]
        else:
            self.starts, self.ends = self.columns["starts"], self.columns["ends"]

    def __len__(self) -> int:
        return self.facts.records

    def __repr__(self) -> str:
        return f"<Index of {len(self):,} records>"

    def __reduce__(self) -> tuple[Any, ...]:
        from array import array

        columns = {name: array(column.format, column.tobytes()) for name, column in self.columns.items()}
        return Index, (self.facts, columns)

    @property
    def offsets(self) -> "NDArray[Any]":
        import numpy as np

        return np.asarray(self.starts)

    @property
    def sizes(self) -> "NDArray[Any]":
        """Each record's size, in a record file with the 16 bytes of framing."""
        import numpy as np

        return np.asarray(self.ends) - self.offsets  # type: ignore[no-any-return]

    @property
    def samples(self) -> "NDArray[Any]":
        """The words of a Sentence, the steps of a sequence, and 1 for any other record."""
        import numpy as np

        if "samples" in self.columns:
            return np.asarray(self.columns["samples"])
        return np.broadcast_to(np.uint32(1), len(self))

    @property
    def keys(self) -> "NDArray[Any]":
        """The keys of CTF sequences, hashes of the docids of Sentence records, and otherwise the numbers."""
        import numpy as np

        return np.asarray(self.columns["keys"]) if "keys" in self.columns else np.arange(len(self))

    def chunk_starts(self, chunk_size: int = CHUNK_SIZE) -> list[int]:
        """The number of each chunk's first record, and then the number of records.

        A chunk takes records while they fit in `chunk_size` bytes, and at least one. As in CNTK, gaps between
        its records count, but not the gap before the last.
        """
        check_number("chunk_size", chunk_size, 1)
        starts, ends = self.starts, self.ends

        def reach(number: int) -> int:
            return min(ends[number - 1], starts[number]) + ends[number] - starts[number]

        firsts = [0]
        while firsts[-1] < len(self):
            limit = starts[firsts[-1]] + chunk_size
            firsts.append(bisect_right(range(len(self)), limit, firsts[-1] + 1, key=reach))
        return firsts


def join_digests(first: int, second: int, second_count: int) -> int:
    """The digest of two runs of records, one after the other."""
    return (first * pow(DIGEST_MULTIPLIER, second_count, 1 << 64) + second) % (1 << 64)
