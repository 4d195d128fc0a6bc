"""Reading a stored file at any place. Nothing else in recordio opens a file for random access."""

from __future__ import annotations

import contextlib
import errno
import io
import os
import stat
from array import array
from collections.abc import Callable
from functools import partial
from typing import Any

from ..errors import RecordioError, UsageError, with_name
from ..kernels.base.memory import Fault
from ..kernels.records import gather
from . import posix
from .filesystem import storage_of
from .urls import is_url

MAX_OPEN_FILES = 1024
SAMPLE_COUNT = 8
SAMPLE_SIZE = 4096


class _Descriptor:
    """Closes when its last user lets go, so one thread may evict it while another reads."""

    number = -1

    def __init__(self, path: str) -> None:
        self.number = posix.open_to_read(path)

    def __del__(self, close: Any = os.close) -> None:
        if self.number >= 0:
            close(self.number)


# The oldest comes first. Reads name their place, so threads and forked processes can share descriptors.
_open_files: dict[int, _Descriptor] = {}


class RangeFile:
    """One version of a file. Any number may exist: only the latest few hold a descriptor.

    `path` is what it was opened by, `name` is for messages, `location` tells the file from all others and
    holds no secret, and `version` changes when the file does. A URL gives a RemoteFile.
    """

    is_remote = False
    has_sure_version = False  # two writes in one tick of a clock have the same time
    was_touched = False  # since it was opened, so that its content may differ between the samples
    _sample: str | None = None

    def __new__(cls, path: str = "", is_kept: bool = True) -> RangeFile:
        if not is_url(path):
            return super().__new__(cls)
        storage_of(path)  # which names a missing extra
        from .remote.file import RemoteFile

        return super().__new__(RemoteFile)

    def __init__(self, path: str, is_kept: bool = True) -> None:
        """One that is read at once and dropped need not be found again, which costs more than opening it."""
        self.name = self.path = name = path
        self.location = os.path.realpath(path) if is_kept else path
        status = os.fstat(self._open().number)
        if stat.S_ISDIR(status.st_mode):
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), name)
        if not stat.S_ISREG(status.st_mode):
            raise UsageError("a pipe or device cannot be read at random; save it to a file first", name)
        self.size = status.st_size
        self.version = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"  # mounts renumber inodes
        self._modified = status.st_mtime_ns
        self._stamp = _stamp_of(status)

    @staticmethod
    def exists(location: str) -> bool:
        """A remote file is taken to exist, as its location may not be enough to ask."""
        return is_url(location) or os.path.exists(location)

    def read(self, start: int, end: int) -> bytes:
        """The bytes from `start` up to `end`, or up to `size` if that is less."""
        descriptor = self._descriptor()
        wanted = min(end, self.size) - start
        pieces = []
        while wanted > 0:
            try:
                pieces.append(posix.read_at(descriptor.number, wanted, start))
            except OSError as error:
                raise with_name(error, self.name) from None
            if not pieces[-1]:
                raise changed(self.name)
            start += len(pieces[-1])
            wanted -= len(pieces[-1])
        return b"".join(pieces)

    def read_ranges(self, starts: Any, ends: Any) -> bytes:
        """The ranges that two int64 arrays give, joined. Neighbours in rising order are fetched together."""
        descriptor = self._descriptor()
        try:
            data = gather.read_ranges(descriptor.number, self.size, starts, ends)
        except Fault:  # one at a time, to raise what the system says
            data = b"".join(self.read(int(start), int(end)) for start, end in zip(starts, ends, strict=True))
        self._check(descriptor)
        return data

    def sample(self) -> str:
        """A hash of evenly spaced parts of the file, its first and last bytes among them; of all of a small file.

        From the first call on, these parts and not the file's time decide whether it has changed.
        """
        if self._sample is None:
            self._sample = self._hash_samples(self.read_ranges)
        return self._sample

    def holding(self, starts: Any, ends: Any) -> contextlib.AbstractContextManager[None]:
        """Announce that this thread is about to `read` exactly these ranges, which can then come together."""
        return contextlib.nullcontext()

    def read_into(self, start: int, room: memoryview) -> int:
        """Fill some of `room` from `start` on, and return how much: 0 only at the end."""
        if start >= self.size:
            return 0
        descriptor = self._descriptor()
        count = posix.read_into_at(descriptor.number, room[: self.size - start], start)
        if not count:
            raise changed(self.name)
        return count

    def stream(self, start: int = 0) -> Any:
        """A binary file object that reads on from `start`."""
        return _Stream(self, start)

    def map(self) -> memoryview | None:
        """The file as memory, where that is possible. Touching a part that has since been cut off is SIGBUS."""
        descriptor = self._descriptor()
        return posix.map_file(descriptor.number, self.size)

    def check_unchanged(self) -> None:
        self._check(self._descriptor())

    def close(self) -> None:
        """Give up the descriptor. A later read opens the file again."""
        _open_files.pop(id(self), None)

    def __del__(self, open_files: dict[int, _Descriptor] = _open_files) -> None:
        open_files.pop(id(self), None)

    def _descriptor(self) -> _Descriptor:
        descriptor = _open_files.get(id(self))
        if descriptor is None:
            descriptor = self._open()
            self._check(descriptor)
        return descriptor

    def _open(self) -> _Descriptor:
        allowed = posix.allowed_descriptors()
        while len(_open_files) >= (
            max(1, allowed // 4) if 0 < allowed < 4 * MAX_OPEN_FILES else MAX_OPEN_FILES
        ):
            with contextlib.suppress(RuntimeError, KeyError, StopIteration):  # another thread came between
                del _open_files[next(iter(_open_files))]
        try:
            descriptor = _open_files[id(self)] = _Descriptor(self.location)
        except OSError as error:
            raise with_name(error, self.name) from None
        return descriptor

    def _check(self, descriptor: _Descriptor) -> None:
        """A new time, a copy in its place and an addition at its end all leave a file's content as it was."""
        status = os.fstat(descriptor.number)
        if _stamp_of(status) == self._stamp:
            return
        is_same = False
        if self._sample is None:
            is_same = (status.st_size, status.st_mtime_ns) == (self.size, self._modified)
        elif status.st_size >= self.size:
            with contextlib.suppress(Fault):  # it has been cut short since
                read = partial(gather.read_ranges, descriptor.number, self.size)
                is_same = self._hash_samples(read) == self._sample
        if not is_same:
            self.close()
            raise changed(self.name)
        self.was_touched = True
        self._stamp = _stamp_of(status)

    def _hash_samples(self, read_ranges: Callable[[Any, Any], bytes]) -> str:
        import hashlib

        size = min(SAMPLE_SIZE, self.size)
        starts = array("q", ((self.size - size) * part // (SAMPLE_COUNT - 1) for part in range(SAMPLE_COUNT)))
        sample = read_ranges(starts, array("q", (start + size for start in starts)))
        return hashlib.sha256(sample).hexdigest()[:32]


def _stamp_of(status: os.stat_result) -> tuple[int, ...]:
    """While this stays the same, so does the content. That it differs proves nothing."""
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def changed(name: str) -> RecordioError:
    return RecordioError("the file has changed since it was opened; open it again", name)


class _Stream(io.RawIOBase):
    def __init__(self, file: RangeFile, start: int) -> None:
        self.name = file.name
        self._file = file
        self._position = start

    def readable(self) -> bool:
        return True

    def readinto(self, room: Any) -> int:
        count = self._file.read_into(self._position, memoryview(room))
        self._position += count
        return count
