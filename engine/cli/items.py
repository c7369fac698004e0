"""List and audit the items of a run, and settle those that need a person."""

import contextlib
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from engine.cli import output
from engine.cli.options import Author, Bounds, Branch, Db, Json
from engine.cli.run import print_items

if TYPE_CHECKING:
    from engine.runs import Items

_HELP = "An item's number."


@contextlib.contextmanager
def _items(db: Path, branch: str, author: str | None = None) -> Iterator["Items"]:
    from engine.runs import Items

    with Bounds().writing(db, branch, author) as graph:
        yield Items(graph)


def _print(items: "Items", numbers: list[int] | None, as_json: bool) -> None:
    chosen = None if numbers is None else set(numbers)
    listed = [item for item in items.all() if chosen is None or item.number in chosen]
    if as_json:
        output.print_json([item.to_dict() for item in listed])
    else:
        print_items(listed)


def _unsettled(items: "Items") -> list[int]:
    return [item.number for item in items.all() if not item.settled]


def listing(
    *,
    only_open: Annotated[bool, Option("--open", help="Only the items that are not settled.")] = False,
    db: Db,
    branch: Branch = "main",
    as_json: Json = False,
) -> None:
    """List the items, with their status and results."""
    with _items(db, branch) as items:
        _print(items, _unsettled(items) if only_open else None, as_json)


def audit(
    numbers: Annotated[list[int] | None, Argument(metavar="[ITEM]...", help="Items' numbers; by default, all.")] = None,
    *,
    db: Db,
    branch: Branch = "main",
    as_json: Json = False,
) -> None:
    """Show an item's lineage: its row, its attempts, their calls and approvals, and the proofs of its results."""
    with _items(db, branch) as items:
        audits = items.audit(numbers or ())
    if as_json:
        output.print_json(audits)
    else:
        output.print_lines(line for each in audits for line in _lines(each))


def _lines(item: dict[str, Any]) -> Iterator[str]:
    settled_by = f" {item['reason']}" * (item["status"] in ("answered", "skipped"))
    yield f"item {item['item']}: {item['input']} is {item['status']}{settled_by}"
    origin = None
    for each in item["lineage"]:
        files = ", ".join(f"{name} {digest[:12]}" for name, digest in each["files"].items())
        if origin != (origin := f"  from {each['origin']}; files: {files}"):
            yield origin
        waited = f" after {each['waited']:g} s" * bool(each["waited"])
        reason = f": {each['reason']}" * bool(each["reason"])
        where = f"{each['role']}, {each['worker'] or 'no worker'}, {each['time']}"
        yield f"  attempt {each['attempt']}{waited} ({where}) {each['outcome']}{reason}"
        for call in each["calls"]:
            answer = " ".join(f"({','.join(row)})" for row in call["rows"]) or "false"
            yield f"    {call['request']} = {answer}" + f" by {call['model']}" * bool(call["model"])
        yield from (textwrap.indent(proof, "    ") for proof in each["proofs"])
    for ticket in item["tools"]:
        story = ", ".join(event["what"] + f" by {event['by']}" * bool(event["by"]) for event in ticket["events"])
        yield f"  tool {ticket['tool']}, ticket {ticket['ticket']}: {story}"
    yield from (f"  result {result}" for result in item["results"])


def retry(
    numbers: Annotated[
        list[int] | None, Argument(metavar="[ITEM]...", help="Items' numbers; by default, all that are not settled.")
    ] = None,
    *,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    as_json: Json = False,
) -> None:
    """Have the next `tenet run` start items afresh."""
    with _items(db, branch, author) as items:
        items.retry(numbers := numbers or _unsettled(items))
        _print(items, numbers, as_json)


def skip(
    numbers: Annotated[list[int], Argument(metavar="ITEM", help=_HELP)],
    *,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    as_json: Json = False,
) -> None:
    """Leave items out, so that the fold can go on without them."""
    with _items(db, branch, author) as items:
        items.skip(numbers)
        _print(items, numbers, as_json)


def answer(
    number: Annotated[int, Argument(metavar="ITEM", help=_HELP)],
    facts: Annotated[list[str], Argument(metavar="FACT", help="Its results.")],
    *,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    as_json: Json = False,
) -> None:
    """Give an item's results yourself."""
    with _items(db, branch, author) as items:
        items.answer(number, facts)
        _print(items, [number], as_json)


SUBCOMMANDS = {"list": listing, "audit": audit, "retry": retry, "skip": skip, "answer": answer}
