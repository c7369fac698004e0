"""The one answer set of a program that leaves nothing to search for, read from the grounder as text."""

from __future__ import annotations

import contextlib
import os
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from engine.language.closed import Compiled
from engine.solver import runs
from engine.solver.client import Budget, Solver

_SHOWN = re.compile(r"\n4 \d+ (.*) 0(?=\n)")
"""An output statement of aspif whose condition is empty."""
_UNSETTLED = re.compile(r"\n(?!1 0 1 \d+ 0 0\n|4 |0\n\Z|\Z)")
"""Any statement but a fact, an output and the end."""


def ground(solver: Solver, compiled: Compiled, budget: Budget, meanwhile: Callable[[], object]) -> runs.Outcome | None:
    """None if the grounder has left something to the solver, if only a violated constraint. The worker is stopped."""
    started = time.monotonic()
    try:
        descriptor, path = tempfile.mkstemp(prefix="tenet-", suffix=".aspif")
    except OSError:
        return None
    try:
        with os.fdopen(descriptor, encoding="utf-8", errors="replace", newline="\n") as file:
            solver.request("write_ground", (compiled.text, path), budget)
            meanwhile()
            reply = solver.reply(budget, compiled)
            solver.stop()
            text = file.read()
    finally:
        with contextlib.suppress(OSError):
            Path(path).unlink()
    if reply["misfits"]:
        return None
    warnings, atoms = runs.read_reply(reply, compiled), _SHOWN.findall(text, max(0, text.find("\n4 ")))
    if not text.endswith("\n0\n") or len(atoms) != text.count("\n4 ") or _UNSETTLED.search(text):
        return None
    now = time.monotonic()
    only = runs.SolveCall([runs.Witness(atoms, [], now, False)], 1, 0, True, True, True, started, now)
    return runs.Outcome([atoms], [], True, True, warnings, [], [only])
