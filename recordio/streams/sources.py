"""From what a user names (path, `-`, file object, glob, shard set, or a list of them) to single places."""

import errno
import os
import stat
import sys
from collections.abc import Iterable
from typing import IO

from ..errors import UsageError
from .shards import missing_shards, parse_shard_set

Place = str | os.PathLike[str] | IO[bytes]
Sources = Place | Iterable[Place]

INDEX_SUFFIX = ".rioidx"


def is_path(place: object) -> bool:
    """Whether `place` names a file, unlike `-` and file objects."""
    return isinstance(place, os.PathLike) or (isinstance(place, str) and place != "-")


def name_of(place: Place) -> str:
    """What messages and docids call `place`."""
    if isinstance(place, str | os.PathLike):
        return os.fspath(place)
    name = getattr(place, "name", None)
    return name if isinstance(name, str) and name not in ("<stdin>", "<stdout>") else "-"


def expand_sources(sources: Sources) -> list[Place]:
    """The single inputs, in order. One that does not exist raises FileNotFoundError."""
    if isinstance(sources, str | os.PathLike):
        return [*_expand_name(os.fspath(sources))]
    if hasattr(sources, "read"):
        return [sources]  # type: ignore[list-item]
    if isinstance(sources, bytes | bytearray | memoryview) or not isinstance(sources, Iterable):
        raise UsageError(f"expected a path or a binary file such as io.BytesIO, not {type(sources).__name__}")
    return [place for source in sources for place in expand_sources(source)]


def _expand_name(name: str) -> list[str]:
    if name == "-" or os.path.exists(name):
        return [name]
    if shards := parse_shard_set(name):
        names = shards.names()
        for shard in names:
            if not os.path.exists(shard):
                raise FileNotFoundError(errno.ENOENT, f"This shard of {name} is missing", shard)
        return names
    import fnmatch
    import glob

    matches = [path for path in glob.glob(name, recursive=True) if not os.path.isdir(path)]
    matches = sorted(path for path in matches if not path.endswith(INDEX_SUFFIX))
    if not matches:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)
    for shard in missing_shards(matches):
        if fnmatch.fnmatchcase(shard, name):  # a pattern that picks some of the shards is no fault
            raise FileNotFoundError(errno.ENOENT, f"This shard of {name} is missing", shard)
    return matches


def refuse_overlap(inputs: Iterable[Place], outputs: Iterable[Place]) -> None:
    """Raise if an output is also an input, under any name or redirection."""
    written = {_identity(place, sys.stdout) for place in outputs} - {None}
    for place in inputs if written else ():
        if _identity(place, sys.stdin) in written:
            raise UsageError("this input is also the output; write to another file", name_of(place))


def _identity(place: Place, standard: IO[str]) -> tuple[int, int] | None:
    try:
        if isinstance(place, str | os.PathLike):
            status = os.stat(place if is_path(place) else standard.fileno())
        else:
            status = os.stat(place.fileno())
    except (OSError, AttributeError, ValueError):  # not there yet, or no real file
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
