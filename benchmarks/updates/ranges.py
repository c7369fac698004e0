"""The targets that hold on every program, as ratios of one run: each program's, and their range."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.updates.commands import LARGE_QUERY, ONE_FACT, QUERY, TELL, TELL_ONE, WHY
from benchmarks.updates.figures import MEMORY, Figures, Result, cpu_of
from benchmarks.updates.peers import NEMO, RESOLVE, TENET
from benchmarks.updates.processes import CLINGO
from benchmarks.updates.running import BATCH, CHANGES, RULE
from benchmarks.updates.targets import doubt, times

_SPARE_MB = 100


class Ratio(NamedTuple):
    program: str
    value: float = 0
    """Of wall time, or of memory."""
    cpu: float = 0
    note: str = ""
    """Why there is no ratio, or why it does not count."""

    def __str__(self) -> str:
        return self.note or times(self.value) + (f" ({times(self.cpu)})" if self.cpu else "")


class Target(NamedTuple):
    work: str
    part: str
    base: str
    bound: float | None
    job: str = ""
    """If it is not named as the part is."""
    slowest: bool = False
    program: str = ""
    """If it holds for one alone."""

    def _ratio(self, result: Result, system: str) -> Ratio:
        job, ratios = self.job or self.part, []
        for each in [job] if job == MEMORY else [job, cpu_of(job)]:
            ours, theirs = result.figure(each, system), result.figure(each, self.base)
            if note := ours.note or theirs.note:
                return Ratio(result.row.workload, note=note.partition(":")[0])
            # Tenet's memory is held to a multiple of clingo's and a fixed amount.
            allowed = theirs.median + (_SPARE_MB / self.bound if job == MEMORY and self.bound else 0)
            ratios.append((ours.most if self.slowest else ours.median) / allowed if allowed else 0)
        return Ratio(result.row.workload, ratios[0], sum(ratios[1:]), doubt(result))

    def ratios(self, figures: Figures, system: str = TENET.name) -> list[Ratio]:
        return [
            self._ratio(result, system)
            for result in figures.results
            if result.row.part == self.part
            and self.program in ("", result.row.workload)
            and (self.base != NEMO or result.figure(self.part, NEMO).samples)
        ]


TARGETS = (
    Target("tell all", TELL, CLINGO, 3),
    Target("its memory", TELL, CLINGO, 3, MEMORY),
    Target("tell all, to Nemo", TELL, NEMO, None),
    Target("bound query", QUERY, ONE_FACT, 2),
    Target("bound query, large", LARGE_QUERY, ONE_FACT, 2),
    Target("why", WHY, ONE_FACT, None),
    Target("why, caseload", WHY, ONE_FACT, 2, program="caseload"),
    Target("tell one", TELL_ONE, CLINGO, 3),
    Target("slowest change", CHANGES, RESOLVE.name, 3, slowest=True),
    Target("median change", CHANGES, RESOLVE.name, 0.05),
    Target("batch", BATCH, RESOLVE.name, 3),
    Target("added rule", RULE, RESOLVE.name, 0.1),
)
RANGE_COLUMNS = ("Work", "Target", "Programs", "Range", "Worst", "Range in CPU time", "Outcome")


def by_program(figures: Figures, system: str) -> tuple[list[str], list[list[str]]]:
    """The columns and the rows of a table."""
    found = {
        target.work: {ratio.program: str(ratio) for ratio in ratios}
        for target in TARGETS
        if not target.program and target.part != LARGE_QUERY and (ratios := target.ratios(figures, system))
    }
    names = dict.fromkeys(name for cells in found.values() for name in cells)
    return ["Program", *found], [[name, *(cells.get(name, "") for cells in found.values())] for name in names]


def _span(values: list[float]) -> str:
    return " to ".join(dict.fromkeys(times(each(values)) for each in (min, max))) if any(values) else ""


def ranges(figures: Figures) -> Iterator[list[str]]:
    for target in TARGETS:
        if not (ratios := target.ratios(figures)):
            continue
        counted, base = [ratio for ratio in ratios if not ratio.note], target.base
        base += f", plus {_SPARE_MB} MB" if target.job == MEMORY else ""
        faults = [f"{ratio.program}: {ratio.note}" for ratio in ratios if ratio.note]
        if missed := [ratio.program for ratio in counted if target.bound and ratio.value > target.bound]:
            faults.insert(0, f"missed on {', '.join(missed)}")
        yield [
            target.work,
            f"at most {target.bound:g}x {base}" if target.bound else f"none; over {base}",
            str(len(counted)),
            _span([ratio.value for ratio in counted]),
            max(counted, key=lambda ratio: ratio.value).program if counted else "",
            _span([ratio.cpu for ratio in counted]),
            "; ".join(faults) or ("met" if target.bound else "reported"),
        ]
