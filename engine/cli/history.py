"""The commands that read a branch's history, and go back in it."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Annotated

from typer import Option

from engine.cli import output
from engine.cli.impact import Showing, texts
from engine.cli.options import At, Author, Bounds, Branch, Db, Json, protect
from engine.operations.arguments import Relations
from engine.operations.history import Diff, Rollback

if TYPE_CHECKING:
    from engine.history.change import Change


def _summary(change: "Change") -> str:
    sizes = {part: output.size_of(change, part) for part in ("told", "retracted", "added", "removed")}
    counts = {"told": sizes["told"], "retracted": sizes["retracted"], "answers": len(change.answers)}
    parts = [f"{name} {count}" for name, count in counts.items() if count]
    parts += [f"rules {name}" for name in change.rules]
    parts += ["not proved optimal"] * change.unproved
    return ", ".join([*parts, f"beliefs +{sizes['added']} -{sizes['removed']}"])


def log(
    *,
    limit: Annotated[int | None, Option("--limit", "-n", metavar="N", min=0, help="Only the newest N.")] = None,
    db: Db,
    branch: Branch = "main",
    at: At = None,
    as_json: Json = False,
) -> None:
    """List the revisions of a branch, newest first."""
    with Bounds().reading(db, branch, at) as graph:
        # An edit of rules is read from the ledger when it is asked for.
        changes = graph.log(limit)
        entries = list(map(output.change_to_dict, changes)) if as_json else []
        rows = [[str(one.revision), one.time, one.author, _summary(one), one.message] for one in changes]
    if as_json:
        output.print_json(entries)
    else:
        output.print_table(["Revision", "Time", "Author", "Change", "Message"], rows)


def _sections(change: "Change", without: Collection[str]) -> list[str]:
    sections = {f"rules of {name}": edit.split("\n") for name, edit in change.rules.items()}
    retracted, told = texts(change, "retracted", without), texts(change, "told", without)
    sections["told facts"] = output.signed_lines(retracted, told)
    sections["answers"] = [f"+ {call.request} {output.answer_text(call)}" for call in change.answers]
    sections["derived beliefs"] = output.signed_lines(
        texts(change, "removed", without) - retracted, texts(change, "added", without) - told
    )
    listed = [line for title, lines in sections.items() if lines for line in (f"% {title}", *lines)]
    return listed if listed or without else ["% no change"]


def diff(
    asked: Diff,
    *,
    relation: Relations = None,
    db: Db,
    branch: Branch = "main",
    showing: Showing,
) -> None:
    """Show how rules, told facts and derived beliefs differ between revisions."""
    protect(showing.export, [db])
    with Bounds().reading(db, branch) as graph:
        change = asked.run(graph)
        impact = showing.impact(change, relation or ())
    showing.show(change, impact, bool(relation), _sections)


def rollback(
    asked: Rollback,
    *,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    as_json: Json = False,
    bounds: Bounds,
) -> None:
    """Restore an earlier state, as a new revision.

    Its rules, facts and answers return. Nothing is erased, and nothing is called.
    """
    with bounds.writing(db, branch, author) as graph:
        change = asked.run(graph)
    output.print_change(change, as_json)
