"""Files behind URLs, through fsspec. Nothing imports this package until it meets one.

A `Service` makes the calls of one kind of server. `RemoteStorage`, `Download` and `RemoteFile` work on any.
"""

from typing import TYPE_CHECKING

from .services import service_of

if TYPE_CHECKING:
    from .storage import RemoteStorage


def remote_storage(url: str) -> "RemoteStorage":
    service_of(url)  # which names a missing library
    from .storage import RemoteStorage

    return RemoteStorage()
