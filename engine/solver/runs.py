"""Solve a closed program in the worker."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from engine.errors import Diagnostic, InputError
from engine.language.closed import Compiled
from engine.language.directives import is_action
from engine.solver import messages
from engine.solver.client import Budget, Solver
from engine.solver.options import SolverOptions
from engine.terms.numbers import Number, read_number

Mode = Literal["auto", "cautious", "brave"]


class Witness(NamedTuple):
    atoms: list[str]
    costs: list[Number]
    time: float
    """By `time.monotonic()`."""
    provisional: bool
    """Whether it was found on the way to an optimum, or to the consequences."""


class SolveCall(NamedTuple):
    """What one search found. A program that is solved step by step has several."""

    witnesses: list[Witness]
    number: int
    """How many models it found, kept or not."""
    optimal: int
    """How many of them are proved to be optimal."""
    satisfiable: bool | None
    exhausted: bool
    finished: bool
    started: float
    stopped: float

    def answers(self) -> list[Witness]:
        return [witness for witness in self.witnesses if not witness.provisional] or self.witnesses[-1:]


class Choosing(NamedTuple):
    """Asks for one answer set to believe."""

    signatures: list[str]
    """Those of the atoms that make up an answer set."""
    guessed: list[str]
    """Those of the atoms that count in its distance from the former one."""
    former: list[str] | None
    unproved: bool
    """Whether to take the former one if it is stable, optimal or not."""
    accept_best: bool
    wanted: str | None
    """An atom that it must have."""


class Choice(NamedTuple):
    atoms: list[str]
    costs: list[Number]
    optimal: bool
    """Whether it is proved that no answer set costs less."""
    nearest: bool
    """Whether it is proved that no answer set of that cost is nearer to the former one."""
    former_costs: list[Number] | None
    """None if the former one is not stable."""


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
    searches: Sequence[SolveCall] = ()
    choice: Choice | None = None


def read_reply(reply: dict[str, Any], compiled: Compiled) -> list[Diagnostic]:
    """Raise what went wrong while grounding, and return the warnings."""
    if reply["misfits"]:
        message = "these weights do not fit the solver's 32-bit integers, even at a common scale"
        hint = "round them to a coarser unit, with `&math.round` or integer division"
        raise InputError(message, compiled.sites[reply["misfits"][0]], hint)
    return messages.faults(reply["faults"], compiled) + messages.warnings(reply["messages"], compiled)


def _numbers(texts: list[str]) -> list[Number]:
    return list(map(read_number, texts))


def read_outcome(reply: dict[str, Any], compiled: Compiled) -> Outcome:
    warnings, searches = read_reply(reply, compiled), []
    for search in reply["searches"]:
        witnesses = [Witness(**one | {"costs": _numbers(one["costs"])}) for one in search["witnesses"]]
        searches.append(SolveCall(**search | {"witnesses": witnesses}))
    choice = None
    if found := reply.get("choice"):
        former = None if found["former_costs"] is None else _numbers(found["former_costs"])
        choice = Choice(**found | {"costs": _numbers(found["costs"]), "former_costs": former})
    answers = [witness for search in searches for witness in search.answers()]
    return Outcome(
        [witness.atoms for witness in answers],
        answers[-1].costs if answers else [],
        reply["finished"],
        any(search.exhausted for search in searches[-1:]),
        warnings,
        reply.get("timings", []),
        searches,
        choice,
    )


def task_for(compiled: Compiled, options: SolverOptions, models: int | None) -> dict[str, Any]:
    return options.task(models, any(is_action(origin, "#heuristic") for origin in compiled.lines))


def solve(
    solver: Solver,
    compiled: Compiled,
    budget: Budget,
    *,
    models: int | None = 1,
    mode: Mode = "auto",
    options: SolverOptions | None = None,
    choosing: Choosing | None = None,
    timed_parts: Sequence[str] = (),
    meanwhile: Callable[[], object] | None = None,
) -> Outcome:
    """`mode` is short for options that name nothing but that `enum_mode`."""
    task = task_for(compiled, options or SolverOptions(enum_mode=mode), models)
    solver.request("solve", (compiled.text, task, choosing and choosing._asdict(), list(timed_parts)), budget)
    if meanwhile:
        meanwhile()
    outcome = read_outcome(solver.reply(budget, compiled), compiled)
    solver.used += 100 + len(compiled.text) // 20 + sum(map(len, outcome.models))
    return outcome
