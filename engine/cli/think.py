"""The commands of think mode."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from engine.cli import output
from engine.cli.options import (
    At,
    Author,
    Branch,
    Constants,
    Data,
    Json,
    OptionalDb,
    OptionalFiles,
    Running,
    texts_and_files,
)
from engine.errors import ConstraintError, InputError, LimitError
from engine.operations.thinking import Hint, Propose, Think

if TYPE_CHECKING:
    from engine.graph import Graph
    from engine.reasoning.agent.thinking import Thought, Verdict


def hint(
    asked: Hint,
    files: OptionalFiles = None,
    *,
    as_json: Json = False,
    const: Constants = None,
    db: OptionalDb = None,
    branch: Branch = "main",
    at: At = None,
    run: Running,
    data: Data,
) -> None:
    """List the instances of a pattern that `propose` would admit.

    With none, the status is 1, or 3 if the search was cut short.
    """
    if texts_and_files([pattern := asked.pattern])[1]:
        raise InputError(f"{pattern} is not a pattern", hint='the pattern comes first: tenet hint "on(Who)" rules.lp')
    with run.reading(db, branch, at, files, const, data) as graph:
        found = asked.run(graph)
    if as_json:
        output.print_json(found.to_dict())
    else:
        output.print_lines(map(str, found.options))
        for atom, failure in () if found.options else found.refused.items():
            output.note(f"not {atom}: {failure}")
    if not found.complete:
        output.note(f"there may be more: stopped after {output.count(found.tried, 'candidate')}")
    elif not found.tried:
        output.note("the rules and facts suggest no value to try")
    if not found.options:
        raise Exit((ConstraintError if found.complete else LimitError).exit_status)


def propose(
    items: Annotated[
        list[str] | None, Argument(metavar="FACT|FILE", help="The facts; and files, in place of --db.")
    ] = None,
    *,
    asked: Propose,
    as_json: Json = False,
    const: Constants = None,
    db: OptionalDb = None,
    branch: Branch = "main",
    author: Author = None,
    run: Running,
    data: Data,
) -> None:
    """Tell facts if they pass the rules; else show the failed premise, and options that pass.

    The status is 1 if they are refused, unless they are forced. Without --db, nothing is kept.
    """
    facts, files = texts_and_files(items)
    with _changing(run, db, branch, author, files, const, data) as graph:
        verdict = asked.run(graph, facts)
    _show(verdict, as_json, verdict.change.revision if verdict.change and db else None)
    output.print_warnings(verdict.change.warnings if verdict.change else ())
    if verdict.status == "refused":
        raise Exit(ConstraintError.exit_status)


def think(
    asked: Think,
    files: OptionalFiles = None,
    *,
    no_hints: Annotated[bool, Option("--no-hints", help="List no options in the first prompt.")] = False,
    as_json: Json = False,
    const: Constants = None,
    db: OptionalDb = None,
    branch: Branch = "main",
    author: Author = None,
    run: Running,
    data: Data,
) -> None:
    """Let a model propose one instance of a pattern, and revise it after each refusal.

    The status is 1 if nothing is admitted.
    """
    with _changing(run, db, branch, author, files, const, data) as graph:
        thought = asked.run(graph, hints=not no_hints)
        live, recorded = graph.model_call_counts
    _show(thought, as_json, thought.revision if db else None)
    output.note(f"% calls: {live} live, {recorded} recorded")
    if not thought.fact:
        raise Exit(ConstraintError.exit_status)


@contextlib.contextmanager
def _changing(
    run: Running,
    db: Path | None,
    branch: str,
    author: str | None,
    files: list[Path] | None,
    const: list[str] | None,
    data: Data,
) -> Iterator["Graph"]:
    """A ledger's graph, or one in memory with the files. Both at once are refused, as for a command that reads."""
    if not db or files or const or data.given():
        with run.reading(db, branch, None, files, const, data) as graph:
            yield graph
        return
    with run.writing(db, branch, author) as graph:
        if data.pack:
            from engine.cli import packing

            packing.for_reading(graph, data.pack)
        yield graph


def _show(result: "Verdict | Thought", as_json: bool, revision: int | None) -> None:
    if as_json:
        output.print_json(result.to_dict())
        return
    output.print_marked(str(result).split("\n"))
    if revision:
        output.note(f"% revision {revision}")
