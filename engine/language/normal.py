"""Rewritings that keep a rule's meaning and leave fewer forms: no pools, plain comparisons, atoms in heads."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence

from engine.errors import InputError
from engine.language import syntax as s
from engine.language.binding import Scope

_MAX_EXPANSION = 10_000

Alternatives = Sequence[tuple[s.Node, ...]]
"""Conjunctions, of which one must hold."""


def normalise(rule: s.Rule) -> list[s.Rule]:
    return [_with_ranges(s.rewrite(_shift_head(option), _plain_comparisons)) for option in _unpool(rule)]


def spread(choices: Sequence[Alternatives], parent: s.Node) -> list[tuple[s.Node, ...]]:
    """A conjunction for each way to take one alternative from every choice."""
    if math.prod(map(len, choices)) > _MAX_EXPANSION:
        raise InputError(f"this makes more than {_MAX_EXPANSION:,} rules", parent.at, "split it over several rules")
    return [tuple(itertools.chain(*taken)) for taken in itertools.product(*choices)]


def _combinations(nodes: Sequence[s.Node], parent: s.Node) -> Iterator[tuple[s.Node, ...]]:
    options = [_unpool(node) for node in nodes]
    if math.prod(map(len, options)) > _MAX_EXPANSION:
        hint = "put the alternatives in facts, and match them with a variable"
        raise InputError(f"these pools make more than {_MAX_EXPANSION:,} rules", parent.at, hint)
    return itertools.product(*options)


def _unpool(node: s.N) -> list[s.N]:
    """Pools stay in conditional literals and disjunctions, where clingo gives them a meaning of their own."""
    if not any(s.find(s.Pool, node)) or isinstance(node, s.Disjunction | s.Element):
        return [node]
    if isinstance(node, s.Pool):
        return [term for option in node.options for term in _unpool(option)]  # type: ignore[misc]
    if isinstance(node, s.Aggregate):
        elements = tuple(option for element in node.elements for option in _unpool_children(element))
        return [node.but(elements=elements, guards=guards) for guards in _combinations(node.guards, node)]
    return _unpool_children(node)


def _unpool_children(node: s.N) -> list[s.N]:
    def rebuilt(children: Iterator[s.Node]) -> s.N:
        return node.map(lambda _: next(children))

    return [rebuilt(iter(children)) for children in _combinations(list(node.children()), node)]


def _shift_head(rule: s.Rule) -> s.Rule:
    """A head that derives nothing, such as `not a` or `X < Y`, is a constraint."""
    head = rule.head
    if isinstance(head, s.Comparison | s.Boolean) or (isinstance(head, s.Pred) and head.sign):
        return rule.but(head=None, body=(*rule.body, head.but(sign=2 if head.sign == 1 else 1)))
    return rule


def _plain_comparisons(node: s.Node) -> s.Node:
    def split(literals: Sequence[s.Node]) -> Iterator[s.Node]:
        for literal in literals:
            if not isinstance(literal, s.Comparison):
                yield literal
            elif literal.sign == 1:
                single = len(literal.ops) == 1
                yield literal.but(ops=(s.NEGATED[literal.ops[0]],), sign=0) if single else literal
            elif any(part.op == ".." for part in s.find(s.Operation, *literal.terms[1:-1])):
                yield literal
            else:
                for op, (left, right) in zip(literal.ops, itertools.pairwise(literal.terms), strict=True):
                    yield s.compare(left, op, right, literal.at)

    if isinstance(node, s.Rule):
        return node.but(body=tuple(split(node.body)))
    return node.but(condition=tuple(split(node.condition))) if isinstance(node, s.Element) else node


def _with_ranges(rule: s.Rule) -> s.Rule:
    """clingo lets `1 <= X, X < 10` bind X. Say so with an interval, which every later stage understands."""
    scope = Scope(rule)
    unbound = set(scope.globals) - scope.bound(rule.body)
    lows: dict[str, int] = {}
    highs: dict[str, int] = {}
    for literal in rule.body if unbound else ():
        if isinstance(literal, s.Comparison) and len(literal.ops) == 1:
            (left, right), [op] = literal.terms, literal.ops
            for var, reads, limit in ((left, op, right), (right, s.MIRRORED[op], left)):
                if isinstance(var, s.Var) and isinstance(limit, s.Num) and isinstance(limit.value, int):
                    if reads in (">", ">="):
                        lows[var.name] = max(lows.get(var.name, limit.value), limit.value)
                    elif reads in ("<", "<="):
                        highs[var.name] = min(highs.get(var.name, limit.value), limit.value)
    at = rule.at
    ranges = [
        s.compare(s.Var(name, at=at), "=", s.Operation("..", (s.Num(low, at=at), s.Num(highs[name], at=at)), at=at), at)
        for name, low in lows.items()
        if name in unbound and name in highs
    ]
    return rule.but(body=(*rule.body, *ranges))
