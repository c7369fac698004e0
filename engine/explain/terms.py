"""The author's terms where only some variables have a value: their values, and how to print them."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from engine.language import syntax as s
from engine.language.binding import linear
from engine.terms.arithmetic import Refused, Undefined, calculate, operation_name
from engine.terms.numbers import write_number
from engine.view.evaluation import ORDERS, compound, fill_template, is_negation, negated, number, order, parts
from engine.view.steps import root_of

Env: TypeAlias = dict[str, str]
"""The values of variables. It is copied, never changed, once it has been handed on."""


class Unbound(Exception):
    """A term has a variable without a value."""


def compares(left: str, op: str, right: str) -> bool:
    if op in ("=", "!="):
        return (left == right) == (op == "=")
    return bool(ORDERS[op](order(left), order(right)))


def is_ground(node: s.Node, env: Env) -> bool:
    return all(variable.name in env for variable in s.find(s.Var, node))


def combinations(terms: Iterable[s.Node], env: Env) -> Iterator[tuple[str, ...]]:
    return itertools.product(*[values(term, env) for term in terms])


def values(term: s.Node, env: Env) -> list[str]:
    """Several for an interval or a pool, and none where an operation is undefined."""
    if isinstance(term, s.Var):
        if term.name not in env:
            raise Unbound
        return [env[term.name]]
    if isinstance(term, s.Fun | s.Pred):
        return [compound(term.name, args) for args in combinations(term.args, env)]
    if isinstance(term, s.Operation):
        return [value for operands in combinations(term.args, env) for value in _operate(term, operands)]
    if isinstance(term, s.Pool):
        return [value for option in term.options for value in values(option, env)]
    if isinstance(term, s.Builtin):  # Before compilation the only one fills a template.
        return list(map(fill_template, combinations(term.args, env)))
    return [str(term)]


def known_arguments(atom: s.Pred, env: Env) -> dict[int, str] | None:
    """By position, the arguments that have one value. None if one is undefined."""
    known: dict[int, str] = {}
    for place, term in enumerate(atom.args):
        if is_ground(term, env):
            if not (texts := values(term, env)):
                return None
            known |= {place: texts[0]} if len(texts) == 1 else {}
    return known


def _operate(term: s.Operation, operands: Sequence[str]) -> Iterable[str]:
    numbers = [found for operand in operands if (found := number(operand)) is not None]
    if len(numbers) < len(operands):
        return filter(None, [negated(operands[0])]) if is_negation(term) else []
    try:
        result = calculate(operation_name(term.op, len(numbers), term.exact), *numbers)
    except (Undefined, Refused):
        return []
    return map(str, range(int(numbers[0]), int(numbers[1]) + 1)) if term.op == ".." else [write_number(result)]


def match(terms: Sequence[s.Node], texts: Sequence[str], env: Env) -> Env | None:
    """Extend the bindings so that the terms of a head have these values. What cannot be decided yet passes."""
    env, pairs, computed = dict(env), list(zip(terms, texts, strict=True)), []
    for term, text in pairs:
        if isinstance(term, s.Var):
            if term.name != "_" and env.setdefault(term.name, text) != text:
                return None
        elif isinstance(term, s.Fun):
            name, args = parts(text)
            if name != term.name or len(args) != len(term.args):
                return None
            pairs += zip(term.args, args, strict=True)
        elif isinstance(term, s.Num | s.Str):
            if str(term) != text:
                return None
        else:
            computed.append((term, text))
    for term, text in sorted(computed, key=lambda pair: not linear(pair[0])):
        if not _agrees(term, text, env):
            return None
    return env


def _agrees(term: s.Node, text: str, env: Env) -> bool:
    try:
        if isinstance(term, s.Operation) and term.op == "..":
            ends = combinations(term.args, env)
            return isinstance(number(text), int) and any(
                number(high) is not None and compares(low, "<=", text) and compares(text, "<=", high)
                for low, high in ends
            )
        return text in values(term, env)
    except Unbound:
        pass
    if isinstance(term, s.Pool):
        found = next((new for option in term.options if (new := match([option], [text], env)) is not None), None)
        env.update(found or {})
        return found is not None
    if is_negation(term):
        opposite = negated(text)
        found = match(term.children(), [opposite], env) if opposite else None
        env.update(found or {})
        return found is not None
    if not (form := linear(term)):
        return True
    if (solution := root_of(form, text, whole=False)) and form.variable.name != "_":
        env[form.variable.name] = solution
    return solution is not None


def show(node: s.Node, env: Env, *, computed: bool = True) -> str:
    """A term or a literal with the known values in it. A compiler's variable without one reads `_`."""

    def fill(part: s.Node) -> s.Node:
        if isinstance(part, s.Var):
            return s.Fun(env.get(part.name, "_" if part.name.startswith(s.FRESH) else part.name), at=part.at)
        if isinstance(part, s.Builtin) or (computed and isinstance(part, s.Operation) and part.op != ".."):
            try:
                if len(found := values(part, env)) == 1:
                    return s.Fun(found[0], at=part.at)
            except Unbound:
                if isinstance(part, s.Builtin):
                    pieces = (p.value if isinstance(p, s.Str) else f"{{{show(p, {})}}}" for p in part.args)
                    return s.Str("".join(pieces), at=part.at)
        filled = part.map(fill)
        return filled if isinstance(part, s.Operation) else filled.map(_without_parentheses)

    return str(_without_parentheses(fill(node)))


def _without_parentheses(term: s.Node) -> s.Node:
    return s.Fun(str(term)[1:-1], at=term.at) if isinstance(term, s.Operation) and len(term.args) == 2 else term
