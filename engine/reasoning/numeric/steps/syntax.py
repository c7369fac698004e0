"""Parse arithmetic and programs into trees, with `grammar/steps.lark`."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass
from fractions import Fraction

from lark import Lark, Token, Tree, UnexpectedInput

from engine.resources import resource

# Longer input is no step of a worked solution, and would nest or grow beyond what can be executed.
_MAX_OPERATORS = 60
_TOO_LONG = re.compile(r"\d{41}")


@dataclass(frozen=True)
class Operand:
    """A number as written, the result of the step with the index `step`, or a table's `row`."""

    text: str
    value: Fraction | None = None
    step: int | None = None
    row: str | None = None
    is_constant: bool = False


@dataclass(frozen=True)
class Operation:
    name: str
    arguments: tuple[Operation | Operand, ...]


Expression = Operation | Operand


@functools.cache
def _parser() -> Lark:
    return Lark(resource("grammar/steps.lark").read_text(encoding="utf-8"), parser="lalr", start=["sum", "program"])


def _parse(text: str, start: str) -> Tree[Token] | Token | None:
    if _TOO_LONG.search(text) or sum(map(text.count, "+-*/^(")) > _MAX_OPERATORS:
        return None
    try:
        return _parser().parse(text, start=start)
    except UnexpectedInput:
        return None


@functools.lru_cache(maxsize=4096)
def parse_arithmetic(text: str) -> Expression | None:
    tree = _parse(text, "sum")
    return None if tree is None else _expression(tree)


def parse_program(text: str) -> list[Expression] | None:
    tree = _parse(text, "program")
    return [_expression(call) for call in tree.children] if isinstance(tree, Tree) else None


def number(text: str) -> Fraction:
    """The value of digits with any of `$`, `,` and `%`. A percentage is a fraction."""
    digits = re.sub(r"[^\d.]", "", text).rstrip(".")
    return Fraction(digits) * (-1 if "-" in text else 1) / (100 if "%" in text else 1)


def _expression(node: Tree[Token] | Token) -> Expression:
    if isinstance(node, Token):
        return _operand(node)
    if node.data == "call":
        name, *arguments = node.children
        return Operation(str(name).rstrip("( \t\r\n").lower(), tuple(map(_expression, arguments)))
    parts = tuple(map(_expression, node.children))
    if node.data != "negate":
        return Operation(str(node.data), parts)
    if isinstance(parts[0], Operand) and parts[0].value is not None:
        return Operand(f"-{parts[0].text}", -parts[0].value)
    return Operation("multiply", (Operand("-1", Fraction(-1), is_constant=True), parts[0]))


def _operand(token: Token) -> Operand:
    text = token.strip()
    if token.type == "REFERENCE":
        return Operand(text, step=int(text[1:]))
    if token.type == "CONSTANT":
        return Operand(text, number(text.replace("_m", "-")), is_constant=True)
    if token.type == "LABEL":
        label = re.sub(r"\s*,\s*none$", "", text, flags=re.IGNORECASE).strip("\"'")
        return Operand(label, row=label)
    return Operand(text, number(text))
