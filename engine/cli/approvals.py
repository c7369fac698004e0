"""List, approve and deny the calls of tools that wait for a person."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from engine.cli import output
from engine.cli.options import Author, Bounds, Db, Json

if TYPE_CHECKING:
    from engine.tools import Journal, Ticket

Tickets = Annotated[list[str], Argument(metavar="TICKET", help="As `tenet approvals list` shows it.")]


@contextlib.contextmanager
def _journal(db: Path, author: str | None = None) -> Iterator[tuple["Journal", str]]:
    from engine.tools import Journal

    with Bounds().writing(db, "main", author) as graph:
        yield Journal(graph), graph.author


def _print(tickets: "list[Ticket]", as_json: bool) -> None:
    if as_json:
        output.print_json([ticket.to_dict() for ticket in tickets])
    elif tickets:
        rows = [[t.id, t.status, t.tool, t.arguments, _decisions(t), t.scope] for t in tickets]
        output.print_table(["Ticket", "Status", "Tool", "Arguments", "Decisions", "For"], rows)


def _decisions(ticket: "Ticket") -> str:
    return ", ".join(f"{event.what} by {event.by} at {event.time}" for event in ticket.events if event.by)


def listing(
    *,
    every: Annotated[bool, Option("--all", help="Also the calls that are decided or done.")] = False,
    db: Db,
    as_json: Json = False,
) -> None:
    """List the calls that wait for approval, and those that were in flight."""
    with _journal(db) as (journal, _):
        _print([ticket for ticket in journal.tickets() if every or ticket.open], as_json)


def approve(tickets: Tickets, *, db: Db, author: Author = None, as_json: Json = False) -> None:
    """Let a call be made, once, with exactly these arguments.

    The call is made when you repeat the command that asked for it.
    """
    with _journal(db, author) as (journal, who):
        _print([journal.approve(ticket, who) for ticket in tickets], as_json)


def deny(tickets: Tickets, *, db: Db, author: Author = None, as_json: Json = False) -> None:
    """Refuse a call, until someone approves it."""
    with _journal(db, author) as (journal, who):
        _print([journal.deny(ticket, who) for ticket in tickets], as_json)


def confirm(
    tickets: Tickets,
    *,
    text: Annotated[
        str, Option("--output", metavar="TEXT", show_default=False, help="What to take as its output.")
    ] = "",
    db: Db,
    author: Author = None,
    as_json: Json = False,
) -> None:
    """Say that a call which was in flight did take effect, so that it is not made again."""
    with _journal(db, author) as (journal, who):
        _print([journal.confirm(ticket, who, text) for ticket in tickets], as_json)


SUBCOMMANDS = {"list": listing, "approve": approve, "deny": deny, "confirm": confirm}
