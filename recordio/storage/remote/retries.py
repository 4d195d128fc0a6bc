"""How long to wait before the next attempt, and when to give up."""

import errno
import math
from time import monotonic, sleep

from ...errors import warn
from ..urls import without_secrets
from .failures import Interrupted

PAUSES = (0.0, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)  # seconds, after failures that nobody explains
LONGEST_GUESS = 60  # between requests to a server that says "too many" and no more
PATIENCE = 3600  # for a server that asks to wait
SHORTEST_ANNOUNCED = 3

_announced_until = 0.0  # many requests meet one limit at once


class Retries:
    """The attempts since the last one that brought anything."""

    def __init__(self, url: str) -> None:
        self._url = url
        self.reset()

    def reset(self) -> None:
        self._failures = self._throttles = 0
        self._waited = 0.0

    def wait(self, error: Interrupted, position: int = 0) -> None:
        """Return when it is time for another attempt, or raise."""
        if error.is_throttled:
            guess = min(2**self._throttles, LONGEST_GUESS)
            pause = guess if error.resume_at is None else error.resume_at - monotonic()
            pause = max(pause, min(self._throttles, 1))  # told "now" again and again
            is_hopeless = self._waited + pause > PATIENCE
        else:
            is_hopeless = self._failures == len(PAUSES)
            pause = 0 if is_hopeless else PAUSES[self._failures]
        if is_hopeless:
            told = f", and asks to wait {math.ceil(pause)} s" if error.resume_at else ""
            place = f" at byte {position}" if position else ""
            attempts = self._failures + self._throttles + 1
            cause = f"{error.strerror}{told}; gave up{place} after {attempts} attempt{'s' * (attempts > 1)}"
            raise ConnectionAbortedError(errno.ECONNABORTED, cause, without_secrets(self._url)) from None
        self._announce(error, pause)
        sleep(pause)
        self._throttles += error.is_throttled
        self._failures += not error.is_throttled
        self._waited += pause

    def _announce(self, error: Interrupted, pause: float) -> None:
        global _announced_until
        if pause >= SHORTEST_ANNOUNCED and monotonic() + pause > _announced_until + SHORTEST_ANNOUNCED - 1:
            _announced_until = monotonic() + pause
            warn(f"{without_secrets(self._url)}: {error.strerror}; trying again in {math.ceil(pause)} s")
