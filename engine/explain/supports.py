"""Read a true atom's support in the justification network as an instance of the author's rule."""

from __future__ import annotations

import functools
import heapq
from collections.abc import Callable, Iterator

from engine.beliefs.keepers import Aggregator, Deadlines
from engine.beliefs.network import Node
from engine.explain.joins import Body, Instance, Joins, Match, Tally, Witness
from engine.explain.terms import Env, match, parts
from engine.explain.world import Way, public, ways_of
from engine.language import syntax as s
from engine.language.binding import Scope
from engine.terms.values import read_value, term_order

MOST_MEMBERS = 20
"""How many of an aggregate's members are shown."""


class Supports:
    """Helper literals keep the location of what they stand for, which pairs each premise with the author's literal."""

    def __init__(self, joins: Joins) -> None:
        self._joins = joins
        self._program = joins.world.program
        self._stratified = joins.world.beliefs.stratified
        self._ways: dict[int, Way | None] = {}

    @functools.cached_property
    def _written(self) -> dict[int, s.Rule]:
        # The compiled rules start with the written ones, in their order.
        return dict(zip(map(id, self._program.rules), self._program.written, strict=False))

    def instance(self, node: Node) -> Instance:
        assert node.support
        number = node.support.clause
        if number not in self._ways:
            origin = self._program.lowering.origins[id(self._stratified.deltas.clauses[number].rule)]
            self._ways[number] = next(ways_of(self._written[id(origin)])) if id(origin) in self._written else None
        if not (way := self._ways[number]):  # The rule that copies a concept's own `unmet` to the public one.
            return self.instance(node.support.premises[0])
        return Instance(way, next(self._matches(node, way.body, way.scope, {})))

    def _matches(self, node: Node, body: Body, scope: Scope, env: Env) -> Iterator[Match]:
        support = node.support
        assert support
        clause = self._stratified.deltas.clauses[support.clause].rule
        assert isinstance(clause.head, s.Pred)
        atoms = [literal for literal in clause.body if isinstance(literal, s.Pred)]
        atoms.sort(key=lambda atom: atom.sign)
        pairs = list(zip(atoms, support.premises + support.absent, strict=True))
        terms = [term for atom in (clause.head, *atoms) for term in atom.args]
        texts = [text for known in (node, *support.premises, *support.absent) for text in parts(known.text)[1]]
        if (bound := match(terms, texts, env)) is None:
            return iter(())

        nodes = {}
        for atom, known in pairs:
            if isinstance(keeper := self._stratified.keepers.get(known.table), Deadlines):
                clock = keeper.clock()
                assert clock and clock.support
                at = self._stratified.deltas.clauses[clock.support.clause].rule.body[0].at
                nodes[at.start, at.end] = clock.support.premises[0]
            else:
                nodes[atom.at.start, atom.at.end] = known
        given: dict[int, Witness | Callable[[Env], Tally]] = {}
        for position, literal in enumerate(body):
            if premise := nodes.get((literal.at.start, literal.at.end)):
                if isinstance(literal, s.Pred):
                    given[position] = public(premise.text)
                elif isinstance(literal, s.Aggregate):
                    given[position] = functools.partial(self._tally, literal, premise, scope)
        return self._joins.solve(body, scope, bound, given)

    def _tally(self, aggregate: s.Aggregate, value: Node, scope: Scope, env: Env) -> Tally:
        keeper = self._stratified.keepers[value.table]
        assert isinstance(keeper, Aggregator)
        nodes, members = keeper.members(value), {}
        outer = {name: env[name] for name in scope.globals if name in env}
        pick = heapq.nlargest if aggregate.function == "#max" else heapq.nsmallest
        ordered = aggregate.function in ("#min", "#max")
        for node in pick(MOST_MEMBERS, nodes, key=lambda n: term_order(read_value(n.text)) if ordered else n.text):
            assert node.support
            head = self._stratified.deltas.clauses[node.support.clause].rule.head
            assert isinstance(head, s.Pred)
            bodies = (self._joins.element_body(e) for e in aggregate.elements if e.at == head.args[1].at)
            found = (member for body in bodies for member in self._matches(node, body, scope, outer))
            members[tuple(parts(parts(node.text)[1][1])[1])] = next(found)
        return Tally(parts(value.text)[1][1], members, len(nodes))
