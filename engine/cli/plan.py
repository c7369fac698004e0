"""Keep a plan whose steps rest on beliefs, and reopen when those change."""

from collections.abc import Iterable
from typing import Annotated

from typer import Argument, Option

from engine.cli import output
from engine.cli.options import At, Author, Branch, Db, Json, Running
from engine.reasoning.agent.tasks import StepState, TaskPlan, TaskStep

_Id = Annotated[str, Argument(metavar="STEP", help="The step's id.")]
_RestsOn = Annotated[
    list[str] | None,
    Option("--rests-on", metavar="ATOM", help="A premise. It may have `_` for an argument, or start with `not`."),
]


def _print(steps: Iterable[StepState], as_json: bool) -> None:
    if as_json:
        output.print_json([step.to_dict() for step in steps])
    else:
        output.print_lines(map(str, steps))


def add(
    step: _Id,
    title: Annotated[str | None, Argument(metavar="TITLE", help="What is to be done.")] = None,
    *,
    rests_on: _RestsOn = None,
    after: Annotated[list[str] | None, Option("--after", metavar="STEP", help="A step that it builds on.")] = None,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    as_json: Json = False,
    run: Running,
) -> None:
    """Add a step, or edit one. What you leave out stays as it is."""
    with run.writing(db, branch, author, create=True) as graph:
        TaskPlan(graph).add(TaskStep(step, title, rests_on, after))
        _print([TaskPlan(graph).step(step)], as_json)


def complete(
    step: _Id,
    note: Annotated[str, Argument(metavar="NOTE", show_default=False, help="What came of it.")] = "",
    *,
    rests_on: _RestsOn = None,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    as_json: Json = False,
    run: Running,
) -> None:
    """Mark a step as done, on its premises as they are now.

    --rests-on replaces its premises. The status is 1 while a premise does not hold or an earlier step is open.
    """
    with run.writing(db, branch, author) as graph:
        TaskPlan(graph).complete(step, note, rests_on=rests_on)
        _print([TaskPlan(graph).step(step)], as_json)


def reopen(
    step: _Id,
    reason: Annotated[str, Argument(metavar="REASON", help="Why it must be done again.")],
    *,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    as_json: Json = False,
    run: Running,
) -> None:
    """Reopen a finished step, and those that build on it."""
    with run.writing(db, branch, author) as graph:
        TaskPlan(graph).reopen(step, reason)
        _print([TaskPlan(graph).step(step)], as_json)


def remove(
    steps: Annotated[list[str], Argument(metavar="STEP", help="The ids of the steps.")],
    *,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    run: Running,
) -> None:
    """Remove steps on which no other builds."""
    with run.writing(db, branch, author) as graph:
        TaskPlan(graph).remove(*steps)
        output.note(f"% revision {graph.revision}")


def show(*, db: Db, branch: Branch = "main", at: At = None, as_json: Json = False, run: Running) -> None:
    """List the steps, with what each waits for and why it has reopened."""
    with run.reading(db, branch, at) as graph:
        _print(TaskPlan(graph).steps(), as_json)


SUBCOMMANDS = {"add": add, "complete": complete, "reopen": reopen, "remove": remove, "show": show}
