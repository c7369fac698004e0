"""The state that a merge compares both of its sides with."""

from __future__ import annotations

import functools
from typing import TypeAlias

from engine.history.sections import FACTS, MERGED
from engine.ledger import Edits, Entry, Ledger, Sections, edits_between

Revisions: TypeAlias = tuple[int, ...]

DISPUTED = "<disputed>"
"""What ancestors that conflict leave for a key. No side has it, so both count as having changed that key."""


def relation_of(atom: str) -> str:
    return atom.partition("(")[0].lstrip("-")


def partial_merges(state: Sections) -> list[tuple[str, int]]:
    """Each relation that was merged on its own, with the revision that it came from."""
    return [(relation, int(revision)) for relation, revision in map(str.split, state.get(MERGED, ()))]


class Ancestry:
    """Where two revisions have several best common ancestors, their base is the merge of those, as in git.

    For the facts of one relation, a revision from which it was merged on its own counts as an ancestor too.
    """

    def __init__(self, ledger: Ledger, known: dict[int, Sections]) -> None:
        self._ledger = ledger
        self._states = known
        self._best = functools.cache(ledger.merge_bases)
        self._ancestors: dict[tuple[Revisions, int, str | None], Revisions] = {}

    def state(self, revision: int) -> Sections:
        """Not to be changed."""
        if revision not in self._states:
            self._states[revision] = self._ledger.state(revision)
        return self._states[revision]

    def descends(self, revision: int, ancestor: int) -> bool:
        return self._best((revision,), (ancestor,)) == (ancestor,)

    def base(self, ours: int, theirs: int) -> Sections:
        relations = {relation for side in (ours, theirs) for relation, _ in partial_merges(self.state(side))}
        ancestors = {relation: self._common((ours,), theirs, relation) for relation in (None, *relations)}
        first = self.state(newest := ancestors[None][0])
        disputed: Edits = {}
        for other in sorted(set().union(*ancestors.values()) - {newest}):
            for name, section in edits_between(first, self.state(other)).items():
                disputed.setdefault(name, {}).update(section)
        base = dict(first)
        for name, keys in disputed.items():
            base[name] = merged = dict(first.get(name, {}))
            for key in keys:
                relation = relation_of(key) if name.startswith(FACTS) else None
                value = self._merged(ancestors.get(relation, ancestors[None]), name, key, relation, {})
                if value is None:
                    merged.pop(key, None)
                else:
                    merged[key] = value
        return {name: section for name, section in base.items() if section}

    def _common(self, ours: Revisions, theirs: int, relation: str | None) -> Revisions:
        if (question := (ours, theirs, relation)) not in self._ancestors:
            self._ancestors[question] = self._best(self._heads(ours, relation), self._heads((theirs,), relation))
        return self._ancestors[question]

    def _heads(self, revisions: Revisions, relation: str | None) -> Revisions:
        notes = (note for revision in revisions for note in partial_merges(self.state(revision)))
        return (*revisions, *(source for name, source in notes if name == relation))

    def _merged(
        self, revisions: Revisions, name: str, key: str, relation: str | None, found: dict[Revisions, Entry | None]
    ) -> Entry | None:
        """One key's value in the merge of some revisions. Older ones are read only while these disagree."""
        if revisions not in found:
            values = [self.state(revision).get(name, {}).get(key) for revision in revisions]
            # A fact is the same fact whichever revision told it.
            mine, *others = values if relation is None else [None if by is None else 1 for by in values]
            for at, theirs in enumerate(others, 1):
                if theirs != mine:
                    ancestors = self._common(revisions[:at], revisions[at], relation)
                    original = self._merged(ancestors, name, key, relation, found)
                    mine = theirs if mine == original else mine if theirs == original else DISPUTED
            found[revisions] = mine
        return found[revisions]
