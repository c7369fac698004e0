"""From one revision to another: diff, rollback and merge."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from engine.beliefs.integrity import KeyClash
from engine.beliefs.search import Unproved
from engine.errors import ConstraintError, Diagnostic, InputError
from engine.history.ancestry import Ancestry, partial_merges, relation_of
from engine.history.change import Change
from engine.history.draft import Draft
from engine.history.sections import (
    ANSWERS,
    CHOICE,
    CONSTANTS,
    FACTS,
    MERGED,
    PINNED,
    RULES,
    UNPROVED,
    fact_sections,
    texts,
)
from engine.history.workspace import Workspace
from engine.language.modules import Module
from engine.ledger import Edits, Ledger, State, edits_between


class MergeError(ConstraintError):
    """A merge was refused, and nothing of it applied. `conflicts` has a sentence for each conflict."""

    def __init__(self, conflicts: Sequence[str], also: Sequence[Diagnostic] = ()) -> None:
        listed = "".join(f"\n  - {conflict}" for conflict in conflicts[:20])
        hint = "settle each on one of the two branches, then merge again"
        super().__init__(f"the merge has conflicts, and was not applied:{listed}", None, hint, also=also)
        self.conflicts = list(conflicts)


def _changes(old: State, new: State) -> Edits:
    """The edits between states, where a fact is the same fact whichever revision told it."""
    edits = edits_between(old, new)
    for name, section in edits.items():
        if name.startswith(FACTS):
            known = old.get(name, {})
            edits[name] = {atom: by for atom, by in section.items() if by is None or atom not in known}
    return {name: section for name, section in edits.items() if section}


def diff(ledger: Ledger, old: int, new: int) -> Change:
    balance: dict[str, int] = {}
    for direction, revisions in zip((-1, 1), ledger.path_between(old, new), strict=True):
        for revision in revisions:
            for step, atoms in ((direction, revision.added), (-direction, revision.removed)):
                for atom in atoms:
                    balance[atom] = balance.get(atom, 0) + step
    before = ledger.state(old)
    rules: Edits = {name: dict(before.get(name, {})) for name in (RULES, CONSTANTS)}
    added, removed = ([atom for atom, count in balance.items() if count == sign] for sign in (1, -1))
    return Change(_changes(before, ledger.state(new)), added, removed, lambda: rules)


def roll_back(draft: Draft, ledger: Ledger, revision: int) -> None:
    """The old state has its own answers and choice, so nothing is called or searched."""
    draft.edits = _changes(draft.workspace.state, ledger.state(revision))
    draft.move.caller = None


def merge(draft: Draft, ledger: Ledger, ours: int, theirs: int, only: Collection[str] | None) -> None:
    """Apply what they changed since the two parted. Two values for a key then clash; neither supersedes."""
    ancestry = Ancestry(ledger, {ours: draft.workspace.state})
    if ancestry.descends(ours, theirs):
        return
    base, state, other = ancestry.base(ours, theirs), draft.workspace.state, ancestry.state(theirs)
    _note_partial_merges(draft, ancestry, ours, theirs, only)
    conflicts = []
    for name, section in _changes(base, other).items():
        for key, value in section.items():
            mine, original = state.get(name, {}).get(key), base.get(name, {}).get(key)
            if name.startswith(FACTS):
                if (only is None or relation_of(key) in only) and (value is None or mine is None):
                    draft.put(name, key, value)
            elif name == ANSWERS:
                if value is not None and (mine is None or (mine == original and only is None)):
                    draft.put(name, key, value)
            elif name not in (CHOICE, UNPROVED, MERGED) and only is None:
                if mine not in (original, value):
                    what = {RULES: "the rules in", CONSTANTS: "the constant", PINNED: "the answer to"}[name]
                    conflicts.append(f"both branches changed {what} {key}")
                draft.put(name, key, value)
                if name == PINNED and key in state.get(ANSWERS, {}):
                    draft.put(ANSWERS, key, value)
    if conflicts:
        raise MergeError(conflicts)
    if only is None:
        draft.merged = theirs
        if state.get(CHOICE) == base.get(CHOICE):
            draft.move.former = Unproved(other.get(CHOICE, ())) if other.get(UNPROVED) else other.get(CHOICE)
    elif unknown := set(only) - _relation_names(draft, base, state, other):
        raise InputError(f"neither branch has facts of `{min(unknown)}`", hint="name relations without their arity")
    if draft.edits.get(RULES) or draft.edits.get(CONSTANTS):
        stored = {**texts(state, RULES), **draft.edits.get(RULES, {})}
        own, foreign = draft.program.constants, Workspace(other, draft.workspace.solver, draft.workspace.limits)
        modules = {name: Module.restore(name, str(text)) for name, text in sorted(stored.items()) if text}
        draft.compile(modules)
        for name, module in modules.items():
            if module.dependent:
                # Its facts may come from either side, each with its own constants.
                for constants in (own, foreign.program.constants):
                    draft.follow_constants(name, module, constants)


def _note_partial_merges(
    draft: Draft, ancestry: Ancestry, ours: int, theirs: int, only: Collection[str] | None
) -> None:
    """Keep track of the revisions that single relations came from, unless the ancestry says as much."""
    for relation, revision in partial_merges(ancestry.state(theirs)):
        if (only is None or relation in only) and not ancestry.descends(ours, revision):
            draft.put(MERGED, f"{relation} {revision}", 1)
    for relation, revision in partial_merges(ancestry.state(ours)):
        if (only is None or relation in only) and ancestry.descends(theirs, revision):
            draft.put(MERGED, f"{relation} {revision}", None)
    for relation in only or ():
        draft.put(MERGED, f"{relation} {theirs}", 1)


def _relation_names(draft: Draft, *states: State) -> set[str]:
    atoms = (atom for state in states for _, section in fact_sections(state) for atom in section)
    return set(map(relation_of, atoms)) | {relation.name for relation in draft.program.relations.values()}


def as_conflict(error: ConstraintError) -> MergeError:
    if isinstance(error, MergeError):
        return error
    if isinstance(error, KeyClash):
        return MergeError([f"one key has two values: {one} and {other}" for one, other in error.clashes])
    return MergeError([error.message], also=error.diagnostics)
