"""The commands that list, make and join branches."""

from engine.cli import output
from engine.cli.acting import Acting
from engine.cli.options import At, Author, Bounds, Branch, Db, Json
from engine.operations.history import Fork, Merge


def branches(*, db: Db, as_json: Json = False) -> None:
    """List the branches, each with its newest revision."""
    with Bounds().reading(db) as graph:
        heads = dict(sorted(graph.branches().items()))
    if as_json:
        output.print_json(heads)
    else:
        output.print_table(["Branch", "Revision"], [[name, str(head)] for name, head in heads.items()])


def fork(
    asked: Fork,
    *,
    db: Db,
    branch: Branch = "main",
    at: At = None,
    as_json: Json = False,
) -> None:
    """Start a branch from the head of another, or from a revision."""
    with Bounds().writing(db, branch) as graph:
        revision = asked.run(graph if at is None else graph.at(at))
    if as_json:
        output.print_json({"branch": asked.name, "revision": revision})
    else:
        output.print_marked([f"% branch {asked.name} starts at revision {revision}"])


def merge(
    asked: Merge,
    *,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    as_json: Json = False,
    run: Acting,
) -> None:
    """Take in what another branch changed since the two parted.

    With a conflict nothing is applied, and the status is 1.
    """
    from engine.history.travel import MergeError

    try:
        with run.reading(db, branch) if asked.preview else run.writing(db, branch, author) as graph:
            change = asked.run(graph)
    except MergeError as error:
        if as_json:
            output.print_json({"conflicts": error.conflicts})
        raise
    output.print_change(change, as_json)
