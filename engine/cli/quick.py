"""The plainest `solve` commands, without typer: importing it takes longer than solving most programs.

Whatever is not certainly valid is left to typer, so this module words no usage error and defines no option.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from engine.limits import Limits
from engine.solver.client import Solver

if TYPE_CHECKING:
    from engine.graph import Graph


@dataclass
class Plain:
    files: list[Path] = field(default_factory=list)
    constants: list[str] = field(default_factory=list)
    models: int | None = None
    timeout: float | None = None
    as_json: bool = False


def read(args: Sequence[str]) -> Plain | None:
    if not args or args[0] != "solve" or "TENET_CONFIG" in os.environ or Path("tenet.toml").exists():
        return None
    plain, words = Plain(), iter(args[1:])
    for word in words:
        if word == "--json":
            plain.as_json = True
        elif word in ("--models", "-n") and re.fullmatch("[0-9]{1,9}", value := next(words, "")):
            plain.models = int(value)
        elif word == "--timeout" and re.fullmatch(r"[1-9][0-9]{0,8}", value := next(words, "")):
            plain.timeout = float(value)
        elif word in ("--const", "-c") and "=" in (value := next(words, "")):
            plain.constants.append(value)
        elif word.isdigit():
            return None
        elif re.fullmatch(r"[^-~*?\[%$][^*?\[%$]*", word):  # On Windows, typer expands patterns and variables.
            plain.files.append(Path(word))
        else:
            return None
    return plain if plain.files else None


def _open_graph(limits: Limits) -> Graph:
    from engine.graph import Graph

    return Graph(limits=limits)


def run(plain: Plain) -> int:
    solver = Solver()
    try:
        solver.start()  # It loads clingo while this process loads the rest.
        from engine.cli.common import read_constants, status_of
        from engine.cli.solving import Solving

        def solve() -> int:
            solving = Solving(plain.files, read_constants(plain.constants), plain.models, as_json=plain.as_json)
            solving.run(Limits(), plain.timeout, _open_graph, solver=solver)
            return solving.report()

        return status_of(solve)
    finally:
        solver.stop()
