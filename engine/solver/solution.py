"""The answer sets of a program, as `solve` reports them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from engine.errors import Diagnostic, EngineError, Location
from engine.solver.runs import Outcome
from engine.terms.numbers import Number
from engine.terms.schema import Relation


class RuleStats(NamedTuple):
    location: Location
    instances: int
    seconds: float
    """Spent grounding it."""
    incremental: bool
    """Whether the justification network maintains it. If not, clasp solves it again when its inputs change."""


@dataclass
class Solution:
    status: Literal["satisfiable", "unsatisfiable", "optimum", "unknown"] = "unknown"
    models: list[list[str]] = field(default_factory=list)
    """The shown atoms of each answer set, as text. The first is the one believed."""
    costs: list[Number] = field(default_factory=list)
    """From the highest priority down."""
    exhausted: bool = False
    """Whether the search has shown that there is no further answer set, or no better one."""
    live_calls: int = 0
    recorded_calls: int = 0
    warnings: list[Diagnostic] = field(default_factory=list)
    error: EngineError | None = None
    """Why there is no answer set, or why the work was stopped. Nothing was committed then."""
    stats: list[RuleStats] = field(default_factory=list)
    relations: Mapping[str, Relation] = field(default_factory=dict)
    """What `#relation` declares, by signature."""

    def take(self, outcome: Outcome, models: list[list[str]]) -> None:
        self.models, self.costs, self.exhausted = models, outcome.costs, outcome.exhausted
        if models:
            self.status = "optimum" if outcome.costs and outcome.finished else "satisfiable"
        elif outcome.finished:
            self.status = "unsatisfiable"
