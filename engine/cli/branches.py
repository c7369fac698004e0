"""The commands that list, make and join branches."""

from typing import Annotated

from typer import Argument, Option

from engine.cli import output
from engine.cli.acting import Acting
from engine.cli.options import At, Author, Bounds, Branch, Db, Json, Message


def branches(*, db: Db, as_json: Json = False) -> None:
    """List the branches, each with its newest revision."""
    with Bounds().reading(db) as graph:
        heads = dict(sorted(graph.branches().items()))
    if as_json:
        output.print_json(heads)
    else:
        output.print_table(["Branch", "Revision"], [[name, str(head)] for name, head in heads.items()])


def fork(
    name: Annotated[str, Argument(metavar="NAME", help="The new branch.")],
    *,
    db: Db,
    branch: Branch = "main",
    at: At = None,
    as_json: Json = False,
) -> None:
    """Start a branch from the head of another, or from a revision."""
    with Bounds().writing(db, branch) as graph:
        revision = (graph if at is None else graph.at(at)).fork(name).revision
    if as_json:
        output.print_json({"branch": name, "revision": revision})
    else:
        output.print_marked([f"% branch {name} starts at revision {revision}"])


def merge(
    other: Annotated[str, Argument(metavar="BRANCH", help="The branch, or the revision, to take in.")],
    *,
    only: Annotated[
        list[str] | None, Option("--only", metavar="RELATION", help="Take only this relation's facts.")
    ] = None,
    preview: Annotated[bool, Option("--preview", help="Show the result, and write nothing.")] = False,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    message: Message = "",
    as_json: Json = False,
    run: Acting,
) -> None:
    """Take in what another branch changed since the two parted.

    With a conflict nothing is applied, and the status is 1.
    """
    from engine.history.travel import MergeError

    try:
        with run.reading(db, branch) if preview else run.writing(db, branch, author) as graph:
            change = graph.merge(other, only=only or None, preview=preview, message=message)
    except MergeError as error:
        if as_json:
            output.print_json({"conflicts": error.conflicts})
        raise
    output.print_change(change, as_json)
