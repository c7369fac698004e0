"""Keep a plan whose steps rest on beliefs, and reopen when those change."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from engine.cli import output
from engine.cli.options import At, Author, Branch, Db, Json, Running
from engine.operations.plans import After, CompleteStep, Premises, RemoveSteps, ReopenStep, StepId, Title, plan_of

if TYPE_CHECKING:
    from engine.reasoning.agent.tasks import StepState


def _print(steps: Iterable["StepState"], as_json: bool) -> None:
    if as_json:
        output.print_json([step.to_dict() for step in steps])
    else:
        output.print_lines(map(str, steps))


def add(
    step: StepId,
    title: Title = None,
    *,
    rests_on: Premises = None,
    after: After = None,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    as_json: Json = False,
    run: Running,
) -> None:
    """Add a step, or edit one. What you leave out stays as it is."""
    from engine.reasoning.agent.tasks import TaskStep

    with run.writing(db, branch, author, create=True) as graph:
        plan_of(graph).add(TaskStep(step, title, rests_on, after))
        _print([plan_of(graph).step(step)], as_json)


def complete(
    asked: CompleteStep, *, db: Db, branch: Branch = "main", author: Author = None, as_json: Json = False, run: Running
) -> None:
    """Mark a step as done, on its premises as they are now.

    --rests-on replaces its premises. The status is 1 while a premise does not hold or an earlier step is open.
    """
    with run.writing(db, branch, author) as graph:
        asked.run(graph)
        _print([plan_of(graph).step(asked.step)], as_json)


def reopen(
    asked: ReopenStep, *, db: Db, branch: Branch = "main", author: Author = None, as_json: Json = False, run: Running
) -> None:
    """Reopen a finished step, and those that build on it."""
    with run.writing(db, branch, author) as graph:
        asked.run(graph)
        _print([plan_of(graph).step(asked.step)], as_json)


def remove(asked: RemoveSteps, *, db: Db, branch: Branch = "main", author: Author = None, run: Running) -> None:
    """Remove steps on which no other builds."""
    with run.writing(db, branch, author) as graph:
        asked.run(graph)
        output.note(f"% revision {graph.revision}")


def show(*, db: Db, branch: Branch = "main", at: At = None, as_json: Json = False, run: Running) -> None:
    """List the steps, with what each waits for and why it has reopened."""
    with run.reading(db, branch, at) as graph:
        _print(plan_of(graph).steps(), as_json)


SUBCOMMANDS = {"add": add, "complete": complete, "reopen": reopen, "remove": remove, "show": show}
