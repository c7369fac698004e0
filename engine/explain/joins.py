"""Test a body against the beliefs, premise by premise, and keep what made each one hold or where it stopped."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from engine.explain.ordering import order
from engine.explain.terms import Env, Unbound, combinations, compares, compound, match, number, parts, show, values
from engine.explain.world import Way, World
from engine.externals.calls import Call
from engine.language import syntax as s
from engine.language.binding import Scope, equation
from engine.terms.numbers import write_number
from engine.terms.values import read_value, term_order

Body: TypeAlias = tuple[s.Node, ...]
Witness: TypeAlias = "str | Answer | Tally | None"
"""What made a premise hold. For an atom it is the text, and for a negated atom the text of what is absent."""
Given: TypeAlias = Mapping[int, "Witness | Callable[[Env], Tally]"]
"""By position, the witnesses that are known and need no search."""

_STEPS_A_CHECK = 1000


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
    members: dict[tuple[str, ...], Match]
    size: int
    """`members` may hold only the first few."""


def fold(function: str, tuples: Iterable[tuple[str, ...]]) -> str:
    if function in ("", "#count"):
        return str(sum(1 for _ in tuples))
    weights = [terms[0] for terms in tuples if terms]
    if function in ("#min", "#max"):
        extreme, empty = (min, "#sup") if function == "#min" else (max, "#inf")
        return extreme(weights, key=lambda text: term_order(read_value(text)), default=empty)
    numbers = filter(None, map(number, weights))
    return write_number(sum(weight for weight in numbers if weight > 0 or function == "#sum"))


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


def rows_of(call: Call, external: s.External) -> Sequence[tuple[str, ...]]:
    return call.rows if external.outputs else [() for row in call.rows[:1] if row != ("false",)]


class Joins:
    def __init__(self, world: World) -> None:
        self.world = world
        self._orders: dict[tuple[int, frozenset[str], tuple[int, ...]], tuple[Body, list[int]]] = {}
        """The body is kept so that its id stays its own."""
        self._bodies: dict[int, tuple[s.Element, Body]] = {}
        self._steps = itertools.count(1)

    def instances(self, way: Way, atom: str) -> Iterator[Instance]:
        """The instances of a rule whose body holds and whose head has the atom."""
        assert way.head
        args = parts(atom)[1]
        if (env := match(way.head.args, args, {})) is not None:
            for found in self.solve(way.body, way.scope, env):
                if match(way.head.args, args, found.env) is not None:
                    yield Instance(way, found)

    def solve(self, body: Body, scope: Scope, env: Env, given: Given | None = None) -> Iterator[Match]:
        return (found for found in self.attempts(body, scope, env, given or {}) if found.failed is None)

    def attempts(self, body: Body, scope: Scope, env: Env, given: Given) -> Iterator[Match]:
        """Every match, and each failure that comes further than those before it."""
        key = id(body), frozenset(env), tuple(given)
        if key not in self._orders:
            self._orders[key] = body, order(body, scope, env, given)
        positions, furthest = self._orders[key][1], -1
        stack: list[Iterator[Match]] = [iter([Match(body, env, {})])]
        while stack:
            if not next(self._steps) % _STEPS_A_CHECK:
                self.world.budget.seconds_left()
            if (partial := next(stack[-1], None)) is None:
                stack.pop()
            elif (depth := len(stack) - 1) == len(positions):
                yield partial
            else:
                extended = self._extend(partial, positions[depth], scope, given)
                if first := next(extended, None):
                    stack.append(itertools.chain([first], extended))
                elif depth > furthest:
                    furthest = depth
                    yield partial._replace(failed=positions[depth])

    def _extend(self, partial: Match, position: int, scope: Scope, given: Given) -> Iterator[Match]:
        body, env, found, _ = partial
        literal, known = body[position], found.get(position) or given.get(position)
        try:
            for bound, witness in self._satisfy(literal, scope, env, known):
                yield Match(body, bound, {**found, position: witness})
        except Unbound:
            # Only clingo can find values from inequalities alone, and it has found that the body holds or not.
            yield Match(body, env, {**found, position: None})

    def _satisfy(
        self, literal: s.Node, scope: Scope, env: Env, known: Witness | Callable[[Env], Tally] = None
    ) -> Iterator[tuple[Env, Witness]]:
        if isinstance(literal, s.Pred):
            yield from self._atom(literal, env, known if isinstance(known, str) else None)
        elif isinstance(literal, s.Comparison):
            yield from ((bound, None) for bound in _comparison(literal, env))
        elif isinstance(literal, s.External):
            yield from self._external(literal, env)
        elif isinstance(literal, s.Aggregate):
            tally = known(env) if callable(known) else self.tally(literal, scope, env)
            if (bound := satisfied(literal, tally.value, env)) is not None:
                yield bound, tally
        elif isinstance(literal, s.Element):
            cases = self.cases(literal, scope, env)
            if all(case.failed is None for case in cases):
                yield env, Tally(str(len(cases)), {(str(n),): case for n, case in enumerate(cases)}, len(cases))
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
            for atom in [known] if known else self.matching(literal, env):
                if (bound := match(literal.args, parts(atom)[1], env, whole=not known)) is not None:
                    yield bound, atom
        else:
            try:
                yield from ((env, atom) for atom in values(literal, env) if not self.world.holds(atom))
            except Unbound:
                if known or any(not any(self._fitting(literal, env, args)) for args in _known_arguments(literal, env)):
                    yield env, show(literal.term, env)

    def matching(self, literal: s.Pred, env: Env) -> Iterator[str]:
        """The true atoms that fit a literal, whatever its sign."""
        return (atom for args in _known_arguments(literal, env) for atom in self._fitting(literal, env, args))

    def _fitting(self, literal: s.Pred, env: Env, args: dict[int, str]) -> Iterator[str]:
        if len(args) < len(literal.args):
            atoms = self.world.having(literal.signature, tuple(args), tuple(args.values()))
            yield from (atom for atom in atoms if match(literal.args, parts(atom)[1], env) is not None)
        elif self.world.holds(atom := compound(literal.name, list(args.values()))):
            yield atom

    def _external(self, literal: s.External, env: Env) -> Iterator[tuple[Env, Witness]]:
        for inputs in combinations(literal.inputs, env):
            if call := self.world.call(literal, inputs):
                rows = ((match(literal.outputs, row, env), row) for row in rows_of(call, literal))
                fitting = ((bound, Answer(call, row)) for bound, row in rows if bound is not None)
                if literal.sign != 1:
                    yield from fitting
                elif not any(fitting):
                    yield env, Answer(call, None)

    def furthest(self, body: Body, scope: Scope, env: Env) -> Match:
        """The first match, or else the failure that came furthest."""
        for attempt in self.attempts(body, scope, env, {}):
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
        outer, members = _global(scope, env), dict[tuple[str, ...], Match]()
        for element in aggregate.elements:
            for member in self.solve(self.element_body(element), scope, outer):
                if element.literal:
                    atom = member.found[len(element.condition)] or show(element.literal, member.env)
                    members.setdefault((str(getattr(element.literal, "sign", 0)), str(atom)), member)
                else:
                    for terms in combinations(element.terms or (), member.env):
                        members.setdefault(terms, member)
        return Tally(fold(aggregate.function, members), members, len(members))

    def cases(self, conditional: s.Element, scope: Scope, env: Env) -> list[Match]:
        """For each match of the condition, whether the literal holds."""
        body, last = self.element_body(conditional), len(conditional.condition)
        cases = (case._replace(body=body) for case in self.solve(conditional.condition, scope, _global(scope, env)))
        return [next(self._extend(case, last, scope, {}), case._replace(failed=last)) for case in cases]


def _known_arguments(literal: s.Pred, env: Env) -> Iterator[dict[int, str]]:
    """By place, the arguments that have a value: once for each value of an interval, and never if one is undefined."""
    known = {}
    for place, term in enumerate(literal.args):
        with contextlib.suppress(Unbound):
            known[place] = values(term, env)
    return (dict(zip(known, texts, strict=True)) for texts in itertools.product(*known.values()))


def _global(scope: Scope, env: Env) -> Env:
    """A variable that is local to the head must not capture one of the same name in an aggregate."""
    return {name: env[name] for name in scope.globals if name in env}


def _comparison(literal: s.Comparison, env: Env) -> Iterator[Env]:
    if sides := equation(literal):
        # The variable goes first, so that a known one is tested against an interval without listing it.
        for known, other in itertools.permutations(sorted(sides, key=lambda side: not isinstance(side, s.Var))):
            try:
                texts = values(known, env)
            except Unbound:
                continue
            yield from (bound for text in texts if (bound := match([other], [text], env, whole=True)) is not None)
            return
    for chain in combinations(literal.terms, env):
        if all(map(compares, chain, literal.ops, chain[1:])) != (literal.sign == 1):
            yield env
            return
