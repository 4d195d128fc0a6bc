"""Writing a prepared message to standard error when SIGTERM ends the process.

A handler in Python would not do: it runs only once the main thread is back in the interpreter, so it could keep a
process alive that is meant to end. Uncompiled, nothing is written.
"""

# This module calls C's signal functions, with names that only the .pxd declares.
# mypy: disable-error-code="name-defined"
# ruff: noqa: F821

from __future__ import annotations

import cython

_message = b""


def say_on_sigterm(message: bytes) -> None:
    """Replace the message, or with none restore the default. A program's own handler is left in place."""
    global _message, text, size
    if cython.compiled:
        sigaction(SIGTERM, cython.NULL, cython.address(found))
        size = 0
        text = _message = message
        size = len(message)
        if found.sa_handler == SIG_DFL or found.sa_handler == _on_sigterm:
            signal(SIGTERM, _on_sigterm if size else SIG_DFL)


def _on_sigterm(number: int) -> None:
    write(2, text, size)
    signal(SIGTERM, SIG_DFL)
    raise_(SIGTERM)
