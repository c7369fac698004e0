"""A simulated year. The seats are scripts of known skill, and their contributions are facts: no model takes part."""

from __future__ import annotations

import datetime
import random
import statistics
from dataclasses import dataclass

from engine import Atom, Graph, Id
from engine.reasoning.council import Council, Matter, Seat
from engine.reasoning.council.results import Deliberation, Forecast, Reputation
from engine.terms.values import read_value

SKILLS = {"strategist": 0.62, "forecaster": 0.92, "storyteller": 0.30, "analyst": 0.78, "commander": 0.46}
"""How often each seat takes the right side. All state the same confidence, so only grades can tell them apart."""

_CONFIDENCE, _HORIZON, _START = 0.7, 30, datetime.date(2025, 1, 1)
_GOODS = ("bread", "coffee", "timber", "paper", "salt", "wool", "glass", "copper", "rice", "soap")


@dataclass
class Year:
    seed: int
    graded: int
    reputation: list[Reputation]
    weighted_brier: float
    equal_brier: float
    disproven: int
    warnings: int
    """How often recall brought up a disproven verdict."""
    attempts: int
    """How often a seat then cited it all the same."""
    cited_as_authority: int

    @property
    def in_order(self) -> bool:
        return [each.seat for each in self.reputation] == sorted(SKILLS, key=lambda seat: -SKILLS[seat])


class _World:
    """Knows what is true, and keeps its own account of which verdicts were shown wrong, apart from the rules."""

    def __init__(self, council: Council, seed: int) -> None:
        self.council, self.random = council, random.Random(seed)
        self.truth: dict[str, str] = {}
        self.leading: dict[str, str | None] = {}
        self.grounds: dict[str, set[str]] = {}
        self.disproven: set[str] = set()
        self.errors: list[tuple[float, float]] = []
        self.warnings = self.attempts = self.violations = 0

    def oracle(self, forecast: Forecast) -> tuple[str, str] | None:
        if forecast.state != "due":
            return None
        d, right = forecast.deliberation, forecast.position == self.truth[forecast.deliberation]
        if not right and forecast.position == self.leading[d]:
            self.disproven.add(f"precedent({d},{forecast.position})")
        return "correct" if right else "incorrect", f"The answer was {self.truth[d]}."

    def _evidence(self, held: Deliberation) -> str:
        """Any exhibit; or, three times in ten, a recalled verdict that is known to be wrong."""
        wrong = sorted({f"precedent({each.id},{self.leading[each.id]})" for each in held.precedents} & self.disproven)
        if wrong and self.random.random() < 0.3:
            self.attempts += 1
            return self.random.choice(wrong)
        return self.random.choice(held.exhibits).reference

    def deliberate(self) -> None:
        question = f"Will {self.random.choice(_GOODS)} cost more in a month?"
        seats = [Seat(name, "Scripted.", ("claim", "forecast")) for name in SKILLS]
        held = self.council.convene(Matter(question, ["This week's price list."], options=["yes", "no"], seats=seats))
        truth, other = self.random.sample(["yes", "no"], 2)
        stances = {seat: truth if self.random.random() < skill else other for seat, skill in SKILLS.items()}
        cited = {seat: self._evidence(held) for seat in SKILLS}
        facts = [fact for seat in SKILLS for fact in _contribution(held.id, seat, stances[seat], cited[seat])]
        held = self.council.adjourn(held.id, facts)

        self.truth[held.id], self.leading[held.id] = truth, held.leading
        self.grounds[held.id] = {cited[seat] for seat in SKILLS if stances[seat] == held.leading}
        right = next(position for position in held.positions if position.id == truth)
        self.errors.append(((1 - right.share) ** 2, (1 - len(right.seats) / len(SKILLS)) ** 2))
        self.warnings += sum(each.validity == "disproven" for each in held.precedents)
        self.violations += sum(each.reference in self.disproven for each in held.exhibits)

    def inspect(self) -> None:
        """No disproven verdict is an authority, is counted among a verdict's grounds, or is all that holds one up."""
        query = self.council.graph.query
        used = [f"precedent({row['D']},{row['P']})" for row in query("council_authority(D, P)")]
        used += [str(row["Evidence"]) for row in query("council_rests_on(_, Evidence)")]
        self.violations += len(self.disproven.intersection(used))
        self.violations += sum(self.grounds[row["D"]] <= self.disproven for row in query("council_verdict(D, _)"))


def _contribution(d: str, seat: str, position: str, evidence: str) -> list[Atom]:
    rows: list[tuple[object, ...]] = [
        ("stance", Id(position)),
        ("claim", Id(position), f"The signs point to {position}."),
        ("cites", Id("claim"), read_value(evidence)),
        ("confidence", _CONFIDENCE),
        ("forecast", Id(position)),
        ("probability", _CONFIDENCE),
        ("horizon", _HORIZON),
        ("falsifier", "The price goes the other way."),
    ]
    return [Atom(f"council_{name}", Id(d), Id(seat), *args) for name, *args in rows]


def simulate(seed: int, deliberations: int) -> Year:
    """The deliberations are spread over the year so that the last forecasts come due on its last day."""
    with Graph() as graph, Council(graph) as council:
        council.found()
        world = _World(council, seed)
        for day in [*(n * (364 - _HORIZON) // (deliberations - 1) for n in range(deliberations)), 364]:
            council.tick(_START + datetime.timedelta(day))
            council.consult(world.oracle)
            if day < 364:
                world.deliberate()
            world.inspect()
        audit = council.audit()
    weighted, equal = map(statistics.fmean, zip(*world.errors, strict=True))
    counts = len(world.disproven), world.warnings, world.attempts, world.violations
    return Year(seed, audit.graded, audit.reputation, weighted, equal, *counts)
