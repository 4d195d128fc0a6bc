"""Work on several cores whose results are used in the order that it was given."""

import os
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self, TypeVar

from ..errors import check_number

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

Result = TypeVar("Result")

SOLO_TASKS = 8  # a small input is done before threads would have started
SPARE_TASKS = 8  # small ones, which keep the threads busy while the submitting one waits for a core
LARGE = 1 << 20


def count_jobs(jobs: int | None) -> int:
    """`jobs`, or by default the number of cores that this process may use."""
    if jobs is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    check_number("jobs", jobs, 1)
    return jobs


class Workers:
    """Threads, which serve because the kernels and the compressors release the GIL.

    Each result goes to its consumer in the submitting thread, in order, so nothing depends on `jobs`.
    Leaving a `with` block consumes the results that remain, also those from before an error.
    """

    def __init__(self, jobs: int | None = 1, solo_tasks: int = SOLO_TASKS) -> None:
        self.jobs = count_jobs(jobs)
        self._pending: deque[tuple[Future[Any], Callable[[Any], object]]] = deque()
        self._solo_tasks = solo_tasks
        self._pool: ThreadPoolExecutor | None = None

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def submit(
        self, task: Callable[[], Result], consume: Callable[[Result], object], size: int = LARGE
    ) -> None:
        """`size` is the number of bytes that the task holds, if that is known."""
        if self.jobs == 1 or self._solo_tasks:
            self._solo_tasks = max(self._solo_tasks - 1, 0)
            consume(task())
            return
        if self._pool is None:
            from concurrent.futures import ThreadPoolExecutor

            self._pool = ThreadPoolExecutor(self.jobs, "recordio")
        self._pending.append((self._pool.submit(task), consume))
        most = 2 * self.jobs + (SPARE_TASKS if size < LARGE else 0)
        while self._pending and (len(self._pending) > most or self._pending[0][0].done()):
            self._consume_oldest()

    def drain(self) -> None:
        while self._pending:
            self._consume_oldest()

    def close(self) -> None:
        """Drop what is pending."""
        self._pending.clear()
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        try:
            if kind is None or issubclass(kind, Exception):
                self.drain()
        finally:
            self.close()

    def _consume_oldest(self) -> None:
        future, consume = self._pending.popleft()
        try:
            consume(future.result())
        except BaseException:
            self.close()  # nothing after a failure may be used
            raise
