"""What every kind of URL can do."""

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NoReturn

from ...errors import UsageError
from ..filesystem import Item, Result, Storage
from ..sinks import Sink
from ..urls import without_secrets
from .download import probe
from .reply import Request

THREADS = 32
INNER_THREADS = 4  # for the shards of one set, while other threads are at other sets
REQUESTS = 128  # under way for the ranges of all files that are read together; each takes a descriptor
_THREAD_NAME = "recordio request"


class _Share(threading.local):
    requests = REQUESTS


_share = _Share()


def requests_at_once() -> int:
    """How many this thread may have under way."""
    return _share.requests


class Store(Storage):
    """Files that can be read, but neither listed nor written. An instance serves one process.

    Its pool of connections must have no limit: each open reader keeps one, so the next would wait for ever.
    """

    def request(self, url: str, byte_range: str) -> Request:
        """A GET with this Range header, to be entered on fsspec's loop."""
        raise NotImplementedError

    def open_sink(self, url: str) -> Sink:
        self._refuse(url)

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        if len(items) < 2:
            return super().map(work, items)
        is_inner = threading.current_thread().name.startswith(_THREAD_NAME)
        threads = min(INNER_THREADS if is_inner else THREADS, len(items))
        share = _share, "requests", max(_share.requests // threads, 1)
        with ThreadPoolExecutor(threads, _THREAD_NAME, setattr, share) as pool:
            return list(pool.map(work, items))

    def missing(self, paths: Sequence[str]) -> list[str]:
        return [path for path, exists in zip(paths, self.map(self.is_file, paths), strict=True) if not exists]

    def exists(self, path: str) -> bool:
        try:
            probe(path)
        except FileNotFoundError:
            return False
        return True

    def is_file(self, path: str) -> bool:
        return self.exists(path)

    def is_folder(self, path: str) -> bool:
        return False

    def size(self, path: str) -> int | None:
        return probe(path)[0].size

    def resolve(self, path: str) -> str:
        return path

    def sync_folder(self, folder: str) -> None:
        """What a server has acknowledged is durable."""

    def names_in(self, folder: str) -> list[str]:
        self._refuse(folder)

    def glob(self, pattern: str) -> list[str]:
        return []

    def make_folder(self, folder: str, exist_ok: bool = False) -> None:
        self._refuse(folder)

    def remove_folder(self, folder: str) -> None:
        """None can have been made."""

    def remove(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._refuse(path)

    def move(self, moves: Iterable[tuple[str, str]]) -> None:
        self.remove(old for old, _ in moves)

    def _refuse(self, url: str) -> NoReturn:
        raise UsageError(
            "a web address can only be read; write to a path, s3:// or gs://", without_secrets(url)
        )
