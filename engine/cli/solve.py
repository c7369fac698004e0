"""`tenet solve`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from engine.cli import output
from engine.cli.acting import Acting
from engine.cli.options import (
    Branch,
    Constants,
    Data,
    Export,
    FilesBesidePacks,
    Json,
    OptionalDb,
    need_input,
    protect,
    read_constants,
)
from engine.errors import InputError
from engine.terms.values import read_atom

if TYPE_CHECKING:
    from engine.terms.schema import Relation


def solve(
    files: FilesBesidePacks = None,
    *,
    models: Annotated[
        int, Option("--models", "-n", metavar="N", min=0, max=2**31 - 1, help="How many answer sets; 0 for all.")
    ] = 1,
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
    db: OptionalDb = None,
    branch: Branch = "main",
    run: Acting,
    data: Data,
) -> None:
    """Print the answer sets of rule files and data files.

    With --db, the files are loaded into the ledger as one revision, and calls are recorded there.
    """
    need_input(files, data.pack)
    files, constants, options = files or [], read_constants(const), data.given()
    if branch != "main" and not db:
        raise InputError("--branch needs a ledger", hint="name one with --db FILE")
    if watch:
        if stats or export or save_answers:
            raise InputError("--watch cannot be combined with --stats, --export or --save-answers")
        from engine.cli.watch import watch as follow

        with run.open(db, branch) as graph:
            follow(graph, data.with_packs(graph, db, files), models, constants, options, as_json)
        return
    protect(export, [*files, db])
    _protect_rules(save_answers)

    from engine.cli.solving import Solving

    run.models()  # A bad SPEC is an error even where no model is needed.
    solving = Solving(files, constants, models, stats, options, keep_calls=bool(save_answers), as_json=as_json)
    solving.origins = lambda graph: data.with_packs(graph, db, files)
    direct = not db and not data.pack and not run.functions
    solving.run(run.limits(), run.timeout, lambda limits: run.open(db, branch, limits=limits), may_be_direct=direct)
    status = solving.report()
    if export and solving.solution.models:
        _export(export, solving.solution.models[0], solving.solution.relations)
    if save_answers and not status:
        from engine.history.recordings import write_calls

        with output.replacing(save_answers) as stream:
            stream.write(write_calls(solving.calls))
    raise Exit(status)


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
