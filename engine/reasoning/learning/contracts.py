"""What the rules say of each method, as Python values and in words."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from engine.reasoning.learning.procedures import write_formula
from engine.terms.numbers import Number
from engine.terms.values import Atom, write_prose

if TYPE_CHECKING:
    from engine.graph import Graph

_WORDS = {
    "should_be": "it should be {}",
    "wrong": "{} was rejected",
    "failed": "{} failed a postcondition",
    "lost": "{} was withdrawn",
    "policy_changed": "the policy has changed",
    "narrowed": "its method was narrowed",
    "retired": "its method was retired",
    "unsupported": "its method has lost its supports",
}


@dataclass(frozen=True)
class Method:
    """A step that has recurred, with its contract and its record."""

    policy: str
    writes: str
    formula: str
    reads: tuple[str, ...]
    kinds: tuple[str, ...]
    """Its precondition: the kinds of case that it covers, and the `bounds`."""
    bounds: dict[str, tuple[Number, Number]]
    """The range that each read must lie in, once a failure has confined it."""
    ensures: tuple[str, ...]
    """Its postconditions, beside agreeing with what is observed."""
    status: Literal["standing", "narrowed", "retired"]
    supports: tuple[str, ...]
    blame: tuple[str, ...]
    feeds: tuple[str, ...]
    """The methods that can take what it writes, as `name = formula`."""

    def __str__(self) -> str:
        bounds = [f"{write_prose(low)} <= {name} <= {write_prose(high)}" for name, (low, high) in self.bounds.items()]
        scope = f" for {', '.join([*self.kinds, *bounds])}" * bool(self.kinds)
        return f"{self.writes} = {self.formula}: {self.status}{scope}"


def in_words(reason: Any) -> str:
    """A failed postcondition, or the reason for a withdrawal."""
    if not isinstance(reason, Atom):
        return _WORDS[reason]
    if reason.name == "ensures":
        return f"it must be {reason.args[0]} {write_formula(reason.args[1])}"
    return _WORDS[reason.name].format(*map(write_prose, reason.args))


def read_methods(graph: Graph) -> list[Method]:
    def by_method(pattern: str) -> dict[Atom, list[dict[str, Any]]]:
        groups = defaultdict(list)
        for row in graph.query(pattern):
            groups[row["M"]].append(row)
        return groups

    reads, kinds, supports, feeds = (
        by_method(f"method_{name}(M, X)") for name in ("reads", "covers", "support", "fits")
    )
    bounds, blame = by_method("method_bound(M, X, Low, High)"), by_method("method_blamed(M, X, Why)")
    ensures = by_method("method_status(M, _), M = method(P, N, _), case_postcondition(P, N, Op, F)")
    return [
        Method(
            policy=str(method.args[0]),
            writes=str(method.args[1]),
            formula=write_formula(method.args[2]),
            reads=tuple(str(row["X"]) for row in reads[method]),
            kinds=tuple(str(row["X"]) for row in kinds[method]),
            bounds={str(row["X"]): (row["Low"], row["High"]) for row in bounds[method]},
            ensures=tuple(f"{row['N']} {row['Op']} {write_formula(row['F'])}" for row in ensures[method]),
            status=rows[0]["Status"],
            supports=tuple(str(row["X"]) for row in supports[method]),
            blame=tuple(f"in {row['X']}, {in_words(row['Why'])}" for row in blame[method]),
            feeds=tuple(f"{row['X'].args[1]} = {write_formula(row['X'].args[2])}" for row in feeds[method]),
        )
        for method, rows in by_method("method_status(M, Status)").items()
    ]
