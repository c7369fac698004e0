"""`tenet forks`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from engine.cli import output
from engine.cli.options import Author, Branch, Db, Json, Running, model_choices
from engine.cli.reloading import As
from engine.cli.spreading import Spreading
from engine.errors import EngineError, InputError
from engine.graph import internals

if TYPE_CHECKING:
    from engine.graph import Graph
    from engine.history.snapshots import Snapshot


def _take_on(fork: "Graph", snapshot: "Snapshot") -> None:
    internals.adopt(fork, snapshot, check=False)


def forks(
    files: Annotated[list[Path], Argument(metavar="FILE", help="Rule files or data files, one for each fork.")],
    *,
    merge: Annotated[bool, Option("--merge", help="Then merge the forks, in this order.")] = False,
    source: As = None,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    as_json: Json = False,
    spreading: Spreading,
    run: Running,
) -> None:
    """Load each file on a fork of its own, named after the file, and show what follows there.

    A file is added to those that are loaded, unless --as names one for it to replace.
    With --cluster, the forks are worked out side by side. A file that is refused leaves no branch.
    """
    from engine.graph.pools import OneProcess, map_forks

    if len({file.stem for file in files}) < len(files):
        raise InputError("two files have one name, and so would their forks", hint="rename one of them")
    with run.writing(db, branch, author) as graph, spreading.pool(model_choices(run.llm, run.max_tokens)) as pool:
        tasks, start = {file.stem: internals.trial(graph, file, source) for file in files}, graph.revision
        done = map_forks(graph, _take_on, tasks, pool or OneProcess(graph.models))
        errors = {name: result for name, result in done.items() if isinstance(result, EngineError)}
        changes = {name: graph.diff(start, name) for name in done if name not in errors}
        for name in changes if merge else ():
            graph.merge(name)
    output.print_warnings(warning for task in tasks.values() for warning in task.warnings)
    if as_json:
        refused = {name: {"error": error.message} for name, error in errors.items()}
        output.print_json({name: output.change_to_dict(change) for name, change in changes.items()} | refused)
    for name, change in () if as_json else changes.items():
        output.print_marked([f"% {name}", *output.change_lines(change)])
    for name, error in errors.items():
        output.note(f"the fork {name} was not made:")
        output.print_error(error)
    raise Exit(max((error.exit_status for error in errors.values()), default=0))
