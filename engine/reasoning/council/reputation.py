"""The seats' records as the rules derive them, with intervals and calibration bins for display."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from engine import Atom, Graph
from engine.reasoning.council.record import Record, figure, label, mean
from engine.reasoning.council.results import Bin, Reputation

_BINS, _GRID = 10, 10_000


def beta_interval(hits: float, misses: float) -> list[float]:
    """The central 95% of Beta(1 + hits, 1 + misses), by the midpoint rule."""
    import numpy

    points = (numpy.arange(_GRID) + 0.5) / _GRID
    logs = hits * numpy.log(points) + misses * numpy.log1p(-points)
    mass = numpy.cumsum(numpy.exp(logs - logs.max()))
    return [round(float(x), 3) for x in numpy.interp([0.025, 0.975], mass / mass[-1], points + 0.5 / _GRID)]


def reputations(graph: Graph, seats: Collection[str] | None = None) -> list[Reputation]:
    """The best first."""
    skills = {row["Seat"]: row for row in graph.query("council_skill(Seat, Hits, Grades, Skill, _)")}
    records = {row["Seat"]: row for row in graph.query("council_record(Seat, Grades, Hits, Errors)")}
    found = []
    for row in graph.query("council_reputation(Seat, Weight)"):
        if seats is None or label(row["Seat"]) in seats:
            skill = skills.get(row["Seat"], {"Hits": 0, "Grades": 0, "Skill": 0.5})
            record = records.get(row["Seat"])
            found.append(
                Reputation(
                    seat=label(row["Seat"]),
                    reputation=figure(row["Weight"]),
                    skill=figure(skill["Skill"]),
                    interval=beta_interval(float(skill["Hits"]), float(skill["Grades"] - skill["Hits"])),
                    graded=record["Grades"] if record else 0,
                    effective_sample=figure(skill["Grades"]),
                    accuracy=figure(record["Hits"] / record["Grades"]) if record else None,
                    brier=figure(record["Errors"] / record["Grades"]) if record else None,
                    proven=graph.holds(Atom("council_proven", row["Seat"])),
                )
            )
    return sorted(found, key=lambda each: (-each.reputation, each.seat))


def calibration(record: Record, seat: str | None = None) -> list[Bin]:
    """The graded forecasts of all seats or of one, by tenths of the stated probability. Empty bins are left out."""
    bins: dict[int, list[tuple[Any, Any]]] = defaultdict(list)
    for d, rows in record.table("score").items():
        for by, score in rows:
            if seat in (None, label(by)):
                probability = record.one("probability", d, by)
                bins[min(int(probability * _BINS), _BINS - 1)].append((probability, score))
    return [
        Bin(n / _BINS, (n + 1) / _BINS, len(rows), mean(p for p, _ in rows) or 0.0, mean(s for _, s in rows) or 0.0)
        for n, rows in sorted(bins.items())
    ]
