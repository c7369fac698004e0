"""Choose the answer set to believe: the former one if it is still as good as any, or else the nearest that is."""

from __future__ import annotations

import time
from typing import Any

from engine.solver.nearest import Former, Nearest
from engine.solver.oneshot import Run
from engine.solver.witnesses import Record, Task

_SPARE = 0.1
"""The share of the time that is left to the engine, for saving what was found."""
_FOR_NEAREST = 0.2
"""The share that the best answer set found leaves to the search for a nearer one."""


def choose(
    run: Run,
    task: Task,
    signatures: list[str],
    guessed: list[str],
    former: list[str] | None,
    unproved: bool,
    accept_best: bool,
    wanted: str | None,
) -> dict[str, Any]:
    """The models that the task asks for, with the chosen one first, and the fields of `runs.Choice`."""
    left = run.deadline - time.monotonic()
    spare = run.deadline - left * _SPARE
    content = spare - left * _FOR_NEAREST * (former is not None) if accept_best else None
    single: Task = {**task, "models": 1, "opt_mode": None, "consequences": False, "quiet": 0, "trace": False}
    past = None if former is None else Former(run.control, former, signatures, guessed)
    settings: Any = run.control.configuration.solve
    enum_mode, project = settings.enum_mode, settings.project
    settings.enum_mode, settings.project = "auto", "no"
    pins = past.assumptions() if past else None
    kept = None if pins is None else run.search({**single, "tuned": True}, pins)
    kept = kept if kept and kept.witnesses else None
    settings.enum_mode, settings.project = enum_mode, project

    assumed = [] if wanted is None else [past.literals[wanted]] if past and wanted in past.literals else [1, -1]
    start = None if assumed else kept
    plain = task["models"] in (None, 1) and task["opt_mode"] in (None, "opt") and not task["consequences"]
    if start and plain and (unproved or not start.costs):
        listed = start
        listed.optimal, listed.exhausted = 0, False
    else:
        listed = run.search(task, assumed, start, content)
    found = listed
    if task["consequences"] and listed.witnesses:
        settings.enum_mode = "auto"
        found = run.search(single if task["opt_mode"] in (None, "optN") else {**task, "consequences": False})
    if not found.witnesses and not (start and accept_best):
        return {"searches": [listed.plain()], "finished": found.finished}

    optimising = task["opt_mode"] in (None, "opt", "optN")
    if start and (not found.witnesses or (optimising and [*start.costs.values()] <= [*found.costs.values()])):
        best = Nearest(start.witnesses[-1]["atoms"], start.costs, True)
    else:
        best = Nearest(found.answers()[0 if optimising else -1]["atoms"], found.costs, False)
        if past and optimising and (found.finished or accept_best):
            settings.enum_mode, settings.project = "auto", "no"
            best = past.nearest(best.atoms, best.costs, run.levels, assumed, spare)
    costs = found.true_costs(best.costs)
    if optimising and found is listed and (project == "no" or len(listed.answers()) == 1):
        _put_first(listed, best.atoms, costs)
    choice = {
        "atoms": best.atoms,
        "costs": costs,
        "optimal": not run.levels or bool(found.optimal),
        "nearest": best.proved,
        "former_costs": kept and kept.witnesses[-1]["costs"],
    }
    return {"searches": [listed.plain()], "choice": choice, "finished": found.finished and listed.finished}


def _put_first(record: Record, atoms: list[str], costs: list[str]) -> None:
    """Among the answers, in place of the last if it is none of them."""
    if not record.witnesses:
        record.witnesses.append({"time": record.stopped, "provisional": True})
        record.number, record.satisfiable = 1, True
    answers, chosen = record.answers(), set(atoms)
    others = [witness["atoms"] for witness in answers if set(witness.get("atoms", atoms)) != chosen]
    for witness, listed in zip(answers, [atoms, *others], strict=False):
        witness.update(atoms=listed, costs=costs)
