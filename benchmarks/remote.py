"""An object in a process of its own, so that its memory, its crashes and its delays are its alone."""

from __future__ import annotations

import multiprocessing
import os
import pkgutil
import signal
import sys
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Self

from benchmarks import memory

_SAMPLE_SECONDS = 0.25


def _serve(pipe: Connection, target: str, checkout: Path | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends this process.
    if checkout:  # `benchmarks` is imported already, so only the engine comes from there.
        sys.path.insert(0, str(checkout))
        os.environ["PYTHONPATH"] = str(checkout)
        os.chdir(checkout)
    try:
        try:
            served = pkgutil.resolve_name(target)()
        except ModuleNotFoundError as error:
            pipe.recv()
            pipe.send((None, f"not installed: {error.name}"))
            return
        while True:
            method, arguments = pipe.recv()
            try:
                pipe.send((getattr(served, method)(*arguments), ""))
            except Exception as error:
                summary = str(error).partition("\n")[0][:200]
                pipe.send((None, f"failed: {type(error).__name__}: {summary}"))
    except (EOFError, BrokenPipeError):
        return


class Remote:
    """An instance of `module:Class`. After a failure the process is gone, and every call returns None."""

    def __init__(self, target: str, timeout: float, checkout: Path | None = None) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, target, checkout), daemon=True)
        self._process.start()
        theirs.close()
        assert self._process.pid is not None
        self.pid = self._process.pid
        self.timeout = timeout
        self.failure = ""
        self._peak = 0.0

    def call(self, method: str, *arguments: object) -> Any:
        self.send(method, *arguments)
        return self.receive()

    def send(self, method: str, *arguments: object) -> None:
        if not self.failure:
            try:
                self._pipe.send((method, arguments))
            except OSError:
                self._fail("failed: the process ended")

    def receive(self, patience: float = 1) -> Any:
        if self.failure:
            return None
        deadline = time.monotonic() + (limit := self.timeout * patience)
        try:
            while not self._pipe.poll(min(_SAMPLE_SECONDS, limit)):
                self.peak_mb()  # A worker that is replaced takes its high-water mark with it.
                if time.monotonic() > deadline:
                    self._fail(f"took over {limit:g} s")
                    return None
            result, failure = self._pipe.recv()
        except (EOFError, OSError):
            result, failure = None, "failed: the process ended"
        if failure:
            self._fail(failure)
        return result

    def peak_mb(self) -> float:
        if not self.failure:
            self._peak = max(self._peak, memory.peak_mb(self.pid))
        return self._peak

    def _fail(self, failure: str) -> None:
        self.failure = failure
        self.close()

    def close(self) -> None:
        if self._process.is_alive():
            memory.end_family(self.pid)
        self._process.join()
        self._pipe.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
