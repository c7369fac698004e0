"""The worker process. It answers one request at a time, and ends itself at a limit or when its parent is gone."""

from __future__ import annotations

import gc
import os
import threading
import time
from collections.abc import Callable
from typing import Any, NoReturn

from engine.solver import cores, oneshot
from engine.solver.protocol import receive, send
from engine.solver.stages import Stages

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 0.5
"""Time past the deadline in which a search can still hand in its best answer."""


class Worker:
    def __init__(self, parent: int) -> None:
        self._parent = parent
        self._requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        for standard in (0, 1):  # So that nothing that a script reads or prints is taken for a message.
            os.dup2(os.open(os.devnull, os.O_RDWR), standard)
        self._replying = threading.Lock()
        self._job: tuple[float, int] | None = None
        """The deadline and the memory limit of the request under way."""
        self._stages: Stages | None = None

    def serve(self) -> NoReturn:
        threading.Thread(target=self._watch, daemon=True).start()
        while True:
            try:
                name, seconds, memory, args = receive(self._requests)
            except EOFError:
                os._exit(0)  # Freeing a large Control takes longer than building it is worth.
            deadline = time.monotonic() + seconds
            self._job = deadline, memory
            try:
                reply = "done", self._run(name, deadline, args)
            except oneshot.Rejected as error:
                reply = "rejected", error.args[0]
            except MemoryError:
                self._stop("memory")
            with self._replying:
                self._job = None
                send(self._replies, reply)
            if not self._stages:
                gc.collect()

    def _run(self, name: str, deadline: float, args: tuple[Any, ...]) -> Any:
        if name == "stage":  # The first of a pass names the file for its atoms, and one without text ends it.
            text, path = args
            self._stages = Stages(path) if path else text and self._stages
            return self._stages and self._stages.ground(text)
        operation: Callable[..., Any] = getattr(cores if name == "core" else oneshot, name)
        return operation(args[0], deadline, *args[1:])

    def _stop(self, limit: str) -> NoReturn:
        send(self._replies, ("limit", limit))
        os._exit(1)

    def _watch(self) -> None:
        """Grounding cannot be interrupted, but it releases the interpreter, so a thread can end the process."""
        seen = None
        while True:
            time.sleep(_POLL_SECONDS)
            job = self._job
            if job is not None and job is seen:
                import psutil  # Only a request that outlasts a poll pays for this import.

                if not psutil.pid_exists(self._parent) or (os.name == "posix" and os.getppid() != self._parent):
                    os._exit(1)
                with self._replying:
                    if self._job is job and time.monotonic() > job[0] + _GRACE_SECONDS:
                        self._stop("time")
                    if self._job is job and psutil.Process().memory_info().rss > job[1]:
                        self._stop("memory")
            seen = job


def main(parent: int) -> None:
    gc.disable()  # Bulk work makes millions of objects and no cycles; `serve` collects between programs.
    Worker(parent).serve()
