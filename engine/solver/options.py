"""clingo's options for a search."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from engine.errors import InputError

_OPT_MODES = {mode.lower(): mode for mode in ("opt", "optN", "enum", "ignore")}
_BOUND = re.compile(r"-?[0-9]{1,40}(\.[0-9]{1,40})?")
_FLAGS = {
    "opt_strategy": "--opt-strategy",
    "enum_mode": "--enum-mode",
    "project": "--project",
    "heuristic": "--heuristic",
    "configuration": "--configuration",
    "threads": "--parallel-mode",
}


@dataclass(frozen=True, kw_only=True)
class SolverOptions:
    """Each takes what clingo's option of that name takes. None leaves the choice to Tenet."""

    opt_mode: str | None = None
    """`opt`, `optN`, `enum` or `ignore`, perhaps with bounds: `enum,10,2.5`. By default, optimal answer sets alone."""
    opt_strategy: str | None = None
    enum_mode: str | None = None
    """With `brave` or `cautious`, the one model listed holds the consequences."""
    project: str | bool | None = None
    """True is `auto`: onto the atoms of `#project` if there is one, or else onto what is shown."""
    heuristic: str | None = None
    """By default `Domain` if the program has a `#heuristic`."""
    configuration: str | None = None
    threads: int | str | None = None
    quiet: int = 0
    """1 lists only the last answer set, and 2 none. They are counted all the same."""
    trace: bool = False
    """Also keep the models on the way to an optimum or to the consequences, in `Solution.searches`."""

    def __post_init__(self) -> None:
        mode, *bounds = (self.opt_mode or "opt").split(",")
        if mode.lower() not in _OPT_MODES or not all(map(_BOUND.fullmatch, bounds)):
            hint = "write opt, optN, enum or ignore; bounds on the costs may follow, as in enum,10"
            raise InputError(f"`{self.opt_mode}` is no mode of optimisation", hint=hint)
        if self.quiet not in (0, 1, 2):
            raise InputError(f"`{self.quiet}` is no level of quiet", hint="0 lists all answer sets, 1 the last, 2 none")

    @property
    def mode(self) -> str | None:
        """`opt_mode` without its bounds."""
        return self.opt_mode and _OPT_MODES[self.opt_mode.partition(",")[0].lower()]

    @property
    def bounds(self) -> list[str]:
        return (self.opt_mode or "").split(",")[1:]

    @property
    def consequences(self) -> str | None:
        """`brave` or `cautious`, if that is what is asked for."""
        mode = (self.enum_mode or "").lower()
        return mode if mode in ("brave", "cautious") else None

    @property
    def projection(self) -> str | None:
        """`auto`, `show` or `project`, if answer sets are projected."""
        mode = "auto" if self.project is True else str(self.project or "no").partition(",")[0].lower()
        return None if mode in ("no", "off", "false", "0") else mode

    def task(self, models: int | None, heuristics: bool) -> dict[str, Any]:
        """As the worker takes them, for a program with or without `heuristics` of its own."""
        values = {**vars(self), "project": "auto" if self.project is True else self.project or None}
        if heuristics and self.heuristic is None:
            values["heuristic"] = "Domain"
        return {
            "arguments": [f"{flag}={values[name]}" for name, flag in _FLAGS.items() if values[name] is not None],
            "models": models,
            "opt_mode": self.mode,
            "bounds": self.bounds,
            "consequences": bool(self.consequences),
            "tuned": any(values[name] for name in ("opt_mode", "opt_strategy", "configuration", "threads")),
            "quiet": self.quiet,
            "trace": self.trace,
        }
