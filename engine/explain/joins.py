"""Test a body against the beliefs, premise by premise, and keep what made each one hold or where it stopped."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from engine.beliefs.answers import rows_of_call
from engine.explain.ordering import order
from engine.explain.terms import Env, Unbound, combinations, compares, match, show, values
from engine.explain.world import Way, World
from engine.externals.calls import Call
from engine.language import syntax as s
from engine.language.binding import Scope
from engine.view import matcher
from engine.view.evaluation import compound, fold, parts
from engine.view.matcher import Plan, rows_expected
from engine.view.steps import Meter
from engine.view.table import Row

Body: TypeAlias = tuple[s.Node, ...]
Witness: TypeAlias = "str | Answer | Tally | None"
"""What made a premise hold. For an atom it is the text, and for a negated atom the text of what is absent."""


class Match(NamedTuple):
    body: Body
    env: Env
    found: dict[int, Witness]
    """By position, for the premises that hold."""
    failed: int | None = None
    """The position of the premise that does not."""


class Instance(NamedTuple):
    way: Way
    match: Match


class Answer(NamedTuple):
    call: Call
    row: tuple[str, ...] | None


class Tally(NamedTuple):
    """The members of an aggregate by their tuples, or the cases of a conditional literal."""

    value: str
    members: Mapping[tuple[str, ...], Match]
    scope: Scope
    env: Env
    """The values of the rule's global variables."""


class _Members(Mapping[tuple[str, ...], Match]):
    """The tuples of an aggregate. What gives one is looked for only if it is asked."""

    def __init__(self, found: Mapping[tuple[str, ...], Callable[[tuple[str, ...]], Match]]) -> None:
        self._found = found

    def __getitem__(self, terms: tuple[str, ...]) -> Match:
        return self._found[terms](terms)

    def __contains__(self, terms: object) -> bool:
        return terms in self._found

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)


class _Planned(NamedTuple):
    literals: Sequence[s.Node]
    """Kept, so that their ids stay their own."""
    plan: Plan
    outputs: list[int]
    found: list[tuple[str, int]]
    """The variables that get a value, with their slots."""


def satisfied(aggregate: s.Aggregate, value: str, env: Env) -> Env | None:
    """The bindings under which an aggregate with this value holds. An interval stands for any one of its values."""
    if aggregate.sign == 1:
        ops, limits = [guard.op for guard in aggregate.guards], combinations((g.term for g in aggregate.guards), env)
        return env if any(not all(map(compares, itertools.repeat(value), ops, ends)) for ends in limits) else None
    assigned = [guard.term for guard in aggregate.guards if guard.op == "="]
    if (bound := match(assigned, [value] * len(assigned), env)) is None:
        return None
    others = (guard for guard in aggregate.guards if guard.op != "=")
    return bound if all(any(compares(value, g.op, end) for end in values(g.term, bound)) for g in others) else None


class Joins:
    """The matcher does the matching. This gives it one premise at a time, so as to know which of them fails."""

    def __init__(self, world: World) -> None:
        self.world = world
        self._orders: dict[tuple[int, frozenset[str], bool], tuple[Body, list[int]]] = {}
        """The body is kept so that its id stays its own."""
        self._bodies: dict[int, tuple[s.Element, Body]] = {}
        self._plans: dict[object, _Planned] = {}
        self._meter = Meter(lambda _: world.budget.seconds_left())

    def instances(self, way: Way, atom: str) -> Iterator[Instance]:
        """The instances of a rule whose body holds and whose head has the atom."""
        assert way.head
        args = parts(atom)[1]
        if (env := match(way.head.args, args, {})) is not None:
            for found in self.solve(way.body, way.scope, env):
                if match(way.head.args, args, found.env) is not None:
                    yield Instance(way, found)

    def solve(self, body: Body, scope: Scope, env: Env) -> Iterator[Match]:
        return (found for found in self.attempts(body, scope, env, quickly=True) if found.failed is None)

    def attempts(self, body: Body, scope: Scope, env: Env, quickly: bool = False) -> Iterator[Match]:
        """Every match, and each failure that comes further than those before it, in the author's order or `quickly`."""
        key = id(body), frozenset(env), quickly
        if key not in self._orders:
            self._orders[key] = body, order(body, scope, env, self._cost if quickly else None)
        return self.trials(body, scope, env, self._orders[key][1], every=False)

    def trials(self, body: Body, scope: Scope, env: Env, positions: list[int], every: bool = True) -> Iterator[Match]:
        """The matches and the failures of a body whose premises are tested in this order."""
        furthest = -1
        stack: list[Iterator[Match]] = [iter([Match(body, env, {})])]
        while stack:
            self._meter.spend(1)
            if (partial := next(stack[-1], None)) is None:
                stack.pop()
            elif (depth := len(stack) - 1) == len(positions):
                yield partial
            else:
                extended = self._extend(partial, positions[depth], scope)
                if first := next(extended, None):
                    stack.append(itertools.chain([first], extended))
                elif every or depth > furthest:
                    furthest = depth
                    yield partial._replace(failed=positions[depth])

    def _cost(self, literal: s.Node, known: set[str]) -> float:
        if not isinstance(literal, s.Pred) or literal.internal:
            return 0 if isinstance(literal, s.Comparison) and known.issuperset(s.variables(literal)) else 2
        free = sum(not known.issuperset(var.name for var in s.find(s.Var, arg)) for arg in literal.args)
        return 0 if literal.sign else rows_expected(len(self.world.tables[literal.signature]), free, len(literal.args))

    def _extend(self, partial: Match, position: int, scope: Scope) -> Iterator[Match]:
        body, env, found, _ = partial
        literal, known = body[position], found.get(position)
        try:
            for bound, witness in self._satisfy(literal, scope, env, known if isinstance(known, str) else None):
                yield Match(body, bound, {**found, position: witness})
        except Unbound:
            # Only clingo can find values from inequalities alone, and it has found that the body holds or not.
            yield Match(body, env, {**found, position: None})

    def _rows(
        self, literals: Sequence[s.Node], env: Env, outputs: Sequence[s.Node] | None = None, seed: str | None = None
    ) -> tuple[_Planned, Iterator[Row]]:
        """Without `outputs`, they are the arguments of the one literal. `seed` is the atom that this must match."""
        names = tuple(name for name in s.variables(*literals, *outputs or ()) if name in env)
        key = tuple(map(id, literals)), id(outputs), names, seed is None
        if key not in self._plans:
            body = matcher.Body(literals, outputs or (), given=names)
            own = body.atoms[0].names if outputs is None and body.atoms else body.outputs
            plan = body.plan((*names, *own) if seed else names, self.world.tables, seed=0 if seed else None)
            found = [
                (name, plan.slots[name]) for name in s.variables(*literals) if name in plan.slots and name not in env
            ]
            self._plans[key] = _Planned(literals, plan, [plan.slots.get(name, -1) for name in own], found)
        start = (*[env[name] for name in names], *(parts(seed)[1] if seed else ()), 0)
        return self._plans[key], self._plans[key].plan.run([start], self.world.tables, self._meter)

    def _satisfy(
        self, literal: s.Node, scope: Scope, env: Env, known: str | None = None
    ) -> Iterator[tuple[Env, Witness]]:
        if isinstance(literal, s.Pred):
            yield from self._atom(literal, env, known)
        elif isinstance(literal, s.Comparison):
            planned, rows = self._rows([literal], env)
            if not planned.plan.complete:
                raise Unbound
            yield from (
                (_extended(env, planned, row), None) for row in itertools.islice(rows, None if planned.found else 1)
            )
        elif isinstance(literal, s.External):
            yield from self._external(literal, env)
        elif isinstance(literal, s.Aggregate):
            tally = self.tally(literal, scope, env)
            if (bound := satisfied(literal, tally.value, env)) is not None:
                yield bound, tally
        elif isinstance(literal, s.Element):
            cases = self.cases(literal, scope, env)
            if all(case.failed is None for case in cases):
                yield (
                    env,
                    Tally(
                        str(len(cases)), {(str(n),): case for n, case in enumerate(cases)}, scope, _global(scope, env)
                    ),
                )
        elif isinstance(literal, s.Pool):
            for option in literal.options:
                yield from self._satisfy(option, scope, env)
        elif not isinstance(literal, s.Boolean) or literal.value != (literal.sign == 1):
            yield env, None

    def _atom(self, literal: s.Pred, env: Env, known: str | None) -> Iterator[tuple[Env, Witness]]:
        if literal.internal:
            if all(attempt.failed is not None for attempt in self.ensure(literal, env)):
                yield env, None
        elif literal.sign != 1:
            yield from self._fitting(literal, env, known)
        else:
            planned, rows = self._rows([literal], env)
            if not planned.plan.complete:
                yield from [] if any(self.matching(literal, env)) else [(env, show(literal.term, env))]
            elif -1 in planned.outputs:
                yield from ((env, show(literal.term, env)) for _ in itertools.islice(rows, 1))
            else:
                yield from ((env, compound(literal.name, [row[slot] for slot in planned.outputs])) for row in rows)

    def matching(self, literal: s.Pred, env: Env) -> Iterator[str]:
        """The true atoms that fit a literal, whatever its sign."""
        return (atom for _, atom in self._fitting(literal.but(sign=0), env))

    def _fitting(self, literal: s.Pred, env: Env, known: str | None = None) -> Iterator[tuple[Env, str]]:
        """In the order of their texts, so that a proof does not depend on the order in which facts arrived."""
        planned, rows = self._rows([literal], env, seed=known)
        found = [(compound(literal.name, [row[slot] for slot in planned.outputs]), row) for row in rows]
        return ((_extended(env, planned, row), atom) for atom, row in sorted(found, key=lambda pair: pair[0]))

    def _external(self, literal: s.External, env: Env) -> Iterator[tuple[Env, Witness]]:
        for inputs in combinations(literal.inputs, env):
            if call := self.world.call(literal, inputs):
                rows = ((match(literal.outputs, row, env), row) for row in rows_of_call(call, len(literal.outputs)))
                fitting = ((bound, Answer(call, row)) for bound, row in rows if bound is not None)
                if literal.sign != 1:
                    yield from fitting
                elif not any(fitting):
                    yield env, Answer(call, None)

    def furthest(self, body: Body, scope: Scope, env: Env) -> Match:
        """The first match, or else the failure that came furthest."""
        for attempt in self.attempts(body, scope, env):
            if attempt.failed is None:
                break
        return attempt

    def ensure(self, helper: s.Pred, env: Env) -> list[Match]:
        shared = {name: env[name] for name in s.variables(helper)}
        return [self.furthest(body, scope, shared) for body, scope in self.world.ensured(helper)]

    def element_body(self, element: s.Element) -> Body:
        if id(element) not in self._bodies:
            body = (*element.condition, element.literal) if element.literal else element.condition
            self._bodies[id(element)] = element, body
        return self._bodies[id(element)][1]

    def tally(self, aggregate: s.Aggregate, scope: Scope, env: Env) -> Tally:
        outer, found = _global(scope, env), dict[tuple[str, ...], Callable[[tuple[str, ...]], Match]]()
        for element in reversed(aggregate.elements):
            found |= dict.fromkeys(
                self._tuples(element, scope, outer), functools.partial(self._member, element, scope, outer)
            )
        return Tally(fold(aggregate.function, found), _Members(found), scope, outer)

    def _tuples(self, element: s.Element, scope: Scope, env: Env) -> Iterator[tuple[str, ...]]:
        body = self.element_body(element)
        if not element.literal and all(isinstance(part, s.Pred | s.Comparison) for part in body):
            planned, rows = self._rows(body, env, element.terms or ())
            if planned.plan.complete:
                return (tuple([row[slot] for slot in planned.outputs]) for row in rows)
        return (terms for member in self.solve(body, scope, env) for terms in _tuples_of(element, member))

    def _member(self, element: s.Element, scope: Scope, env: Env, terms: tuple[str, ...]) -> Match:
        wanted = getattr(element.literal, "args", ()) if element.literal else element.terms or ()
        texts = (parts(terms[1])[1] if terms[0] != "1" else ()) if element.literal else terms
        start = match(wanted, texts, env) if len(wanted) == len(texts) else None
        members = (m for each in (start or env, env) for m in self.solve(self.element_body(element), scope, each))
        return next(member for member in members if terms in _tuples_of(element, member))

    def cases(self, conditional: s.Element, scope: Scope, env: Env) -> list[Match]:
        """For each match of the condition, whether the literal holds."""
        body, last = self.element_body(conditional), len(conditional.condition)
        cases = (case._replace(body=body) for case in self.solve(conditional.condition, scope, _global(scope, env)))
        return [next(self._extend(case, last, scope), case._replace(failed=last)) for case in cases]


def _extended(env: Env, planned: _Planned, row: Row) -> Env:
    return {**env, **{name: row[slot] for name, slot in planned.found}} if planned.found else env


def _tuples_of(element: s.Element, member: Match) -> Iterable[tuple[str, ...]]:
    if not element.literal:
        return combinations(element.terms or (), member.env)
    atom = member.found[len(element.condition)] or show(element.literal, member.env)
    return [(str(getattr(element.literal, "sign", 0)), str(atom))]


def _global(scope: Scope, env: Env) -> Env:
    """A variable that is local to the head must not capture one of the same name in an aggregate."""
    return {name: env[name] for name in scope.globals if name in env}
