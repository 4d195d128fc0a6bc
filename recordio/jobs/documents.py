"""Following the documents that a corpus marks, so that no moved sentence lands under another one's header."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels.messages.document_headers import headers_of
from ..kernels.messages.index_entries import document_starts
from ..kernels.records.framing import record_starts
from ..records import RecordBlock

Integers = NDArray[np.int64]

UNITS = ("sentence", "document")  # what `split` and `shuffle` may move
NO_DOCUMENTS = "no documents are marked in this input, by `# newdoc` or -DOCSTART-"


class Membership(NamedTuple):
    """The documents of a block. What an input has before its first header counts as one, whose header is empty."""

    headers: list[bytes]
    first: int  # the number of headers[0] among all documents
    documents: Integers  # for each record, an index into `headers`
    opens: NDArray[np.bool_]  # whether it has the header itself
    bounds: Integers  # where each record starts, and the last one ends

    @property
    def is_marked(self) -> NDArray[np.bool_]:
        marked: NDArray[np.bool_] = np.fromiter(map(bool, self.headers), bool)[self.documents]
        return marked


class Documents:
    """Takes all records in order. `input_starts` has the number of each input's first, before that one comes."""

    def __init__(self, input_starts: list[int], are_messages: bool) -> None:
        self.last_header = b""  # that was not empty
        self._input_starts, self._are_messages = input_starts, are_messages
        self._header = b""
        self._number = self._records = self._input = 0

    def of(self, block: RecordBlock) -> Membership:
        bounds = np.asarray(record_starts(block.data, block.count))
        openers = np.asarray(document_starts(block.data) if self._are_messages else [], np.int64)
        before, self._input = self._input, bisect_left(self._input_starts, self._records + block.count)
        starts = {start - self._records: b"" for start in self._input_starts[before : self._input]}
        if own := headers_of(block.data, bounds[openers]) if len(openers) else []:
            starts.update(zip(openers.tolist(), own, strict=True))
            self.last_header = own[-1]
        headers = [self._header, *(starts[index] for index in sorted(starts))]
        is_start, opens = np.zeros((2, block.count), bool)
        is_start[list(starts)] = opens[openers] = True
        found = Membership(headers, self._number, np.cumsum(is_start), opens, bounds)
        self._header = headers[-1]
        self._number += len(starts)
        self._records += block.count
        return found
