"""The figures of a run, as they are saved."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from typing import NamedTuple, Self

from pydantic import BaseModel

from benchmarks.cpu import Time

LOAD = "load"
MEMORY = "peak memory"
OTHER_CHECKOUT = "checkout "


def cpu_of(job: str) -> str:
    return f"{job}, CPU time"


class Row(NamedTuple):
    """One part of the benchmark, on one workload at one size."""

    part: str
    workload: str
    size: int


class Figure(BaseModel):
    """Samples of one quantity in brief, or a note that says why there are none."""

    median: float = 0
    mean: float = 0
    most: float = 0
    samples: int = 0
    unit: str = "s"
    note: str = ""

    @classmethod
    def of(cls, samples: Sequence[float], note: str = "", unit: str = "s") -> Self:
        if note or not samples:
            return cls(note=note or "not run", unit=unit)
        median, mean = statistics.median(samples), statistics.fmean(samples)
        return cls(median=median, mean=mean, most=max(samples), samples=len(samples), unit=unit)


class Result(BaseModel):
    row: Row
    jobs: dict[str, dict[str, Figure]] = {}
    """By job, then by system."""
    digests: dict[str, str] = {}
    """The derived atoms at the end, for each system that got there."""

    def add(self, job: str, system: str, samples: Sequence[float], note: str = "", unit: str = "s") -> None:
        self.jobs.setdefault(job, {})[system] = Figure.of(samples, note, unit)

    def add_times(self, job: str, system: str, times: Sequence[Time], note: str = "") -> None:
        self.add(job, system, [] if note else [each.wall for each in times], note)
        self.add(cpu_of(job), system, [] if note else [each.cpu for each in times], note)

    def figure(self, job: str, system: str) -> Figure:
        return self.jobs.get(job, {}).get(system) or Figure.of([])

    @property
    def disagrees(self) -> bool:
        return len(set(self.digests.values())) > 1

    @property
    def checked(self) -> bool:
        """Whether Tenet's atoms were compared with those of another system."""
        compared = (system for system in self.digests if not system.startswith(OTHER_CHECKOUT))
        return {system.startswith("Tenet") for system in compared} == {True, False}

    @property
    def broken(self) -> bool:
        return self.disagrees or not any(system.startswith("Tenet") for system in self.digests)


class Figures(BaseModel):
    machines: list[str] = []
    results: list[Result] = []

    def get(self, row: Row) -> Result:
        return next((result for result in self.results if result.row == row), Result(row=row))

    def put(self, result: Result) -> None:
        """A row that was measured before keeps its place."""
        self.results = list({each.row: each for each in [*self.results, result]}.values())
