"""The work and the output of `tenet solve`, apart from its options so that `quick` can do without typer."""

from __future__ import annotations

import contextlib
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.beliefs.direct import solve_directly
from engine.cli import output
from engine.cli.common import whole_run
from engine.errors import ConstraintError, Diagnostic, InputError, LimitError, Source
from engine.language.modules import Module, NeedsSteps, Unsaved, read_source
from engine.solver.options import SolverOptions
from engine.solver.solution import RuleStats, Solution
from engine.tables.suffixes import is_data_file
from engine.terms.numbers import Number, write_number

if TYPE_CHECKING:
    from engine.externals.calls import Call
    from engine.graph import Graph
    from engine.limits import Limits
    from engine.solver.client import Solver


@dataclass
class Solving:
    """The results are filled in step by step, so that a time-out keeps what is known."""

    files: Sequence[Path | Source]
    constants: Mapping[str, str]
    models: int | None
    stats: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)
    keep_calls: bool = False
    packs: Callable[[Graph], Sequence[Path | Source]] | None = None
    """What a graph loads before the files."""
    as_json: bool = False
    write: Callable[[Solution], str] | None = None
    """Gives the output, in another format than our own."""
    solver_options: SolverOptions = field(default_factory=SolverOptions)
    allow_scripts: bool = False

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
                self.files = [file if self._is_data(file) else _read_if_pipe(file, limits) for file in self.files]
                direct = may_be_direct and not self.stats
                if (
                    direct
                    and (self.allow_scripts or not any(map(self._is_data, self.files)))
                    and self._solve(limits, solver)
                ):
                    if self.solution.status != "unsatisfiable" or self.solution.error or not limits.blame_seconds:
                        return
                    self._print_results()  # Only the cause is still to come.
                if solver:
                    solver.stop()
                try:
                    with output.progress("solving") as report, open_graph(limits) as graph:
                        graph.on_progress(report)
                        self._solve_in(graph)
                except NeedsSteps:
                    if not direct:
                        raise
                    self._solve(limits, None)
        except LimitError as error:
            if self.solution.status == "unknown":
                self.solution.error = error

    def _is_data(self, file: Path | Source) -> bool:
        return isinstance(file, Path) and is_data_file(file, self.options.get("relation"))

    def _solve(self, limits: Limits, solver: Solver | None) -> bool:
        """False if it takes a Graph."""
        data = [file for file in self.files if isinstance(file, Path) and self._is_data(file)]
        warnings: list[Diagnostic] = []

        def read_data(modules: dict[str, Module]) -> list[str]:
            from engine.tables import TableOptions, read_contents

            declared, facts = {one.signature: one for module in modules.values() for one in module.relations}, []
            for file in data:
                contents = read_contents(file, declared, TableOptions(**self.options), limits, warnings)
                modules[str(file)] = Module.of_header(str(file), contents.inferred)
                facts += contents.facts
            return facts

        with output.progress("solving"):
            found = solve_directly(
                [file for file in self.files if file not in data],
                self.constants,
                self.models,
                limits,
                solver,
                options=self.solver_options,
                allow_scripts=self.allow_scripts,
                data=read_data if data else None,
            )
        self.solution = found or self.solution
        self.solution.warnings += warnings
        return found is not None

    def _solve_in(self, graph: Graph) -> None:
        origins = [*(self.packs(graph) if self.packs else ()), *self.files]
        try:
            solution = graph.solve(
                *origins,
                models=self.models,
                constants=self.constants,
                stats=self.stats,
                solver=self.solver_options,
                **self.options,
            )
        finally:
            self.solution.live_calls, self.solution.recorded_calls = graph.call_counts
        # A program that is known to be unsatisfiable stays so if the search for the cause is stopped.
        if self.solution.status in ("unknown", solution.status):
            self.solution = solution
        self.calls = graph.answers() if self.keep_calls else ()

    def _print_results(self) -> None:
        solution, options = self.solution, self.solver_options
        if self._printed:
            return
        self._printed = True
        output.write(solution.printed, sys.stderr if self.as_json or self.write else sys.stdout)
        if isinstance(solution.error, InputError) and not solution.models:
            return
        if self.write:
            output.write(self.write(solution))
        elif self.as_json:
            output.write(_as_json(solution, self.stats, options))
        else:
            _print(solution, self.models not in (None, 1) or len(solution.models) > 1, options)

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


def _read_if_pipe(file: Path | Source, limits: Limits) -> Path | Source:
    """A Graph may have to read the rules a second time."""
    if not isinstance(file, Path):
        return file
    if str(file) == "-":
        from engine.cli.stdin import with_stdin

        return with_stdin([file], limits)[0]
    with contextlib.suppress(OSError):
        if file.is_file():
            return file
    return Unsaved(*read_source(file, limits))


def _model_costs(solution: Solution) -> list[list[Number]]:
    return [answer.costs for search in solution.searches for answer in search.answers()][: len(solution.models)]


def _count(solution: Solution) -> int:
    """How many answer sets were found. If there are costs to optimise, only the optimal ones count."""
    return sum(search.optimal or search.number for search in solution.searches)


def costs_as_json(costs: Sequence[Number]) -> str:
    """json would round a cost to a float."""
    texts = (f'"{text}"' if "r" in text else text for text in map(write_number, costs))
    return f"[{', '.join(texts)}]"


def _stats(rule: RuleStats) -> dict[str, object]:
    return {
        "location": str(rule.location),
        "rule": " ".join(rule.location.text.split()),
        "instances": rule.instances,
        "seconds": round(rule.seconds, 6),
        "incremental": rule.incremental,
    }


def _as_json(solution: Solution, stats: bool, options: SolverOptions) -> str:
    # `to_json` would visit each atom in Python.
    members = {
        "status": json.dumps(solution.status),
        "models": json.dumps(list(map(sorted, solution.models)), ensure_ascii=False),
        "costs": costs_as_json(solution.costs),
        "exhausted": json.dumps(solution.exhausted),
        "calls": json.dumps({"live": solution.live_calls, "recorded": solution.recorded_calls}),
    }
    if options.mode == "enum":
        members["model_costs"] = f"[{', '.join(map(costs_as_json, _model_costs(solution)))}]"
    if options.quiet:
        members["count"] = str(_count(solution))
    if stats:
        members["stats"] = json.dumps(list(map(_stats, solution.stats)), ensure_ascii=False)
    return "{" + ", ".join(f'"{name}": {text}' for name, text in members.items()) + "}\n"


def _print(solution: Solution, numbered: bool, options: SolverOptions) -> None:
    numbered &= not options.consequences
    for number, (model, costs) in enumerate(zip(solution.models, _model_costs(solution), strict=True), 1):
        if numbered and (not options.quiet or len(solution.models) > 1):
            cost = f"; cost {' '.join(map(write_number, costs))}" if costs and options.mode == "enum" else ""
            output.print_marked([f"% answer {number}{cost}"])
        output.print_atoms(model, solution.columns)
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
    if solution.costs and not (numbered and options.mode == "enum"):
        summary.append(f"cost {' '.join(map(write_number, solution.costs))}")
    found = solution.status in ("satisfiable", "optimum")
    if options.consequences and found:
        summary.append(f"{options.consequences} consequences{'' if solution.exhausted else ', not final'}")
    elif options.quiet and found and (numbered or not solution.costs):
        summary.append(output.count(_count(solution), "answer set"))
    if numbered and found:
        summary.append("no more answer sets" if solution.exhausted else "there may be more answer sets")
    if solution.live_calls or solution.recorded_calls:
        summary.append(f"calls: {solution.live_calls} live, {solution.recorded_calls} recorded")
    output.print_marked([f"% {'; '.join(summary)}"])
