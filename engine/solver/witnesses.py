"""Ask clasp for answer sets, and keep what one call finds as plain values."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any, TypedDict

from clingo import Control, Model, ModelType, SolveResult

from engine.solver.scales import Scales
from engine.solver.symbols import to_lines


class Task(TypedDict):
    """What `SolverOptions.task` gives."""

    arguments: list[str]
    models: int | None
    opt_mode: str | None
    bounds: list[str]
    consequences: bool
    tuned: bool
    """Whether the user has said how to optimise."""
    quiet: int
    trace: bool


class Objective:
    """An observer that notes the ground costs: by priority, each literal with its weight."""

    def __init__(self) -> None:
        self.levels: dict[int, list[tuple[int, int]]] = {}

    def minimize(self, priority: int, literals: Sequence[tuple[int, int]]) -> None:
        self.levels.setdefault(priority, []).extend(literals)


def configure(control: Control, task: Task, bounds: Sequence[int] = ()) -> None:
    """With no mode named, only optimal answer sets count, and consequences are those of the optimal ones."""
    mode, models = task["opt_mode"], task["models"]
    if task["consequences"]:
        mode, models = mode or "optN", 0
    elif mode is None:
        mode, models = ("opt", None) if models in (None, 1) else ("optN", models)
    settings: Any = control.configuration.solve
    settings.opt_mode = ",".join(map(str, [mode, *bounds]))
    settings.models = -1 if models is None else models


class Record:
    """One call of `solve`. A model is provisional if a better one, or truer consequences, may follow it."""

    def __init__(self, control: Control, scales: Scales, task: Task) -> None:
        settings: Any = control.configuration.solve
        self._optimising = settings.opt_mode.startswith("opt")
        self._scales, self._task = scales, task
        self.witnesses: list[dict[str, Any]] = []
        self.costs: dict[int, int] = {}
        """Of the last model, by priority from the highest down, and as clasp has them."""
        self.number = self.optimal = 0
        self.satisfiable: bool | None = None
        self.exhausted = self.finished = False
        self.started = self.stopped = time.monotonic()

    def take(self, model: Model) -> None:
        self.costs = dict(zip(model.priority, cost, strict=True)) if (cost := model.cost) else {}
        self.number += 1
        self.optimal += (proven := model.optimality_proven)
        if self.witnesses and (self._task["quiet"] or (self.witnesses[-1]["provisional"] and not self._task["trace"])):
            self.witnesses.pop()
        self.witnesses.append(
            {
                "atoms": to_lines(model.symbols(shown=True, theory=True)),
                "costs": self.true_costs(self.costs),
                "time": time.monotonic(),
                "provisional": bool(cost and self._optimising and not proven) or model.type != ModelType.StableModel,
            }
        )

    def true_costs(self, costs: dict[int, int]) -> list[str]:
        return [self._scales.true_cost(priority, cost) for priority, cost in costs.items()]

    def close(self, result: SolveResult) -> None:
        self.satisfiable, self.stopped = result.satisfiable, time.monotonic()
        self.finished = not result.interrupted
        self.exhausted = result.exhausted and self.finished
        if self.exhausted and self.costs and self._optimising:
            self.optimal = max(self.optimal, 1)

    def answers(self) -> list[dict[str, Any]]:
        return [witness for witness in self.witnesses if not witness["provisional"]] or self.witnesses[-1:]

    def plain(self) -> dict[str, Any]:
        names = ("witnesses", "number", "optimal", "satisfiable", "exhausted", "finished", "started", "stopped")
        return {name: getattr(self, name) for name in names}
