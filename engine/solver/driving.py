"""Have the worker solve a program step by step, or as its scripts direct."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from engine.errors import EngineError, InputError, Location
from engine.language import syntax as s
from engine.language.closed import Compiled
from engine.solver import messages, runs
from engine.solver.client import Budget, Solver
from engine.terms.values import RESERVED

_ERROR = re.compile(r"(<block>:(\d+):[\d:-]+: )?.*?\berror: ")


class Driven(NamedTuple):
    outcome: runs.Outcome
    has_main: bool
    printed: str
    error: EngineError | None
    """What a script raised."""


def drive(
    solver: Solver,
    compiled: Compiled,
    budget: Budget,
    task: dict[str, Any],
    steps: dict[str, Any] | None,
    scripts: Sequence[Location],
) -> Driven:
    """A script may leave anything behind in the worker, so the caller stops it afterwards."""
    codes = [(script.file, "\n" * (script.line - 1) + script.text) for script in scripts]
    reply = solver.call("drive", (compiled.text, task, steps, codes), budget, compiled)
    failure = reply["failure"] and _failure(reply["failure"], reply["messages"], compiled, scripts)
    reply["messages"] = [message for message in reply["messages"] if not _ERROR.match(message)]
    return Driven(runs.read_outcome(reply, compiled), reply["main"], reply["printed"], failure)


def _failure(failure: dict[str, Any], said: list[str], compiled: Compiled, scripts: Sequence[Location]) -> InputError:
    message = failure["message"]
    if message.startswith("RuntimeError") and (error := next(filter(None, map(_ERROR.match, reversed(said))), None)):
        if error[1] and int(error[2]) <= len(compiled.lines):
            return messages.rejection([error.string], compiled)
        message += f" ({' '.join(error.string.removeprefix(error[1] or '').split())})"
    calls = (call.at for call in s.find(s.Builtin, *compiled.lines) if call.name == f"{RESERVED}{failure['function']}")
    source = next((script.source for script in scripts if script.file == failure["file"]), None)
    line = None
    if source and failure["line"] <= len(lines := source.text.split("\n")):
        end = sum(len(one) + 1 for one in lines[: failure["line"]]) - 1
        line = Location(source, end - len(lines[failure["line"] - 1].lstrip()), end)
    if failure["in_function"] or not failure["function"]:
        return InputError(f"the script failed: {message}", line)
    return InputError(message, next(calls, line))
