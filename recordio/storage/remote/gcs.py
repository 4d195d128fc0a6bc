"""`gs://`."""

import contextlib
import io
from collections.abc import AsyncIterator
from http import HTTPStatus

from gcsfs.core import GCSFileSystem  # the package's default class asks a gRPC service about each bucket
from gcsfs.retry import HttpError

from .buckets import Buckets
from .reply import Response

LARGEST_REPLY = 16 << 20  # gcsfs holds a reply in memory


class Gcs(Buckets):
    def __init__(self, scheme: str) -> None:
        super().__init__(scheme, GCSFileSystem(use_listings_cache=False))

    @contextlib.asynccontextmanager
    async def request(self, url: str, byte_range: str) -> AsyncIterator[Response]:
        first, _, last = byte_range.removeprefix("bytes=").partition("-")
        limit = int(first) + LARGEST_REPLY - 1
        wanted = {"Range": f"bytes={first}-{min(int(last or limit), limit)}"}
        try:
            headers, content = await self.files._call("GET", self.files.url(self.key(url)), headers=wanted)
        except HttpError as error:
            if error.code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                raise
            yield Response(error.code, {}, None)
            return
        body = io.BytesIO(content)

        async def read(count: int) -> bytes:
            return body.read(count)

        if "Content-Range" in headers:
            yield Response(HTTPStatus.PARTIAL_CONTENT, headers, read)
        else:  # an object stored with Content-Encoding comes whole, and unpacked
            yield Response(HTTPStatus.OK, {**headers, "Content-Length": str(len(content))}, read)
