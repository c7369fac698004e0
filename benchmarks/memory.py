"""The memory of a process together with its descendants."""

from __future__ import annotations

import contextlib
import re
from pathlib import Path

import psutil

MB = 10**6


def family(pid: int) -> list[psutil.Process]:
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def end_family(pid: int) -> None:
    for process in family(pid):
        with contextlib.suppress(psutil.Error):
            process.kill()


def _resident(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0


def _high_water(process: psutil.Process) -> int:
    # Not `ru_maxrss`: Linux carries that over from the parent, which holds the whole workload.
    with contextlib.suppress(OSError):
        if found := re.search(rb"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_bytes()):
            return int(found[1]) * 1024
    return _resident(process)


def resident_mb(pid: int) -> float:
    return sum(map(_resident, family(pid))) / MB


def peak_mb(pid: int) -> float:
    """The sum of the peaks of the living processes. Outside Linux it is their present size, so sample it."""
    return peak_of(family(pid))


def peak_of(processes: list[psutil.Process]) -> float:
    return sum(map(_high_water, processes)) / MB
