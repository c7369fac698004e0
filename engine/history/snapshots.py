"""A state as plain data, which a graph on another ledger, or in another process, can take on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engine.beliefs.search import Unproved
from engine.errors import Diagnostic
from engine.history.branch import Branch, Plan
from engine.history.draft import Draft
from engine.history.sections import CHOICE, CONSTANTS, FACTS, MERGED, RULES, UNPROVED, fact_sections
from engine.history.workspace import Move, program_of
from engine.language.facts import signatures
from engine.ledger import State, edits_between
from engine.ledger.state import apply_edits
from engine.terms.schema import Relation


class Snapshot(NamedTuple):
    state: State
    """Without revision numbers, which mean nothing in another ledger."""
    relations: Mapping[str, Relation]
    warnings: list[Diagnostic]

    @property
    def told(self) -> set[str]:
        return {atom for _, section in fact_sections(self.state) for atom in section}

    def gaps(self, facts: Sequence[str]) -> list[Diagnostic]:
        """Warnings of what the rules read and nothing gives, if `facts` are all that will be told."""
        return program_of(self.state).warnings(signatures([*self.told, *facts]), closed=True)


def take(branch: Branch, plan: Plan) -> Snapshot:
    draft = Draft(branch.workspace, branch.caller, 0, branch.store.base, Move(), branch.revisions_of)
    plan(draft)
    state = {name: section.whole() for name, section in branch.workspace.view.state.items() if name != MERGED}
    apply_edits(state, draft.finish())
    state |= {name: dict.fromkeys(section, 0) for name, section in fact_sections(state)}
    return Snapshot(state, dict(draft.program.relations), draft.warnings)


def adopt(draft: Draft, snapshot: Snapshot, check: bool) -> None:
    mine, theirs = draft.workspace.state, snapshot.state
    for name, changes in edits_between(mine, theirs).items():
        if name.startswith(FACTS):
            draft.replace(name.removeprefix(FACTS), list(theirs.get(name, ())))
        elif name not in (CHOICE, UNPROVED, MERGED):
            for key, value in changes.items():
                draft.put(name, key, value)
    draft.move.former = (Unproved if theirs.get(UNPROVED) else list)(theirs.get(CHOICE, ()))
    if draft.edits.get(RULES) or draft.edits.get(CONSTANTS):
        draft.move.program = program_of(theirs, draft.caller.registry if check else None)
