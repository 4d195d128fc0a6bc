"""Running the command on a terminal."""

import contextlib
import os
import pty
import subprocess
import termios

from . import RECORDIO


def on_terminal(*arguments, width=80, **environment):
    """The exit status, and the bytes that reach the screen."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, width))
    command, shown = [*RECORDIO, *map(str, arguments)], b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=os.environ | environment) as process:
        os.close(theirs)
        with open(ours, "rb", buffering=0) as screen, contextlib.suppress(OSError):  # how Linux ends it
            while more := screen.read(4096):
                shown += more
    return process.returncode, shown
