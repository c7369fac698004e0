"""The work and the output of `tenet solve`, apart from its options so that `quick` can do without typer."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.beliefs.direct import solve_directly
from engine.cli import output
from engine.cli.common import whole_run
from engine.errors import ConstraintError, LimitError, Source
from engine.files import is_data_file
from engine.solver.solution import RuleStats, Solution
from engine.terms.numbers import write_number

if TYPE_CHECKING:
    from engine.externals.calls import Call
    from engine.graph import Graph
    from engine.limits import Limits
    from engine.solver.client import Solver


@dataclass
class Solving:
    """The results are filled in step by step, so that a time-out keeps what is known."""

    files: Sequence[Path]
    constants: Mapping[str, str]
    models: int
    stats: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)
    keep_calls: bool = False
    origins: Callable[[Graph], Sequence[Path | Source]] | None = None
    """What a graph loads, if that is more than the files."""
    as_json: bool = False

    solution: Solution = field(default_factory=Solution, init=False)
    calls: Sequence[Call] = field(default=(), init=False)
    _printed: bool = field(default=False, init=False)

    def run(
        self,
        limits: Limits,
        timeout: float | None,
        open_graph: Callable[[Limits], Graph],
        *,
        may_be_direct: bool = True,
        solver: Solver | None = None,
    ) -> None:
        try:
            with whole_run(limits, timeout) as limits:
                if may_be_direct and not self.stats and all(map(_is_rule_file, self.files)):
                    with output.progress("solving"):
                        direct = solve_directly(self.files, self.constants, self.models, limits, solver)
                    self.solution = direct or self.solution
                    if direct and (direct.status != "unsatisfiable" or not limits.blame_seconds):
                        return
                    if direct:
                        self._print_results()  # Only the cause is still to come.
                if solver:
                    solver.stop()
                with output.progress("solving") as report, open_graph(limits) as graph:
                    graph.on_progress(report)
                    self._solve_in(graph)
        except LimitError as error:
            if self.solution.status == "unknown":
                self.solution.error = error

    def _solve_in(self, graph: Graph) -> None:
        origins = self.origins(graph) if self.origins else self.files
        try:
            solution = graph.solve(
                *origins, models=self.models, constants=self.constants, stats=self.stats, **self.options
            )
        finally:
            self.solution.live_calls, self.solution.recorded_calls = graph.call_counts
        # A program that is known to be unsatisfiable stays so if the search for the cause is stopped.
        if self.solution.status in ("unknown", solution.status):
            self.solution = solution
        self.calls = graph.answers() if self.keep_calls else ()

    def _print_results(self) -> None:
        if not self._printed:
            self._printed = True
            if self.as_json:
                output.write(_as_json(self.solution, self.stats))
            else:
                _print(self.solution, numbered=self.models != 1)

    def report(self, as_json: bool = False) -> int:
        """Print the results, and return the exit status."""
        solution, error = self.solution, self.solution.error
        self.as_json |= as_json
        if solution.status == "unsatisfiable" and not error:
            hint = "a limit was reached before the cause was found"
            error = ConstraintError("the rules and facts have no answer set", hint=hint)
        output.print_warnings(solution.warnings)
        self._print_results()
        if error:
            output.print_error(error)
        return error.exit_status if error else 0


def _is_rule_file(path: Path) -> bool:
    """A pipe is none, because a Graph may have to read the file a second time."""
    try:
        return not is_data_file(path) and path.is_file()
    except OSError:
        return False


def _stats(rule: RuleStats) -> dict[str, object]:
    return {
        "location": str(rule.location),
        "rule": " ".join(rule.location.text.split()),
        "instances": rule.instances,
        "seconds": round(rule.seconds, 6),
        "incremental": rule.incremental,
    }


def _as_json(solution: Solution, stats: bool) -> str:
    # json would round a cost to a float, and `to_json` would visit each atom in Python.
    costs = (f'"{text}"' if "r" in text else text for text in map(write_number, solution.costs))
    members = {
        "status": json.dumps(solution.status),
        "models": json.dumps(list(map(sorted, solution.models)), ensure_ascii=False),
        "costs": f"[{', '.join(costs)}]",
        "exhausted": json.dumps(solution.exhausted),
        "calls": json.dumps({"live": solution.live_calls, "recorded": solution.recorded_calls}),
    }
    if stats:
        members["stats"] = json.dumps(list(map(_stats, solution.stats)), ensure_ascii=False)
    return "{" + ", ".join(f'"{name}": {text}' for name, text in members.items()) + "}\n"


def _print(solution: Solution, numbered: bool) -> None:
    for number, model in enumerate(solution.models, 1):
        if numbered:
            output.print_marked([f"% answer {number}"])
        output.print_atoms(model, solution.relations)
    if solution.stats:
        output.print_marked(["% rules"])
        output.print_table(
            ["Where", "Instances", "Seconds", "Kept", "Rule"],
            [
                [
                    str(rule.location),
                    str(rule.instances),
                    f"{rule.seconds:.3f}",
                    "incremental" if rule.incremental else "searched",
                    rule.location.text.partition("\n")[0],
                ]
                for rule in solution.stats
            ],
        )
    summary: list[str] = [solution.status]
    if solution.costs:
        summary.append(f"cost {' '.join(map(write_number, solution.costs))}")
    if numbered and solution.models:
        summary.append("no more answer sets" if solution.exhausted else "there may be more answer sets")
    if solution.live_calls or solution.recorded_calls:
        summary.append(f"calls: {solution.live_calls} live, {solution.recorded_calls} recorded")
    output.print_marked([f"% {'; '.join(summary)}"])
