"""`mind`: what is known, unknown and believed, why, and what changed it."""

from __future__ import annotations

from dataclasses import dataclass

from engine import Graph
from engine.reasoning.council import results as r
from engine.reasoning.council.index import Index
from engine.reasoning.council.outcomes import clock
from engine.reasoning.council.record import Record, label
from engine.reasoning.council.reputation import reputations
from engine.terms.values import Value


@dataclass
class Grounds:
    deliberation: str
    claims: list[r.Claim]


@dataclass
class Mind:
    today: str | None
    topic: str | None
    known: list[r.Precedent]
    """Verdicts that grades have validated."""
    unknown: list[r.Remark]
    """Questions with no verdict, and what seats said was not known about those that are not validated."""
    believed: list[r.Precedent]
    """The verdicts that stand, validated or not."""
    why: list[Grounds]
    """For each of those, the claims that hold it up."""
    changed: list[r.Event]
    disproven: list[r.Precedent]
    reputation: list[r.Reputation]


def mind(graph: Graph, index: Index, topic: str | None, limit: int) -> Mind:
    record = Record(graph)
    about = record.ids()[::-1] if topic is None else [d for d, _ in index.recall(topic, limit)]

    def having(name: str) -> list[Value]:
        return [d for d in about if record.rows(name, d)][:limit]

    unknown: list[r.Remark] = []
    for d in about:
        if not record.rows("verdict", d):
            unknown.append(r.Remark(label(d), "council", record.one("question", d)))
        if not record.rows("lesson", d):
            unknown += record.remarks("unknown", d)
    return Mind(
        today=clock(graph),
        topic=topic,
        known=[record.precedent(d) for d in having("lesson")],
        unknown=unknown[:limit],
        believed=[record.precedent(d) for d in having("verdict")],
        why=[
            Grounds(label(d), [claim for claim in record.claims(d) if claim.standing == "believed"])
            for d in having("verdict")
        ],
        changed=index.events(None if topic is None else about, limit),
        disproven=[record.precedent(d) for d in having("warning")],
        reputation=reputations(graph),
    )
