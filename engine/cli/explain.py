"""The commands that explain beliefs, and find repairs."""

import enum
from typing import Annotated

from typer import Argument, Exit, Option

from engine.cli import output
from engine.cli.acting import Acting
from engine.cli.options import (
    At,
    Bounds,
    Branch,
    Constants,
    Data,
    Db,
    Json,
    OptionalDb,
    OptionalFiles,
    texts_and_files,
)
from engine.errors import ConstraintError, InputError, LimitError
from engine.operations.beliefs import FindRepairs, Why, WhyFell, WhyNot


class _Format(enum.StrEnum):
    TREE = "tree"
    JSON = "json"
    MERMAID = "mermaid"
    DOT = "dot"


_FormatOption = Annotated[_Format, Option("--format", metavar="FORMAT", help="tree, json, mermaid or dot.")]


def _check(atom: str, format: _Format, as_json: bool) -> str:
    """The format to print in."""
    if texts_and_files([atom])[1]:
        raise InputError(f"{atom} is not an atom", hint='the atom comes first, as in: tenet why "valid(9)" rules.lp')
    if as_json and format not in (_Format.TREE, _Format.JSON):
        raise InputError(f"choose one of --json and --format {format}")
    return _Format.JSON if as_json else format


def why(
    asked: Why,
    files: OptionalFiles = None,
    *,
    format: _FormatOption = _Format.TREE,
    as_json: Json = False,
    const: Constants = None,
    db: OptionalDb = None,
    branch: Branch = "main",
    at: At = None,
    run: Acting,
    data: Data,
) -> None:
    """Prove an atom, down to told facts and calls."""
    chosen = _check(asked.atom, format, as_json)
    with run.reading(db, branch, at, files, const, data) as graph:
        explanation = asked.run(graph)
    output.print_explanation(explanation, chosen)


def why_not(
    asked: WhyNot,
    files: OptionalFiles = None,
    *,
    format: _FormatOption = _Format.TREE,
    as_json: Json = False,
    const: Constants = None,
    db: OptionalDb = None,
    branch: Branch = "main",
    at: At = None,
    run: Acting,
    data: Data,
) -> None:
    """Show where each rule for an atom fails."""
    chosen = _check(asked.atom, format, as_json)
    with run.reading(db, branch, at, files, const, data) as graph:
        explanation = asked.run(graph)
    output.print_explanation(explanation, chosen)


def why_fell(
    asked: WhyFell,
    *,
    format: _FormatOption = _Format.TREE,
    as_json: Json = False,
    db: Db,
    branch: Branch = "main",
    at: At = None,
    bounds: Bounds,
) -> None:
    """Show the revision and the premise that took a belief away."""
    chosen = _check(asked.atom, format, as_json)
    with bounds.reading(db, branch, at) as graph:
        explanation = asked.run(graph)
    output.print_explanation(explanation, chosen)


def repairs(
    items: Annotated[
        list[str] | None,
        Argument(metavar="ATOM|FILE", help="The atom that should hold; files in place of --db."),
    ] = None,
    *,
    asked: FindRepairs,
    as_json: Json = False,
    const: Constants = None,
    db: OptionalDb = None,
    branch: Branch = "main",
    at: At = None,
    run: Acting,
    data: Data,
) -> None:
    """Find the smallest changes that make an atom hold, or a refused change pass.

    A repair tells and retracts only facts of open relations. With none, the status is 1, or 3 at a limit.
    """
    atoms, files = texts_and_files(items)
    if len(atoms) > 1 or not (atoms or asked.tell or asked.retract):
        raise InputError("name one atom that should hold, or a change with --tell FACT and --retract FACT")
    with run.reading(db, branch, at, files, const, data) as graph:
        found = asked.run(graph, atoms[0] if atoms else None)
    if as_json:
        output.print_json([{"tell": list(map(str, one.tell)), "retract": list(map(str, one.retract))} for one in found])
    else:
        output.print_lines(map(str, found))
    output.print_warnings(found.warnings)
    if not found:
        output.note("no repair was found" if found.warnings else "there is no repair")
        raise Exit((LimitError if found.warnings else ConstraintError).exit_status)
