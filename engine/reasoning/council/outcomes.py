"""Grading forecasts, and listing those that wait."""

from __future__ import annotations

import datetime
from collections import Counter
from collections.abc import Iterable

from engine import Atom, Graph, Id, InputError
from engine.reasoning.council.matter import checked
from engine.reasoning.council.record import Record, find, label
from engine.reasoning.council.reputation import reputations
from engine.reasoning.council.results import Graded, Judgments
from engine.terms.values import Value

OUTCOMES = ("correct", "partial", "incorrect", "open")


def clock(graph: Graph) -> str | None:
    return next((str(row["Day"]) for row in graph.query("council_today(Day)")), None)


def forecasts_named(graph: Graph, name: str) -> tuple[Value, list[Value]]:
    """`d1/analyst` is one forecast, and `d1` all that were staked on its leading position."""
    hint = "`tenet council judgments` lists the forecasts, with names such as d1/analyst"
    first, _, seat = checked(name, "the forecast's name").partition("/")
    if (d := find(graph, first)) is None:
        raise InputError(f"there is no forecast {name!r}", hint=hint)
    record = Record(graph, d)
    staked = record.rows("staked", d)
    seats = [by for by, position in staked if (label(by) == seat if seat else position == record.one("leads", d))]
    if not seats:
        if staked:
            hint = f"name one of {', '.join(f'{first}/{label(by)}' for by, _ in staked)}"
        problem = f"there is no whole forecast {name!r}" if seat else f"no forecast backs a leading position of {first}"
        raise InputError(problem, hint=hint)
    return d, seats


def checked_grade(outcome: str, evidence: str, by: str) -> tuple[str, str, str]:
    if outcome.lower() not in OUTCOMES:
        raise InputError(f"{outcome!r} is not a grade", hint="use correct, partial or incorrect; or open, for a review")
    return outcome.lower(), checked(evidence, "the evidence for the grade"), checked(by, "the grader's name")


def grade(graph: Graph, name: str, outcome: str, evidence: str, by: str, today: datetime.date) -> Graded:
    d, seats = forecasts_named(graph, name)
    if outcome == "open":
        facts = [Atom("council_review", d, seat, today, by, evidence) for seat in seats]
    else:
        facts = [Atom("council_grade", d, seat, Id(outcome), today, by, evidence) for seat in seats]
    message = f"review {name}" if outcome == "open" else f"grade {name} {outcome}"
    change, record = graph.tell(facts, source="council", message=message), Record(graph, d)

    def verdicts(atoms: Iterable[Atom]) -> list[str]:
        return [label(atom.args[0]) for atom in atoms if atom.name == "council_verdict"]

    return Graded(
        forecasts=[record.forecast(d, seat) for seat in seats],
        withdrawn=verdicts(change.removed),
        restored=verdicts(change.added),
        dissent=record.dissent(d),
        reputation=reputations(graph, [label(seat) for seat in seats]),
        revision=graph.revision,
    )


def judgments(graph: Graph, limit: int | None = None, offset: int = 0) -> Judgments:
    record = Record(graph)
    waiting = [record.forecast(d, seat) for d, rows in record.table("waits").items() for seat, _ in rows]
    waiting.sort(key=lambda each: (each.waits_on == "clock", each.due or "9999", len(each.deliberation), each.id))
    whom = Counter(str(each.waits_on) for each in waiting)
    return Judgments(clock(graph), waiting[offset:][:limit], dict(whom), len(waiting))
