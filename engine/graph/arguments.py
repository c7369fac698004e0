"""What the methods of a graph take, and its reading."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from engine.errors import InputError, Source
from engine.history.branch import Plan
from engine.history.cells import Cells
from engine.history.corrections import Policy
from engine.history.draft import Draft, Fact, read_facts
from engine.history.loading import Load
from engine.history.slips import check_constants, check_rivals
from engine.history.workspace import Workspace
from engine.tables.suffixes import is_data_file
from engine.terms.values import Atom

Facts = Fact | Iterable[Fact]
File = str | os.PathLike[str]

_FILE_NAME = re.compile(r"[\w./\\-]+\.\w+")


def listed(facts: Facts) -> list[Fact]:
    # Iterating over a frame gives the names of its columns, which would pass for facts.
    if any(hasattr(type(facts), mark) for mark in ("columns", "fetchall")):
        hint = 'to tell a fact for each row, use `tell_rows("relation", rows)`'
        raise InputError(f"a {type(facts).__name__} holds rows, not facts", hint=hint)
    if isinstance(facts, Mapping) and facts and all(isinstance(key, str) and key.isidentifier() for key in facts):
        hint = 'to tell it as a row, use `tell_rows("relation", [row])`; to tell its keys, give a list of them'
        raise InputError(f"a {type(facts).__name__} holds values by name, not facts", hint=hint)
    given = [facts] if isinstance(facts, str | Atom) or not isinstance(facts, Iterable) else list(facts)
    for fact in given:
        if isinstance(fact, str) and _is_file_name(fact):
            raise InputError(f"{fact} is the name of a file, not a fact", hint="a file is loaded, not told")
    return given


def _is_file_name(text: str) -> bool:
    """`rules.lp` would pass for the facts `rules` and `lp`."""
    return bool(_FILE_NAME.fullmatch(text)) and (text.endswith(".lp") or is_data_file(Path(text)))


def origins(files: Iterable[File | Source]) -> list[Path | Source]:
    return [file if isinstance(file, Source) else Path(file) for file in files]


def texts_of(facts: Facts, workspace: Workspace) -> list[str]:
    program = workspace.program
    reader = program.reader(workspace.limits, lambda atom: Cells(workspace, program, (), bool).held(atom))
    return read_facts(listed(facts), program, reader)


def trying(
    files: Sequence[Path | Source],
    constants: Mapping[str, str | None],
    options: Mapping[str, Any],
    source: File | None,
    corrections: Policy = None,
) -> Plan:
    """A load that is made to see what it does, so that one which cannot do what was meant needs a word."""

    def plan(draft: Draft) -> None:
        before = draft.program.modules
        if not (files or constants or options) and source is None:
            return
        try:
            Load(draft, options, corrections, None if source is None else str(source)).run(files, constants)
        except InputError as error:
            if source is None and (hint := error.hint or "").startswith("remove this de"):  # It is there twice.
                hint += "; to try a file in place of a loaded one, add --as FILE (in Python, `source=`)"
                raise InputError(error.message, error.location, hint) from None
            raise
        draft.warnings += check_rivals(before, draft.program.modules) if source is None else ()
        draft.warnings += check_constants(constants, draft.program.modules)

    return plan


def telling(tell: Facts, retract: Facts) -> Plan:
    told, retracted = listed(tell), listed(retract)

    def plan(draft: Draft) -> None:
        draft.retract(draft.atoms(retracted))
        draft.tell(draft.atoms(told), "told")

    return plan
