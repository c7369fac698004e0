"""Check a ledger against its own rules."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

from engine.beliefs.search import Unproved
from engine.errors import EngineError, LedgerError, LimitError
from engine.history.sections import CHOICE, UNPROVED
from engine.history.workspace import Move, Workspace
from engine.ledger import Ledger, Revision, edits_between
from engine.limits import Limits
from engine.solver.client import Solver


def verify(ledger: Ledger, limits: Limits, on_progress: Callable[[int, int], object] | None = None) -> int:
    """Check the hash chain, then derive each revision's beliefs again. Returns the number of revisions."""
    count, solver = ledger.verify(), Solver()
    try:
        workspace, at = Workspace({}, solver, dataclasses.replace(limits, accept_best=False)), 0
        for number in range(1, count + 1):
            revision = ledger.revision(number)
            try:
                if revision.parent != at:
                    workspace.advance(edits_between(workspace.state, ledger.state(revision.parent)), Move())
                problem = _derive_again(workspace, revision)
            except LimitError:
                raise
            except EngineError as error:
                problem = error.message
            if problem:
                message = f"{ledger.path or 'the ledger'}: revision {number} does not follow from its record: {problem}"
                raise LedgerError(message, hint="the file was rewritten; restore it from a copy")
            at = number
            if on_progress:
                on_progress(number, count)
    finally:
        solver.stop()
    return count


def _derive_again(workspace: Workspace, revision: Revision) -> str | None:
    choice = {**workspace.state.get(CHOICE, {}), **revision.edits.get(CHOICE, {})}
    recorded = [atom for atom, held in choice.items() if held]
    if any({**workspace.state.get(UNPROVED, {}), **revision.edits.get(UNPROVED, {})}.values()):
        recorded = Unproved(recorded)
    added, removed, _ = workspace.advance(revision.edits, Move(former=recorded)).delta
    if set(workspace.beliefs.choice()) != set(recorded):
        return "its choice is not an optimal answer set"
    wrong = (set(added) ^ set(revision.added)) | (set(removed) ^ set(revision.removed))
    return f"the record and the rules differ on {min(wrong)}" if wrong else None
