"""Files behind URLs, through fsspec. Nothing imports this package until it meets one."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from ...errors import RecordioError, UsageError
from ..urls import scheme_of, without_secrets

if TYPE_CHECKING:
    from .store import Store

_STORES = {"s3": ("s3", "S3"), "gs": ("gcs", "Gcs"), "https": ("web", "Web"), "http": ("web", "Web")}

# A forked child needs connections of its own. It keeps its parent's, as closing them would disturb the parent.
_stores: dict[tuple[int, str], "Store"] = {}


def remote_storage(url: str) -> "Store":
    scheme = scheme_of(url) or ""
    if scheme not in _STORES:
        known = ", ".join(f"{scheme}://" for scheme in _STORES)
        raise UsageError(f"a URL must start with one of {known}", without_secrets(url))
    key = os.getpid(), scheme
    if key not in _stores:
        module, name = _STORES[scheme]
        try:
            kind = getattr(import_module(f"{__name__}.{module}"), name)
        except ImportError as error:
            advice = "install recordio with its `remote` extra"
            raise RecordioError(
                f"this URL needs {(error.name or 'fsspec').partition('.')[0]}; {advice}", without_secrets(url)
            ) from None
        from .failures import failing_as

        with failing_as(url):
            _stores.setdefault(key, kind(scheme))
    return _stores[key]
