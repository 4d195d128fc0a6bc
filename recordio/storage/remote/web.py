"""`https://` and `http://`."""

import contextlib
import errno
from collections.abc import AsyncIterator
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import aiohttp
from fsspec.config import conf
from fsspec.implementations.http import HTTPFileSystem
from yarl import URL

from ...errors import UsageError
from ..urls import split_query, without_secrets
from .failures import Interrupted, describe
from .reply import Response
from .store import Store

_SESSION = {
    "timeout": aiohttp.ClientTimeout(total=None, sock_connect=30, sock_read=60),  # a download may take days
    "trust_env": True,  # proxies and ~/.netrc
    "auto_decompress": False,  # offsets count stored bytes, and compression is recognised from the content
    "requote_redirect_url": False,  # a signature covers the exact spelling
}
_ERROR_NUMBERS = {401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT, 410: errno.ENOENT}
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_LASTING_ERRORS = (aiohttp.ClientSSLError, aiohttp.ClientConnectorDNSError)


async def _open_session(**settings: Any) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(**{"connector": aiohttp.TCPConnector(limit=0), **_SESSION, **settings})


class Web(Store):
    """This borrows fsspec's session and settings. Its files hide the headers that show a range or a change."""

    def __init__(self, scheme: str) -> None:
        settings = {"get_client": _open_session, **conf.get("http", {}), **conf.get(scheme, {})}
        self._files = HTTPFileSystem(**settings)  # type: ignore[no-untyped-call]

    def glob(self, pattern: str) -> list[str]:
        if "*" in split_query(pattern)[0]:
            cause = "a web server cannot be searched; name each file, or a shard set such as train@8.tfrecord"
            raise UsageError(cause, without_secrets(pattern))
        return []

    @contextlib.asynccontextmanager
    async def request(self, url: str, byte_range: str) -> AsyncIterator[Response]:
        session = await self._files.set_session()  # type: ignore[no-untyped-call]
        options = dict(self._files.kwargs)
        options["headers"] = {
            **options.get("headers", {}),
            "Range": byte_range,
            "Accept-Encoding": "identity",
        }
        try:
            address = URL(quote(url, safe="%/:?#[]@!$&'()*+,;="), encoded=True)
            response = await session.get(address, **options)
        except (aiohttp.InvalidURL, ValueError) as error:
            if isinstance(error, aiohttp.ClientSSLError):
                raise
            raise OSError("This address, or the one that it redirects to, is not valid") from None
        except aiohttp.TooManyRedirects:
            raise OSError("The server redirects without end") from None
        except (aiohttp.ClientConnectionError, TimeoutError) as error:
            raise (OSError if isinstance(error, _LASTING_ERRORS) else Interrupted)(
                describe(error, url)
            ) from None
        async with response:
            if response.status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                yield Response(response.status, response.headers, None)
            elif response.status in (HTTPStatus.OK, HTTPStatus.PARTIAL_CONTENT):
                yield Response(response.status, response.headers, response.content.read)
            else:
                kind = Interrupted if response.status in _PASSING_STATUSES else OSError
                cause = f"The server answered {response.status} {response.reason}"
                raise kind(_ERROR_NUMBERS.get(response.status, errno.EIO), cause)
