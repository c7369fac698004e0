"""Lower the stratified rules to clauses: one head atom, and a body of atoms, negated atoms and comparisons.

What does not fit that form becomes helper predicates. The host maintains some of them: an aggregate's value, and
which deadlines the clock has passed. A helper literal keeps the location of what it stands for.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from engine.errors import InputError, Location
from engine.language import syntax as s
from engine.language.binding import Scope, is_positive, outside_elements
from engine.language.dependencies import Split
from engine.terms.values import RESERVED

VIOLATED = f"{RESERVED}violated"

_CLOCKS = ("now", "today", "clock", "time")
"""Where several atoms of a rule could be its clock, these are taken to be the one that moves."""


class Aggregation(NamedTuple):
    """`value(Key, V)` folds the first terms of `element(Key, Tuple)` for each `group(Key)`."""

    function: str
    group: str
    element: str
    value: str


class Deadline(NamedTuple):
    """`reached(Key, D)` holds for each `watch(Key, D)` while some `clock(T)` has `T op D`."""

    op: str
    clock: str
    watch: str
    reached: str


def _key(names: Sequence[str], at: Location) -> s.Fun:
    return s.Fun("", s.as_vars(names, at), at=at)


def _has_anonymous(node: s.Node) -> bool:
    return any(var.name == "_" for var in s.find(s.Var, node))


class Lowering:
    def __init__(self, split: Split) -> None:
        self.clauses: list[s.Rule] = []
        self.origins: dict[int, s.Rule] = {}
        """By the id of a clause that derives a rule's own head, that rule."""
        self.aggregations: list[Aggregation] = []
        self.deadlines: list[Deadline] = []
        self._names = s.Names("L")
        self._numbers = itertools.count(1)
        self._component = split.component
        self._recursion: int | None = None
        for rule in split.stratified:
            self._recursion = split.component[rule.head.signature] if isinstance(rule.head, s.Pred) else None
            violated = self._helper("violated", rule.at)
            head = rule.head or violated.but(args=s.as_vars(Scope(rule).globals, rule.at))
            self._add(rule.but(head=head))
            self.origins[id(self.clauses[-1])] = rule

    def _helper(self, kind: str, at: Location, *args: s.Node) -> s.Pred:
        return s.Pred(f"{RESERVED}{kind}{next(self._numbers)}", args, at=at)

    def _add(self, rule: s.Rule) -> None:
        rule = self._hoist_intervals(rule)
        body = [self._simple(rule, literal) for literal in rule.body]
        scope = Scope(rule)
        while waiting := [literal for literal in body if isinstance(literal, s.Aggregate | s.Element)]:
            known = [literal for literal in body if literal not in waiting]
            for literal in waiting:
                shared = scope.shared(*s.find(s.Element, literal))
                if (context := scope.context(known, shared, scope.binds(literal, set(shared)))) is not None:
                    position = body.index(literal)
                    body[position : position + 1] = self._aggregate(rule, literal, shared, context)
                    break
            else:
                hint = "bind the variables that it shares with the rule in an atom outside it"
                raise InputError("this aggregate needs its own result", waiting[0].at, hint)
        self.clauses.append(self._index_deadline(rule.but(body=tuple(body))))

    def _hoist_intervals(self, rule: s.Rule) -> s.Rule:
        """Name each interval's value, so that an instance has one value for it wherever its atom is used."""
        ranges: list[s.Node] = []

        def hoist(node: s.Node) -> s.Node:
            if isinstance(node, s.Element):
                return node
            node = node.map(hoist)
            if isinstance(node, s.Operation) and node.op == "..":
                variable = self._names.fresh(node.at)
                ranges.append(s.compare(variable, "=", node, node.at))
                return variable
            return node

        def literal(node: s.Node) -> s.Node:
            return node if isinstance(node, s.Comparison) and len(node.ops) == 1 else hoist(node)

        if not any(isinstance(node, s.Operation) and node.op == ".." for node in outside_elements(rule)):
            return rule
        hoisted = rule.map(literal)
        return hoisted.but(body=(*ranges, *hoisted.body))

    def _simple(self, rule: s.Rule, literal: s.Node) -> s.Node:
        """Drop double negation, which means nothing in a stratified rule, and project `not p(X,_)`."""
        if not isinstance(literal, s.Pred) or not literal.sign:
            return literal
        if literal.sign == 2:
            return literal.but(sign=0)
        if not _has_anonymous(literal):
            return literal
        given: list[tuple[s.Node, s.Node]] = []

        def generalise(term: s.Node) -> s.Node:
            if _has_anonymous(term):
                return term.map(generalise)
            given.append((self._names.fresh(term.at), term))
            return given[-1][0]

        pattern = literal.but(sign=0).map(generalise)
        some = self._helper("some", literal.at, *(variable for variable, _ in given))
        self.clauses.append(s.Rule(some, (pattern,), at=rule.at))
        return some.but(args=tuple(term for _, term in given), sign=1)

    def _aggregate(self, rule: s.Rule, literal: s.Node, shared: list[str], context: list[s.Node]) -> list[s.Node]:
        at = literal.at
        aggregate = literal if isinstance(literal, s.Aggregate) else _count_exceptions(literal)
        key, result = _key(shared, at), self._names.fresh(at)
        group = self._helper("group", at, key)
        member = self._helper("element", at, key, key)
        value = self._helper("value", at, key, result)
        self.aggregations.append(
            Aggregation(aggregate.function or "#count", *(p.signature for p in (group, member, value)))
        )
        self._add(s.Rule(group, tuple(context), at=rule.at))
        for element in aggregate.elements:
            terms, condition = self._tuple(element)
            head = member.but(args=(key, s.Fun("", terms, at=element.at)))
            self._add(s.Rule(head, (group, *condition), at=rule.at))

        tests = [s.compare(result, guard.op, guard.term, at) for guard in aggregate.guards]
        if aggregate.sign != 1:
            return [value, *tests]
        if not tests:
            return [value, s.Boolean(False, at=at)]
        if len(tests) == 1:
            return [value, tests[0].but(ops=(s.NEGATED[tests[0].ops[0]],))]
        left, right = aggregate.guards
        return [value, s.Comparison((left.term, result, right.term), (s.MIRRORED[left.op], right.op), sign=1, at=at)]

    def _tuple(self, element: s.Element) -> tuple[tuple[s.Node, ...], tuple[s.Node, ...]]:
        """An element's tuple and condition. In a set of literals, each literal is its own tuple."""
        if not isinstance(element.literal, s.Pred):
            return element.terms or (), element.condition

        def name(node: s.Node) -> s.Node:
            return self._names.fresh(node.at) if isinstance(node, s.Var) and node.name == "_" else node

        hoisted = self._hoist_intervals(s.Rule(s.rewrite(element.literal, name), (), at=element.at))
        atom = hoisted.head
        assert isinstance(atom, s.Pred)
        return (s.Num(atom.sign, at=atom.at), atom.term), (*hoisted.body, atom, *element.condition)

    def _index_deadline(self, rule: s.Rule) -> s.Rule:
        """Rewrite `now(T), D < T`, where nothing else uses T, so that a new T touches only the D's that it passes."""
        uses = [var.name for var in s.find(s.Var, rule)]
        for clock in sorted(rule.body, key=lambda literal: getattr(literal, "name", "") not in _CLOCKS):
            if not isinstance(clock, s.Pred) or not is_positive(clock) or clock.internal:
                continue
            found = list(s.find(s.Var, clock))
            if len(found) != 1 or found[0] not in clock.args or uses.count(found[0].name) != 2:
                continue
            if self._recursion is not None and self._component.get(clock.signature) == self._recursion:
                continue
            for test in rule.body:
                if (isolated := _isolate(found[0], test)) and (indexed := self._deadline(rule, clock, test, *isolated)):
                    return indexed
        return rule

    def _deadline(self, rule: s.Rule, clock: s.Pred, test: s.Node, time: s.Node, op: str, due: s.Node) -> s.Rule | None:
        rest = [literal for literal in rule.body if literal is not clock and literal is not test]
        names = s.variables(due)
        if not names or (context := Scope(rule).context(rest, names)) is None:
            return None
        key = _key(names, test.at)
        now = self._helper("clock", clock.at, time)
        watch = self._helper("watch", test.at, key, due)
        reached = self._helper("reached", test.at, key, s.Var("_", at=test.at))
        self.deadlines.append(Deadline(op, now.signature, watch.signature, reached.signature))
        self.clauses += [s.Rule(now, (clock,), at=rule.at), s.Rule(watch, tuple(context), at=rule.at)]
        return rule.but(
            body=tuple(reached if literal is test else literal for literal in rule.body if literal is not clock)
        )


def _count_exceptions(conditional: s.Node) -> s.Aggregate:
    """`l : c` holds when no instance of `c` is without its `l`."""
    assert isinstance(conditional, s.Element)
    assert isinstance(conditional.literal, s.Literal)
    at, literal = conditional.at, conditional.literal
    none = (s.Guard("=", s.Num(0, at=at), at=at),)
    if any(s.find(s.Operation, literal)):
        # Undefined arithmetic makes `l` fail and `not l` too, so subtract the successes from all the cases.
        case = s.as_vars(s.variables(literal), at)
        every = s.Element((s.Num(1, at=at), *case), None, conditional.condition, at=at)
        met = s.Element((s.Num(-1, at=at), *case), None, (*conditional.condition, literal), at=at)
        return s.Aggregate("#sum", (every, met), none, at=at)
    exception = s.Element((), None, (*conditional.condition, literal.but(sign=int(literal.sign != 1))), at=at)
    return s.Aggregate("#count", (exception,), none, at=at)


def _isolate(time: s.Var, test: s.Node) -> tuple[s.Node, str, s.Node] | None:
    """Read an order comparison as `time op due`, moving sums and differences to the other side."""
    if not isinstance(test, s.Comparison) or test.sign or test.ops not in (("<",), ("<=",), (">",), (">=",)):
        return None
    if time.name not in s.variables(test) or any(part.op == ".." for part in s.find(s.Operation, test)):
        return None
    side: s.Node
    side, due = test.terms
    op = test.ops[0]
    if time.name in s.variables(due):
        side, due, op = due, side, s.MIRRORED[op]
    if side == time:
        return time, op, due
    while isinstance(side, s.Operation) and side.op in ("+", "-") and len(side.args) == 2:
        inner, operand = side.args if time.name in s.variables(side.args[0]) else reversed(side.args)
        if side.op == "-" and operand is side.args[0]:
            signs, op = (-1, 1), s.MIRRORED[op]
        else:
            signs = (1, 1 if side.op == "-" else -1)
        factors = [s.Num(sign, at=side.at) for sign in signs]
        side, due = inner, s.Builtin("move", (factors[0], due, factors[1], operand), at=side.at)
    # Adding zero leaves out a clock that is no number, as the arithmetic did.
    return (s.Operation("+", (time, s.Num(0, at=time.at)), at=time.at), op, due) if side == time else None
