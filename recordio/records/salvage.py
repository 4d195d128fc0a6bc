"""Finding the way past damage to the next record that was really written.

A payload may itself hold records. These are not taken for the file's own where the damaged record's header is
intact, or where an index says where records start.
"""

from bisect import bisect_left
from collections.abc import Callable

from ..errors import RecordioError
from ..forking import cached_property
from ..index import RECORDS, Index, load_sidecar_unchecked
from ..kernels.records.framing import FRAMING_SIZE, HEADER_SIZE, claimed_length, find_header, take_intact
from ..storage.filesystem import open_ranges
from ..streams import InputStream
from ..streams.compression import CODECS, Codec, member_pattern
from ..streams.input import DecompressedStream
from .headers import length_ahead

# False headers could make a search checksum the same bytes again and again. It may do so this much in all.
SPARE_WORK = 4 << 30
SPARE_WORK_PER_BYTE = 64
INDEX_PROBES = 16
GZIP_SEARCH_SIZE = 1 << 20
# Compressed bytes that give a record's header: a Huffman table and a little more, or a whole block.
MEMBER_PROBES = {"gzip": 1024, "zstd": 1 << 18}


def ready_for_damage(stream: InputStream) -> InputStream:
    """`source`, decompressed after all if it is a gzip file whose first bytes are damaged."""
    if stream.compression is None and claimed_length(stream.peek(HEADER_SIZE), 0) is None:
        head = stream.peek(GZIP_SEARCH_SIZE)
        member = find_record_member(head)
        if member >= 0 and find_header(head, 0, member) < 0:
            stream = DecompressedStream(stream, CODECS["gzip"])
    if isinstance(stream, DecompressedStream):
        stream.expect_damage()
    return stream


def find_record_member(data: bytes, compression: str = "gzip") -> int:
    """Where the first compressed member that opens with a record starts, or -1."""
    codec, probe, view = CODECS[compression], MEMBER_PROBES[compression], memoryview(data)
    starts = (match.start() for match in member_pattern(codec).finditer(data))
    return next((start for start in starts if _starts_records(view[start : start + probe], codec)), -1)


def _starts_records(member: memoryview, codec: Codec) -> bool:
    decompressor, failure = codec.open()
    try:
        return claimed_length(decompressor.decompress(member, HEADER_SIZE), 0) is not None
    except failure:
        return False


class Salvager:
    """Moves `source` past damage. `want(n)` makes n bytes of `source` available, or returns False."""

    def __init__(self, stream: InputStream, want: Callable[[int], bool], limit: int) -> None:
        self._stream = stream
        self._want = want
        self._limit = limit
        self._wasted = 0

    def pass_member(self) -> range | None:
        """Move past a fault in the compressed stream, and return the stored bytes that it cost."""
        self._stream.start = self._stream.end
        return self._stream.resume() if isinstance(self._stream, DecompressedStream) else None

    def pass_damage(self) -> None:
        stream = self._stream
        length = length_ahead(stream)
        if (size := self._indexed_size()) is not None:
            self._discard(size)
        elif length is not None and (length > self._limit or self._is_boundary(FRAMING_SIZE + length)):
            self._discard(FRAMING_SIZE + length)
        else:
            claimed_end = 0 if length is None else stream.offset + FRAMING_SIZE + length
            self._wasted += length or 0
            self._discard(1)
            while self._find_header() and not self._is_own_record(claimed_end):
                pass

    def _indexed_size(self) -> int | None:
        if self._index is None:
            return None
        number = bisect_left(self._index.starts, self._stream.offset)
        if number == len(self._index) or self._index.starts[number] != self._stream.offset:
            return None
        return self._index.ends[number] - self._index.starts[number]

    @cached_property
    def _index(self) -> Index | None:
        """The file's `.rioidx`, if the file still has its size, and headers at most of the places probed."""
        path, size = self._stream.file.path, self._stream.size
        try:
            index = load_sidecar_unchecked(path) if path and size else None
        except RecordioError:  # the index is damaged too
            return None
        if path is None or not index or index.facts.format != RECORDS or index.facts.size != size:
            return None
        file = open_ranges(path)
        fitting = 0
        for probe in range(INDEX_PROBES):
            number = len(index) * probe // INDEX_PROBES
            start, end = index.starts[number], index.ends[number]
            fitting += claimed_length(file.read(start, start + HEADER_SIZE), 0) == end - start - FRAMING_SIZE
        return index if 2 * fitting >= INDEX_PROBES else None

    def _is_boundary(self, distance: int) -> bool:
        self._want(distance + HEADER_SIZE)
        return self._stream.available == distance or length_ahead(self._stream, distance) is not None

    def _discard(self, count: int) -> None:
        stream = self._stream
        while count and self._want(1):
            step = min(count, stream.available)
            stream.start += step
            count -= step

    def _find_header(self) -> bool:
        """Move to the next intact header, or to the end."""
        stream = self._stream
        while self._want(FRAMING_SIZE):
            found = find_header(stream.buffer, stream.start, stream.end)
            if found >= 0:
                stream.start = found
                return True
            stream.start = stream.end - HEADER_SIZE + 1
        stream.start = stream.end
        return False

    def _is_own_record(self, claimed_end: int) -> bool:
        """Whether the file's records go on here. If not, move on.

        Inside what the damaged record claims, they do only if bytes were cut out of it. Intact records then run
        on beyond its claim, or to the end of the input, which those in its payload do not.
        """
        stream = self._stream
        run = 0
        while size := self._intact_size(run):
            run += size
            if stream.offset + run >= claimed_end or not self._want(run + 1):
                return True
        stream.start += max(run, 1)
        return False

    def _intact_size(self, distance: int) -> int:
        stream = self._stream
        self._want(distance + HEADER_SIZE)
        length = length_ahead(stream, distance)
        allowance = SPARE_WORK + SPARE_WORK_PER_BYTE * stream.offset - self._wasted
        if (
            length is None
            or length > min(self._limit, allowance)
            or not self._want(distance + FRAMING_SIZE + length)
        ):
            return 0
        start = stream.start + distance
        if take_intact(stream.buffer, start, start + FRAMING_SIZE + length, self._limit, None)[1]:
            return FRAMING_SIZE + length
        self._wasted += length
        return 0
