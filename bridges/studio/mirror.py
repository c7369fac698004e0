"""A branch's beliefs as sorted texts, moved forward by the ledger's revisions, so that a page of them costs little."""

from __future__ import annotations

import bisect
import contextlib
import functools
import threading
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from cachetools import LRUCache

from bridges.api import Session
from engine.history.sections import CONSTANTS, FACTS, RULES, fact_sections, texts
from engine.language.modules import Module
from engine.language.program import Program
from engine.ledger import Revision, apply_edits
from engine.terms.values import read_atom, signature_of, term_order

_BRANCHES = 3
_BULK = 2000
"""From this many atoms of one predicate on, sorting again is quicker than placing each."""


def _order(atom: str) -> list[tuple[Any, ...]]:
    return list(map(term_order, read_atom(atom).args))


def _by_signature(atoms: list[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for atom in atoms:
        groups[signature_of(atom)].append(atom)
    return dict(groups)


class Mirror:
    def __init__(self, session: Session, branch: str) -> None:
        with session.reading(branch) as graph:
            self.revision, atoms = graph.revision, graph.atoms()
        # If another process wrote between those two reads, `_apply` repeats a change, which does no harm.
        self.tables = _by_signature(list(map(str, atoms)))
        with session.ledger() as ledger:
            self.state = ledger.state(self.revision)

    def follow(self, session: Session, head: int) -> None:
        if head > self.revision:
            with session.ledger() as ledger:
                for revision in ledger.between(self.revision, head):
                    self._apply(revision)

    def _apply(self, revision: Revision) -> None:
        apply_edits(self.state, revision.edits)
        if RULES in revision.edits or CONSTANTS in revision.edits:
            vars(self).pop("program", None)
        came, went = _by_signature(revision.added), _by_signature(revision.removed)
        for signature in came.keys() | went.keys():
            table = self.tables.setdefault(signature, [])
            new, old = came.get(signature, []), set(went.get(signature, ()))
            if len(old) > _BULK:
                table[:], old = [atom for atom in table if atom not in old], set()
            if len(new) > _BULK:
                table[:], new = sorted(dict.fromkeys([*table, *new]), key=_order), []
            for atom in [*old, *new]:
                place = bisect.bisect_left(table, _order(atom), key=_order)
                table[place : place + (table[place : place + 1] == [atom])] = [] if atom in old else [atom]
            if not table:
                del self.tables[signature]
        self.revision = revision.number

    @functools.cached_property
    def program(self) -> Program:
        modules = {name: Module.restore(name, stored) for name, stored in sorted(texts(self.state, RULES).items())}
        return Program(modules, texts(self.state, CONSTANTS), None)

    def told_by(self, source: str) -> list[str]:
        return list(self.state.get(FACTS + source, ()))

    def sources_of(self, atom: str) -> list[str]:
        """Empty for an atom that was not told."""
        return sorted(name.removeprefix(FACTS) for name, facts in fact_sections(self.state) if atom in facts)

    def told(self) -> set[str]:
        return set().union(*(facts for _, facts in fact_sections(self.state)))


class Mirrors:
    """Those of the branches that were looked at last."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._kept: LRUCache[str, Mirror] = LRUCache(_BRANCHES)

    @contextlib.contextmanager
    def of(self, session: Session, branch: str | None) -> Iterator[Mirror]:
        """The mirror at the head of a branch. It stands still until the block ends."""
        name = branch or session.branch
        with self._turn:
            head = session.head(name)
            if name not in self._kept:
                self._kept[name] = Mirror(session, name)
            self._kept[name].follow(session, head)
            yield self._kept[name]
