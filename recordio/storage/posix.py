"""The calls that differ between operating systems."""

import contextlib

PIPE_SIZE = 1 << 20  # Linux's default limit for users


def widen_pipe(descriptor: int) -> None:
    """Ask for a larger pipe, so that each side is woken less often."""
    import fcntl

    with contextlib.suppress(OSError, AttributeError):  # no pipe, or not Linux
        fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, PIPE_SIZE)
