"""`gs://`."""

import contextlib
import logging
from collections.abc import AsyncIterator

from gcsfs.core import GCSFileSystem  # the package's default class asks a gRPC service about each bucket
from yarl import URL

from . import http
from .buckets import Buckets
from .reply import Response
from .service import Wanted

logging.getLogger("gcsfs").addHandler(logging.NullHandler())  # it logs a traceback of what it then raises


class Gcs(Buckets):
    def __init__(self, scheme: str) -> None:
        super().__init__(GCSFileSystem(use_listings_cache=False))
        if self.files.requests_timeout is None:  # older versions would wait for ever
            self.files.requests_timeout = http.TIMEOUT

    def look_at(self, bucket: str) -> None:
        """The roles for objects may list a bucket, but not get its description."""
        self.files.call("GET", "b/{}/o", bucket, maxResults=1)

    @contextlib.asynccontextmanager
    async def request(self, url: str, wanted: Wanted) -> AsyncIterator[Response]:
        """With gcsfs's session and credentials. Its own calls hold a whole reply in memory, and unpack parts of one."""
        address = URL(self.files.url("/".join(self.split(url))), encoded=True)
        session = await self.files._set_session()
        session.connector._limit = 0
        options = {"headers": self.files._get_headers(None), "timeout": http.TIMEOUT}
        response = await http.get(session, address.update_query(self.files._get_params({})), wanted, options)
        async with response:
            yield await http.response_of(response, is_explained=True)
