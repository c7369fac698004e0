"""What every command needs, whether typer or `quick` has read its options."""

from __future__ import annotations

import contextlib
import dataclasses
import math
import time
from collections.abc import Callable, Iterator, Sequence

from engine.cli import CLOSED_PIPE, output
from engine.errors import EngineError, InputError
from engine.limits import Limits
from engine.solver.client import Budget
from engine.terms.values import IDENTIFIER

_GRACE_SECONDS = 1
"""Time past `--timeout` in which the worker can still hand in its best answer set."""


def status_of(command: Callable[[], int | None]) -> int:
    """Run a command, and turn what may go wrong into a message and an exit status."""
    try:
        try:
            return command() or 0
        except EngineError as error:
            output.print_error(error)
            return error.exit_status
        except OSError as error:
            if error.filename is None:
                raise
            output.print_error(InputError(f"{error.filename}: {error.strerror}"))
            return InputError.exit_status
    except BrokenPipeError:
        return CLOSED_PIPE


@contextlib.contextmanager
def whole_run(limits: Limits, timeout: float | None) -> Iterator[Limits]:
    """Hold a block to `--timeout`. Print after it, since a slow reader of the output is no reason to stop."""
    if timeout is None or timeout == math.inf:
        yield limits
        return
    from engine.externals.deadline import Overdue, within

    limits = dataclasses.replace(limits, seconds=timeout, deadline=time.monotonic() + timeout)
    try:
        with within(timeout + _GRACE_SECONDS):
            yield limits
    except Overdue:
        raise Budget(limits).exceeded("time") from None


def read_constants(pairs: Sequence[str] | None) -> dict[str, str]:
    constants: dict[str, str] = {}
    for pair in pairs or ():
        name, _, value = (part.strip() for part in pair.partition("="))
        if not IDENTIFIER.fullmatch(name) or not value:
            raise InputError(f"`-c {pair}` sets no constant", hint="write NAME=VALUE with a lower-case name: -c n=5")
        if constants.setdefault(name, value) != value:
            raise InputError(f"the constant `{name}` is set twice", hint="keep one -c for it")
    return constants
