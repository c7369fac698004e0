"""Ground and solve a whole program in a fresh Control."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import Any, TypeVar

from clingo import BackendType, Control, MessageCode

from engine.solver.functions import Functions
from engine.solver.witnesses import Objective, Record, Task, configure
from engine.terms.values import RESERVED

C = TypeVar("C", bound=Control)

MAX_PASSES = 20
_CONFLICTS = 30_000
"""What each strategy of optimisation gets, before descent has the rest of the time."""


class Rejected(Exception):
    """clingo refused the program. The argument is its messages."""


def new_control(text: str, messages: list[str], options: Sequence[str] = ()) -> Control:
    """With the program read and checked."""
    control = start(Control, text, messages, options)
    try:
        control.ground([])
    except RuntimeError as error:
        raise Rejected(messages or [str(error)]) from None
    return control


def start(kind: type[C], text: str, messages: list[str], options: Sequence[str]) -> C:
    def log(code: MessageCode, message: str) -> None:
        if code in (MessageCode.RuntimeError, MessageCode.OperationUndefined):
            messages.append(message)

    try:
        control = kind(["--warn=no-atom-undefined", "--warn=no-global-variable", *options], log, message_limit=200)
        control.add("base", [], text)
    except RuntimeError as error:
        raise Rejected(messages or [str(error)]) from None
    return control


def report(control: Control, functions: Functions, messages: list[str]) -> dict[str, Any]:
    """What the engine is told of the grounding so far."""
    found = control.symbolic_atoms.by_signature(f"{RESERVED}fault", 2)
    faults = [
        (site.number, *(part.string for part in fault.arguments))
        for site, fault in (atom.symbol.arguments for atom in found)
    ]
    faults += [(*where, *what) for where, what in functions.faults.items()]
    return {"messages": messages, "faults": faults, "misfits": functions.scales.misfits()}


def has_failed(reply: dict[str, Any]) -> bool:
    return bool(reply["misfits"]) or any(fault[1] == "error" for fault in reply["faults"])


class Run:
    """A grounded program. `reply` gathers what the engine is told of it."""

    def __init__(self, text: str, deadline: float, options: Sequence[str] = ()) -> None:
        self.deadline = deadline
        self._functions = functions = Functions()
        for _ in range(MAX_PASSES):
            messages: list[str] = []
            functions.faults.clear()
            self.control = new_control(text, messages, options)
            objective = Objective()
            if ":~" in text:
                self.control.register_observer(objective)  # type: ignore[arg-type]
            try:
                self.ground("base")
            except Rejected:  # clasp notices some overflows itself.
                if not functions.scales.misfits():
                    raise
            self.reply = report(self.control, functions, messages)
            if not self.reply["misfits"] or not functions.scales.refit():
                break
        self.levels, objective.levels = objective.levels, {}
        """The program's own costs, without those that are added later."""
        self.failed = has_failed(self.reply)

    def ground(self, part: str) -> None:
        try:
            self.control.ground([(part, [])], self._functions)
        except (RuntimeError, AttributeError) as error:
            raise Rejected([str(error)]) from None

    def search(
        self, task: Task, assumed: Sequence[int] = (), known: Record | None = None, content: float | None = None
    ) -> Record:
        """What the task asks for, or at the deadline the best so far. From the time `content` on, any model will do.

        `known` has found a model already, so none that costs more is of interest.
        """
        scales, control = self._functions.scales, self.control
        bounds = scales.bounds(task["bounds"], self.levels)
        configure(control, task, bounds)
        record = Record(control, scales, task)
        if task["tuned"] or task["consequences"] or task["models"] not in (None, 1) or not self.levels:
            self._call(record, task, assumed, content)
            return record
        # Some optima are proved at once by cores and never by descent, and others the other way round.
        configuration: Any = control.configuration
        if known:
            record.witnesses, record.costs, record.number = [*known.witnesses], known.costs, 1
        for strategy, limit in (("bb", _CONFLICTS), ("usc", _CONFLICTS), ("bb", "umax")):
            configuration.solver.opt_strategy, configuration.solve.solve_limit = strategy, limit
            better = [cost - (priority == min(record.costs)) for priority, cost in record.costs.items()]
            configure(control, task, better)
            self._call(record, task, assumed, content)
            record.satisfiable = True if record.witnesses else record.satisfiable
            if record.exhausted or not record.finished:
                break
        configuration.solver.opt_strategy, configuration.solve.solve_limit = "bb", "umax"
        return record

    def _call(self, record: Record, task: Task, assumed: Sequence[int], content: float | None) -> None:
        counting = bool(task["quiet"]) and content is None
        try:
            with self.control.solve(assumed, on_model=None if counting else record.take, async_=True) as handle:
                until = self.deadline if content is None else content
                while not handle.wait(max(0, until - time.monotonic())):
                    if record.witnesses or until >= self.deadline:
                        handle.cancel()
                    until = min(self.deadline, time.monotonic() + 0.05)
                result, number = handle.get(), record.number
                if counting and result.satisfiable and (model := handle.last()):
                    record.take(model)
        except RuntimeError as error:
            raise Rejected([str(error)]) from None
        if counting:
            counts = self.control.statistics["summary"]["models"]
            record.number, record.optimal = number + int(counts["enumerated"]), int(counts["optimal"])
        record.close(result)


def solve(text: str, deadline: float, task: Task, choosing: dict[str, Any] | None, parts: list[str]) -> dict[str, Any]:
    """`choosing` has the fields of `runs.Choosing`. The `parts` are grounded last, only to be measured."""
    once = choosing is None and not parts and (task["tuned"] or ":~" not in text)
    run = Run(text, deadline, task["arguments"] + ["--single-shot"] * once)
    if run.failed:
        return run.reply
    if choosing is None:
        record = run.search(task)
        found = {"searches": [record.plain()], "finished": record.finished}
    else:
        from engine.solver.choosing import choose

        found = choose(run, task, **choosing)
    _free_later(run.control)
    timings = []
    for part in parts:
        before, started = len(run.control.symbolic_atoms), time.perf_counter()
        run.ground(part)
        timings.append((len(run.control.symbolic_atoms) - before, time.perf_counter() - started))
    return {**run.reply, **found, "timings": timings}


def write_ground(text: str, deadline: float, path: str) -> dict[str, Any]:
    """Ground into a file of aspif. With that in the solver's place, `solve` only ends the step and writes it out."""
    functions, messages = Functions(), list[str]()
    control = start(Control, text, messages, ())
    control.register_backend(BackendType.Aspif, path, replace=True)
    try:
        control.ground([("base", [])], functions)
        control.solve()
    except (RuntimeError, AttributeError) as error:
        if not functions.scales.misfits():
            raise Rejected([message for message in messages if "error: " in message] or [str(error)]) from None
    _free_later(control)
    return report(control, functions, messages)


def _free_later(control: Control) -> None:
    """Freeing a large Control is slow. In a cycle it waits for the collection that follows the reply."""
    cycle: list[object] = [control]
    cycle.append(cycle)


def drive(*args: Any) -> dict[str, Any]:
    from engine.solver import multishot

    return multishot.drive(*args)


def check(text: str, deadline: float) -> None:
    """Have clingo read a program without grounding it."""
    new_control(text, [])
