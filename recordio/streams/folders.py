"""An output folder: a new one appears whole or not at all."""

import contextlib
import errno
import os
import shutil
from collections.abc import Collection, Iterator

from ..errors import UsageError
from .input import with_name
from .sinks import temporary_beside
from .storage import LOCAL


def check_output_folder(folder: str | os.PathLike[str], overwrite: bool) -> None:
    """Raise what `output_folder` would, for a caller that has long work to do first."""
    name = os.fspath(folder)
    if name in ("", "-"):
        raise UsageError(f"the output is a folder, so it needs a name, not {name!r}")
    if not os.path.exists(name):
        if not os.path.isdir(os.path.dirname(os.path.realpath(name))):
            raise FileNotFoundError(errno.ENOENT, "The folder that would hold this one is missing", name)
    elif os.listdir(name) and not overwrite:
        raise UsageError(
            "this folder is not empty; name a new one, or pass --overwrite (overwrite=True) "
            "to replace the files of the same names",
            name,
        )


@contextlib.contextmanager
def output_folder(
    folder: str | os.PathLike[str], *, overwrite: bool = False, stale: Collection[str] = ()
) -> Iterator[str]:
    """Yield a hidden folder to fill with `Output`s. If the block succeeds, its files appear in `folder`.

    A folder that holds anything needs `overwrite`, as its files can only be replaced one by one, once all
    are complete. Other files stay, except those named in `stale`: what an earlier run may have written, and
    would no longer fit the rest.
    """
    check_output_folder(folder, overwrite)
    name = os.fspath(folder)
    path = os.path.realpath(name)  # a symlink stays a symlink
    exists = os.path.exists(path)
    # An existing folder may be a mount point, or the only place where this user can write.
    draft = temporary_beside(os.path.join(path, "new") if exists else path)
    try:
        os.mkdir(draft)
        yield draft
        if exists:
            _move_files(draft, path, stale)
        else:
            os.rename(draft, path)  # fails if another writer has filled that name since
        LOCAL.sync_folder(os.path.dirname(draft))
    except OSError as error:
        if isinstance(error.filename, str) and error.filename.startswith(draft):
            raise with_name(error, name + error.filename.removeprefix(draft)) from None
        raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _move_files(draft: str, path: str, stale: Collection[str]) -> None:
    names = sorted(os.listdir(draft))
    for name in names:  # first, so that this cannot stop the moves half way
        if os.path.isdir(os.path.join(path, name)):
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), os.path.join(draft, name))
    for name in names:
        os.replace(os.path.join(draft, name), os.path.join(path, name))
    for name in set(stale).difference(names):
        if os.path.isfile(os.path.join(path, name)):
            os.unlink(os.path.join(path, name))
