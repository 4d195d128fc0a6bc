"""From a path or URL to the code for its kind of storage."""

from .base import LOCAL, Storage
from .local_file import LocalFile
from .ranges import RangeFile
from .urls import is_url


def storage_of(path: str) -> Storage:
    if not is_url(path):
        return LOCAL
    from .remote import remote_storage

    return remote_storage(path)


def open_ranges(path: str, is_kept: bool = True) -> RangeFile:
    """A file for reading at any place. One that is not kept is read at once, and need not be found again."""
    if not is_url(path):
        return LocalFile(path, is_kept)
    storage_of(path)  # which names a missing extra
    from .remote.file import RemoteFile

    return RemoteFile(path)
