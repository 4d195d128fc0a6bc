"""Keeping a forked child from waiting on a lock whose holder, another thread, stayed in the parent."""

import os
import sys
import time
from _thread import get_ident
from types import FrameType
from typing import TYPE_CHECKING

MAX_IMPORT_SECONDS = 60  # the import may itself be waiting for the thread that forks

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property:
        """Like the standard one, without the lock that it has before Python 3.12. The first value stored wins."""

        def __init__(self, compute):
            self._compute = compute
            self.__doc__ = compute.__doc__

        def __set_name__(self, owner, name):
            self._name = name

        def __get__(self, instance, owner=None):
            return (
                self if instance is None else vars(instance).setdefault(self._name, self._compute(instance))
            )


def _is_importing_for_us(frame: FrameType | None) -> bool:
    """Whether the thread that runs `frame` is in an import that recordio's code began."""
    is_importing = False
    while frame is not None:
        module = str(frame.f_globals.get("__name__"))
        if is_importing and module.partition(".")[0] == __package__:
            return True
        is_importing |= frame.f_code.co_name == "_find_and_load"
        frame = frame.f_back
    return False


def _wait_for_imports() -> None:
    """recordio imports its libraries on first use. A module that is half imported at a fork stays locked."""
    deadline = time.monotonic() + MAX_IMPORT_SECONDS
    while time.monotonic() < deadline and any(
        thread != get_ident() and _is_importing_for_us(frame)
        for thread, frame in sys._current_frames().items()
    ):
        time.sleep(0.001)


os.register_at_fork(before=_wait_for_imports)
