"""Decide from the text of a plain rule which of its divisions are exact."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from engine.language import syntax as s
from engine.language.binding import equation
from engine.language.constants import is_decimal
from engine.terms.schema import Type

TypesOf = Callable[[s.Node], Iterator[tuple[s.Node, Type]]]
"""The arguments of an atom or an external that have a declared type."""


def mark_exact(rule: s.Rule, types_of: TypesOf) -> s.Rule:
    """`/` is exact if an operand has a decimal literal, or a variable that comes from a `number`."""
    if not any(operation.op in ("/", "**", "*") for operation in s.find(s.Operation, rule)):
        return rule
    return _mark(rule, _numbers(rule.body, set(), types_of), types_of)


def _is_number(term: s.Node, numbers: set[str]) -> bool:
    return is_decimal(term) or not numbers.isdisjoint(s.variables(term))


def _numbers(literals: Sequence[s.Node], outer: set[str], types_of: TypesOf) -> set[str]:
    numbers, size = set(outer), -1
    while size < len(numbers):
        size = len(numbers)
        for literal in literals:
            found = [term for term, kind in types_of(literal) if kind.name == "number"]
            if sides := equation(literal):
                found += [side for side, other in (sides, sides[::-1]) if _is_number(other, numbers)]
            elif isinstance(literal, s.Aggregate) and literal.function != "#count":
                weights = [(element.terms[0], element.condition) for element in literal.elements if element.terms]
                exact = (_is_number(weight, _numbers(condition, numbers, types_of)) for weight, condition in weights)
                if literal.function == "#avg" or any(exact):
                    found += [guard.term for guard in literal.guards if guard.op == "="]
            numbers.update(term.name for term in found if isinstance(term, s.Var))
    return numbers


def _mark(node: s.N, numbers: set[str], types_of: TypesOf) -> s.N:
    if isinstance(node, s.Element):
        numbers = _numbers(node.condition, numbers, types_of)
    node = node.map(lambda child: _mark(child, numbers, types_of))
    if matched := [term for term, kind in types_of(node) if kind.name == "number" and isinstance(term, s.Operation)]:
        # Matching `2*X` against a `number` divides by 2.
        node = node.map(lambda term: term.but(exact=True) if term in matched and term.op in "*+-" else term)
    if isinstance(node, s.Operation) and node.op in ("/", "**"):
        calls = [kind for call in s.find(s.Apply, node) for term, kind in types_of(call) if term is call]
        if _is_number(node, numbers) or Type("number") in calls:
            return node.but(exact=True)
    return node
