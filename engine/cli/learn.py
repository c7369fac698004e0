"""Have a model propose rules, and keep only those that pass your tests."""

import dataclasses
import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from engine.cli import output
from engine.cli.options import Author, Bounds, Branch, Db, Json, Running


def propose(
    goal: Annotated[str, Argument(metavar="GOAL", help="What the rules should do, in words.")],
    *,
    tests: Annotated[list[Path], Option("--tests", metavar="PATH", help="A test file, or a folder of them.")],
    name: Annotated[str | None, Option("--name", metavar="NAME", help="For `learn undo`; by default rules-N.")] = None,
    attempts: Annotated[int, Option("--attempts", metavar="N", min=1, help="How often the model may try.")] = 3,
    seconds: Annotated[
        float, Option("--trial-seconds", metavar="SECONDS", min=0.001, help="The time for each step of a trial.")
    ] = 10,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    as_json: Json = False,
    run: Running,
) -> None:
    """Ask a model for rules, try them on a fork, and keep them if `check` and the tests pass.

    If every attempt is refused, the branch stays as it was and the exit status is 1.
    """
    from engine.reasoning.learning import propose_rules

    with run.writing(db, branch, author) as graph:
        proposal = propose_rules(graph, goal, *tests, name=name, attempts=attempts, seconds=seconds)
    if as_json:
        output.print_json(
            {
                "name": proposal.name,
                "kept": proposal.kept,
                "attempts": list(map(dataclasses.asdict, proposal.attempts)),
                "change": None if proposal.change is None else output.change_to_dict(proposal.change),
                "branch": proposal.branch,
            }
        )
    else:
        for number, attempt in enumerate(proposal.attempts, 1):
            verdict = f"refused at the stage `{attempt.stage}`" if attempt.stage else f"kept as {proposal.name}"
            output.print_marked([f"% attempt {number}: {verdict}"])
            output.print_lines([*attempt.text.splitlines(), *textwrap.indent(attempt.reason, "  ").splitlines()])
        if proposal.change is not None:
            atoms = [f"- {atom}" for atom in proposal.change.removed] + [f"+ {atom}" for atom in proposal.change.added]
            output.print_marked([*atoms, f"% revision {proposal.change.revision}"])
    if not proposal.kept:
        raise Exit(1)


def list_(*, db: Db, branch: Branch = "main", as_json: Json = False, bounds: Bounds) -> None:
    """Print the rules that were kept, as a rule file."""
    from engine.reasoning.learning import learnt_rules

    with bounds.reading(db, branch) as graph:
        kept = learnt_rules(graph)
    if as_json:
        output.print_json([{"name": name, "text": text} for name, text in kept.items()])
    else:
        output.print_lines(line for name, text in kept.items() for line in (f"% {name}", *text.splitlines()))


def undo(
    name: Annotated[str, Argument(metavar="NAME", help="The name that the rules were kept as.")],
    *,
    db: Db,
    branch: Branch = "main",
    author: Author = None,
    as_json: Json = False,
    run: Running,
) -> None:
    """Take out learnt rules, with all that they concluded. Later changes stay."""
    from engine.reasoning.learning import undo_rules

    with run.writing(db, branch, author) as graph:
        change = undo_rules(graph, name)
    output.print_change(change, as_json)


SUBCOMMANDS = {"propose": propose, "list": list_, "undo": undo}
