"""The one answer set of a program that leaves nothing to search for, read from the grounder as text."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Callable

from engine.language.closed import Compiled
from engine.solver import runs
from engine.solver.aspif import Dump, facts_shown
from engine.solver.client import Budget, Solver

_UNSETTLED = re.compile(r"\n(?!1 0 1 \d+ 0 0\n|4 |0\n\Z|\Z)")
"""Any statement but a fact, an output and the end."""


def ground(solver: Solver, compiled: Compiled, budget: Budget, meanwhile: Callable[[], object]) -> runs.Outcome | None:
    """None if the grounder has left something to the solver, if only a violated constraint. The worker is stopped."""
    started = time.monotonic()
    try:
        dump = Dump()
    except OSError:
        return None
    with contextlib.closing(dump):
        solver.request("write_ground", (compiled.text, dump.path), budget)
        meanwhile()
        reply = solver.reply(budget, compiled)
        solver.stop()
        text = "".join([piece[1:] for piece in dump.pieces()])
    if reply["misfits"]:
        return None
    warnings, atoms = runs.read_reply(reply, compiled), facts_shown(text)
    if not text.endswith("\n0\n") or atoms is None or _UNSETTLED.search(text):
        return None
    now = time.monotonic()
    only = runs.SolveCall([runs.Witness(atoms, [], now, False)], 1, 0, True, True, True, started, now)
    return runs.Outcome([atoms], [], True, True, warnings, [], [only])
