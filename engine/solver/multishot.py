"""Ground and solve a program in several calls, as incmode or the `main` of its script directs."""

from __future__ import annotations

import contextlib
import itertools
import re
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from clingo import Control, Function, Model, Number, SolveResult, Symbol

from engine.solver.functions import Functions
from engine.solver.oneshot import MAX_PASSES, Rejected, has_failed, report, start
from engine.solver.scripts import Scripts
from engine.solver.witnesses import Objective, Record, Task, configure
from engine.terms.values import RESERVED, STRING

_CALL = rf"{STRING}|@(?!{RESERVED})([a-z]\w*)\("
"""Finds the compiler's own functions. Those of a script have the reserved prefix."""


class _Stopped(BaseException):
    """Ends `main`. It is no Exception, so that a script's own handlers let it pass."""


class _Driven(Control):
    """A Control that calls Tenet's functions while it grounds, records what it solves, and keeps to the deadline."""

    def prepare(self, text: str, functions: Functions, scripts: Scripts, task: Task, messages: list[str]) -> None:
        self.records: list[Record] = []
        self.late = False
        self._functions, self._scripts, self._task, self._messages = functions, scripts, task, messages
        self._own = {name: own for name in re.findall(_CALL, text) if name and (own := getattr(functions, name, None))}
        self._padding = "\n" * text.count("\n")
        self._objective = Objective()
        if task["bounds"]:
            self.register_observer(self._objective)  # type: ignore[arg-type]
        configure(self, task)

    def stop(self) -> None:
        self.late = True
        self.interrupt()

    def _add2(self, name: str, parameters: Sequence[str], program: str) -> None:
        """Both forms of `add` end here. Messages about added text get lines that the program does not have."""
        super()._add2(name, parameters, getattr(self, "_padding", "") + program)

    def ground(self, parts: Sequence[tuple[str, Sequence[Symbol]]] = (("base", ()),), context: Any = None) -> None:
        if self.late:
            raise _Stopped
        try:
            super().ground(parts, self._scripts.context(self._own, context))
        except RuntimeError:  # clasp notices some overflows itself.
            if not self._functions.scales.misfits():
                raise
        if self._own and has_failed(report(self, self._functions, self._messages)):
            raise _Stopped

    def solve(
        self,
        assumptions: Any = (),
        on_model: Callable[[Model], bool | None] | None = None,
        on_unsat: Any = None,
        on_statistics: Any = None,
        on_finish: Callable[[SolveResult], None] | None = None,
        *others: Any,
        **options: Any,
    ) -> Any:
        if self.late:
            raise _Stopped
        scales = self._functions.scales
        if self._task["bounds"]:
            configure(self, self._task, scales.bounds(self._task["bounds"], self._objective.levels))
        self.records.append(record := Record(self, scales, self._task))

        def take(model: Model) -> bool | None:
            go_on = on_model(model) if on_model else None
            record.take(model)  # Second, since the script may extend the model.
            return go_on

        def close(result: SolveResult) -> None:
            record.close(result)
            if on_finish:
                on_finish(result)

        return super().solve(assumptions, take, on_unsat, on_statistics, close, *others, **options)


def _once(control: Control) -> None:
    control.ground([("base", [])])
    control.solve()


def _by_steps(control: Control, imin: int, imax: int | None, istop: str) -> None:
    """`query(t)` holds for the last step alone."""
    for step in itertools.count() if imax is None else range(imax):
        now = [Number(step)]
        if step:
            control.release_external(Function("query", [Number(step - 1)]))
            control.cleanup()
        control.ground([("check", now), ("step", now) if step else ("base", [])])
        control.assign_external(Function("query", now), True)
        result = control.solve()
        if step + 1 >= imin and istop == {True: "SAT", False: "UNSAT", None: "UNKNOWN"}[result.satisfiable]:
            return


def drive(
    text: str, deadline: float, task: Task, steps: dict[str, Any] | None, codes: list[tuple[str, str]]
) -> dict[str, Any]:
    """`codes` has the file and the code of each script. As in clingo, their `main` comes before `steps`."""
    functions, scripts, messages = Functions(), Scripts(codes), list[str]()
    reply: dict[str, Any] = {"messages": messages, "faults": [], "misfits": [], "searches": [], "finished": True}
    control = None
    with scripts.running(deadline):
        scripts.define()
        if scripts.main:
            task = {**task, "opt_mode": task["opt_mode"] or "opt"}
        main = scripts.main or (_once if steps is None else lambda control: _by_steps(control, **steps))
        # Weights that do not fit are found while grounding. Starting again is for a run that has no effects.
        for _ in range(0 if scripts.failure else 1 if scripts.main else MAX_PASSES):
            messages.clear()
            functions.faults.clear()
            control = start(_Driven, text, messages, task["arguments"] + ["--single-shot"] * (main is _once))
            control.prepare(text, functions, scripts, task, messages)
            timer = threading.Timer(min(deadline - time.monotonic(), threading.TIMEOUT_MAX), control.stop)
            timer.start()
            try:
                with contextlib.suppress(_Stopped):
                    scripts.call(main, control)
            finally:
                timer.cancel()
            reply |= report(control, functions, messages)
            if not reply["misfits"] or not functions.scales.refit():
                break
    if control:
        reply |= {"searches": [record.plain() for record in control.records], "finished": not control.late}
    if scripts.failure and not codes:
        raise Rejected([message for message in messages if "error: " in message] or [scripts.failure["message"]])
    return {**reply, "main": bool(scripts.main), "printed": scripts.printed, "failure": scripts.failure}
