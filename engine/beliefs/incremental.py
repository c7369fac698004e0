"""Bring one stratum up to date, at the cost of what a change touches. No rule instance is kept: each is found anew.

In a recursive stratum each atom has a rank, and a derivation in which no premise ranks above what it gives. An atom
that has lost an instance stays if it has another whose premises all rank lower, since those cannot rest on it.
Otherwise it falls, and puts in doubt what ranks no lower. What has fallen and still follows then returns, with a new
rank. So no cycle keeps itself alive.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable, Iterator, Mapping

from engine.beliefs.aggregates import Aggregator
from engine.beliefs.answers import Asker
from engine.beliefs.clauses import Clause, HostClause, Join
from engine.beliefs.strata import Stratum
from engine.beliefs.thresholds import Threshold
from engine.errors import LimitError
from engine.limits import MAX_BUILT_DEPTH
from engine.terms.columns import arguments
from engine.terms.values import depth_of
from engine.view.evaluation import NoValue
from engine.view.steps import Meter, Tables
from engine.view.table import Row
from engine.view.view import Changed, View

_ATOM = 12
"""What it costs to add or remove an atom, in rows looked at."""
_LONGEST_ATOM = 1_000_000


def refuse_huge_terms(atoms: Iterable[str]) -> None:
    """For the atoms of a recursion that builds terms, which would otherwise go on until the memory is full."""
    for atom in atoms:
        if len(atom) > _LONGEST_ATOM:
            raise LimitError(f"stopped at the limit of {_LONGEST_ATOM:,} characters for a recursive atom")
        if len(atom) > MAX_BUILT_DEPTH < atom.count("(") and depth_of(atom) > MAX_BUILT_DEPTH + 1:
            raise LimitError(f"stopped at the limit of {MAX_BUILT_DEPTH:,} for the depth of a term")


class Maintainer:
    """What is kept for a stratum between updates: its clauses, with their plans."""

    def __init__(self, stratum: Stratum) -> None:
        self.stratum = stratum
        ranked = frozenset(stratum.heads if stratum.recursive else ())
        self.askers = [Asker(site, ranked) for site in stratum.sites]
        self.hosted: list[HostClause] = [*(Aggregator(each, ranked) for each in stratum.aggregations), *self.askers]
        plain = [Clause(rule, ranked) for rule in stratum.rules]
        self.clauses = plain + self.hosted
        self.thresholds = {
            c: found for c, rule in zip(plain, stratum.rules, strict=True) if (found := Threshold.of(rule, ranked))
        }
        self.deriving: dict[str, list[Join]] = {head: [] for head in stratum.heads}
        self.losing: dict[str, list[tuple[str, Join, int]]] = {head: [] for head in stratum.heads}
        self.gaining: dict[str, list[tuple[str, Join, int]]] = {head: [] for head in stratum.heads}
        """By a predicate of this stratum, the head, the join and the position of each of its uses here."""
        for clause in self.clauses:
            self.deriving[clause.signature].append(clause.gaining)
            for uses, joins in ((self.losing, [clause.losing]), (self.gaining, [clause.gaining, *clause.checks])):
                for join in joins:
                    for position, signature, _ in join.uses:
                        uses.get(signature, []).append((clause.signature, join, position))
        self._sizes: list[int] = []
        self._updates = 0

    def review_plans(self, tables: Tables) -> None:
        """A plan was made for tables of some sizes. Now and then, drop the plans if those have changed much."""
        self._updates += 1
        if not self._updates % 64 or (self._updates < 64 and min(self._sizes, default=0) < 6):
            sizes = [len(tables[name]).bit_length() for name in (*self.stratum.reads, *self.stratum.heads)]
            if not self._sizes or any(abs(new - old) > 2 for new, old in zip(sizes, self._sizes, strict=True)):
                self._sizes = sizes
                for join in (join for clause in self.clauses for join in clause.joins()):
                    join.plans.clear()


class Revision:
    """One update of one stratum. `changed` has what came and went below it, and `told` in its own told atoms."""

    def __init__(self, maintainer: Maintainer, view: View, meter: Meter, faults: list[NoValue]) -> None:
        self._maintainer, self._view, self._meter, self._faults = maintainer, view, meter, faults
        self._tables = view.beliefs
        self._flipped: dict[str, dict[str, bool]] = {head: {} for head in maintainer.stratum.heads}
        """The atoms that differ from before, and whether they hold now."""
        self._fresh: dict[str, list[Row]] = {}
        self._assigned: Changed | None = None
        maintainer.review_plans(view.beliefs)

    def result(self) -> Iterator[tuple[str, Changed]]:
        for signature, flipped in self._flipped.items():
            if self._assigned:
                yield signature, self._assigned
            elif flipped:
                added = [atom for atom, holds in flipped.items() if holds]
                yield signature, Changed(added, [atom for atom, holds in flipped.items() if not holds])

    def from_nothing(self) -> None:
        view, maintainer, meter = self._view, self._maintainer, self._meter
        meter.faults = self._faults
        for hosted in maintainer.hosted:
            hosted.begin(self._tables, meter, anew=True)
        if not (maintainer.stratum.recursive or maintainer.askers):
            [head] = maintainer.stratum.heads
            atoms = dict.fromkeys(view.told[head], 0)
            for join in (join for clause in maintainer.clauses for join in (clause.gaining, *clause.checks)):
                atoms |= join.heads(None, (), self._tables, meter)
            self._assigned = view.assign(head, sorted(atoms))
            return
        for signature in maintainer.stratum.heads:
            for atom in view.beliefs[signature].atoms():
                self._set(signature, atom, None)
        for signature in maintainer.stratum.heads:
            self._add(signature, dict.fromkeys(view.told[signature], 0))
        for clause in maintainer.clauses:
            for join in (clause.gaining, *clause.checks):
                self._add(clause.signature, join.heads(None, (), self._tables, meter))
        self._spread()

    def follow(self, changed: Mapping[str, Changed], told: Mapping[str, Changed], before: Tables) -> None:
        maintainer, tables, meter = self._maintainer, self._tables, self._meter
        doubted = [(head, told[head].removed) for head in maintainer.stratum.heads if head in told]
        hoped = []
        for hosted in maintainer.hosted:
            hosted.begin(tables, meter, anew=False)
            meter.faults = self._faults
            stale, fresh = hosted.prepare(changed, tables, before)
            doubted.append((hosted.signature, stale))
            hoped.append((hosted.signature, fresh))
        meter.faults = None
        gains, doubts = [], 0
        for clause in maintainer.clauses:
            threshold = maintainer.thresholds.get(clause)
            narrowed = threshold and threshold.narrow(changed, tables, before, meter)
            for position, seeds in clause.losing.seeds(narrowed or changed, gained=False):
                doubted.append((clause.signature, list(clause.losing.heads(position, seeds, before, meter))))
                doubts += len(doubted[-1][1])
                meter.foresee(2 * _ATOM * doubts)  # To look for a support, and to remove the atom.
            gains += [(clause.signature, clause.gaining, clause.gaining.seeds(narrowed or changed, gained=True))]
            gains += [(clause.signature, join, join.seeds(changed, gained=True)) for join in clause.checks]
        hoped += self._withdraw(doubted)
        for signature, atoms in hoped:
            for atom in atoms:
                if (rank := self._support(signature, (*arguments(atom), math.inf))) is not None:
                    self._add(signature, {atom: rank})
        meter.faults = self._faults
        for head in maintainer.stratum.heads:
            if head in told:
                self._add(head, dict.fromkeys(told[head].added, 0))
        for signature, join, entries in gains:
            for position, seeds in entries:
                self._add(signature, join.heads(position, seeds, tables, meter))
        self._spread()

    def waiting(self) -> list[tuple[Asker, str]]:
        """The requests that hold, and that have not given their answers."""
        askers = self._maintainer.askers
        return [(asker, atom) for asker in askers for atom in asker.waiting if atom in self._tables[asker.site.request]]

    def resume(self) -> None:
        """Go on, now that the waiting requests have answers."""
        self._meter.faults = self._faults
        for asker in self._maintainer.askers:
            requests, waiting, asker.waiting = self._tables[asker.site.request], asker.waiting, {}
            seeds = [(*arguments(atom), requests[atom]) for atom in waiting if atom in requests]
            self._add(asker.signature, asker.gaining.heads(0, seeds, self._tables, self._meter))
        self._spread()

    def _support(self, signature: str, row: Row) -> int | None:
        for join in self._maintainer.deriving[signature]:
            if (rank := join.support(row, self._tables, self._meter)) is not None:
                return rank
        return None

    def _withdraw(self, doubted: Iterable[tuple[str, list[str]]]) -> list[tuple[str, list[str]]]:
        """Remove what has no support left, lowest rank first. Returns those that may have one of a higher rank."""
        tables, told, meter, losing = self._tables, self._view.told, self._meter, self._maintainer.losing
        queue = [
            (rank, atom, signature)
            for signature, atoms in doubted
            for atom in atoms
            if (rank := tables[signature].get(atom)) is not None
        ]
        heapq.heapify(queue)
        fallen: dict[str, list[str]] = {}
        last, flipped = "", self._flipped
        while queue:
            rank, atom, signature = heapq.heappop(queue)
            if atom == last or atom in flipped[signature] or (signature in told and atom in told[signature]):
                continue
            last, row, meter.outranked = atom, (*arguments(atom), rank), False
            meter.spend(_ATOM)
            if self._support(signature, row) is not None:
                continue
            if meter.outranked:
                fallen.setdefault(signature, []).append(atom)
            for head, join, position in losing[signature]:
                for other in join.heads(position, (row,), tables, meter):
                    if (height := tables[head].get(other)) is not None and height >= rank:
                        heapq.heappush(queue, (height, other, head))
            self._set(signature, atom, None)
        return list(fallen.items())

    def _set(self, signature: str, atom: str, rank: int | None) -> None:
        self._meter.spend(_ATOM)
        self._view.put(self._tables, signature, atom, rank)
        if self._flipped[signature].pop(atom, None) is None:
            self._flipped[signature][atom] = rank is not None

    def _add(self, signature: str, ranks: dict[str, int]) -> None:
        get, recursive = self._tables[signature].get, self._maintainer.stratum.recursive
        new = [atom for atom in ranks if get(atom) is None]
        if self._maintainer.stratum.builds_terms:
            refuse_huge_terms(new)
        for atom in new:
            self._set(signature, atom, ranks[atom])
            if recursive:
                self._fresh.setdefault(signature, []).append((*arguments(atom), ranks[atom]))

    def _spread(self) -> None:
        while self._fresh:
            fresh, self._fresh = self._fresh, {}
            for signature, rows in fresh.items():
                self._meter.foresee(_ATOM * len(rows))
                for head, join, position in self._maintainer.gaining[signature]:
                    self._add(head, join.heads(position, rows, self._tables, self._meter))
