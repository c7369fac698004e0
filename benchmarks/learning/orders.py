"""The world of the drift benchmark: orders under three policies, and a simulated solver that sometimes slips."""

from __future__ import annotations

import random
import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from engine import Completion, Question

POLICIES = ("books", "parts", "tools")
KINDS = ("retail", "trade")
DRIFTING = "books"
MOST = {"price": 200, "count": 50}
BULK = 40
"""From this count on, `parts` are a tenth cheaper: a branch that a method learnt on small orders gets wrong."""

_RATES = {"books": (5, 0), "parts": (20, 12), "tools": (25, 15)}
_RISE = 3
_SLIPS = (1, 7, 10)
"""What a slip adds to the rate. There are few, so the same slip recurs, as a model's does."""


class Order(NamedTuple):
    policy: str
    kind: str
    price: int
    quantity: int

    @property
    def inputs(self) -> dict[str, int]:
        return {"price": self.price, "count": self.quantity}


class Plan(NamedTuple):
    discounted: bool
    rate: int

    def total(self, order: Order) -> Fraction:
        return order.price * order.quantity * Fraction(10 - self.discounted, 10) * Fraction(100 + self.rate, 100)

    def __str__(self) -> str:
        return f"net = price * count{' * 0.9' * self.discounted}\ntax = net * {self.rate}%\ntotal = net + tax"


def right_plan(order: Order, drifted: bool) -> Plan:
    rate = _RATES[order.policy][KINDS.index(order.kind)] + _RISE * (drifted and order.policy == DRIFTING)
    return Plan(order.policy == "parts" and order.quantity >= BULK, rate)


def terms(policy: str, drifted: bool) -> str:
    rates = (f"{right_plan(Order(policy, kind, 1, 1), drifted).rate}% for {kind}" for kind in KINDS)
    return f"Tax on {policy} is {' and '.join(rates)}." + f" From {BULK} items on, take 10% off." * (policy == "parts")


def stream(seed: int, count: int, repeats: float) -> list[Order]:
    draw, orders = random.Random(f"orders {seed}"), list[Order]()
    for _ in range(count):
        fresh = Order(draw.choice(POLICIES), draw.choice(KINDS), *(draw.randint(1, most) for most in MOST.values()))
        orders.append(draw.choice(orders) if orders and draw.random() < repeats else fresh)
    return orders


@dataclass
class Solver:
    """It follows the policy in force, told or not. Its slips depend on the order and the sample, not on who asks."""

    seed: int
    slips: float
    drifted: bool = False
    calls: int = 0

    name = "simulated-solver"
    concurrency = 1

    @property
    def settings(self) -> Mapping[str, object]:
        return {}

    def plan(self, order: Order, sample: int = 0) -> Plan:
        self.calls += 1
        draw, plan = random.Random(f"{self.seed} {order} {sample}"), right_plan(order, self.drifted)
        return plan._replace(rate=plan.rate + draw.choice(_SLIPS)) if draw.random() < self.slips else plan

    def complete(self, question: Question, /) -> Completion:
        found = re.search(r'Tax on (\w+).*kind "(\w+)".*count: (\d+).*price: (\d+)', question.prompt, re.DOTALL)
        assert found
        return Completion(str(self.plan(Order(found[1], found[2], int(found[4]), int(found[3])), question.sample)))
