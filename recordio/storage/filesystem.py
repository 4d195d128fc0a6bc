"""From a path or URL to the storage that keeps it."""

from .base import LOCAL, Storage
from .base import Result as Result
from .urls import is_url


def storage_of(path: str) -> Storage:
    if not is_url(path):
        return LOCAL
    from .remote import remote_storage

    return remote_storage(path)
