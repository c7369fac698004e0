"""The engine's side of the worker process."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import time
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.errors import LimitError
from engine.interruption import checkpoint, waiting
from engine.limits import Limits
from engine.solver.protocol import receive, send

if TYPE_CHECKING:
    from engine.language.closed import Compiled

_START = "import sys; sys.path[:] = sys.argv[2:]; from engine.solver.worker import main; main(int(sys.argv[1]))"
_ALLOCATOR = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
"""Grounding is mostly look-ups in large hash tables, which huge pages speed up. Other C libraries ignore this."""
_ATOMS_A_MEASUREMENT = 20_000


class Budget:
    """The time and memory that are left for one piece of work."""

    def __init__(self, limits: Limits, extra_seconds: float = 0) -> None:
        self.limits = limits
        self._deadline = time.monotonic() + limits.seconds + extra_seconds
        self._unmeasured = 0
        self._baseline: int | None = None

    def watch(self, atoms: int) -> None:
        """Note new atoms in this process. Check the time, and now and then how far the process has grown."""
        self.seconds_left()
        self._unmeasured += atoms
        if self._unmeasured > _ATOMS_A_MEASUREMENT:
            import psutil

            self._unmeasured, resident = 0, psutil.Process().memory_info().rss
            self._baseline = self._baseline or resident
            if resident - self._baseline > self.limits.memory_mb * 2**20:
                raise self.exceeded("memory")

    def seconds_left(self) -> float:
        checkpoint()
        if (left := min(self._deadline, self.limits.deadline) - time.monotonic()) <= 0:
            raise self.exceeded("time")
        return min(left, 1e9)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        finally:
            self._deadline += time.monotonic() - started

    def exceeded(self, limit: str) -> LimitError:
        if limit == "time":
            hint = "narrow the rules, or allow more with --timeout (in Python, `Limits(seconds=...)`)"
            return LimitError(f"stopped at the time limit of {self.limits.seconds:g} s", hint=hint)
        hint = "narrow the rules, or allow more with --memory (in Python, `Limits(memory_mb=...)`)"
        return LimitError(f"stopped at the memory limit of {self.limits.memory_mb} MB", hint=hint)


def _has_ended(process: subprocess.Popen[bytes], wait: bool) -> bool:
    """Not by Popen's `poll` and `wait`: on POSIX, Ctrl-C can leave their lock taken, and `wait` then never returns."""
    if sys.platform == "win32":
        return (process.wait() if wait else process.poll()) is not None
    if process.returncode is None:
        try:
            pid, status = os.waitpid(process.pid, 0 if wait else os.WNOHANG)
            process.returncode = os.waitstatus_to_exitcode(status) if pid else None
        except ChildProcessError:  # An interrupted call has taken its status, or the host ignores SIGCHLD.
            process.returncode = 0
    return process.returncode is not None


def _end(process: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:  # A forked child must not end its parent's worker.
        process.kill()
        for stream in (process.stdin, process.stdout):
            with contextlib.suppress(OSError):
                if stream:
                    stream.close()
        _has_ended(process, wait=True)


class Solver:
    """Starts a worker when one is needed, and again after it has ended."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self.tenant: object = None
        """Whose delta program the worker holds."""
        self.busy = False
        self.used = 0
        """Roughly how many symbols the worker has seen. clingo frees none, so only a restart returns their memory."""

    def start(self) -> subprocess.Popen[bytes]:
        if self._process is None:
            process = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", _START, str(os.getpid()), *_import_path()],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                env={**_ALLOCATOR, **os.environ},
            )
            self._finalize = weakref.finalize(self, _end, process, os.getpid())
            self._process = process  # Last, so that Ctrl-C cannot leave a worker that `stop` would not end.
        return self._process

    @property
    def running(self) -> bool:
        return self._process is not None

    def stop(self) -> None:
        if self._process is not None:
            self._process, self.tenant, self.used, self.busy = None, None, 0, False
            self._finalize()

    def notice_exit(self) -> None:
        """Forget a worker that was killed from outside, or whose reply nobody waits for any more."""
        if self._process is not None and (self.busy or _has_ended(self._process, wait=False)):
            self.stop()

    def call(self, name: str, args: tuple[Any, ...], budget: Budget, compiled: Compiled) -> Any:
        self.request(name, args, budget)
        return self.reply(budget, compiled)

    def request(self, name: str, args: tuple[Any, ...], budget: Budget) -> None:
        """Set the worker going. Its `reply` must be read before the next request."""
        request = (name, budget.seconds_left(), budget.limits.memory_mb * 2**20, args)
        pipe = self.start().stdin
        assert pipe
        self.busy = True
        try:
            send(pipe, request)
        except OSError:
            return  # The worker has ended, which `reply` reports.

    def reply(self, budget: Budget, compiled: Compiled) -> Any:
        process = self.start()
        assert process.stdout
        try:
            with waiting(process.kill):
                outcome, value = receive(process.stdout)
            self.busy = False
        except (EOFError, OSError):
            self.stop()
            message = f"the clingo worker ended unexpectedly (status {process.returncode})"
            raise LimitError(message, hint="a term may nest without end, or the machine is out of memory") from None
        except BaseException:
            self.stop()
            raise
        if outcome == "limit":
            self.stop()
            raise budget.exceeded(value)
        if outcome == "rejected":
            from engine.solver.messages import rejection  # Not above, so that the worker starts before lark loads.

            raise rejection(value, compiled)
        return value


def _import_path() -> list[str]:
    """This process's own, less the working directory, so that the worker finds the same engine and no user's file."""
    root = Path(__file__).parents[2]
    entries = [entry for entry in sys.path if entry and Path(entry) != Path.cwd()]
    return entries if str(root) in entries else [str(root), *entries]
