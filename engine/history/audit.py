"""Check a ledger against its own rules."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping

from engine.beliefs.beliefs import WHOLE
from engine.beliefs.search import Unproved
from engine.errors import EngineError, LedgerError, LimitError
from engine.history.sections import CHOICE, UNPROVED
from engine.history.views import DECLARATIONS, apply_record, way_between
from engine.history.workspace import Move, Workspace
from engine.language.modules import stored_text
from engine.ledger import Ledger, Revision
from engine.limits import Limits
from engine.solver.client import Solver
from engine.terms.values import RESERVED
from engine.view.storage import Storage
from engine.view.view import View


def verify(ledger: Ledger, limits: Limits, on_progress: Callable[[int, int], object] | None = None) -> int:
    """Check the hash chain, then derive each revision's beliefs again. Returns the number of revisions."""
    count, solver = ledger.verify(), Solver()
    heads = set(ledger.branches().values())
    try:
        workspace, at = Workspace(View(), solver, dataclasses.replace(limits, accept_best=False)), 0
        for number in range(1, count + 1):
            revision = ledger.revision(number)
            try:
                if revision.parent != at:
                    view, compiled = workspace.view, workspace.compiled()
                    apply_record(view, *way_between(ledger, at, revision.parent))
                    workspace.adopt(compiled)
                problem = _derive_again(workspace, revision)
            except LimitError:
                raise
            except EngineError as error:
                problem = error.message
            if problem:
                message = f"{ledger.path or 'the ledger'}: revision {number} does not follow from its record: {problem}"
                raise LedgerError(message, hint="the file was rewritten; restore it from a copy")
            workspace.view.settle()
            if number in heads:
                _check_stored(ledger, workspace.view, number)
            at = number
            if on_progress:
                on_progress(number, count)
    finally:
        solver.stop()
    return count


def _check_stored(ledger: Ledger, derived: View, number: int) -> None:
    """Ranks depend on the way by which a state was reached, so only their hashes are checked, as they are read."""
    storage = Storage(ledger)
    with ledger.reading():
        if not (stored := storage.read(number)):
            return
        same_helpers = stored.notes[WHOLE] and stored.notes[WHOLE] == derived.notes[WHOLE]
        for family, expected in zip(stored.families, derived.families, strict=True):
            for name in sorted({*family, *expected}):
                found, wanted = family[name].whole(), expected[name].whole()
                if family is stored.beliefs:
                    same = found.keys() == wanted.keys() or (name.startswith(RESERVED) and not same_helpers)
                elif family is stored.notes:
                    same = name != DECLARATIONS or not found or _words(found) == _words(wanted)
                else:
                    same = found == wanted
                if not same or len(found) != len(family[name]):
                    raise storage.damaged(f"what it has stored of {name} at revision {number} is not what follows")


def _words(modules: Mapping[str, str]) -> dict[str, list[str]]:
    """The blanks that stand for facts differ between a module that was read and one that was restored."""
    return {name: stored_text(text).split() for name, text in modules.items() if name}


def _derive_again(workspace: Workspace, revision: Revision) -> str | None:
    choice = {**dict.fromkeys(workspace.state.get(CHOICE, ()), 1), **revision.edits.get(CHOICE, {})}
    recorded = [atom for atom, held in choice.items() if held]
    if any({**workspace.state.get(UNPROVED, {}), **revision.edits.get(UNPROVED, {})}.values()):
        recorded = Unproved(recorded)
    added, removed, _ = workspace.advance(revision.edits, Move(former=recorded)).delta
    if set(workspace.beliefs.choice()) != set(recorded):
        return "its choice is not an optimal answer set"
    wrong = (set(added) ^ set(revision.added)) | (set(removed) ^ set(revision.removed))
    return f"the record and the rules differ on {min(wrong)}" if wrong else None
