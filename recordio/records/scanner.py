"""Reading framed records from a stream, and finding the way past damage."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from ..errors import CorruptRecordError, FormatError, RecordioError, TruncatedError
from ..kernels.framing import FRAMING_SIZE, HEADER_SIZE, claimed_length, find_header, take_intact
from ..streams import Input
from ..streams.content import looks_like_text, name_foreign_content
from .block import RecordBlock

MAX_RECORD_SIZE = 2 << 30

Batch = TypeVar("Batch")


class RecordScanner:
    """Yields the records of one input in batches, and each loss in its place between them.

    Without `salvage` the first loss is the last thing yielded. There is a batch, if an empty one, before
    each read that may wait.
    """

    def __init__(self, source: Input, salvage: bool = False, max_record_size: int = MAX_RECORD_SIZE) -> None:
        self._source = source
        self._salvage = salvage
        self._limit = max_record_size
        self._number = 0
        self._stream_fault: RecordioError | None = None

    def blocks(self) -> Iterator[RecordBlock | RecordioError]:
        return self._scan(self._take_block)

    def payloads(self) -> Iterator[list[bytes] | RecordioError]:
        return self._scan(self._take_payloads)

    def _take_block(self) -> RecordBlock:
        source = self._source
        stop, count = take_intact(source.buffer, source.start, source.end, self._limit, None)
        offset = source.offset
        block = RecordBlock(source.read(stop - source.start), count, source.name, self._number, offset)
        self._number += count
        return block

    def _take_payloads(self) -> list[bytes]:
        source = self._source
        payloads: list[bytes] = []
        source.start, count = take_intact(source.buffer, source.start, source.end, self._limit, payloads)
        self._number += count
        return payloads

    def _scan(self, take: Callable[[], Batch]) -> Iterator[Batch | RecordioError]:
        source = self._source
        while True:
            yield take()
            length = self._length_at(0)
            needed = HEADER_SIZE if length is None or length > self._limit else FRAMING_SIZE + length
            if source.available < needed and self._want(needed):
                continue
            if not source.available and self._stream_fault is None:
                return
            start = source.offset
            error = self._diagnose().at(source.name, record=self._number, offset=start)
            if not self._salvage:
                yield error
                return
            self._pass_damage()
            error.lost = range(start, source.offset)
            yield error
            self._number += 1
            if error is self._stream_fault:
                return

    def _want(self, count: int) -> bool:
        """A fault in the compressed stream ends it, and is reported once the records before it are out."""
        try:
            return self._source.want(count)
        except (TruncatedError, CorruptRecordError) as error:
            self._stream_fault = error
            return False

    def _length_at(self, distance: int) -> int | None:
        source = self._source
        if source.available < distance + HEADER_SIZE:
            return None
        return claimed_length(source.buffer, source.start + distance)

    def _diagnose(self) -> RecordioError:
        source = self._source
        length = self._length_at(0)
        if length is None and source.offset == 0:
            self._refuse_other_content()
        if length is None and source.available >= HEADER_SIZE:
            return CorruptRecordError(
                "the record's length fails its checksum; `recordio repair` saves the rest"
            )
        if length is not None and length > self._limit:
            return FormatError(f"the record has {length} bytes; raise --max-record-size from {self._limit}")
        if length is not None and source.available >= FRAMING_SIZE + length:
            return CorruptRecordError(
                "the record's payload fails its checksum; `recordio repair` saves the rest"
            )
        if self._stream_fault is not None:
            return self._stream_fault
        if length is None:
            return TruncatedError(f"the input ends {source.available} bytes into a record's header")
        if source.available == HEADER_SIZE:
            return TruncatedError("the input ends after a record's header: it was cut, or its writer failed")
        return TruncatedError(
            f"the input ends {source.available} bytes into a record of {FRAMING_SIZE + length}"
        )

    def _refuse_other_content(self) -> None:
        head = self._source.peek(min(self._source.available, 512))
        if self._salvage and find_header(self._source.buffer, self._source.start, self._source.end) >= 0:
            return
        content = name_foreign_content(head) if len(head) >= HEADER_SIZE and any(head[4:8]) else None
        if content is None and looks_like_text(head):
            content = "text, such as a corpus; TextReader reads those, and `recordio convert` makes records"
        if content is not None:
            raise FormatError(f"this is no TFRecord file but {content}", self._source.name)

    def _pass_damage(self) -> None:
        """Move to the next record. One whose length is borne out is passed whole, as it may hold records."""
        source = self._source
        length = self._length_at(0)
        if length is not None and length > self._limit:
            self._discard(FRAMING_SIZE + length)
        elif length is not None and self._is_boundary(FRAMING_SIZE + length):
            source.start += FRAMING_SIZE + length
        else:
            self._discard(1)
            self._find_record()

    def _is_boundary(self, distance: int) -> bool:
        self._want(distance + HEADER_SIZE)
        return self._source.available == distance or self._length_at(distance) is not None

    def _discard(self, count: int) -> None:
        source = self._source
        while count and self._want(1):
            step = min(count, source.available)
            source.start += step
            count -= step

    def _find_record(self) -> None:
        """Move to the next place where both checksums hold, or to the end."""
        source = self._source
        while self._want(FRAMING_SIZE):
            found = find_header(source.buffer, source.start, source.end)
            if found < 0:
                source.start = source.end - HEADER_SIZE + 1
                continue
            source.start = found
            length = self._length_at(0) or 0
            if length <= self._limit and self._want(FRAMING_SIZE + length):
                end = source.start + FRAMING_SIZE + length
                if take_intact(source.buffer, source.start, end, self._limit, None)[1]:
                    return
            source.start += 1
        source.start = source.end
