"""Writing a shard set: consecutive runs of about equal size, which appear only when all are complete."""

import contextlib
import os
import weakref
from array import array
from collections.abc import Callable, Sequence
from typing import IO

from ..errors import UsageError, check_number, with_name
from ..storage.filesystem import storage_of
from ..storage.shards import MAX_SHARDS, ShardSet, existing_shards, parse_shard_set
from ..storage.sinks import temporary_beside
from ..storage.sources import INDEX_SUFFIX, Place, is_file, is_path, map_places, name_of, path_of
from ..storage.urls import add_suffix, is_url, split_query
from .completion import Completable
from .compression import split_extension
from .members import Boundary
from .output import Output


def shards_to_write(place: Place, shard_size: int | None) -> ShardSet | None:
    """The set that an output names. With `shard_size`, the number of shards is not known yet, and given as 0."""
    name = path_of(place)
    shards = parse_shard_set(name) if is_path(place) else None
    if shard_size is None:
        return shards
    check_number("shard_size", shard_size, 1)
    if shards is not None or not is_path(place):
        raise UsageError("a shard size needs a plain output name such as train.tfrecord")
    stem = split_extension(split_query(name)[0])[0]
    return ShardSet(stem, 0, name[len(stem) :])


def refuse_to_replace(old: Sequence[str], overwrite: bool) -> None:
    if old and not overwrite:
        cause = "this is from an earlier run; give --overwrite (overwrite=True) to replace it"
        raise UsageError(cause, name_of(old[0]))


def has_sidecar(paths: Sequence[str]) -> bool:
    """Whether any of these has a `.rioidx`."""
    try:
        return any(map_places(is_file, [add_suffix(path, INDEX_SUFFIX) for path in paths]))
    except OSError:  # a bucket may allow writing alone
        return False


def remove_outputs(paths: Sequence[str]) -> None:
    if paths:
        storage_of(paths[0]).remove(name for path in paths for name in (path, add_suffix(path, INDEX_SUFFIX)))


def publish_shards(staged: Sequence[str], shards: ShardSet, overwrite: bool) -> list[str]:
    """All old shards go before a new one comes, so a crash leaves a set that is visibly incomplete, never mixed.

    Returns the new shards' paths.
    """
    old = existing_shards(shards)
    refuse_to_replace(old, overwrite)
    remove_outputs(old)
    storage, folder = storage_of(shards.stem), os.path.dirname(shards.stem)
    storage.sync_folder(folder)
    paths = list(shards._replace(size=len(staged)).names())
    storage.move(zip(staged, paths, strict=True))
    storage.sync_folder(folder)
    return paths


class ShardedOutput(Completable):
    """Like an Output. Shards are written in a hidden folder, by the Outputs that `open_shard` gives for a path.

    For a given number of shards the total size must be known, so the bytes first go to a local file.
    If the old set had indexes, `renew_sidecar` is called for each new shard.
    """

    can_undo = True
    holds_back = False

    def __init__(
        self,
        shards: ShardSet,
        open_shard: Callable[[str], Output],
        boundary: Boundary,
        renew_sidecar: Callable[[str], None],
        *,
        shard_size: int | None = None,
        overwrite: bool = False,
    ) -> None:
        self.name = name_of(f"{shards.stem}@{shards.size or 'N'}{shards.extension}")
        old = existing_shards(shards)
        refuse_to_replace(old, overwrite)
        self._renew_sidecar = renew_sidecar if has_sidecar(old) else None
        self._shards, self._open_shard, self._boundary = shards, open_shard, boundary
        self._shard_size, self._overwrite = shard_size, overwrite
        self._folder = temporary_beside(shards.stem)
        try:
            storage_of(self._folder).make_folder(self._folder)
        except OSError as error:
            raise with_name(error, self.name) from None
        self._clean_up = weakref.finalize(self, _remove_folder, self._folder, os.getpid())
        self._staged: list[str] = []
        self._shard: Output | None = None
        self._written = self._shard_end = self._total = 0
        self._spool: IO[bytes] | None = None
        self._spooled = array("q")  # the size of each write, as only there is a boundary known
        if shard_size is None:
            import tempfile

            self._spool = tempfile.TemporaryFile(dir=None if is_url(self._folder) else self._folder)  # noqa: SIM115

    @property
    def closed(self) -> bool:
        return not self._clean_up.alive

    def write(self, data: bytes | memoryview) -> None:
        if self.closed:
            raise UsageError("this output is closed", self.name)
        with self._aborting_on_failure(self.name):
            if self._spool is None:
                self._distribute(data)
            else:
                self._spooled.append(self._spool.write(data))

    def flush(self) -> None:
        """Nobody reads the shards before they are complete."""

    def finish(self) -> None:
        with self._aborting_on_failure(self.name):
            if self._spool is not None:
                self._total = sum(self._spooled)
                self._spool.seek(0)
                for size in self._spooled:
                    self._distribute(self._spool.read(size))
                self._spool.close()
                self._spool = None
            while len(self._staged) < max(self._shards.size, 1):
                self._next_shard()
            if self._shard is not None:
                self._shard.close()

    def close(self) -> None:
        if not self.closed:
            self.finish()
            with self._aborting_on_failure(self.name):
                paths = publish_shards(self._staged, self._shards, self._overwrite)
            self._clean_up()
            if self._renew_sidecar is not None:
                for path in paths:
                    self._renew_sidecar(path)

    def abort(self) -> None:
        if self._shard is not None:
            self._shard.abort()
        if self._spool is not None:
            with contextlib.suppress(OSError):  # on a full disk, its buffer fails again
                self._spool.close()
        self._clean_up()

    def _distribute(self, data: bytes | memoryview) -> None:
        start = 0
        while start < len(data):
            shard = (
                self._next_shard() if self._shard is None or self._written >= self._shard_end else self._shard
            )
            end = self._boundary(data, start, self._shard_end - self._written)
            shard.write(memoryview(data)[start:end])
            self._written += end - start
            start = end

    def _next_shard(self) -> Output:
        """A shard ends at the first boundary where it has its share of what remains, or `shard_size` bytes."""
        if self._shard is not None:
            self._shard.close()
        if len(self._staged) == MAX_SHARDS:
            raise UsageError(f"a shard set has at most {MAX_SHARDS:,} shards; raise --shard-size", self.name)
        share = self._shard_size or (self._total - self._written) // (self._shards.size - len(self._staged))
        self._shard_end = self._written + max(share, 1)
        self._staged.append(os.path.join(self._folder, f"{len(self._staged)}{self._shards.extension}"))
        self._shard = self._open_shard(self._staged[-1])
        return self._shard


def _remove_folder(folder: str, process: int) -> None:
    if os.getpid() == process:  # a forked child must leave its parent's files alone
        storage_of(folder).remove_folder(folder)
