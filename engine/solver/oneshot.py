"""Ground and solve a whole program in a fresh Control."""

from __future__ import annotations

import time
from typing import Any

from clingo import Control, Function, MessageCode, Model

from engine.solver.functions import Functions
from engine.solver.symbols import to_lines
from engine.terms.values import RESERVED

_MAX_PASSES = 20
_KEEP = Function(f"{RESERVED}keeping")


class Rejected(Exception):
    """clingo refused the program. The argument is its messages."""


def new_control(text: str, messages: list[str], options: tuple[str, ...] = ()) -> Control:
    def log(code: MessageCode, message: str) -> None:
        if code in (MessageCode.RuntimeError, MessageCode.OperationUndefined):
            messages.append(message)

    control = Control(["--warn=no-atom-undefined", "--warn=no-global-variable", *options], log, message_limit=200)
    try:
        control.add("base", [], text)
        control.ground([])
    except RuntimeError as error:
        raise Rejected(messages or [str(error)]) from None
    return control


class Run:
    """A grounded program. `reply` gathers what the engine is told of it."""

    def __init__(self, text: str, deadline: float, options: tuple[str, ...] = ()) -> None:
        self._deadline = deadline
        self._functions = functions = Functions()
        for _ in range(_MAX_PASSES):
            messages: list[str] = []
            functions.faults.clear()
            self.control = new_control(text, messages, options)
            try:
                self.ground("base")
            except Rejected:  # clasp notices some overflows itself.
                if not functions.scales.misfits():
                    raise
            misfits = functions.scales.misfits()
            if not misfits or not functions.scales.refit():
                break
        found = self.control.symbolic_atoms.by_signature(f"{RESERVED}fault", 2)
        faults = [
            (site.number, *(part.string for part in fault.arguments))
            for site, fault in (atom.symbol.arguments for atom in found)
        ]
        self.reply: dict[str, Any] = {
            "messages": messages,
            "faults": faults + functions.take_faults(),
            "misfits": misfits,
        }
        self.failed = bool(misfits) or any(fault[1] == "error" for fault in self.reply["faults"])

    def ground(self, part: str) -> None:
        try:
            self.control.ground([(part, [])], self._functions)
        except (RuntimeError, AttributeError) as error:
            raise Rejected([str(error)]) from None

    def search(self, models: int = 1, mode: str = "auto", assume: Any = ()) -> dict[str, Any]:
        """Up to `models` answer sets, all optimal. At the deadline, the best so far."""
        found: list[list[str]] = []
        best: list[list[str]] = []
        costs: list[str] = []

        def take(model: Model) -> None:
            atoms = to_lines(list(model.symbols(shown=True)))
            costs[:] = map(self._functions.scales.true_cost, model.priority, model.cost)
            best[:] = [atoms]
            if mode == "auto" and (model.optimality_proven or not costs):
                found.append(atoms)

        configuration: Any = self.control.configuration.solve
        configuration.enum_mode = mode
        configuration.opt_mode = "opt" if models == 1 else "optN"
        configuration.models = -1 if models == 1 else models
        try:
            with self.control.solve(assume, on_model=take, async_=True) as handle:
                finished = handle.wait(max(0, self._deadline - time.monotonic()))
                if not finished:
                    handle.cancel()
                exhausted = handle.get().exhausted and finished
        except RuntimeError as error:
            raise Rejected([str(error)]) from None
        return {"models": found or best, "costs": costs, "finished": finished, "exhausted": exhausted}


def solve(text: str, deadline: float, models: int, mode: str, keep: bool, timed_parts: list[str]) -> dict[str, Any]:
    """With `keep`, the program can pin its former answer set, which is preferred while it is stable and optimal."""
    run = Run(text, deadline)
    if run.failed:
        return run.reply
    kept = run.search(assume=[(_KEEP, True)]) if keep else None
    if kept and kept["models"] and not kept["costs"] and models == 1:
        result = {**kept, "exhausted": False}
    else:
        result = run.search(models, mode, [(_KEEP, False)] * keep)
        if kept and kept["models"] and kept["costs"] == result["costs"]:
            former = kept["models"][0]
            others = [atoms for atoms in result["models"] if set(atoms) != set(former)]
            result["models"] = [former, *others][: models or None]
    timings = []
    for part in timed_parts:
        before, started = len(run.control.symbolic_atoms), time.perf_counter()
        run.ground(part)
        timings.append((len(run.control.symbolic_atoms) - before, time.perf_counter() - started))
    return {**run.reply, **result, "timings": timings}


def check(text: str, deadline: float) -> None:
    """Have clingo read a program without grounding it."""
    new_control(text, [])
