"""What `tenet solve` takes and gives as clingo does: its options, the JSON of `--outf=2`, and its exit statuses."""

import contextlib
import json
import math
import os
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from engine.cli import output
from engine.errors import ConstraintError, EngineError, InputError, LimitError
from engine.solver.options import SolverOptions

if TYPE_CHECKING:
    from engine.solver.runs import SolveCall, Witness
    from engine.solver.solution import Solution

_STOPPED, _SATISFIABLE, _EXHAUSTED, _OUT_OF_MEMORY, _ERROR = 1, 10, 20, 33, 65
_RESULTS = {"optimum": "OPTIMUM FOUND"}


@dataclass(frozen=True, kw_only=True)
class Clingo:
    """clingo's options, with clingo's values."""

    opt_mode: Annotated[
        str | None, Option("--opt-mode", metavar="MODE", help="opt, optN, enum or ignore; bounds may follow: enum,10.")
    ] = None
    opt_strategy: Annotated[
        str | None, Option("--opt-strategy", metavar="NAME", help="bb or usc, with clingo's tactics.")
    ] = None
    enum_mode: Annotated[
        str | None, Option("--enum-mode", "-e", metavar="MODE", help="brave, cautious, bt, record or domRec.")
    ] = None
    project: Annotated[
        str | None,
        Option("--project", metavar="[=ONTO]", help="List answer sets that differ in #project, or else in #show."),
    ] = None
    heuristic: Annotated[
        str | None, Option("--heuristic", metavar="NAME", help="Such as Vsids; with a #heuristic, Domain by default.")
    ] = None
    configuration: Annotated[
        str | None, Option("--configuration", metavar="NAME", help="Such as crafty, trendy or many.")
    ] = None
    parallel_mode: Annotated[
        str | None, Option("--parallel-mode", "-t", metavar="N[,MODE]", help="Search with N threads.")
    ] = None
    quiet: Annotated[
        str | None,
        Option("--quiet", "-q", metavar="[=LEVEL]", help="Count the answer sets and print none; with 1, the last."),
    ] = None
    time_limit: Annotated[
        float | None, Option("--time-limit", metavar="SECONDS", min=0, help="As --timeout; 0 is no limit.")
    ] = None
    outf: Annotated[int, Option("--outf", metavar="2", show_default=False, help="Print clingo's JSON.")] = 0
    clingo_status: Annotated[
        bool, Option("--clingo-status", help="Exit as clingo does: 10 satisfiable, 20 unsatisfiable, 30 exhausted.")
    ] = False

    def options(self) -> SolverOptions:
        if self.outf not in (0, 2):
            raise InputError(f"there is no output format {self.outf}", hint="--outf=2 prints clingo's JSON")
        if not re.fullmatch("[012](,[012]){0,2}", quiet := self.quiet or "0"):
            raise InputError(f"`{quiet}` is no level of --quiet", hint="0 prints all answer sets, 1 the last, 2 none")
        # A reader of clingo's JSON expects the models that clingo gives: ever better ones, and the optimum last.
        as_clingo = self.outf and not SolverOptions(enum_mode=self.enum_mode).consequences
        return SolverOptions(
            opt_mode=self.opt_mode or ("opt" if as_clingo else None),
            opt_strategy=self.opt_strategy,
            enum_mode=self.enum_mode,
            project=self.project,
            heuristic=self.heuristic,
            configuration=self.configuration,
            threads=self.parallel_mode,
            quiet=int(quiet[0]),
            trace=bool(self.outf),
        )

    def timeout(self, given: float | None) -> float | None:
        return given if self.time_limit is None else min(self.time_limit or math.inf, given or math.inf)

    @contextlib.contextmanager
    def statuses(self) -> Iterator[None]:
        try:
            yield
        except EngineError as error:
            if not self.clingo_status:
                raise
            output.print_error(error)
            raise Exit(_EXHAUSTED if isinstance(error, ConstraintError) else _ERROR) from None


def _reached(solution: "Solution", limit: str) -> bool:
    if limit == "time" and solution.searches and not solution.searches[-1].finished and solution.costs:
        return True
    return isinstance(solution.error, LimitError) and f"the {limit} limit" in solution.error.message


def clingo_status(solution: "Solution") -> int:
    if _reached(solution, "memory"):
        return _OUT_OF_MEMORY
    if solution.status == "unsatisfiable":
        return _EXHAUSTED
    found = _SATISFIABLE * (solution.status != "unknown")
    if _reached(solution, "time"):
        return found + _STOPPED
    return _ERROR if solution.error else found + _EXHAUSTED * solution.exhausted


def _object(members: dict[str, str | None]) -> str:
    """The values are JSON already, so that costs keep every digit."""
    return "{" + ", ".join(f'"{name}": {text}' for name, text in members.items() if text is not None) + "}"


def as_clingo_json(solution: "Solution", files: Sequence[Path], options: SolverOptions, started: float) -> str:
    from importlib import metadata

    from engine.cli.solving import costs_as_json

    def seconds(moment: float) -> str:
        return f"{max(0, moment - started):.3f}"

    def witness(one: "Witness") -> str:
        value = json.dumps(one.atoms, ensure_ascii=False)
        settled = consequences if consequences and one is searches[-1].witnesses[-1] else None
        costs = costs_as_json(one.costs) if one.costs else None
        return _object({"Time": seconds(one.time), "Value": value, "Consequences": settled, "Costs": costs})

    def call(search: "SolveCall") -> str:
        listed = f"[{', '.join(map(witness, search.witnesses))}]" if search.witnesses and options.quiet < 2 else None
        return _object({"Start": seconds(search.started), "Witnesses": listed, "Stop": seconds(search.stopped)})

    searches, now, consequences = solution.searches, time.monotonic(), None
    models: dict[str, str | None] = {
        "Number": str(sum(search.number for search in searches)),
        "More": '"no"' if solution.exhausted else '"yes"',
    }
    if options.consequences and searches and searches[-1].witnesses:
        consequences = json.dumps({"True": len(searches[-1].witnesses[-1].atoms), "Open": 0})
        consequences = consequences if solution.exhausted else None
        models |= {options.consequences.title(): '"yes"' if consequences else '"unknown"', "Consequences": consequences}
    if solution.costs and options.mode != "enum":
        models["Optimum"] = '"yes"' if solution.status == "optimum" else '"unknown"'
        models |= {"Optimal": str(sum(search.optimal for search in searches)), "Costs": costs_as_json(solution.costs)}
    times = {
        "Total": now - started,
        "Solve": sum(search.stopped - search.started for search in searches),
        "Model": sum(search.witnesses[0].time - search.started for search in searches if search.witnesses),
        "Unsat": sum(s.stopped - (s.witnesses[-1].time if s.witnesses else s.started) for s in searches if s.exhausted),
        "CPU": sum(os.times()[:4]),
    }
    members = {
        "Solver": json.dumps(f"tenet, with clingo version {metadata.version('clingo')}"),
        "Input": json.dumps(["stdin" if str(file) == "-" else str(file) for file in files]),
        "Call": f"[{', '.join(map(call, searches)) or _object({'Start': '0.000', 'Stop': seconds(now)})}]",
        "Result": json.dumps(_RESULTS.get(solution.status, solution.status.upper())),
        "TIME LIMIT": "1" if _reached(solution, "time") else None,
        "Models": _object(models),
        "Calls": str(len(searches) or 1),
        "Time": _object({name: f"{max(0, value):.3f}" for name, value in times.items()}),
    }
    return _object(members) + "\n"
