"""Reading a remote file in order, over as many connections as it takes."""

import errno
import io
import zlib
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple, Self

from ..ranges import changed
from ..urls import without_secrets
from .failures import Interrupted
from .reply import Reply
from .retries import Retries
from .service import Wanted
from .services import service_of


class Status(NamedTuple):
    size: int | None
    version: str | None
    is_tagged: bool  # the version is more than a time in whole seconds
    has_ranges: bool


class Download(io.RawIOBase):
    """The bytes from `start` up to `end` or the file's end, all of one version: `expected`, or the first seen.

    The end is reported only once the server has vouched for it: by a size, by a last chunk, or by ending at
    the same place twice. A file with no version is resumed from `start`, to see that its bytes are the same.
    """

    _reply: Reply | None = None
    _asked: Reply | None = None  # by `begin`, and not yet looked at

    def __init__(
        self, url: str, start: int = 0, end: int | None = None, expected: Status | None = None
    ) -> None:
        self.name = without_secrets(url)
        self._url = url
        self._start = self._position = start
        self._end = end
        self._status = expected
        self._piece = memoryview(b"")
        self._retries = Retries(url)
        self._doubtful_end: int | None = None
        self._checksum = 0  # of what was handed out, if there is no version
        self._repeated: int | None = None  # of what has come again, while that is being compared

    @property
    def status(self) -> Status:
        while self._status is None:
            try:
                self._connect()
            except Interrupted as error:
                self._recover(error)
        return self._status

    def begin(self) -> Self:
        """Send the request without waiting. A failure is raised when the bytes are wanted."""
        self._asked = self._ask()
        return self

    def readable(self) -> bool:
        return True

    def readinto(self, room: Any) -> int:
        if not self._piece:
            self._piece = self._next_piece()
        count = min(len(room), len(self._piece))
        memoryview(room)[:count] = self._piece[:count]
        self._piece = self._piece[count:]
        return count

    def readall(self) -> bytes:
        return b"".join(self.pieces())

    def pieces(self) -> list[memoryview]:
        """All that remains."""
        rest, self._piece = self._piece, memoryview(b"")
        return [rest, *iter(self._next_piece, b"")]

    def close(self) -> None:
        self._hang_up()
        super().close()

    def _next_piece(self) -> memoryview:
        while self._position not in (self._end, self.status.size):
            try:
                reply = self._reply if self._reply and not self._reply.is_inherited else self._connect()
                piece = memoryview(reply.read())
                if not piece:
                    self._reach_end_of(reply)
                elif piece := self._new_part(piece, reply.position - len(piece)):
                    return piece
            except Interrupted as error:
                self._recover(error)
        self._hang_up()
        return memoryview(b"")

    def _ask(self) -> Reply:
        start = self._position if self._repeated is None else self._start
        wanted = Wanted(start, self._end, self._status.size if self._status else None)
        return Reply(service_of(self._url).request(self._url, wanted), self._url, start)

    def _connect(self) -> Reply:
        reply = self._asked if self._asked and not self._asked.is_inherited else self._ask()
        self._asked = None
        reply.wait()
        self._reply = reply
        self._connected_at = self._position
        known = self._status
        if known is None:
            has_ranges = reply.is_past_end or (reply.is_partial and reply.size is not None)
            self._status = Status(reply.size, reply.version, reply.tag is not None, has_ranges)
        elif (None not in (reply.size, known.size) and reply.size != known.size) or (
            reply.version != known.version and not reply.is_past_end
        ):
            raise changed(self.name)
        return reply

    def _new_part(self, piece: memoryview, offset: int) -> memoryview:
        """What a piece from `offset` holds of the bytes that are wanted next."""
        seen = self._position - offset
        if self._repeated is not None:
            self._repeated = zlib.crc32(piece[max(0, self._start - offset) : seen], self._repeated)
            if seen <= len(piece):
                if self._repeated != self._checksum:
                    raise changed(self.name)
                self._repeated = None
        piece = piece[seen : None if self._end is None else self._end - offset]
        if piece:
            self._position += len(piece)
            self._retries.reset()
            if self.status.version is None:
                self._checksum = zlib.crc32(piece, self._checksum)
        return piece

    def _reach_end_of(self, reply: Reply) -> None:
        if reply.is_partial and reply.has_sure_end and self._position > self._connected_at:
            self._hang_up()  # a server may send less of a range than was asked for
            return
        is_sure = reply.is_past_end or (reply.has_sure_end and not reply.is_partial)
        if is_sure and (reply.size or reply.position) < self._position:
            raise changed(self.name)
        if self.status.size is None and reply.position == self._position:
            if is_sure or self._doubtful_end == self._position:
                self._end = self._position
                return
            self._doubtful_end = self._position
        raise Interrupted(errno.EIO, "The connection closed early")

    def _recover(self, error: Interrupted) -> None:
        self._hang_up()
        self._retries.wait(error, self._position)
        if self._position > self._start and self.status.version is None:
            self._repeated = 0

    def _hang_up(self) -> None:
        replies, self._reply, self._asked = (self._reply, self._asked), None, None
        for reply in filter(None, replies):
            reply.close()


def overlapping(downloads: Iterator[Download], counts: Iterable[int]) -> Generator[Download]:
    """Each download, closed after its turn. At each turn, the next of `counts` says how many are under way."""
    begun: deque[Download] = deque()
    try:
        for count in counts:
            begun.extend(download.begin() for download in islice(downloads, count - len(begun)))
            if not begun:
                return
            with begun.popleft() as download:
                yield download
    finally:
        for download in begun:
            download.close()


def probe(url: str, count: int = 1) -> tuple[Status, bytes]:
    """A file's status, and its first bytes if it has ranges. A URL that is signed for GET would refuse HEAD."""
    with Download(url, 0, count) as download:
        return download.status, download.readall() if download.status.has_ranges else b""
