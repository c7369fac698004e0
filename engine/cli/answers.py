"""The commands that list and replace the answers of external atoms."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from engine.cli import output
from engine.cli.acting import Acting
from engine.cli.options import At, Author, Bounds, Branch, Db, Json, Message
from engine.errors import InputError
from engine.externals.calls import Call

if TYPE_CHECKING:
    from engine.graph import Graph

_Request = Annotated[str, Argument(metavar="REQUEST", help="Its number in `answers`, or its text: &name[inputs].")]


def _pick(graph: "Graph", request: str) -> Call | str:
    if not (request.isascii() and request.isdigit()):
        return request
    calls = graph.answers()
    if len(request) > 18 or not 1 <= int(request) <= len(calls):
        raise InputError(f"there is no answer {request}", hint=f"`tenet answers` lists {len(calls)}")
    return calls[int(request) - 1]


def answers(*, db: Db, branch: Branch = "main", at: At = None, as_json: Json = False) -> None:
    """List the answers of external atoms that the beliefs rest on."""
    with Bounds().reading(db, branch, at) as graph:
        calls = list(enumerate(graph.answers(), 1))
    if as_json:
        output.print_json([{"number": number, "request": str(call.request), **vars(call)} for number, call in calls])
        return
    rows = [
        [
            str(number),
            str(call.request),
            output.answer_text(call),
            "override" if call.overridden else call.model or "function",
        ]
        for number, call in calls
    ]
    output.print_table(["Number", "Request", "Answer", "From"], rows)


def ask_again(
    request: _Request,
    *,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    message: Message = "",
    as_json: Json = False,
    run: Acting,
) -> None:
    """Make a call anew, and believe the new answer."""
    with run.writing(db, branch, author) as graph:
        change = graph.ask_again(_pick(graph, request), message=message)
    output.print_change(change, as_json)


def override(
    request: _Request,
    values: Annotated[
        list[str] | None, Argument(metavar="VALUE", help="The outputs, row after row. Text needs no inner quotes.")
    ] = None,
    *,
    false: Annotated[bool, Option("--false", help="Give no row, so that the external atom is false.")] = False,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    message: Message = "",
    as_json: Json = False,
    run: Acting,
) -> None:
    """Give the answer to a request yourself."""
    from engine.language.typed_in import TypedIn

    if false and values:
        raise InputError("choose one of values and --false")
    with run.writing(db, branch, author) as graph:
        change = graph.override(_pick(graph, request), [] if false else TypedIn(values or ()), message=message)
    output.print_change(change, as_json)
