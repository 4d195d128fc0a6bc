"""Work on several cores, with results that are used in the order in which the work was given.

Threads serve because the kernels and the compressors release the GIL. The thread that hands out the work is one of
the `jobs`: while it waits for a result, it runs the tasks that no other has begun. So all gets done even where no
thread can be started.
"""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Generic, Self, TypeVar

from ..errors import check_number
from ..storage.limits import usable_cores
from ..storage.posix import after_fork

Item = TypeVar("Item")
Result = TypeVar("Result")

TASK_SIZE = 1 << 20  # bytes that a task is taken to hold, unless it says
SMALL_TASK = 1 << 15  # handing it over would cost more than it spares
SOLO_SIZE = 2 << 20  # a small input is done before threads would have paid off
AHEAD = 2  # tasks that may wait for each job, and two more; fewer if they are large, more if small


def count_jobs(jobs: int | None) -> int:
    """`jobs`, or by default the number of cores that this process may use."""
    if jobs is None:
        return usable_cores()
    return check_number("jobs", jobs, 1)


class Task(Generic[Result]):
    """A call that is made once, by the first thread that gets to it or needs its result."""

    _result: Result

    def __init__(self, call: Callable[[], Result]) -> None:
        self.is_done = False
        self._call: Callable[[], Result] | None = call
        self._error: BaseException | None = None
        self._lock = threading.Lock()

    def run(self) -> None:
        with self._lock:
            call, self._call = self._call, None
            try:
                if call is not None:
                    self._result = call()
            except BaseException as error:
                self._error = error
                if not isinstance(error, Exception) and threading.current_thread() is threading.main_thread():
                    raise  # Ctrl-C does not wait for this task's turn
            finally:
                self.is_done = True

    def result(self) -> Result:
        self.run()
        if self._error is not None:
            raise self._error
        return self._result

    def cancel(self) -> None:
        """Do not begin it. `run` then only waits for it, if it has begun."""
        self._call = None


class _Pool:
    """The threads of all Workers that have the same number of jobs, so that parsing and compression share them."""

    def __init__(self, jobs: int) -> None:
        self.users = 0
        self._queue: SimpleQueue[Task[Any] | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._wanted = jobs - 1

    def add(self, task: Task[Any]) -> None:
        self._queue.put(task)
        if self._wanted > 0:
            self._wanted -= 1
            thread = threading.Thread(target=self._serve, name="recordio", daemon=True)
            try:
                thread.start()
                self._threads.append(thread)
            except RuntimeError:  # the system has no more to give
                self._wanted = 0

    def run_one(self) -> bool:
        """Run a task that no thread has begun, if there is one."""
        try:
            task = self._queue.get_nowait()
        except Empty:
            return False
        if task is not None:
            task.run()
        return True

    def stop(self) -> None:
        for _ in self._threads:
            self._queue.put(None)

    def _serve(self) -> None:
        while (task := self._queue.get()) is not None:
            task.run()
            del task  # and with it the result, while this thread waits


class _Pools:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._lock = threading.RLock()  # the garbage collector may close Workers at any time
        self._by_jobs: dict[int, _Pool] = {}

    def join(self, jobs: int) -> _Pool:
        fresh = _Pool(jobs)
        with self._lock:
            fresh.users = 1
            pool = self._by_jobs.setdefault(jobs, fresh)
            pool.users += pool is not fresh
            return pool

    def leave(self, jobs: int, pool: _Pool) -> None:
        with self._lock:
            pool.users -= 1
            if not pool.users and self._by_jobs.get(jobs) is pool:
                self._by_jobs.pop(jobs).stop()


_pools = _Pools()
after_fork(_pools.forget)


class Workers:
    """Runs tasks on `jobs` cores, and gives each result to its consumer in the submitting thread, in order.

    So nothing depends on `jobs`. Leaving a `with` block consumes the results that remain, also those from before
    an error. The first `solo_size` bytes are worked on without threads.
    """

    def __init__(self, jobs: int | None = 1, solo_size: int = SOLO_SIZE) -> None:
        self.jobs = count_jobs(jobs)
        self._pending: deque[tuple[Task[Any], Callable[[Any], object], int]] = deque()
        self._held = 0  # bytes of the pending tasks
        self._solo_size = solo_size
        self._pool: _Pool | None = None

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def submit(
        self, call: Callable[[], Result], consume: Callable[[Result], object], size: int = TASK_SIZE
    ) -> None:
        """`size` is the number of bytes that the task holds."""
        self._solo_size -= size
        if not self._pending and (self.jobs == 1 or self._solo_size >= 0 or size < SMALL_TASK):
            consume(call())
            return
        self._add(Task(call), consume, size)
        while self._pending and (self._pending[0][0].is_done or self._is_full):
            self._consume_oldest()

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
        """The results in order, with a few tasks ahead. Closing the generator drops those."""
        ready: list[Result] = []
        with self:
            try:
                for item in items:
                    self._add(Task(partial(work, item)), ready.append, TASK_SIZE)
                    while self._pending and (self._pending[0][0].is_done or self._is_full or self.jobs == 1):
                        self._consume_oldest()
                        yield ready.pop()
            except Exception:  # of `items`, which comes after their results; that of a task has left none
                yield from self._remaining(ready)
                raise
            yield from self._remaining(ready)

    def repeat(self, step: Callable[[], bool]) -> None:
        """Call `step` again and again between the other tasks, until it returns False. It must not raise."""
        pool = self._pool = self._pool or _pools.join(self.jobs)

        def once() -> None:
            if step():
                pool.add(Task(once))

        pool.add(Task(once))

    def drain(self) -> None:
        while self._pending:
            self._consume_oldest()

    def close(self) -> None:
        """Drop what is pending."""
        tasks = [task for task, _, _ in self._pending]
        pool, self._pool, self._held = self._pool, None, 0
        self._pending.clear()
        for task in tasks:
            task.cancel()
        if pool is not None:
            _pools.leave(self.jobs, pool)
        for task in tasks:
            task.run()  # those that have begun may be using files that are about to be closed

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        try:
            if kind is None or issubclass(kind, Exception):
                self.drain()
        finally:
            self.close()

    @property
    def _is_full(self) -> bool:
        count, most = len(self._pending), AHEAD * self.jobs + 2
        return count > 4 * most or (count > self.jobs and self._held > most * TASK_SIZE)

    def _add(self, task: Task[Result], consume: Callable[[Result], object], size: int) -> None:
        self._pool = self._pool or _pools.join(self.jobs)
        self._pending.append((task, consume, size))
        self._held += size
        self._pool.add(task)

    def _remaining(self, ready: list[Result]) -> Generator[Result, None, None]:
        while self._pending:
            self._consume_oldest()
            yield ready.pop()

    def _consume_oldest(self) -> None:
        task, consume, size = self._pending[0]
        try:
            while not task.is_done and self._pool is not None and self._pool.run_one():
                pass
            result = task.result()
            self._pending.popleft()
            self._held -= size
            consume(result)
        except BaseException:
            self.close()  # nothing after a failure may be used
            raise
