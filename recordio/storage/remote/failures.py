"""The libraries' many exceptions, as OSErrors that name the file and show no secret."""

import contextlib
import errno
import re
import time
from collections.abc import Iterator, Mapping
from http import HTTPStatus

from ...errors import RecordioError
from ..urls import scrub, without_secrets

_NUMBERS = {FileNotFoundError: errno.ENOENT, PermissionError: errno.EACCES, IsADirectoryError: errno.EISDIR}
_STATUS_NUMBERS = {401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT, 410: errno.ENOENT}
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_USED_UP = re.compile(r";\s*r=0\s*;\s*t=([0-9]{1,9})")  # in a RateLimit header: none left for `t` seconds


class Interrupted(ConnectionError):
    """A failure that another attempt may not meet."""

    is_throttled = False  # the server works, and asks for patience
    resume_at: float | None = None  # by `time.monotonic`, if it said for how long


def refusal(status: int, headers: Mapping[str, str], cause: str) -> OSError:
    """The error for an HTTP status."""
    if status not in _PASSING_STATUSES:
        return OSError(_STATUS_NUMBERS.get(status, errno.EIO), cause)
    error, seconds = Interrupted(errno.EIO, cause), _seconds_to_wait(headers)
    error.is_throttled = status == HTTPStatus.TOO_MANY_REQUESTS or seconds is not None
    error.resume_at = None if seconds is None else time.monotonic() + seconds
    return error


def _seconds_to_wait(headers: Mapping[str, str]) -> float | None:
    from email.utils import parsedate_to_datetime

    told = headers.get("Retry-After", "").strip()
    if re.fullmatch("[0-9]{1,9}", told):
        return int(told)
    with contextlib.suppress(ValueError, OverflowError):
        now = parsedate_to_datetime(headers["Date"]).timestamp() if "Date" in headers else time.time()
        return parsedate_to_datetime(told).timestamp() - now  # this machine's clock may be wrong
    match = _USED_UP.search(headers.get("RateLimit", ""))
    return int(match[1]) + 1 if match else None  # it is rounded down


def describe(error: BaseException, url: str) -> str:
    text = getattr(error, "strerror", None) or str(error)
    return " ".join(scrub(str(text), url).split()) or (
        "No answer in time" if isinstance(error, TimeoutError) else type(error).__name__
    )


def as_os_error(error: Exception, url: str) -> Exception:
    name, cause = without_secrets(url), describe(error, url)
    if isinstance(error, RecordioError):
        return error.at(name)
    response = getattr(error, "response", None)  # as requests, httpx and Azure's library give it
    status = getattr(response, "status_code", None) or getattr(error, "code", None)
    if isinstance(status, int):
        error = refusal(status, getattr(response, "headers", {}), cause)
    if isinstance(error, Interrupted):
        named = Interrupted(errno.EIO, cause, name)
        vars(named).update(vars(error))
        return named
    if cause.startswith("Forbidden"):  # gcsfs's 403 is a plain OSError
        return OSError(errno.EACCES, cause, name)
    number = next((number for kind, number in _NUMBERS.items() if isinstance(error, kind)), errno.EIO)
    return OSError(number, cause, name)


@contextlib.contextmanager
def failing_as(url: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise as_os_error(error, url) from None
