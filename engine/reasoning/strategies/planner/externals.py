"""The externals of the planner pack, which its manifest names."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine.reasoning.strategies.planner.pieces import written_formula, written_plan
from engine.reasoning.strategies.planner.steps import written_steps

if TYPE_CHECKING:
    from engine.graph import Graph


def register(graph: Graph) -> None:
    graph.external(name="planner.plan")(written_plan)
    graph.external(name="planner.steps")(written_steps)
    graph.external(name="planner.formula")(written_formula)
