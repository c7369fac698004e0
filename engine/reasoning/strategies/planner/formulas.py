"""From the text of a formula to the term that the rules work out."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from lark import Lark, Tree, UnexpectedInput

from engine.errors import InputError
from engine.resources import resource
from engine.tables.grid import quote
from engine.terms.arithmetic import calculate, operation_name
from engine.terms.numbers import Number, read_number, round_half_away, whole_if_possible
from engine.terms.reals import power
from engine.terms.values import Atom, Id, write_prose

_MAX_DEPTH = 60
_NAME = re.compile(r"(?!(?:not|main)\Z)[a-z][A-Za-z0-9_]*")
_SIGNS = str.maketrans("\u00d7\u00f7\u2212", "*/-")
_FOLDS = {"sum": "add", "average": "add", "min": "min", "max": "max"}
_OF_ONE = ("abs", "ceil", "floor", "round")
_OPERATORS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}
_INFIX = {name: (sign, 1 if sign in "+-" else 2) for name, sign in _OPERATORS.items()}
_INFIX |= {"greater": (">", 0), "power": ("^", 3)}
"""Each operation's sign, and how tightly it binds."""
_FUNCTIONS: dict[str, Callable[[Number, Number], Number]] = {
    "min": min,
    "max": max,
    "power": power,
    "abs": lambda number, _: max(number, -number),
    "ceil": lambda number, _: math.ceil(number),
    "floor": lambda number, _: math.floor(number),
    "round": lambda number, places: round_half_away(number, min(abs(int(places)), 15)),
}


def checked_name(name: str) -> Id:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot be a name in a plan",
            hint="a name starts with a to z, then has letters, digits or _; `not` and `main` are taken",
        )
    return Id(name)


@cache
def _parser() -> Lark:
    return Lark((resource("grammar") / "formula.lark").read_text(encoding="utf-8"), parser="lalr")


def _apply(operation: str, left: Atom, right: Atom) -> Atom:
    return Atom("apply", Id(operation), left, right)


def _number(value: Number) -> Atom:
    return Atom("number", whole_if_possible(value))


def _fold(operation: str, terms: Sequence[Atom]) -> Atom:
    """Balanced, so that a long sum is a shallow term."""
    half = len(terms) // 2
    return _apply(operation, _fold(operation, terms[:half]), _fold(operation, terms[half:])) if half else terms[0]


def _term(tree: Tree[Any], depth: int) -> Atom:
    if depth > _MAX_DEPTH:
        raise InputError(f"a formula may nest at most {_MAX_DEPTH} deep", hint="use sum(...), or several pieces")
    word = tree.children[0]
    terms = [_term(child, depth + 1) for child in tree.children if isinstance(child, Tree)]
    match tree.data:
        case "number" | "percent":
            return _number(Fraction(read_number(str(word)), 100 if tree.data == "percent" else 1))
        case "name":
            return Atom("name", checked_name(str(word)))
        case "negate":
            return _apply("subtract", _number(0), terms[0])
        case "less":
            return _apply("greater", terms[1], terms[0])
        case "call" if word in _FOLDS:
            folded = _fold(_FOLDS[str(word)], terms)
            return _apply("divide", folded, _number(len(terms))) if word == "average" else folded
        case "call" if word == "round" and len(terms) == 2:
            return _apply("round", *terms)
        case "call" if word in _OF_ONE:
            if len(terms) > 1:
                raise InputError(f"`{word}` takes one number")
            return _apply(str(word), terms[0], _number(0))
        case "call":
            raise InputError(f"there is no function `{word}`", hint=f"there are {', '.join((*_FOLDS, *_OF_ONE))}")
    return _apply(str(tree.data), *terms)


def read_formula(text: str) -> Atom:
    try:
        return _term(_parser().parse(text.translate(_SIGNS)), 0)
    except UnexpectedInput as error:
        raise InputError(f"{quote(text)} is not a formula: see character {max(1, error.column)}") from None


def value_of(formula: Atom, names: Mapping[str, Number] | None = None) -> Number:
    """For the calculator tool, and to recognise a result that a model has copied. The rules work out a plan."""
    match formula:
        case Atom("number", (int() | Fraction() as number,)):
            return number
        case Atom("name", (name,)) if names and name in names:
            return names[name]
        case Atom("apply", (name, left, right)) if name in _FUNCTIONS:
            return _FUNCTIONS[name](value_of(left, names), value_of(right, names))
        case Atom("apply", (name, left, right)) if name in _OPERATORS:
            operation = operation_name(_OPERATORS[name], 2, exact=True)
            return calculate(operation, value_of(left, names), value_of(right, names))
    raise InputError(f"it takes only numbers, + - * / ^, brackets, {', '.join((*_FOLDS, *_OF_ONE))}")


def formula_in_words(formula: Atom, binds: int = 0) -> str:
    """With no more brackets than `read_formula` needs to read it back."""
    if formula.name != "apply":
        return write_prose(formula.args[0])
    name, left, right = formula.args
    if name not in _INFIX:
        alone = name in _OF_ONE and (name != "round" or right == _number(0))
        return f"{name}({', '.join(map(formula_in_words, (left,) if alone else (left, right)))})"
    sign, own = _INFIX[name]
    text = f"{formula_in_words(left, own + (sign == '^'))} {sign} {formula_in_words(right, own + (sign != '^'))}"
    return f"({text})" if own < binds else text


def numbers_in(formula: Atom) -> Iterator[Number]:
    if formula.name == "number":
        yield formula.args[0]
    for term in formula.args[1:]:
        yield from numbers_in(term)


def names_in(formula: Atom) -> Iterator[str]:
    if formula.name == "name":
        yield str(formula.args[0])
    for term in formula.args[1:]:
        yield from names_in(term)
