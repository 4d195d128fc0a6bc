"""Object stores, where a folder is only the shared start of some names."""

import contextlib
import errno
import glob
import os
from collections.abc import Iterable, Sequence
from typing import Any

from ...errors import UsageError
from ..sinks import Sink
from ..urls import without_secrets
from .failures import failing_as
from .store import Store
from .upload import Upload

LISTED_FROM = 64  # for fewer names, asking for each is quicker than listing a folder that may be huge


class Buckets(Store):
    """`files` is an fsspec file system that remembers no listing."""

    def __init__(self, scheme: str, files: Any) -> None:
        self._prefix = f"{scheme}://"
        self.files = files
        self._found: set[str] = set()

    def key(self, url: str) -> str:
        """The bucket and the object's name."""
        if url != without_secrets(url):
            cause = (
                "this kind of URL takes no keys and no query; set keys in the environment, or use https://"
            )
            raise UsageError(cause, without_secrets(url))
        key = url[len(self._prefix) :]
        if not key.partition("/")[0]:
            raise UsageError(f"this URL names no bucket; write {self._prefix}bucket/name", url)
        return key

    def open_sink(self, url: str) -> Sink:
        if not self.key(url).partition("/")[2] or url.endswith("/"):
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), url)
        self._check_bucket(url)
        return Upload(self.files, self.key(url), url)

    def exists(self, path: str) -> bool:
        return self.is_file(path) or self.is_folder(path)

    def is_file(self, path: str) -> bool:
        return bool(self.key(path).partition("/")[2]) and not path.endswith("/") and super().exists(path)

    def is_folder(self, path: str) -> bool:
        with contextlib.suppress(FileNotFoundError, PermissionError), failing_as(path):
            return bool(self.files.info(self.key(path).rstrip("/"))["type"] == "directory")
        return False

    def missing(self, paths: Sequence[str]) -> list[str]:
        if len(paths) >= LISTED_FROM:
            with contextlib.suppress(PermissionError):  # reading may be allowed where listing is not
                names = set(self.names_in(os.path.dirname(paths[0])))
                return [path for path in paths if os.path.basename(path) not in names]
        return super().missing(paths)

    def names_in(self, folder: str) -> list[str]:
        key = self.key(folder).rstrip("/")
        with contextlib.suppress(FileNotFoundError), failing_as(folder):
            return sorted({name[len(key) :].strip("/") for name in self.files.ls(key, detail=False)} - {""})
        return []

    def glob(self, pattern: str) -> list[str]:
        key = self.key(pattern)
        if not glob.has_magic(key):
            return []
        if glob.has_magic(key.partition("/")[0]):
            raise UsageError("a bucket's name cannot hold a wildcard", pattern)
        with failing_as(pattern):
            found = self.files.glob(key, detail=True)
        names = (name for name, facts in found.items() if facts["type"] == "file" and not name.endswith("/"))
        return sorted(self._prefix + name for name in names if name.count("/.") <= key.count("/."))

    def make_folder(self, folder: str, exist_ok: bool = False) -> None:
        self._check_bucket(folder)

    def remove_folder(self, folder: str) -> None:
        with contextlib.suppress(OSError, UsageError), failing_as(folder):
            self.remove([self._prefix + name for name in self.files.find(self.key(folder).rstrip("/") + "/")])

    def remove(self, paths: Iterable[str]) -> None:
        self.map(self._remove, list(paths))

    def copy(self, copies: Iterable[tuple[str, str]]) -> None:
        self.map(self._copy, list(copies))

    def _copy(self, copy: tuple[str, str]) -> None:
        with failing_as(copy[1]):
            self.files.cp_file(*map(self.key, copy))

    def move(self, moves: Iterable[tuple[str, str]]) -> None:
        """The server copies, so no byte passes through here."""
        self.map(self._move, list(moves))

    def _remove(self, url: str) -> None:
        with contextlib.suppress(FileNotFoundError), failing_as(url):
            self.files.rm_file(self.key(url))

    def _move(self, move: tuple[str, str]) -> None:
        with failing_as(move[1]):
            self.files.cp_file(*map(self.key, move))
        self._remove(move[0])

    def _check_bucket(self, url: str) -> None:
        """Find a wrong endpoint or bucket before the work, rather than after it."""
        bucket = self.key(url).partition("/")[0]
        if bucket not in self._found:
            try:
                with failing_as(url):
                    self.files.info(bucket)
            except FileNotFoundError:
                raise FileNotFoundError(errno.ENOENT, "There is no such bucket", url) from None
            except PermissionError:  # writing may be allowed all the same
                pass
            self._found.add(bucket)
