"""A policy changes in mid-stream. Each arm meets the same orders, the same solver and the same audits."""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from benchmarks.learning.orders import DRIFTING, MOST, POLICIES, Order, Plan, Solver, right_plan, stream, terms
from engine import Graph
from engine.reasoning.learning import Methods
from engine.terms.numbers import Number

NEAR = 0.1
"""The radius of nearest-neighbour recall, with each input scaled to a range of 1."""


class Arm(Protocol):
    def answer(self, number: int, order: Order) -> Number | None: ...

    def audit(self, number: int, order: Order, given: Number | None, right: Number) -> None: ...

    def tell_drift(self) -> None: ...


class Recall:
    """Runs the plan of the nearest solved order of the same policy and kind, if that lies within the radius.

    A radius of 0 is an exact cache, and one below 0 reuses nothing. A failed audit evicts the entry that was used.
    With `flush`, a told drift empties its policy, and a recalled answer that fails an audit empties its kind.
    """

    def __init__(self, solver: Solver, radius: float, flush: bool) -> None:
        self._solver, self._radius, self._flush = solver, radius, flush
        self._plans: dict[Order, Plan] = {}
        self._recalled: Order | None = None

    def answer(self, number: int, order: Order) -> Number:
        def distance(other: Order) -> float:
            return math.hypot(*((order.inputs[name] - other.inputs[name]) / most for name, most in MOST.items()))

        near = [other for other in self._plans if other[:2] == order[:2] and distance(other) <= self._radius]
        self._recalled = min(near, key=distance, default=None)
        if not self._recalled:
            self._plans[order] = self._solver.plan(order)
        return self._plans[self._recalled or order].total(order)

    def audit(self, number: int, order: Order, given: Number | None, right: Number) -> None:
        if given != right:
            del self._plans[self._recalled or order]
            if self._flush and self._recalled:
                self._drop(lambda other: other[:2] == order[:2])

    def tell_drift(self) -> None:
        if self._flush:
            self._drop(lambda other: other.policy == DRIFTING)

    def _drop(self, doomed: Callable[[Order], bool]) -> None:
        self._plans = {order: plan for order, plan in self._plans.items() if not doomed(order)}


class Learner:
    """The methods pack. After a failed audit it solves the order again, at its own cost, to settle the blame."""

    def __init__(self, graph: Graph) -> None:
        self._methods = Methods(graph)
        for policy in POLICIES:
            self._methods.policy(policy, terms(policy, drifted=False), ensures=["total >= net"])

    def answer(self, number: int, order: Order) -> Number | None:
        return self._methods.solve(number, order.policy, "total", order.inputs, kind=order.kind).value

    def audit(self, number: int, order: Order, given: Number | None, right: Number) -> None:
        self._methods.observe(number, "total", right)
        self._methods.resume(number)

    def tell_drift(self) -> None:
        self._methods.policy(DRIFTING, terms(DRIFTING, drifted=True))


@dataclass(frozen=True)
class Drift:
    orders: int
    repeats: float
    slips: float
    audits: float

    def run(self, seed: int, told: bool) -> dict[str, Counter[str]]:
        """For each arm: its calls, its right answers, and its stale ones, which only the old policy makes right."""
        radii = {"exact cache": 0, "nearest neighbour": NEAR, "nearest neighbour at any distance": math.inf}
        recalls = {"no reuse": (-1.0, False)}
        for name, radius in radii.items():
            recalls |= {name: (radius, False), f"{name}, flushed": (radius, True)}
        results = {}
        for name, (radius, flush) in recalls.items():
            solver = Solver(seed, self.slips)
            results[name] = self._score(Recall(solver, radius, flush), solver, seed, told)
        solver = Solver(seed, self.slips)
        with Graph(model=solver) as graph:
            results["methods"] = self._score(Learner(graph), solver, seed, told)
        return results

    def _score(self, arm: Arm, solver: Solver, seed: int, told: bool) -> Counter[str]:
        audited, counts = random.Random(f"audits {seed}"), Counter(calls=0, correct=0, stale=0)
        for number, order in enumerate(stream(seed, self.orders, self.repeats)):
            if number == self.orders // 2:
                solver.drifted = True
                if told:
                    arm.tell_drift()
            given, right = arm.answer(number, order), right_plan(order, solver.drifted).total(order)
            counts["correct"] += given == right
            counts["stale"] += given != right and given == right_plan(order, drifted=False).total(order)
            if audited.random() < self.audits:
                arm.audit(number, order, given, right)
        counts["calls"] = solver.calls
        return counts
