"""The libraries' many exceptions, as OSErrors that name the file and show no secret."""

import contextlib
import errno
from collections.abc import Iterator

from ...errors import RecordioError
from ..urls import scrub, without_secrets

_NUMBERS = {FileNotFoundError: errno.ENOENT, PermissionError: errno.EACCES}


class Interrupted(ConnectionError):
    """A failure that another attempt may not meet."""


def describe(error: BaseException, url: str) -> str:
    text = getattr(error, "strerror", None) or str(error)
    return scrub(str(text), url) or (
        "No answer in time" if isinstance(error, TimeoutError) else type(error).__name__
    )


def as_os_error(error: Exception, url: str) -> Exception:
    if isinstance(error, RecordioError):
        return error
    number = next((number for kind, number in _NUMBERS.items() if isinstance(error, kind)), errno.EIO)
    kind = Interrupted if isinstance(error, Interrupted) else OSError
    return kind(number, describe(error, url), without_secrets(url))


@contextlib.contextmanager
def failing_as(url: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise as_os_error(error, url) from None
