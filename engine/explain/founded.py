"""Find, for an atom that holds, an instance that does not rest on the atom itself.

Where ranks are stored, that is any instance whose premises rank lower, and nothing below it is looked at. Elsewhere the
search goes backward from the atom and settles forward: an instance founds its head once all that it needs within the
same cycle of predicates is founded. What is left of the ranks then only says which instance to try first.
If that search grows as dear as a bulk pass, the pass is made, for its ranks.
"""

from __future__ import annotations

import functools
from collections import defaultdict, deque
from collections.abc import Iterator

from engine.explain.joins import Instance, Joins, Match, Tally, satisfied
from engine.language import syntax as s
from engine.language.dependencies import components, derives, reads
from engine.terms.values import signature_of
from engine.view.evaluation import fold

_LEAST_TRIES = 2000
_ATOMS_A_TRY = 10
"""A bulk pass derives about so many atoms in the time that the search takes for one instance."""


def positive_atoms(found: Match) -> Iterator[str]:
    for position, witness in found.found.items():
        if isinstance(witness, str) and not getattr(found.body[position], "sign", 0):
            yield witness


class Founded:
    def __init__(self, joins: Joins, by_rank: bool) -> None:
        self._by_rank = by_rank
        self._tries = 0
        self._joins = joins
        self._world = joins.world
        self._founded: dict[str, tuple[int, Instance]] = {}
        self._seen: set[str] = set()
        self._unexplored: deque[str] = deque()
        self._put_off: deque[str] = deque()
        """The atoms of which only the instances up to a likely one have been looked at."""
        self._waiting: dict[str, list[tuple[str, Instance, set[str]]]] = defaultdict(list)
        self._doubtful: list[tuple[str, Instance]] = []
        """Instances whose atoms are founded, but which have a recursive aggregate or a shared disjunction."""

    @functools.cached_property
    def _component(self) -> dict[str, int]:
        edges: dict[str, set[str]] = defaultdict(set)
        for rule in self._world.program.written:
            for signature in derives(rule):
                edges[signature] |= reads(rule)
        return {signature: number for number, members in enumerate(components(edges)) for signature in members}

    def _in_cycle(self, premise: str, atom: str) -> bool:
        same = self._component.get(signature_of(premise)) == self._component.get(signature_of(atom))
        return same and premise not in self._world.workspace.sources

    def precedes(self, premise: str, atom: str) -> bool:
        """Whether the proof of a founded atom may cite the proof of a premise."""
        if not self._in_cycle(premise, atom):
            return True
        return premise in self._founded and self._founded[premise][0] < self._founded[atom][0]

    def instance(self, atom: str) -> Instance | None:
        # A founded atom cites only founded ones, so the two kinds of instance make no circle together.
        if atom not in self._founded and (ranked := self._ranked(atom)):
            return ranked
        self._visit(atom)
        world, signature, self._tries = self._world, signature_of(atom), 0
        may_rank = self._by_rank and not world.is_searched(atom) and not world.beliefs.is_ranked(signature)
        while atom not in self._founded:
            if may_rank and self._tries > max(_LEAST_TRIES, len(world.tables[signature]) // _ATOMS_A_TRY):
                may_rank = False
                world.beliefs.rank(signature)
                if ranked := self._ranked(atom):
                    return ranked
            if self._unexplored:
                self._explore(self._unexplored.popleft(), trusting=True)
            elif self._put_off:
                self._explore(self._put_off.popleft(), trusting=False)
            elif not self._settle_doubts():
                return None
        return self._founded[atom][1]

    def _ranked(self, atom: str) -> Instance | None:
        world, signature = self._world, signature_of(atom)
        if not self._by_rank or world.is_searched(atom) or not world.beliefs.is_ranked(signature):
            return None
        rank = world.rank(atom) or 0
        instances = (each for way in world.ways.get(signature, ()) for each in self._joins.instances(way, atom))
        for instance in instances:
            cyclic = (premise for premise in positive_atoms(instance.match) if self._in_cycle(premise, atom))
            if all((world.rank(premise) or 0) < rank for premise in cyclic):
                return instance
        return None

    def _visit(self, atom: str) -> None:
        if atom not in self._seen:
            self._seen.add(atom)
            self._unexplored.append(atom)

    def _needs(self, found: Match, atom: str) -> set[str]:
        return {p for p in positive_atoms(found) if p not in self._founded and self._in_cycle(p, atom)}

    def _explore(self, atom: str, trusting: bool) -> None:
        if atom in self._founded:
            return
        rank = self._world.rank(atom) if trusting else None
        # A rule that forces the atom says more than a choice that permits it.
        for way in sorted(self._world.ways.get(signature_of(atom), ()), key=lambda way: way.mode != "rule"):
            for instance in self._joins.instances(way, atom):
                self._tries += 1
                needs = self._needs(instance.match, atom)
                if rank and any((self._world.rank(premise) or 0) >= rank for premise in needs):
                    continue
                for premise in sorted(needs):
                    self._waiting[premise].append((atom, instance, needs))
                    self._visit(premise)
                if not needs and self._is_sure(atom, instance):
                    self._found(atom, instance)
                    return
                if rank and needs:
                    self._put_off.append(atom)
                    return
        self._put_off += [atom] * bool(rank)

    def _is_sure(self, atom: str, instance: Instance) -> bool:
        """For an instance whose own atoms are founded. If it is in doubt, it is kept for later."""
        if not self._world.is_searched(atom):
            return True
        tallies = [witness for witness in instance.match.found.values() if isinstance(witness, Tally)]
        needs = {need for tally in tallies for member in tally.members.values() for need in self._needs(member, atom)}
        if not needs and not self._shares_disjunction(atom, instance):
            return True
        for premise in sorted(needs):
            self._visit(premise)
        self._doubtful.append((atom, instance))
        return False

    def _shares_disjunction(self, atom: str, instance: Instance) -> bool:
        head, env = instance.way.rule.head, instance.match.env
        if not isinstance(head, s.Disjunction):
            return False
        options = (option for option in head.options if isinstance(option, s.Pred) and not option.sign)
        return any(other != atom for option in options for other in self._joins.matching(option, env))

    def _found(self, atom: str, instance: Instance) -> None:
        ready = deque([(atom, instance)])
        while ready:
            atom, instance = ready.popleft()
            if atom not in self._founded:
                self._founded[atom] = len(self._founded), instance
                for head, waiter, needs in self._waiting.pop(atom, ()):
                    needs.discard(atom)
                    if not needs and head not in self._founded and self._is_sure(head, waiter):
                        ready.append((head, waiter))

    def _settle_doubts(self) -> bool:
        """Take the instances whose aggregates hold on founded members alone, or failing that any one."""
        doubtful = self._doubtful = [pair for pair in self._doubtful if pair[0] not in self._founded]
        before = len(self._founded)
        for atom, instance in list(doubtful):
            self._world.budget.seconds_left()
            if not self._shares_disjunction(atom, instance) and self._suffices(atom, instance.match):
                self._found(atom, instance)
        if doubtful and len(self._founded) == before:
            self._found(*next((pair for pair in doubtful if self._suffices(pair[0], pair[1].match)), doubtful[0]))
        return len(self._founded) > before

    def _suffices(self, atom: str, found: Match) -> bool:
        for position, tally in found.found.items():
            literal = found.body[position]
            if isinstance(tally, Tally) and not getattr(literal, "sign", 0):
                sound = [terms for terms, member in tally.members.items() if not self._needs(member, atom)]
                if isinstance(literal, s.Aggregate):
                    if satisfied(literal, fold(literal.function, sound), found.env) is None:
                        return False
                elif len(sound) < len(tally.members):
                    return False
        return True
