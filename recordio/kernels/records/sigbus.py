"""Copying from a mapped file that someone may have cut short, which the system answers with SIGBUS.

A handler turns that signal into a failed copy if it comes in the thread that copies, and passes any other on.
The thread tells, and not the address, which is lost when faulthandler gets the signal first and raises it again.
Copies hold the GIL, so there is one at a time. Uncompiled, there is no guard.
"""

# This module calls C's signal functions, with names that only the .pxd declares.
# mypy: disable-error-code="call-overload, name-defined, arg-type"
# ruff: noqa: F821

from __future__ import annotations

import os
from typing import Any

import cython

if not cython.compiled:
    from ..base.pointers import Bytes, memcpy, memset

is_installed = has_passed_on = False
copier = 0  # the thread that is copying, if any


def copy_guarded(frame: Bytes, payload: Bytes, record: Bytes, payload_size: int) -> bool:
    """Copy a record's payload, and to `frame` the 12 bytes before it and the 4 after it."""
    global copier
    if cython.compiled:
        if not is_installed:
            _install()
        if sigsetjmp(escape, 0):
            copier = 0
            return False
        copier = PyThread_get_thread_ident()
    memcpy(frame, record, 12)
    memcpy(payload, record + 12, payload_size)
    memcpy(frame + 12, record + 12 + payload_size, 4)
    copier = 0
    return True


def _install() -> None:
    global is_installed, has_passed_on, previous
    memset(cython.address(action), 0, cython.sizeof(action))
    action.sa_sigaction = _on_bus_error
    action.sa_flags = SA_SIGINFO | SA_NODEFER  # so that the jump need not restore the signal mask
    sigaction(SIGBUS, cython.address(action), cython.address(found))
    if found.sa_sigaction != _on_bus_error:
        previous = found
    is_installed, has_passed_on = True, False


def _on_bus_error(number: int, details: Any, context: Any) -> None:
    global is_installed, has_passed_on
    if copier == PyThread_get_thread_ident():
        siglongjmp(escape, 1)
    if has_passed_on:  # the other handler has passed it back
        signal(SIGBUS, SIG_DFL)
    else:
        sigaction(SIGBUS, cython.address(previous), cython.NULL)
    is_installed, has_passed_on = False, True  # if the process lives on, the next copy takes the signal back
    raise_(SIGBUS)


def _install_again() -> None:
    """Have the next copy install the handler, as PyTorch's workers start by installing their own."""
    global is_installed
    is_installed = False


os.register_at_fork(after_in_child=_install_again)
