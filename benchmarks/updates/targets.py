"""The targets, and whether a run met them. A ratio has to meet its bound in both the median and the mean."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.updates import churn, durable, oneshot
from benchmarks.updates.figures import LOAD, MEMORY, Figure, Figures, Result, Row
from benchmarks.updates.peers import CLIPS, MULTI_SHOT, NARROW, RESOLVE, TENET, Peer
from benchmarks.updates.processes import CLINGO
from benchmarks.updates.workloads import BACK, CORRECTION, FIRST_TIME, NEW_FACT

SMALL, MIDDLE, LARGE = 10_000, 100_000, 1_000_000
REVISIONS = 100_000
_FLAT = 1.25
_MOST_MB = 3000


class Verdict(NamedTuple):
    work: str
    target: str
    median: str
    mean: str
    outcome: str


def times(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 100 else f"{ratio:.3g}x"


def doubt(*results: Result) -> str:
    if any(result.disagrees for result in results):
        return "results differ"
    return "" if all(result.checked for result in results) else "unchecked"


def _judge(work: str, target: str, over: Figure, under: Figure, bounds: tuple[float, float], caveat: str) -> Verdict:
    if note := over.note or under.note:
        return Verdict(work, target, "", "", note)
    median, mean = over.median / under.median, over.mean / under.mean
    met = [bounds[0] <= ratio <= bounds[1] for ratio in (median, mean)]
    outcome = "met" if all(met) else "missed" if not any(met) else f"missed in the {'mean' if met[0] else 'median'}"
    return Verdict(work, target, times(median), times(mean), caveat or outcome)


def _at_most(work: str, bound: float, base: str, ours: Figure, theirs: Figure, *results: Result) -> Verdict:
    return _judge(work, f"at most {bound:g}x {base}", ours, theirs, (0, bound), doubt(*results))


def _faster(result: Result, job: str, bound: float, peer: Peer) -> Verdict:
    theirs, ours = result.figure(job, peer.name), result.figure(job, TENET.name)
    work, target = f"{result.row.workload}: {job}", f"at least {bound:g}x faster than {peer.name}"
    return _judge(work, target, theirs, ours, (bound, float("inf")), doubt(result))


def _reported(result: Result, job: str, peer: Peer) -> Verdict:
    verdict = _faster(result, job, 0, peer)._replace(target=f"none; speed over that of {peer.name}")
    return verdict._replace(outcome="reported") if verdict.outcome == "met" else verdict


def _in_memory(figures: Figures) -> Iterator[Verdict]:
    once = figures.get(Row("oneshot", "forest", MIDDLE))
    ours, theirs = (once.figure(oneshot.SOLVE, system) for system in (TENET.name, CLINGO))
    yield _at_most("forest: one-shot solve", 1.3, f"{CLINGO} --outf=2", ours, theirs, once)
    small, forest, large = (figures.get(Row("live", "forest", size)) for size in (SMALL, MIDDLE, LARGE))
    ours, theirs = (forest.figure(LOAD, peer.name) for peer in (TENET, RESOLVE))
    yield _at_most("forest: load", 4, "clingo's ground and solve", ours, theirs, forest)
    yield _faster(forest, CORRECTION, 200, MULTI_SHOT)
    yield _reported(forest, CORRECTION, NARROW)
    yield from (_reported(forest, job, CLIPS) for job in (CORRECTION, BACK, FIRST_TIME))
    yield _faster(forest, NEW_FACT, 300, RESOLVE)
    for job in (CORRECTION, NEW_FACT):
        ours, theirs = large.figure(job, TENET.name), small.figure(job, TENET.name)
        yield _at_most(f"forest: {job} at {LARGE:,}", 2, f"its cost at {SMALL:,}", ours, theirs, small, large)
    peak = large.figure(MEMORY, TENET.name)
    outcome = peak.note or doubt(large) or ("met" if peak.most < _MOST_MB else "missed")
    shown = "" if peak.note else f"{peak.most:,.0f} MB"
    yield Verdict(f"forest: {MEMORY} at {LARGE:,}", f"under {_MOST_MB:,} MB", shown, "", outcome)
    for workload in ("reach", "orders"):
        result = figures.get(Row("live", workload, MIDDLE))
        yield from (_faster(result, job, 50, RESOLVE) for job in (CORRECTION, BACK, NEW_FACT))


def _churn(figures: Figures) -> Iterator[Verdict]:
    rows = [Row("churn", "join", REVISIONS), Row("churn", "clock", REVISIONS // 100)]
    rows += [row for row in [Row("churn-ledger", "join", REVISIONS)] if figures.get(row).jobs]
    for row in rows:
        result = figures.get(row)
        for job in (churn.UPDATE, churn.RESIDENT):
            last, first = result.figure(job, churn.LAST), result.figure(job, churn.FIRST)
            work = f"{row.part}, {row.workload}: {job} in the {churn.LAST}"
            yield _at_most(work, _FLAT, f"the {churn.FIRST}", last, first, result)


def _durable(figures: Figures) -> Iterator[Verdict]:
    result = figures.get(Row("durable", "forest", MIDDLE))
    for job in map(durable.commit_job, durable.SYNCS):
        ours, bare, free = (result.figure(job, name) for name in (durable.ON_DISK, durable.BARE, durable.IN_MEMORY))
        allowed = Figure(
            median=3 * bare.median + free.median, mean=3 * bare.mean + free.mean, note=bare.note or free.note
        )
        yield _at_most(f"durable: {job}", 1, "(3 bare commits + the time in memory)", ours, allowed, result)
    result = figures.get(Row("history", f"forest after {REVISIONS:,} revisions", MIDDLE))
    ours, theirs = (result.figure(durable.OPEN, system) for system in (durable.REOPENED, durable.FRESH))
    yield _at_most(f"reopening after {REVISIONS:,} revisions", 2, "a fresh load", ours, theirs, result)


def verdicts(figures: Figures) -> list[Verdict]:
    return [*_in_memory(figures), *_churn(figures), *_durable(figures)]
