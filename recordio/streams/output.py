"""Writing: compression, and an output that is whole or not there."""

import contextlib
import os

from ..errors import UsageError, with_name
from ..storage.places import Place, name_of
from ..storage.sinks import open_sink
from .completion import Completable
from .compression import choose_codec
from .members import Boundary, MemberWriter, anywhere
from .unclosed import Unclosed


class Output(Completable):
    """One output. `close` completes it; `abort`, or an exception in a `with` block, leaves the old file.

    `compression` defaults to what the name says. `failure_mark` is written after a failure to an output that
    cannot be undone, so that whoever reads it fails too. File objects are flushed, never closed.
    An output that `is_staged` lies in a hidden folder, whose owner publishes or removes it.
    """

    def __init__(
        self,
        place: Place,
        compression: str | None = None,
        *,
        append: bool = False,
        is_staged: bool = False,
        boundary: Boundary = anywhere,
        failure_mark: bytes = b"",
        jobs: int | None = 1,
    ) -> None:
        self.name = name_of(place)
        if self.name == "-":  # which a message would call standard input
            self.name = "standard output" if place == "-" else "the output"
        # A file object's name says nothing: gzip.open("a.gz") compresses by itself.
        codec = choose_codec(compression, self.name if isinstance(place, str | os.PathLike) else "")
        self.compression = codec and codec.name
        self._failure_mark = failure_mark
        try:
            self.sink = open_sink(place, append, is_staged)
        except OSError as error:
            raise with_name(error, self.name) from None
        self._members = MemberWriter(self.sink.write, codec, boundary, jobs) if codec else None
        self._finished = False
        self._unclosed = Unclosed(self, self.sink.discard, self.name, is_part=is_staged)

    @property
    def closed(self) -> bool:
        return not self._unclosed

    @property
    def can_undo(self) -> bool:
        return self.sink.can_undo

    @property
    def needs_flush(self) -> bool:
        """Whether `flush` would give a waiting reader anything."""
        return self._members is not None and not self.sink.can_undo

    def write(self, data: bytes | memoryview) -> None:
        """Write `data`, which must end at a boundary. There is no buffer, so write large pieces."""
        with self._writing():
            (self._members or self.sink).write(data)
            self.sink.flush()

    def flush(self) -> None:
        """Pass everything on to a reader at the other end of a pipe."""
        if self._members and self.needs_flush:
            with self._writing():
                self._members.flush()
                self.sink.flush()

    def finish(self) -> None:
        """The first half of `close`: all is on disk, but not yet under its name."""
        if not self._finished:
            with self._writing():
                if self._members:
                    self._members.finish()
                self.sink.finish()
            self._finished = True

    def close(self) -> None:
        if not self.closed:
            self.finish()
            with self._writing():
                self.sink.publish()
            self._unclosed.release()

    def abort(self) -> None:
        if not self._unclosed.release():
            return
        with contextlib.suppress(OSError, ValueError):  # the first failure is the one to report
            if not self.sink.can_undo and not self._finished:
                (self._members.break_off if self._members else self.sink.write)(self._failure_mark)
                self.sink.flush()
        if self._members:
            self._members.close()
        self.sink.discard()

    def _writing(self) -> contextlib.AbstractContextManager[None]:
        if self.closed:
            raise UsageError("this output is closed", self.name)
        return self._aborting_on_failure(self.name)
