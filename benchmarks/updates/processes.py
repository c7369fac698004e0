"""Python commands as whole processes: their time, their CPU time and their peak memory, descendants included."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks import cpu, memory
from benchmarks.updates.figures import MEMORY, Result

CHECKOUT = Path(__file__).resolve().parents[2]
CLINGO = "python -m clingo"
_SAMPLE_SECONDS = 0.05


@dataclass
class Command:
    """The runs of one command. After a failure it is not run again."""

    folder: Path
    timeout: float
    checkout: Path = CHECKOUT
    successes: tuple[int, ...] = (0,)
    times: list[cpu.Time] = field(default_factory=list)
    peak_mb: float = 0
    failure: str = ""

    def run(self, *arguments: object) -> str:
        """What `python` prints with these arguments."""
        if self.failure:
            return ""
        output, errors = self.folder / "output", self.folder / "errors"
        environment = {**os.environ, "PYTHONPATH": str(self.checkout), "PYTHONIOENCODING": "utf-8"}
        with output.open("w") as out, errors.open("w") as err:
            before, started = cpu.of_ended_children(), time.perf_counter()
            with subprocess.Popen(
                [sys.executable, *map(str, arguments)], stdout=out, stderr=err, cwd=self.checkout, env=environment
            ) as process:
                ended, sampled = self._wait(process)
        # A worker that nobody waited for is missing from the system's count, and the samples miss the last moments.
        self.times.append(cpu.Time(ended - started, max(cpu.of_ended_children() - before, sampled)))
        if process.returncode not in self.successes and not self.failure:
            said = " ".join(errors.read_text(encoding="utf-8").split())
            self.failure = f"failed with status {process.returncode}: {said[-200:]}"
        return output.read_text(encoding="utf-8")

    def _wait(self, process: subprocess.Popen[bytes]) -> tuple[float, float]:
        ended, deadline = threading.Event(), time.perf_counter() + self.timeout
        used: dict[int, float] = {}

        def watch() -> None:
            while not ended.wait(_SAMPLE_SECONDS):
                family = memory.family(process.pid)
                self.peak_mb = max(self.peak_mb, memory.peak_of(family))
                used.update({each.pid: cpu.used_by(each) or used.get(each.pid, 0) for each in family})
                if time.perf_counter() > deadline:
                    self.failure = f"took over {self.timeout:g} s"
                    memory.end_family(process.pid)

        # `wait` with a time-out polls, which would round the time up.
        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            process.wait()
            return time.perf_counter(), sum(dict(used).values())
        finally:
            ended.set()
            watcher.join()
            if process.poll() is None:
                memory.end_family(process.pid)

    def report(self, result: Result, job: str, system: str) -> None:
        result.add_times(job, system, self.times, self.failure)
        result.add(
            MEMORY, system, [self.peak_mb], self.failure or ("" if self.peak_mb else "too brief to sample"), "MB"
        )
        if self.failure:
            result.digests.pop(system, None)


def clingo(folder: Path, timeout: float) -> Command:
    return Command(folder, timeout, successes=(0, 10, 30))
