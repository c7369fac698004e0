"""Clauses with one premise and no arithmetic. They need no join, so the host matches them and spares a round trip."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

from engine.language import syntax as s
from engine.language.binding import is_positive
from engine.terms.values import read_value, term_order

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SAME = {"=": operator.eq, "!=": operator.ne}


def _order(text: str) -> tuple[Any, ...]:
    return (1, int(text)) if text.isdigit() else term_order(read_value(text))


class Filter:
    """Terms are templates over the premise's arguments. Canonical texts are equal exactly when their terms are."""

    def __init__(self, rule: s.Rule, premise: s.Pred) -> None:
        self._places = {arg.name: place for place, arg in enumerate(premise.args) if isinstance(arg, s.Var)}
        self._same: list[tuple[Callable[[Any, Any], bool], str, str]] = [
            (operator.eq, f"{{{place}}}", template)
            for place, arg in enumerate(premise.args)
            if str(arg) != "_" and (template := self._template(arg)) != f"{{{place}}}"
        ]
        self._ordered: list[tuple[Callable[[Any, Any], bool], str, str]] = []
        for test in (literal for literal in rule.body if isinstance(literal, s.Comparison)):
            (left, right), op = map(self._template, test.terms), test.ops[0]
            (self._same if op in _SAME else self._ordered).append(((_SAME | _ORDERS)[op], left, right))
        atoms = [rule.head, *(literal for literal in rule.body if literal is not premise)]
        self._atoms = [self._template(atom.term) for atom in atoms if isinstance(atom, s.Pred)]

    def _template(self, term: s.Node) -> str:
        def change(node: s.Node) -> s.Node:
            if isinstance(node, s.Str):
                return node.but(value=node.value.replace("{", "{{").replace("}", "}}"))
            return node.but(name=f"{{{self._places[node.name]}}}") if isinstance(node, s.Var) else node

        return str(s.rewrite(term, change))

    def match(self, args: Sequence[str]) -> list[str] | None:
        """The head and the negated atoms of the instance that a premise with these arguments gives."""
        for test, left, right in self._same:
            if not test(left.format(*args), right.format(*args)):
                return None
        for test, left, right in self._ordered:
            if not test(_order(left.format(*args)), _order(right.format(*args))):
                return None
        return [atom.format(*args) for atom in self._atoms]


def as_filter(rule: s.Rule) -> Filter | None:
    premises = [literal for literal in rule.body if isinstance(literal, s.Pred) and is_positive(literal)]
    plain = s.Rule | s.Pred | s.Comparison | s.Fun | s.Num | s.Str | s.Var
    if len(premises) != 1 or not all(isinstance(node, plain) for node in s.find(s.Node, rule)):
        return None
    [premise] = premises
    if any(test.sign or len(test.ops) > 1 for test in s.find(s.Comparison, rule)):
        return None
    matched = [arg for arg in premise.args if isinstance(arg, s.Var)]
    named = {var.name for var in matched} - {"_"}
    if all(var.name in named or any(var is arg for arg in matched) for var in s.find(s.Var, rule)):
        return Filter(rule, premise)
    return None
