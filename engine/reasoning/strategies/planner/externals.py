"""The externals of the planner pack, which its manifest names."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from engine.reasoning.strategies.planner.formulas import formula_in_words
from engine.reasoning.strategies.planner.pieces import written_formula, written_plan
from engine.reasoning.strategies.planner.states import in_words
from engine.reasoning.strategies.planner.steps import written_steps
from engine.terms.values import Atom

if TYPE_CHECKING:
    from engine.graph import Graph


def _words(term: Any) -> str:
    """A formula, or the reason why a piece has failed, as people read it."""
    is_formula = isinstance(term, Atom) and term.name in ("apply", "name", "number")
    return formula_in_words(term) if is_formula else in_words(term)


def register(graph: Graph) -> None:
    graph.external(name="planner.plan")(written_plan)
    graph.external(name="planner.steps")(written_steps)
    graph.external(name="planner.formula")(written_formula)
    graph.external(name="planner.words")(_words)
