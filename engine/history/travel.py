"""From one revision to another: diff, rollback and merge."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from engine.beliefs.integrity import KeyClash
from engine.beliefs.search import Unproved
from engine.errors import ConstraintError, Diagnostic, InputError
from engine.history.ancestry import Ancestry, partial_merges, relation_of
from engine.history.change import Change
from engine.history.conflicts import Conflict, Settle, Side, merged_writing, narrowed
from engine.history.corrections import NO_FILE, after_rollback, left
from engine.history.draft import Draft
from engine.history.sections import (
    ANSWERS,
    CHOICE,
    CONSTANTS,
    FACTS,
    LOADED,
    MERGED,
    OVERRULED,
    PINNED,
    RULES,
    UNPROVED,
    WRITTEN,
    fact_sections,
    texts,
)
from engine.history.views import combined, net_change, way_between
from engine.history.workspace import program_of
from engine.language.modules import Module
from engine.language.program import Program
from engine.ledger import Edits, Ledger, Sections, edits_between


class MergeError(ConstraintError):
    """A merge was refused, and nothing of it applied. `conflicts` has a sentence for each conflict."""

    def __init__(self, conflicts: Sequence[str], also: Sequence[Diagnostic] = ()) -> None:
        listed = "".join(f"\n  - {conflict}" for conflict in conflicts[:20])
        hint = "settle each on one of the two branches, then merge again"
        super().__init__(f"the merge has conflicts, and was not applied:{listed}", None, hint, also=also)
        self.conflicts = list(conflicts)


def _changes(old: Sections, new: Sections) -> Edits:
    """The edits between states, where a fact is the same fact whichever revision told it."""
    edits = edits_between(old, new)
    for name, section in edits.items():
        if name.startswith(FACTS):
            known = old.get(name, {})
            edits[name] = {atom: by for atom, by in section.items() if by is None or atom not in known}
    return {name: section for name, section in edits.items() if section}


def diff(ledger: Ledger, old: int, new: int, state_at: Callable[[int], Sections]) -> Change:
    undo, redo = ledger.path_between(old, new)
    before, touched = state_at(old), combined(revision.edits for revision in [*undo, *redo])
    rules: Edits = {name: dict(texts(before, name)) for name in (RULES, CONSTANTS)}
    edits = _differing(before, _values(touched, state_at(new)) if undo else touched)
    return Change(edits, *net_change(undo, redo), lambda: rules)


def _values(keys: Edits, state: Sections) -> Edits:
    return {name: {key: state.get(name, {}).get(key) for key in section} for name, section in keys.items()}


def _differing(state: Sections, edits: Edits) -> Edits:
    """The edits that change something, where a fact is the same fact whichever revision told it."""
    result: Edits = {}
    for name, changes in edits.items():
        known, alike = state.get(name, {}), name.startswith(FACTS)
        pairs = ((key, value, known.get(key)) for key, value in changes.items())
        if section := {key: new for key, new, old in pairs if new != old and not (alike and None not in (new, old))}:
            result[name] = section
    return result


def roll_back(draft: Draft, ledger: Ledger, head: int, revision: int) -> None:
    """The history has the old state's beliefs, answers and choice, so nothing is derived, called or searched."""
    way = way_between(ledger, head, revision)
    draft.edits = _differing(draft.workspace.state, way.edits)
    after_rollback(draft.workspace.state, draft.edits)
    draft.move.caller, draft.move.recorded = None, (way.added, way.removed)


def merge(
    draft: Draft, ledger: Ledger, ours: int, theirs: int, only: Collection[str] | None, settle: Settle = lambda _: None
) -> None:
    """Apply what they changed since the two parted. Two values for a key then clash; neither supersedes."""
    ancestry = Ancestry(ledger, {ours: draft.workspace.state})
    if ancestry.descends(ours, theirs):
        return
    base, state, other = ancestry.base(ours, theirs), draft.workspace.state, ancestry.state(theirs)
    _note_partial_merges(draft, ancestry, ours, theirs, only)
    conflicts = []
    settled: dict[str, Side] = {}
    for name, section in sorted(_changes(base, other).items(), key=lambda each: each[0] == WRITTEN):
        for key, value in section.items():
            mine, original = state.get(name, {}).get(key), base.get(name, {}).get(key)
            if name.startswith(FACTS):
                if (only is None or relation_of(key) in only) and (value is None or mine is None):
                    draft.put(name, key, value)
                    _follow_said(draft, name.removeprefix(FACTS), key, other, whole=only is None)
            elif name.startswith(OVERRULED):
                facts = FACTS + name.removeprefix(OVERRULED)
                dropped = key in base.get(facts, ()) and key not in state.get(facts, ()) and mine is None
                if (only is None or relation_of(key) in only) and not dropped:
                    draft.put(name, key, value)
            elif name == LOADED:
                if only is None:
                    draft.put(name, key, value if mine in (original, value) else left(value or mine or NO_FILE))
            elif name == ANSWERS:
                if value is not None and (mine is None or (mine == original and only is None)):
                    draft.put(name, key, value)
            elif name not in (CHOICE, UNPROVED, MERGED) and only is None:
                if mine not in (original, value) and name == WRITTEN:
                    value = merged_writing(original, mine, value, settled.get(key, "mine"))
                elif mine not in (original, value):
                    conflict = narrowed(Conflict(name, key, mine, value), original)
                    if not (side := "mine" if conflict.mine == conflict.theirs else settle(conflict)):
                        conflicts.append(str(conflict))
                    elif name == RULES:
                        settled[key] = side
                    value = conflict.mine if side == "mine" else conflict.theirs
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
    if draft.edits.get(RULES) or draft.edits.get(CONSTANTS) or settled:
        stored = {**texts(state, RULES), **draft.edits.get(RULES, {})}
        own, foreign = draft.program.constants, program_of(other)
        modules = {name: Module.restore(name, str(text)) for name, text in sorted(stored.items()) if text}
        draft.compile(modules)
        for name, module in modules.items():
            if module.dependent:
                # Its facts may come from either side, each with its own constants.
                for constants in (own, foreign.constants):
                    draft.follow_constants(name, module, constants)
        for name in settled:
            _drop_overruled_facts(draft, name, modules.get(name), (draft.workspace.program, foreign))


def _drop_overruled_facts(draft: Draft, name: str, merged: Module | None, sides: Sequence[Program]) -> None:
    """A fact that uses a constant is a line of the rules, and goes if that line lost a conflict."""

    def given(program: Program, module: Module | None) -> set[str]:
        reader = program.reader(draft.workspace.limits)
        return {atom for fact in (module.dependent if module else ()) for atom in reader.atoms(fact)}

    either = set().union(*(given(side, side.modules.get(name)) for side in sides))
    for atom in sorted(either - given(draft.program, merged)):
        draft.put(FACTS + name, atom, None)


def _follow_said(draft: Draft, source: str, atom: str, other: Sections, whole: bool) -> None:
    """Unless they overruled it, a fact came or went because its source now says otherwise."""
    if atom not in other.get(OVERRULED + source, ()):
        draft.put(OVERRULED + source, atom, None)
        if not whole:
            draft.corrections.disturb(source)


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


def _relation_names(draft: Draft, *states: Sections) -> set[str]:
    atoms = (atom for state in states for _, section in fact_sections(state) for atom in section)
    return set(map(relation_of, atoms)) | {relation.name for relation in draft.program.relations.values()}


def as_conflict(error: ConstraintError) -> MergeError:
    if isinstance(error, MergeError):
        return error
    if isinstance(error, KeyClash):
        return MergeError([f"one key has two values: {one} and {other}" for one, other in error.clashes])
    return MergeError([error.message], also=error.diagnostics)
