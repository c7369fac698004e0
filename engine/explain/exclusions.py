"""For an aggregate with no member: what came near to being one, and the premise that left it out.

A body is joined outward from the values that the rule already has, so a household's sum looks at that household's rows.
A failure counts once it has found a value that a member would have had. Before that there is nothing to name.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, TypeGuard

from engine.explain.absences import DEPTH, Absences
from engine.explain.explanation import Explanation
from engine.explain.joins import Body, Match, Tally
from engine.explain.ordering import order
from engine.explain.premises import Cite, Prover, bindings
from engine.explain.terms import Env, is_ground, known_arguments, match, show
from engine.explain.world import Way
from engine.language import syntax as s
from engine.language.binding import Scope, is_positive
from engine.terms.values import read_atom
from engine.view.evaluation import parts


class _Search(NamedTuple):
    body: Body
    scope: Scope
    env: Env
    wanted: Collection[str]
    """The variables that tell one member from another."""
    common: Collection[str] = ()
    """Those that have their value from a constant, such as a kind of income, and so single out nobody."""
    way: Way | None = None

    def positions(self) -> list[int]:
        def cost(literal: s.Node, known: set[str]) -> float:
            names = self.scope.mentioned(literal)
            if names <= self.env.keys():  # It fails for all alike, and so waits until there is one to name.
                return 2
            return is_positive(literal) and not names <= known and names.isdisjoint(known.difference(self.common))

        return order(self.body, self.scope, self.env, cost)


class _Miss(NamedTuple):
    atom: str
    search: _Search
    attempt: Match


class _Lookup(NamedTuple):
    """An atom that gives a member its values, with the bindings under which it was looked up."""

    literal: s.Pred
    env: Env
    search: _Search


class Exclusions:
    def __init__(self, proofs: Prover, most: int) -> None:
        self._proofs, self._joins, self._most = proofs, proofs.joins, most
        self._busy = False
        """What left a member out may be another empty aggregate, or this one. That is not opened in turn."""

    def of(self, aggregate: s.Aggregate, tally: Tally, cite: Cite) -> list[Explanation]:
        if self._busy:
            return []
        self._busy = True
        try:
            steps = list(itertools.islice(self._steps(aggregate, tally, cite), self._most + 1))
        finally:
            self._busy = False
        return steps[: self._most] + [Explanation("note", "and more are left out")] * (len(steps) > self._most)

    def _steps(self, aggregate: s.Aggregate, tally: Tally, cite: Cite) -> Iterator[Explanation]:
        searches, seen, absences = [], set[str](), Absences(self._proofs, cite)
        for element in aggregate.elements:
            wanted = set(s.variables(*element.terms or (), element.literal)) - tally.env.keys()
            searches.append(_Search(self._joins.element_body(element), tally.scope, tally.env, wanted))
        lookups: list[_Lookup] = []
        for search in searches:
            for atom, inner, attempt in self._misses(search, min(DEPTH, self._proofs.room), lookups):
                if atom not in seen:
                    seen.add(atom)
                    step = _excluded(atom, [absences.failure(attempt, inner.scope, 1)])
                    if inner.way:
                        step.location, step.bindings = inner.way.rule.at, bindings(inner.scope, attempt.env)
                    yield step
        for lookup in lookups:
            for step in self._of_other_kinds(lookup, searches):
                if step.text not in seen:
                    seen.add(step.text)
                    yield step

    def _misses(self, search: _Search, depth: float, lookups: list[_Lookup]) -> Iterator[_Miss]:
        """Its lookups are added to the list. For one with no match, the rules of its atom are searched in turn."""
        tried = set[str]()
        for attempt in self._joins.trials(search.body, search.scope, search.env, search.positions()):
            if attempt.failed is None or not (named := _lookup(search, attempt)):
                continue
            lookup, atom = named
            if new := (text := show(lookup.literal, lookup.env)) not in tried:
                tried.add(text)
                lookups.append(lookup)
            if atom:
                yield _Miss(atom, search, attempt)
            elif new and depth >= 1:
                for inner in self._rules(lookup.literal, search, lookup.env):
                    yield from self._misses(inner, depth - 1, [])

    def _rules(self, literal: s.Pred, outer: _Search, env: Env) -> Iterator[_Search]:
        known = known_arguments(literal, env)
        for way, inner in self._proofs.world.ways_to(literal.signature, known or {}) if known is not None else ():
            assert way.head
            pairs = [(set(s.variables(a)), s.variables(b)) for a, b in zip(literal.args, way.head.args, strict=True)]
            wanted = {name for names, theirs in pairs if not names.isdisjoint(outer.wanted) for name in theirs}
            common = {name for names, theirs in pairs if names.issubset(outer.common) for name in theirs}
            if wanted := wanted - inner.keys():
                yield _Search(way.body, way.scope, inner, wanted, common & inner.keys(), way)

    def _of_other_kinds(self, lookup: _Lookup, searches: Sequence[_Search]) -> Iterator[Explanation]:
        """The rows that would match but for a constant, as a pension is no `income(H, wage, X)`."""
        literal, env, own = lookup
        fixed = [place for place, term in enumerate(literal.args) if is_ground(term, {})]
        args = (s.Var("_", at=term.at) if place in fixed else term for place, term in enumerate(literal.args))
        atoms = (part for each in searches for part in ([literal] if each is own else each.body) if _names(part, each))
        alike = [other for other in atoms if isinstance(other, s.Pred) and other.signature == literal.signature]
        for atom in self._joins.matching(literal.but(args=tuple(args)), env) if fixed else ():
            texts = parts(atom)[1]
            if all(match(other.args, texts, env) is None for other in alike):
                place = next(place for place in fixed if match([literal.args[place]], [texts[place]], {}) is None)
                options = " or ".join(dict.fromkeys(show(other.args[place], env) for other in alike))
                text = f"{self._proofs.world.column(literal.signature, place)} is {texts[place]}, not {options}"
                yield _excluded(atom, [Explanation("failed", text, location=literal.at)])


def _excluded(atom: str, causes: list[Explanation]) -> Explanation:
    return Explanation("excluded", atom, "is left out", read_atom(atom), children=causes)


def _names(literal: s.Node, search: _Search) -> TypeGuard[s.Pred]:
    """Whether it is an atom that gives one of the wanted values."""
    return is_positive(literal) and not set(s.variables(literal)).isdisjoint(search.wanted)


def _lookup(search: _Search, attempt: Match) -> tuple[_Lookup, str | None] | None:
    """The first that a failed attempt made, with the atom that it found."""
    assert attempt.failed is not None
    known = set(search.env)
    for position, witness in [*attempt.found.items(), (attempt.failed, None)]:
        if _names(literal := attempt.body[position], search):
            env = {name: text for name, text in attempt.env.items() if name in known}
            return _Lookup(literal, env, search), witness if isinstance(witness, str) else None
        known.update(s.variables(literal))
    return None
