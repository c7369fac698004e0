"""`audit`: whether the loop of deliberating, forecasting and grading is closing."""

from __future__ import annotations

import datetime
from collections import Counter
from dataclasses import dataclass

from engine import Graph
from engine.reasoning.council import results as r
from engine.reasoning.council.outcomes import clock
from engine.reasoning.council.record import Record, figure, label, mean
from engine.reasoning.council.reputation import calibration, reputations


@dataclass
class Audit:
    today: str | None
    deliberations: int
    status: dict[str, int]
    validity: dict[str, int]
    forecasts: int
    graded: int
    due: int
    reviews_due: int
    longest_overdue_days: int | None
    grading_rate: float | None
    """Of the forecasts that are graded or due, the share that is graded."""
    accuracy: float | None
    brier: float | None
    calibration: list[r.Bin]
    dissent_rate: float | None
    """The share of the deliberations with a leading position in which a seat dissented."""
    dissent: dict[str, int]
    absences: dict[str, int]
    breaches: dict[str, int]
    waivers: dict[str, int]
    precedent_consulted: int
    disproven_cited: int
    """Citations of a conclusion that was disproven when it was recalled."""
    reputation: list[r.Reputation]
    concerns: list[str]


def overdue_days(record: Record, today: datetime.date) -> list[int]:
    """For each forecast without a grade whose horizon has come by that day, how long ago it came."""
    late = (
        (today - record.rows("question", d)[0][1]).days - record.one("horizon", d, seat)
        for d, rows in record.table("open").items()
        for (seat,) in rows
        if record.rows("question", d)
    )
    return [days for days in late if days >= 0]


def audit(graph: Graph) -> Audit:
    record, today = Record(graph), clock(graph)

    def column(name: str, place: int) -> list[object]:
        return [row[place] for rows in record.table(name).values() for row in rows]

    def tally(name: str, place: int) -> dict[str, int]:
        """Each deliberation counts a value once."""
        values = (value for rows in record.table(name).values() for value in {label(row[place]) for row in rows})
        return dict(sorted(Counter(values).items()))

    graded, due = len(column("score", 0)), len(column("due", 0))
    late = overdue_days(record, datetime.date.fromisoformat(today)) if today else []
    found = Audit(
        today=today,
        deliberations=len(record.table("question")),
        status=tally("status", 0),
        validity={name.replace("_", " "): count for name, count in tally("validity", 0).items()},
        forecasts=len(column("staked", 0)),
        graded=graded,
        due=due,
        reviews_due=len(column("review_due", 0)),
        longest_overdue_days=max(late, default=None),
        grading_rate=figure(graded / (graded + due)) if graded + due else None,
        accuracy=mean(column("score", 1)),
        brier=mean(column("error", 1)),
        calibration=calibration(record),
        dissent_rate=mean(bool(record.rows("dissent", d)) for d in record.table("leads")),
        dissent=dict(Counter(map(label, column("dissent", 1)))),
        absences=tally("absent", 0),
        breaches=tally("breach", 0),
        waivers=tally("waiver", 0),
        precedent_consulted=len(record.table("consulted")),
        disproven_cited=len(graph.query("council_cites_disproven(D, Seat, Part)")),
        reputation=reputations(graph),
        concerns=[],
    )
    checks = {
        f"forecasts wait for a grade: {due}, the oldest for {max(late, default=0)} days": due,
        f"reviews are due: {found.reviews_due}": found.reviews_due,
        "no forecast has been staked, so nothing can be learnt": found.deliberations and not found.forecasts,
        f"the Brier score, {found.brier}, is worse than that of always saying 50%": (found.brier or 0) > 0.25,
        "no seat has ever dissented": len(record.table("leads")) >= 5 and not found.dissent,
        f"disproven conclusions were cited: {found.disproven_cited}": found.disproven_cited,
        f"deliberations were left unfinished: {found.status.get('sitting')}": found.status.get("sitting"),
    }
    found.concerns = [concern for concern, applies in checks.items() if applies]
    return found
