"""An output folder: a new one appears whole or not at all."""

import contextlib
import errno
import os
from collections.abc import Collection, Iterator

from ..errors import UsageError, with_name
from .filesystem import storage_of
from .sinks import temporary_beside
from .urls import is_url


def check_output_folder(folder: str | os.PathLike[str], overwrite: bool) -> None:
    """Raise what `output_folder` would, for a caller that has long work to do first."""
    name = os.fspath(folder)
    if name in ("", "-"):
        raise UsageError(f"the output is a folder, so it needs a name, not {name!r}")
    if not is_url(name) and not os.path.exists(name):
        if not os.path.isdir(os.path.dirname(os.path.realpath(name))):
            raise FileNotFoundError(errno.ENOENT, "The folder that would hold this one is missing", name)
    elif (storage_of(name).names_in(name) if is_url(name) else os.listdir(name)) and not overwrite:
        raise UsageError(
            "this folder is not empty; name a new one, or give --overwrite (overwrite=True) "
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
    storage = storage_of(name)
    path = storage.resolve(name)  # a symlink stays a symlink
    exists = is_url(path) or os.path.exists(path)  # a bucket has no folders to rename
    # An existing folder may be a mount point, or the only place where this user can write.
    draft = temporary_beside(os.path.join(path, "new") if exists else path)
    try:
        storage.make_folder(draft)
        yield draft
        if exists:
            _move_files(draft, path, stale)
        else:
            os.rename(draft, path)  # fails if another writer has filled that name since
        storage.sync_folder(os.path.dirname(draft))
    except OSError as error:
        if isinstance(error.filename, str) and error.filename.startswith(draft):
            raise with_name(error, name + error.filename.removeprefix(draft)) from None
        raise
    finally:
        storage.remove_folder(draft)


def _move_files(draft: str, path: str, stale: Collection[str]) -> None:
    storage = storage_of(path)
    names = storage.names_in(draft)
    for name in names:  # first, so that this cannot stop the moves half way
        if storage.is_folder(os.path.join(path, name)):
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), os.path.join(draft, name))
    # All old files go before a new one comes, so that a crash leaves some missing, and never a mixture.
    storage.remove(filter(storage.is_file, (os.path.join(path, name) for name in sorted({*names, *stale}))))
    storage.sync_folder(path)
    storage.move((os.path.join(draft, name), os.path.join(path, name)) for name in names)
