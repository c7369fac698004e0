"""`tenet plan-sync`."""

from engine.cli import output
from engine.cli.options import Author, Branch, Db, Json, Running
from engine.operations.plans import SyncPlan


def plan_sync(
    asked: SyncPlan, *, db: Db, branch: Branch = "main", author: Author = None, as_json: Json = False, run: Running
) -> None:
    """Show what has happened to the plan since the same --host last asked."""
    with run.writing(db, branch, author) as graph:
        sync = asked.run(graph)
    if as_json:
        output.print_json(sync.to_dict())
    else:
        output.print_lines(map(str, sync.deltas))
