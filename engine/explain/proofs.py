"""Write proofs: one step for each atom, with the premises of its rule below it."""

from __future__ import annotations

import contextlib
import heapq
import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from engine.explain.absences import Absences
from engine.explain.exclusions import Exclusions
from engine.explain.explanation import Explanation, Kind
from engine.explain.founded import Founded
from engine.explain.joins import Answer, Instance, Joins, Match, Tally
from engine.explain.premises import MOST_MEMBERS, Cite, bindings, called, compared, stamp, written
from engine.explain.terms import is_ground, show
from engine.explain.world import World
from engine.history.sections import FACTS
from engine.language import syntax as s
from engine.ledger import Ledger
from engine.terms.numbers import Number, magnitude_of
from engine.terms.values import read_atom, read_value
from engine.view.evaluation import fold, number, order


class Extent(NamedTuple):
    """How much of a proof is asked for."""

    depth: int | None = None
    """How many rules deep."""
    members: int = MOST_MEMBERS
    """Of a longer aggregate so many are shown, without their proofs."""


class Proofs:
    """`step` only promises a proof, and `finish` writes those promised, so that depth costs no stack.

    Without a ledger the state is a refused one, whose facts may have no revision. Without an `extent` the proofs serve
    to find the facts behind something: they fold nothing, and say nothing of what an aggregate left out.
    """

    def __init__(self, world: World, ledger: Ledger | None, extent: Extent | None = None) -> None:
        self.world = world
        self.joins = Joins(world)
        self.room: float = (extent and extent.depth) or math.inf
        """How many rules deep the proofs go that are promised now."""
        self._ledger = ledger
        self._members = extent.members if extent else MOST_MEMBERS
        self._folds = extent is not None
        self._exclusions = Exclusions(self, self._members) if extent else None
        self._founded = Founded(self.joins, by_rank=ledger is not None)
        self._steps: dict[str, Explanation] = {}
        self._proved: set[str] = set()
        self._promised: list[tuple[float, int, str]] = []
        """A heap with the most room first, so an atom that is cited twice is proved once, to the greater depth."""
        self._turns = itertools.count()

    def step(self, atom: str) -> Explanation:
        if atom not in self._steps:
            self._steps[atom] = Explanation("derived", atom, atom=read_atom(atom))
        if atom not in self._proved:
            heapq.heappush(self._promised, (-self.room, next(self._turns), atom))
        return self._steps[atom]

    def below(self) -> contextlib.AbstractContextManager[None]:
        """For the premises of a rule."""
        return self._having(self.room - 1)

    @contextlib.contextmanager
    def _having(self, room: float) -> Iterator[None]:
        former, self.room = self.room, room
        try:
            yield
        finally:
            self.room = former

    def several(self, pattern: str, atoms: list[str]) -> Explanation:
        step = Explanation("matches", pattern, f"has {len(atoms):,} matches")
        rest = max(len(atoms) - self._members, 0)
        with self._having(0 if rest else self.room):
            step.children = list(map(self.step, atoms[: self._members]))
        step.children += [Explanation("note", f"and {rest:,} more")] * bool(rest)
        step.details = {"members": len(atoms), "omitted": rest}
        return step

    def finish(self) -> None:
        while self._promised:
            room, _, atom = heapq.heappop(self._promised)
            if atom not in self._proved:
                self._proved.add(atom)
                with self._having(-room):
                    self._prove(self._steps[atom])

    def instance(self, atom: str) -> Instance | None:
        """What derives an atom that holds and was not told."""
        return self._founded.instance(atom)

    def _prove(self, step: Explanation) -> None:
        atom = step.text
        if atom in self.world.workspace.sources:
            self._told(step)
        elif self.room < 1:
            step.details = {"folded": True}
        elif not (instance := self.instance(atom)):
            step.kind, step.note = "chosen", "is in the believed answer set"
        else:
            way, found = instance
            if way.mode != "rule":
                step.kind, step.note = "chosen", "chosen"
            step.location, step.bindings = way.rule.at, bindings(way.scope, found.env, way.head)
            with self.below():
                step.children = self.premises(found, self._citing(atom) if self.world.is_searched(atom) else self.step)

    def _citing(self, atom: str) -> Cite:
        def cite(premise: str) -> Explanation:
            if self._founded.precedes(premise, atom):
                return self.step(premise)
            return Explanation("note", premise, "holds too, but is not what founds this", atom=read_atom(premise))

        return cite

    def _told(self, step: Explanation) -> None:
        workspace, sources, notes = self.world.workspace, [], []
        for section in sorted(workspace.sources[step.text]):
            source: dict[str, Any] = {"source": section.removeprefix(FACTS)}
            note = "told" if source["source"] == "told" else f"told in {source['source']}"
            if self._ledger and (revision := int(workspace.state[section][step.text])):  # A supposed fact has none.
                time, author = self._ledger.origin(revision)
                source |= {"revision": revision, "author": author, "time": time}
                note += f" {stamp(revision, author, time)}"
            sources.append(source)
            notes.append(note)
        step.kind, step.note, step.details = "told", "; ".join(notes), {"sources": sources}

    def premises(self, found: Match, cite: Cite) -> list[Explanation]:
        return [step for position in sorted(found.found) for step in self.premise(found, position, cite)]

    def premise(self, found: Match, position: int, cite: Cite) -> list[Explanation]:
        """The steps for a premise that holds: none for `#true`, and several for an `ensure` with a pool."""
        literal, witness, env = found.body[position], found.found[position], found.env
        if isinstance(literal, s.Pred) and literal.internal:
            absences, scope = Absences(self, cite), self.world.ways[literal.signature][0].scope
            return [absences.failure(attempt, scope, 0) for attempt in self.joins.ensure(literal, env)]
        if isinstance(witness, str):
            if next(s.find(s.Pred, literal)).sign != 1:
                return [cite(witness)]
            atom = read_atom(witness) if is_ground(literal, env) else None
            return [Explanation("absent", f"not {witness}", atom=atom, location=literal.at)]
        if isinstance(witness, Answer):
            call, row = witness
            outputs = ",".join(row or ()) if row is not None else show(literal, env).rpartition("](")[2][:-1]
            step = called(call, f"{'not ' * (row is None)}{call.request}({outputs})".removesuffix("()"), literal)
            if call.name == "llm.extract" and row:
                step.text, step.details["quotation"] = row[0], read_value(row[1])
                step.note += f', from "{read_value(row[1])}"'
            sums = [term for term in getattr(literal, "inputs", ()) if isinstance(term, s.Operation)]
            if sums:
                step.note += f" for {' and '.join(show(term, env, computed=False) for term in sums)}"
            return [step]
        if isinstance(witness, Tally):
            return [self.tallied("aggregate", literal, witness, cite)]
        if isinstance(literal, s.Implied | s.Boolean):
            return []
        if isinstance(literal, s.Comparison):
            return [compared("test", literal, env)]
        return [Explanation("note", written(literal, env), "is left to the solver", location=literal.at)]

    def tallied(self, kind: Kind, literal: s.Node, tally: Tally, cite: Cite) -> Explanation:
        function = literal.function or "#count" if isinstance(literal, s.Aggregate) else ""
        size, shown = len(tally.members), _foremost(function, tally, self._members)
        note = f"holds in all {size:,} cases" if size > 1 else f"has {'one' if size else 'no'} case"
        note = f"the {function[1:]} is {tally.value}" if function else note
        step, rest = Explanation(kind, written(literal, {}), note, location=literal.at), size - len(shown)
        step.details = {"value": tally.value, "members": size, "omitted": rest}
        with self._having(0 if rest and self._folds else self.room):
            steps = (step for terms in shown for step in self.premises(tally.members[terms], cite))
            step.children = list(dict.fromkeys(steps))
        if rest:
            step.children.append(Explanation("note", f"and {rest:,} more"))
            if "sum" in function:
                step.children[-1].note = f"with a sum of {fold(function, tally.members.keys() - set(shown))}"
        elif not size and isinstance(literal, s.Aggregate) and self._exclusions:
            step.note += ": it has no member"
            step.children = self._exclusions.of(literal, tally, cite)
        return step


def _foremost(function: str, tally: Tally, count: int) -> list[tuple[str, ...]]:
    """The members that bear most on the value."""
    if function in ("#min", "#max"):
        pick = heapq.nlargest if function == "#max" else heapq.nsmallest
        return pick(count, tally.members, key=lambda terms: tuple(map(order, terms)))
    if "sum" in function:
        return heapq.nsmallest(count, tally.members, key=lambda terms: (-_weight(terms), terms))
    return heapq.nsmallest(count, tally.members) if function else list(itertools.islice(tally.members, count))


def _weight(terms: tuple[str, ...]) -> Number:
    return magnitude_of((number(terms[0]) if terms else None) or 0)
