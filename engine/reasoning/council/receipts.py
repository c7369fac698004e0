"""`prove`: the receipt for a claim."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal

from engine import Atom, Graph
from engine.reasoning.council import results as r
from engine.reasoning.council.index import Index
from engine.reasoning.council.record import Record, find, label
from engine.reasoning.council.reputation import reputations
from engine.terms.values import Value

_VERDICT = re.compile(r"council_verdict\(\s*(\w+)\s*,\s*(\w+)\s*\)\.?")


@dataclass
class Receipt:
    claim: str
    standing: str
    """`no_record`, `believed`, `minority`, `unsupported`, or the status of a deliberation with no verdict."""
    trust_basis: Literal["earned", "unearned"] = "unearned"
    deliberation: str | None = None
    question: str | None = None
    position: str | None = None
    reason: str | None = None
    validity: r.Validity | None = None
    asserted_by: list[r.Claim] = field(default_factory=list)
    evidence: list[r.Evidence] = field(default_factory=list)
    objections: list[r.Objection] = field(default_factory=list)
    dissent: list[r.Dissent] = field(default_factory=list)
    falsifiers: list[r.Forecast] = field(default_factory=list)
    """The forecasts for the position, each with the condition that would falsify it, and its grade."""
    record: list[r.Reputation] = field(default_factory=list)
    """Of the asserters."""
    waivers: list[r.Waiver] = field(default_factory=list)
    history: list[r.Event] = field(default_factory=list)
    see_also: list[str] = field(default_factory=list)
    """Other deliberations with the same words; or, if there is no record, with similar ones."""


def _places(graph: Graph, index: Index, claim: str) -> list[tuple[Value, str]]:
    """Similar words are not the same claim, so only a name or the very words will do."""
    if verdict := _VERDICT.fullmatch(claim):
        return [(d, "") for d in _found(graph, verdict[1]) if Record(graph, d).rows("leads", d, verdict[2])]
    name, _, seat = claim.partition("/")
    for d in _found(graph, name):
        if not seat or any(label(by) == seat for by, _, _ in Record(graph, d).rows("claim", d)):
            return [(d, seat)]
    return index.said(claim)


def _found(graph: Graph, name: str) -> list[Value]:
    return [] if (d := find(graph, name)) is None else [d]


def prove(graph: Graph, index: Index, claim: str) -> Receipt:
    if not (places := _places(graph, index, claim)):
        return Receipt(claim, "no_record", see_also=[precedent.id for _, precedent in index.recall(claim, 3)])
    d, seat = places[0]
    record = Record(graph, d)
    held = record.deliberation(d)
    if own := next((each for each in held.claims if each.seat == seat), None):
        seats = {by for other, by in places if other == d}
        claims = [each for each in held.claims if each.seat in seats and each.position == own.position]
        own = next((each for each in claims if each.standing != "unsupported"), own)
        position: str | None = own.position
        proven = all(graph.holds(Atom("council_proven", by)) for by, _, _ in record.rows("claim", d) if by in seats)
    else:
        present = {each.seat for each in held.seats if each.present}
        claims = [each for each in held.claims if each.position == held.leading and each.seat in present]
        position, proven = held.leading, held.trust_basis == "earned"
    evidence = {each.reference: each for asserted in claims for each in asserted.evidence}
    return Receipt(
        claim=claim,
        standing=own.standing if own else held.status,
        trust_basis="earned" if proven else "unearned",
        deliberation=held.id,
        question=held.question,
        position=position,
        reason=held.reason if not own or own.standing == held.status else None,
        validity=held.validity if position == held.leading else None,
        asserted_by=claims,
        evidence=list(evidence.values()),
        objections=[each for each in held.objections if each.position == position],
        dissent=held.dissent,
        falsifiers=[each for each in held.forecasts if each.position == position],
        record=reputations(graph, [each.seat for each in claims]),
        waivers=held.waivers,
        history=index.events([d]),
        see_also=list(dict.fromkeys(label(other) for other, _ in places if other != d))[:20],
    )
