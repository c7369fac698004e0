"""What the methods of a graph take, and its reading."""

from __future__ import annotations

import os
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
from engine.terms.values import Atom

Facts = Fact | Iterable[Fact]
File = str | os.PathLike[str]


def listed(facts: Facts) -> list[Fact]:
    # Iterating over a frame gives the names of its columns, which would pass for facts.
    if any(hasattr(type(facts), mark) for mark in ("columns", "fetchall")):
        hint = 'to tell a fact for each row, use `tell_rows("relation", rows)`'
        raise InputError(f"a {type(facts).__name__} holds rows, not facts", hint=hint)
    return [facts] if isinstance(facts, str | Atom) or not isinstance(facts, Iterable) else list(facts)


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
