"""A Control that grounds stratified rules stage by stage, and writes the atoms that it derives to a file, as text."""

from __future__ import annotations

import time

from clingo import BackendType

from engine.solver.functions import Functions
from engine.solver.oneshot import Rejected, new_control


class Stages:
    """Nothing is solved: with aspif in the solver's place, `solve` only ends a step and writes it out."""

    def __init__(self, path: str) -> None:
        self._messages: list[str] = []
        self._functions = Functions()
        self._control = new_control("#show.", self._messages)
        self._control.register_backend(BackendType.Aspif, path, replace=True)
        self._control.ground([("base", [])])
        self._count = 0

    def ground(self, text: str) -> tuple[list[str], float]:
        """Returns clingo's notes on undefined operations, and the processor time that it took."""
        started = time.thread_time()
        self._count += 1
        self._messages.clear()
        try:
            self._control.add(part := f"stage_{self._count}", [], text)
            self._control.ground([(part, [])], self._functions)
            self._control.solve()
        except RuntimeError as error:
            raise Rejected(self._messages or [str(error)]) from None
        # An aggregate passes over a weight that is no number, and the host's own folding does not report it either.
        return [message for message in self._messages if "tuple ignored" not in message], time.thread_time() - started
