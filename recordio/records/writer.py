"""What the writers of records and of text share: a buffer, a lock, and how they end."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..errors import RecordioError, UsageError
from ..storage.posix import after_fork
from ..streams import Output
from ..streams.completion import Completable

if TYPE_CHECKING:
    from ..streams.sharded_output import ShardedOutput

BUFFER_SIZE = 1 << 18


class Writer(Completable):
    """What all writers share.

    The file appears when `close` is called or the `with` block ends; after a failure it does not.
    """

    def _start(self, output: Output | ShardedOutput) -> None:
        self._output = output
        # At 0, each write goes to the output at once, which raises if it is closed.
        self._threshold = BUFFER_SIZE
        self._lock = threading.RLock()
        self._is_inherited = self._is_ended = False
        _writers.add(self)

    def flush(self) -> None:
        """Pass what has been written on to a pipe or file object."""
        self._drain()
        self._in_turn(self._output.flush)

    def close(self) -> None:
        with self._lock:
            if not self._end():
                return
            if self._output.closed:
                raise RecordioError("an earlier write failed, so this was not completed", self._output.name)
            with self._output:
                self._drain()

    def abort(self) -> None:
        """Leave the old file as it was. A pipe gets what was written, and a mark that makes its reader raise."""
        with self._lock:
            if not self._end():
                return
            try:
                if not self._output.closed and not self._output.can_undo:
                    self._drain()
            finally:
                self._output.abort()

    def _end(self) -> bool:
        """Whether it falls to this call to end the output."""
        is_first = not self._is_ended
        self._is_ended, self._threshold = True, 0
        return is_first

    def _in_turn(self, step: Callable[..., object], *arguments: Any) -> None:
        """Run a step that uses the output, in one thread at a time."""
        if self._is_inherited:
            raise UsageError("this writer belongs to the parent process; open one in each", self._output.name)
        with self._lock:
            try:
                step(*arguments)
            except BaseException:
                if self._output.closed:
                    self._threshold = 0
                raise

    def _drain(self) -> None:
        self._in_turn(self._write_buffer)

    def _write_buffer(self) -> None:
        raise NotImplementedError


_writers: weakref.WeakSet[Writer] = weakref.WeakSet()


def _leave_writers_to_parent() -> None:
    """Disable the writers in a forked child: what it wrote would be lost, and its exit would remove the file."""
    for writer in _writers:
        writer._lock, writer._is_inherited = threading.RLock(), True
        writer._end()


after_fork(_leave_writers_to_parent)
