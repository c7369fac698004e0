"""The answer sets of a program, as `solve` reports them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from engine.errors import ConstraintError, Diagnostic, EngineError, LimitError, Location
from engine.solver.client import Budget
from engine.solver.options import SolverOptions
from engine.solver.runs import Outcome, SolveCall
from engine.terms.numbers import Number, write_number
from engine.terms.schema import Relation


class RuleStats(NamedTuple):
    location: Location
    instances: int
    seconds: float
    """Spent grounding it."""
    incremental: bool
    """Whether a change is followed through it. If not, clasp solves it again when its inputs change."""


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
    columns: Mapping[str, Relation] = field(default_factory=dict, kw_only=True)
    """As `relations`, with those whose columns only a header names."""
    searches: Sequence[SolveCall] = ()
    """Each call of the solver, with its models, their costs and their number."""
    printed: str = ""
    """What the program's scripts printed."""

    def take(self, outcome: Outcome, shown: Callable[[list[str]], list[str]], options: SolverOptions) -> None:
        """`shown` gives what to list for the atoms of a model."""
        self.costs, self.exhausted = outcome.costs, outcome.exhausted
        self.searches = [
            search._replace(witnesses=[one._replace(atoms=shown(one.atoms)) for one in search.witnesses])
            for search in outcome.searches
        ]
        self.models = [one.atoms for search in self.searches for one in search.answers() if options.quiet < 2]
        for last in outcome.searches[-1:]:
            if last.satisfiable:
                self.status = "optimum" if last.optimal else "satisfiable"
            elif last.satisfiable is not None and outcome.finished:
                self.status, self.costs = "unsatisfiable", []


def out_of_time(budget: Budget, outcome: Outcome) -> LimitError:
    error = budget.exceeded("time")
    if not outcome.costs or outcome.searches[-1].optimal:
        return error
    hint = f"take the best found with --accept-best (in Python, `Limits(accept_best=True)`), or {error.hint}"
    return LimitError(f"{error.message}, before an answer set was proved optimal", hint=hint)


def not_proved(costs: Sequence[Number]) -> Diagnostic:
    cost = " ".join(map(write_number, costs))
    message = f"the answer set is not proved optimal: the best found in the time costs {cost}"
    return Diagnostic(message, hint="more time may find a better one", severity="warning")


def beyond_bounds(options: SolverOptions) -> ConstraintError:
    return ConstraintError(f"no answer set costs at most {' '.join(options.bounds)}", hint="raise or drop the bounds")
