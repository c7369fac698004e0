"""`tenet what-if`."""

import dataclasses
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from engine.cli import output
from engine.cli.acting import Acting
from engine.cli.impact import Showing, texts
from engine.cli.options import (
    At,
    Branch,
    Constants,
    Data,
    OptionalDb,
    OptionalFiles,
    protect,
    read_constants,
    texts_and_files,
)
from engine.cli.reloading import As, Reloading
from engine.errors import InputError
from engine.operations.beliefs import WhatIf
from engine.tables.suffixes import TEXT_SUFFIXES, is_data_file

if TYPE_CHECKING:
    from engine.history.change import Change


@dataclasses.dataclass(frozen=True, kw_only=True)
class TriedData(Data):
    relation: Annotated[
        list[str] | None,
        Option("--relation", metavar="NAME", help="Show only this relation, with old and new values side by side."),
    ] = None  # type: ignore[assignment]


def _lines(change: "Change", without: Collection[str]) -> list[str]:
    lines = output.signed_lines(texts(change, "removed", without), texts(change, "added", without))
    return lines if lines or without else ["% no belief changes" if change else "% no change"]


def what_if(
    files: OptionalFiles = None,
    *,
    asked: WhatIf,
    load: Annotated[
        list[Path] | None, Option("--load", metavar="FILE", help="A rule file or data file that the change loads.")
    ] = None,
    source: As = None,
    const: Constants = None,
    reloading: Reloading,
    db: OptionalDb = None,
    branch: Branch = "main",
    at: At = None,
    showing: Showing,
    run: Acting,
    data: TriedData,
) -> None:
    """Show the consequences of new facts, rules, data or constants, without committing them.

    Nothing is written to the ledger, not even the calls that the change needs.

    Where facts are tried on files in place of --db, -c holds before the change too, and without --csv or --export,
    --relation is the one that the data files fill. So it is for a .txt or .md file.
    """
    for flag, facts in (("--tell", asked.tell), ("--retract", asked.retract)):
        if found := texts_and_files(facts)[1]:
            raise InputError(f"{flag} takes facts, and {found[0]} is a file", hint=f"try it with --load {found[0]}")
    if db and files:
        hint = f"to try a file on the ledger, use --load {files[0]}"
        raise InputError("files cannot be combined with --db here", hint=hint)
    if not (asked.tell or asked.retract or load or const):
        raise InputError("there is no change to try", hint="give it with --tell, --retract, --load or -c")
    protect(showing.export, [*(files or ()), *(load or ()), db])

    names, reading = data.relation or [], Data(**vars(data) | {"relation": None})
    on_files = bool(not db and (asked.tell or asked.retract) and not load)
    has_text = any(path.suffix.lower() in TEXT_SUFFIXES for path in (*(files or ()), *(load or ())))
    fills = has_text or (on_files and any(map(is_data_file, files or ())))
    if names and fills and not (showing.as_csv or showing.export):
        names, reading = [], dataclasses.replace(reading, relation=names[-1])
    before, tried = (const, None) if on_files else (None, const)
    options = {**reading.given(), **reloading.given()} if load else {}
    with run.reading(db, branch, at, files, before, Data(pack=data.pack) if db and load else reading) as graph:
        change = asked.run(graph, load or (), source, read_constants(tried), **options)
        impact = showing.impact(change, names)
    showing.show(change, impact, bool(names), _lines)
