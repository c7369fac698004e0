"""For an atom that was not chosen: what it would cost to have it, and what would have to move."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from engine.errors import EngineError
from engine.explain.explanation import Explanation
from engine.history.workspace import Workspace
from engine.solver.client import Budget
from engine.terms.numbers import Number, write_number
from engine.terms.values import sorted_atoms

_SECONDS = 5
"""Unless the graph's own limit is lower."""
_MOST_MOVES = 20
"""Shown as steps. `details` has them all."""


def _written(costs: Sequence[Number]) -> list[str]:
    return list(map(write_number, costs))


def add_alternative(workspace: Workspace, root: Explanation) -> None:
    """Add to the why-not of an atom that some answer set has the best such one, and of those the nearest."""
    beliefs, limits = workspace.beliefs, workspace.limits
    believed = set(beliefs.choice())
    budget = Budget(dataclasses.replace(limits, seconds=min(limits.seconds, _SECONDS)))
    try:
        found = beliefs.search.alternative(budget, believed, root.text)
    except EngineError:
        found = None
    if not found:
        root.children.append(Explanation("note", "the search for the best answer set that has it reached a limit"))
        return
    removed, added = sorted_atoms(believed - set(found.atoms)), sorted_atoms(set(found.atoms) - believed)
    costs, former = _written(found.costs), _written(found.former_costs or ())
    said = []
    if costs:
        price = f"{' '.join(costs)} as now" if costs == former else f"{' '.join(costs)} in place of {' '.join(former)}"
        said.append(f"would cost {price}" + ("" if found.optimal else " (the least found in the time)"))
    moves = [("would go", atom) for atom in removed] + [("would come", atom) for atom in added]
    said.append(f"would change {len(moves)} belief{'s' * (len(moves) != 1)}" + " (perhaps fewer)" * (not found.nearest))
    step = Explanation("note", "having it", ", and ".join(said))
    step.details = {
        "costs": costs,
        "believed_costs": former,
        "optimal": found.optimal,
        "nearest": found.nearest,
        "removed": list(map(str, removed)),
        "added": list(map(str, added)),
    }
    step.children = [Explanation("note", str(atom), note) for note, atom in moves[:_MOST_MOVES]]
    if len(moves) > _MOST_MOVES:
        step.children.append(Explanation("note", f"and {len(moves) - _MOST_MOVES} more"))
    root.children.append(step)
