"""`tenet plan-sync`."""

from typing import Annotated

from typer import Option

from engine.cli import output
from engine.cli.options import Author, Branch, Db, Json, Running


def plan_sync(
    *,
    host: Annotated[str, Option("--host", metavar="NAME", help="Whose task list it is.")] = "default",
    since: Annotated[
        int | None, Option("--since", metavar="REV", min=0, help="Start from this revision; 0 gives the whole plan.")
    ] = None,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    as_json: Json = False,
    run: Running,
) -> None:
    """Show what has happened to the plan since a host last asked."""
    from engine.reasoning.agent import tasks

    with run.writing(db, branch, author) as graph:
        sync = tasks.plan_sync(graph, host, since=since)
    if as_json:
        output.print_json(sync.to_dict())
    else:
        output.print_lines(map(str, sync.deltas))
