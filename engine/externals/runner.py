"""Runs live calls: each on the thread where it belongs, within its lane's width and the time limit."""

from __future__ import annotations

import queue
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence

from engine.externals.calls import Call
from engine.externals.deadline import Overdue, call_within
from engine.externals.jobs import Job, Lane
from engine.interruption import checkpoint

# On Windows, Ctrl-C does not end a wait for a lock.
_LONGEST_WAIT = 0.1

Failure = tuple[Job, BaseException]


def run(
    jobs: Sequence[Job],
    seconds: float,
    finish: Callable[[Job, Call], None],
    fail: Callable[[Job, BaseException], None] = lambda job, error: None,
) -> Failure | None:
    """Run jobs and return the first failure. After a failure no job starts, and those under way are awaited.

    `finish` is called on this thread, as soon as a job has its call, and `fail` for each background job that fails.
    """
    if failure := _Background(jobs, seconds, finish, fail).run():
        return failure
    for job in jobs:
        if job.lane is None:
            checkpoint()
            try:
                call = call_within(seconds, job.attempt)
            except (Exception, SystemExit, Overdue) as error:
                return job, error
            assert call
            finish(job, call)
    return None


class _Background:
    """The threads are daemons, and not an executor's, because Python joins those at exit even if they hang."""

    def __init__(
        self,
        jobs: Sequence[Job],
        seconds: float,
        finish: Callable[[Job, Call], None],
        fail: Callable[[Job, BaseException], None],
    ) -> None:
        self._seconds = seconds
        self._finish, self._fail = finish, fail
        self._waiting: dict[Lane, deque[Job]] = {}
        self._deadlines: dict[Job, float] = {}
        self._outcomes: queue.SimpleQueue[tuple[Job, Call | BaseException | None]] = queue.SimpleQueue()
        self._failure: Failure | None = None
        for job in jobs:
            if job.lane:
                self._waiting.setdefault(job.lane, deque()).append(job)

    def run(self) -> Failure | None:
        try:
            self._start_jobs()
            while self._deadlines:
                self._wait()
                checkpoint()
                self._start_jobs()
        finally:
            # After Ctrl-C, keep what has already been paid for.
            while not self._outcomes.empty():
                self._settle(*self._outcomes.get())
        return self._failure

    def _start_jobs(self) -> None:
        busy = Counter(job.lane for job in self._deadlines)
        for lane, waiting in self._waiting.items():
            for _ in range(0 if self._failure else min(len(waiting), lane.width - busy[lane])):
                job = waiting.popleft()
                self._deadlines[job] = time.monotonic() + self._seconds
                threading.Thread(target=self._work, args=(job,), name="tenet-external", daemon=True).start()

    def _work(self, job: Job) -> None:
        try:
            self._outcomes.put((job, job.attempt()))
        except BaseException as error:
            self._outcomes.put((job, error))

    def _wait(self) -> None:
        job = min(self._deadlines, key=self._deadlines.__getitem__)
        left = self._deadlines[job] - time.monotonic()
        try:
            outcome = self._outcomes.get(timeout=max(0, min(left, _LONGEST_WAIT)))
        except queue.Empty:
            if left > 0:
                return
            outcome = job, Overdue()
        self._settle(*outcome)

    def _settle(self, job: Job, outcome: Call | BaseException | None) -> None:
        if self._deadlines.pop(job, None) is None:
            return  # It was given up as overdue.
        if isinstance(outcome, BaseException):
            self._failure = self._failure or (job, outcome)
            self._fail(job, outcome)
        elif outcome:
            self._finish(job, outcome)
        elif job.lane:
            self._waiting[job.lane].appendleft(job)
