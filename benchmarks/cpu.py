"""The CPU time of a process together with its descendants."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import psutil

from benchmarks import memory


class Time(NamedTuple):
    wall: float
    cpu: float


def used_by(process: psutil.Process) -> float:
    try:
        if sys.platform == "linux":
            # The clock that `clock_getcpuclockid` names. psutil counts in ticks, which are longer than a small change.
            return time.clock_gettime(~process.pid << 3 | 2)
        return sum(process.cpu_times()[:2])
    except (OSError, psutil.Error):
        return 0


def of_ended_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _of_descendants() -> float:
    return of_ended_children() + sum(map(used_by, memory.family(os.getpid())[1:]))


def clocked(work: Callable[[], object]) -> Time:
    theirs = _of_descendants()
    own, started = time.process_time(), time.perf_counter()
    work()
    wall, own = time.perf_counter() - started, time.process_time() - own
    return Time(wall, own + max(0, _of_descendants() - theirs))
