"""Solve a closed program in the worker."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from engine.errors import Diagnostic, InputError
from engine.language.closed import Compiled
from engine.solver import messages
from engine.solver.client import Budget, Solver
from engine.terms.numbers import Number, read_number

Mode = Literal["auto", "cautious", "brave"]


class Outcome(NamedTuple):
    models: list[list[str]]
    """The shown atoms of each answer set; for cautious and brave, one list of the consequences."""
    costs: list[Number]
    finished: bool
    """False if time ran out, and the models are only the best so far."""
    exhausted: bool
    warnings: list[Diagnostic]
    timings: list[tuple[int, float]]
    """For each timed part, the atoms it added and the seconds it took."""


def read_reply(reply: dict[str, Any], compiled: Compiled) -> list[Diagnostic]:
    """Raise what went wrong while grounding, and return the warnings."""
    if reply["misfits"]:
        message = "these weights do not fit the solver's 32-bit integers, even at a common scale"
        hint = "round them to a coarser unit, with `&math.round` or integer division"
        raise InputError(message, compiled.sites[reply["misfits"][0]], hint)
    return messages.faults(reply["faults"], compiled) + messages.warnings(reply["messages"], compiled)


def solve(
    solver: Solver,
    compiled: Compiled,
    budget: Budget,
    *,
    models: int = 1,
    mode: Mode = "auto",
    keep: bool = False,
    timed_parts: Sequence[str] = (),
    meanwhile: Callable[[], object] | None = None,
) -> Outcome:
    solver.request("solve", (compiled.text, models, mode, keep, list(timed_parts)), budget)
    if meanwhile:
        meanwhile()
    reply = solver.reply(budget, compiled)
    warnings = read_reply(reply, compiled)
    solver.used += 100 + len(compiled.text) // 20 + sum(map(len, reply["models"]))
    costs = [read_number(cost) for cost in reply["costs"]]
    return Outcome(reply["models"], costs, reply["finished"], reply["exhausted"], warnings, reply["timings"])
