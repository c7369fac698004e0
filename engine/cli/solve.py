"""`tenet solve`."""

import dataclasses
import functools
import re
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from engine.cli import output
from engine.cli.acting import Acting
from engine.cli.clingo import Clingo, as_clingo_json, clingo_status
from engine.cli.options import (
    Branch,
    Constants,
    Data,
    Export,
    Json,
    OptionalDb,
    exists,
    need_input,
    protect,
    read_constants,
)
from engine.cli.reloading import Reloading
from engine.errors import InputError
from engine.terms.values import read_atom

if TYPE_CHECKING:
    from engine.terms.schema import Relation


_MOST = 2**31 - 1
IMPLIED = {"--project": "--project=auto", "-q": "--quiet=2", "--quiet": "--quiet=2"}
"""As in clingo, these options may stand without their value. typer has no such options, so `app` writes it in."""


def solve(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE|N]...", help="Rule files and data files; - is standard input. A number is --models."),
    ] = None,
    *,
    models: Annotated[
        int | None,
        Option("--models", "-n", metavar="N", min=0, max=_MOST, help="How many answer sets; 0 for all, by default 1."),
    ] = None,
    const: Constants = None,
    as_json: Json = False,
    stats: Annotated[
        bool, Option("--stats", help="Give each rule's instances and time, and whether it is incremental.")
    ] = False,
    export: Export = None,
    save_answers: Annotated[
        Path | None,
        Option("--save-answers", metavar="FILE.lp", help="Write the calls in use as a file for rules to #include."),
    ] = None,
    watch: Annotated[bool, Option("--watch", help="Solve again on each save, and print what changed.")] = False,
    allow_scripts: Annotated[
        bool, Option("--allow-scripts", help="Run the files' Python scripts, with all your rights.")
    ] = False,
    clingo: Clingo,
    reloading: Reloading,
    db: OptionalDb = None,
    branch: Branch = "main",
    run: Acting,
    data: Data,
) -> None:
    """Print the answer sets of rule files and data files.

    With --db, the files are loaded into the ledger as one revision, and calls are recorded there.
    """
    with clingo.statuses():
        files, models = _files_and_models(files or [], models, may_read_pipe=not (data.pack or db or watch))
        need_input(files, data.pack)
        constants, options, solver = read_constants(const), data.given(), clingo.options()
        options |= reloading.given() if db else {}
        run = dataclasses.replace(run, timeout=clingo.timeout(run.timeout))
        if branch != "main" and not db:
            raise InputError("--branch needs a ledger", hint="name one with --db FILE")
        if allow_scripts and (db or data.pack or watch or stats or run.functions):
            hint = "a script runs only in a one-shot solve of files that you name"
            others = "--db, --pack, --functions, --watch or --stats"
            raise InputError(f"--allow-scripts cannot be combined with {others}", hint=hint)
        if as_json and clingo.outf:
            raise InputError("choose one of --json and --outf=2")
        if watch:
            if stats or export or save_answers or clingo.outf or solver.quiet or Path("-") in files:
                raise InputError("--watch cannot be combined with --stats, --export, --save-answers, --outf, -q or -")
            from engine.cli.watch import watch as follow

            with run.open(db, branch) as graph:
                follow(graph, data.with_packs(graph, db, files), models, constants, options, as_json, solver)
            return
        if export and solver.quiet == 2:
            raise InputError("with -q there is no answer set to export", hint="-q1 keeps the last one")
        protect(export, [*files, db])
        _protect_rules(save_answers)

        from engine.cli.solving import Solving

        run.models()  # A bad SPEC is an error even where no model is needed.
        solving = Solving(files, constants, models, stats, options, keep_calls=bool(save_answers), as_json=as_json)
        solving.solver_options, solving.allow_scripts = solver, allow_scripts
        solving.packs = lambda graph: [one for one in data.with_packs(graph, db, files) if one not in files]
        if clingo.outf:
            solving.write = functools.partial(as_clingo_json, files=files, options=solver, started=time.monotonic())
        direct = not (db or data.pack or run.functions)
        solving.run(run.limits(), run.timeout, lambda limits: run.open(db, branch, limits=limits), may_be_direct=direct)
        solution, status = solving.solution, solving.report()
        if export and solution.models:
            _export(export, solution.models[0], solution.columns)
        if save_answers and not status:
            from engine.history.recordings import write_calls

            with output.replacing(save_answers) as stream:
                stream.write(write_calls(solving.calls))
    raise Exit(clingo_status(solution) if clingo.clingo_status else status)


def _files_and_models(words: list[Path], models: int | None, may_read_pipe: bool) -> tuple[list[Path], int | None]:
    """As in clingo, a number says how many answer sets, and with no file the program comes from a pipe."""
    numbers = [word for word in words if re.fullmatch("[0-9]{1,10}", str(word)) and not exists(word)]
    counts = {min(int(str(word)), _MOST) for word in numbers} | {models} - {None}
    if len(counts) > 1:
        raise InputError("the number of answer sets is given twice", hint="keep one number, or one --models")
    files = [word for word in dict.fromkeys(words) if word not in numbers]
    return files or [Path("-")] * (may_read_pipe and _has_piped_input()), next(iter(counts), None)


def _has_piped_input() -> bool:
    try:
        return not sys.stdin.isatty() and bool(sys.stdin.buffer.peek(1))  # type: ignore[union-attr]
    except (AttributeError, OSError, ValueError):
        return False


def _protect_rules(save_answers: Path | None) -> None:
    if save_answers and save_answers.is_file():
        from engine.history.recordings import holds_only_calls

        if not holds_only_calls(save_answers):
            message = f"--save-answers would overwrite {save_answers}, which holds more than saved answers"
            raise InputError(message, hint="choose another name, and #include that file")


def _export(path: Path, shown: Sequence[str], relations: "Mapping[str, Relation]") -> None:
    from engine.tables import write_results

    if term := next((text for text in shown if not output.is_atom(text)), None):
        raise InputError(f"the shown term {term} is no atom, and cannot be exported", hint="show it inside an atom")
    write_results(path, map(read_atom, output.in_order(shown)), relations)
