"""Ctrl-C for work on another thread, and how far that work has come."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar


class Interrupted(BaseException):
    """Like `KeyboardInterrupt`, it is no `Exception`, so that nothing takes it for a failure to work around."""


class Task:
    """Work that can be interrupted while it derives beliefs or waits for a call, and so never while it commits."""

    def __init__(self) -> None:
        self.interrupted = False
        self.calls = (0, 0)
        """How many of the current batch of live calls are answered, and how many it has."""
        self._lock = threading.Lock()
        self._wakers: list[Callable[[], object]] = []

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def interrupt(self) -> None:
        with self._lock:
            self.interrupted = True
            for wake in self._wakers:
                wake()

    @contextlib.contextmanager
    def waiting(self, wake: Callable[[], object]) -> Iterator[None]:
        with self._lock:
            self._wakers.append(wake)
        try:
            checkpoint()
            yield
        finally:
            with self._lock:
                self._wakers.remove(wake)
            checkpoint()


_current: ContextVar[Task | None] = ContextVar("task", default=None)


def checkpoint() -> None:
    if (task := _current.get()) and task.interrupted:
        raise Interrupted


def waiting(wake: Callable[[], object]) -> contextlib.AbstractContextManager[None]:
    """For a block that waits, and that `wake` ends early."""
    return task.waiting(wake) if (task := _current.get()) else contextlib.nullcontext()


def report_calls(done: int, total: int) -> None:
    if task := _current.get():
        task.calls = (done, total)
