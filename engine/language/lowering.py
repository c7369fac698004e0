"""Lower the stratified rules to clauses: one head atom, and a body of atoms, negated atoms and comparisons.

What does not fit that form becomes a helper predicate. A helper is named after what it means, so it keeps its name
and its stored atoms when other rules are edited, and rules that have the same aggregate share it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from engine.errors import InputError
from engine.language import syntax as s
from engine.language.binding import Scope, outside_elements
from engine.language.fingerprints import helper_name


class Aggregation(NamedTuple):
    """`value(Keys..., V)` holds for each match of the `context`. V folds the distinct tuples of the `elements`."""

    function: str
    value: s.Pred
    context: tuple[s.Node, ...]
    elements: tuple[s.Element, ...]

    @property
    def keys(self) -> tuple[s.Node, ...]:
        return self.value.args[:-1]

    def as_rule(self, groups: Sequence[s.Node], elements: Sequence[s.Element]) -> s.Rule:
        at = self.value.at
        total = s.Aggregate(self.function, tuple(elements), (s.Guard("=", self.value.args[-1], at=at),), at=at)
        return s.Rule(self.value, (*groups, total), at=at)


def _has_anonymous(node: s.Node) -> bool:
    return any(var.name == "_" for var in s.find(s.Var, node))


@s.remembered
def _is_clause(rule: s.Rule) -> bool:
    nodes = list(s.find(s.Node, rule))
    if any(isinstance(node, s.Aggregate | s.Element) or getattr(node, "op", "") == ".." for node in nodes):
        return False
    return not any(atom.sign == 2 or (atom.sign and _has_anonymous(atom)) for atom in s.find(s.Pred, rule))


class Lowering:
    def __init__(self, rules: Iterable[s.Rule]) -> None:
        self.clauses: list[s.Rule] = []
        self.lowered: list[s.Rule] = []
        """For each rule, the clause that has its head."""
        self.aggregations: dict[str, Aggregation] = {}
        """By the signature of the value."""
        self.constraints: dict[str, s.Rule] = {}
        """By the signature of the helper that holds the values of its variables wherever it is violated."""
        self._names = s.Names("L")
        for rule in rules:
            if rule.head is None:
                head = s.Pred(helper_name("violated", rule), s.as_vars(Scope(rule).globals, rule.at), at=rule.at)
                self.constraints.setdefault(head.signature, rule)
                rule = rule.but(head=head)
            self.lowered.append(self._lower(rule))
        self.clauses += self.lowered

    def _lower(self, rule: s.Rule) -> s.Rule:
        if _is_clause(rule):
            return rule
        rule = self._hoist_intervals(rule)
        body = [self._simple(rule, literal) for literal in rule.body]
        while waiting := [literal for literal in body if isinstance(literal, s.Aggregate | s.Element)]:
            known, scope = [literal for literal in body if literal not in waiting], Scope(rule)
            for literal in waiting:
                shared = scope.shared(*s.find(s.Element, literal))
                if (context := scope.context(known, shared, scope.binds(literal, set(shared)))) is not None:
                    position = body.index(literal)
                    body[position : position + 1] = self._aggregate(literal, shared, context)
                    break
            else:
                hint = "bind the variables that it shares with the rule in an atom outside it"
                raise InputError("this aggregate needs its own result", waiting[0].at, hint)
        return rule.but(body=tuple(body))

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
        """Drop double negation, which means nothing in a stratified rule, and project `not p(f(X,_))`."""
        if not isinstance(literal, s.Pred) or not literal.sign:
            return literal
        if literal.sign == 2:
            return literal.but(sign=0)
        if not any(_has_anonymous(arg) and not isinstance(arg, s.Var) for arg in literal.args):
            return literal
        given: list[tuple[s.Node, s.Node]] = []

        def generalise(term: s.Node) -> s.Node:
            if _has_anonymous(term):  # The numbers of `_+1` stay, or it could not be matched.
                return term if isinstance(term, s.Operation) and not s.variables(term) else term.map(generalise)
            given.append((self._names.fresh(term.at), term))
            return given[-1][0]

        pattern = literal.but(sign=0).map(generalise)
        some = s.Pred(helper_name("some", pattern), tuple(variable for variable, _ in given), at=literal.at)
        self.clauses.append(s.Rule(some, (pattern,), at=rule.at))
        return some.but(args=tuple(term for _, term in given), sign=1)

    def _aggregate(self, literal: s.Node, shared: list[str], context: list[s.Node]) -> list[s.Node]:
        at = literal.at
        aggregate = literal if isinstance(literal, s.Aggregate) else _count_exceptions(literal)
        function, keys, result = aggregate.function or "#count", s.as_vars(shared, at), self._names.fresh(at)
        elements = tuple(map(self._element, aggregate.elements))
        name = helper_name("value", s.Fun(function, keys, at=at), s.Rule(None, tuple(context), at=at), *elements)
        value = s.Pred(name, (*keys, result), at=at)
        self.aggregations.setdefault(value.signature, Aggregation(function, value, tuple(context), elements))

        tests = [s.compare(result, guard.op, guard.term, at) for guard in aggregate.guards]
        if aggregate.sign != 1:
            return [value, *tests]
        if not tests:
            return [value, s.Boolean(False, at=at)]
        if len(tests) == 1:
            return [value, tests[0].but(ops=(s.NEGATED[tests[0].ops[0]],))]
        left, right = aggregate.guards
        return [value, s.Comparison((left.term, result, right.term), (s.MIRRORED[left.op], right.op), sign=1, at=at)]

    def _element(self, element: s.Element) -> s.Element:
        """As a tuple and a condition of plain literals. In a set of literals, each literal is its own tuple."""
        at, terms, condition = element.at, element.terms or (), element.condition
        if isinstance(element.literal, s.Pred):

            def name(node: s.Node) -> s.Node:
                return self._names.fresh(node.at) if isinstance(node, s.Var) and node.name == "_" else node

            hoisted = self._hoist_intervals(s.Rule(s.rewrite(element.literal, name), (), at=at))
            atom = hoisted.head
            assert isinstance(atom, s.Pred)
            terms, condition = (s.Num(atom.sign, at=atom.at), atom.term), (*hoisted.body, atom, *condition)
        lowered = self._lower(s.Rule(s.Fun("", terms, at=at), condition, at=at))
        assert isinstance(lowered.head, s.Fun)
        return s.Element(lowered.head.args, None, lowered.body, at=at)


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
