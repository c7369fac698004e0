"""Read a worked solution into a graph of steps. Nothing in the text is ever executed as code."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from engine import InputError
from engine.reasoning.numeric.steps.prose import NUMBER, Equation, equations, plain
from engine.reasoning.numeric.steps.syntax import (
    Expression,
    Operand,
    Operation,
    number,
    parse_arithmetic,
    parse_program,
)

__all__ = ["Operand", "WorkedSolution", "WorkedStep", "read_solution"]

MAX_CHARACTERS = 50_000
MAX_STEPS = 200

_CALL = re.compile(r"\b(?:add|subtract|multiply|divide|exp|greater|table_[a-z]+)\s?\(", re.IGNORECASE)
_FIELD = re.compile(r'"(\w+)"\s*:\s*')
_ANSWER_KEYS = ("final_answer", "answer")
_ANSWER = re.compile(
    r"(?:^####(?=[ $]*-?[$\d.,]+\s*$)|^A:|\\boxed\s*\{|\banswer\**(?: is\b:?|\s*[:=]))\s*(?=(.*))",
    re.IGNORECASE | re.MULTILINE,
)
_AMOUNT = re.compile(rf"((?<![\w)])-)?({NUMBER})(?:/([1-9]\d{{0,8}})\b)?")
_YEARS = re.compile(r"\b(?:in|from|during|since|between) (?:19|20)\d\d(?: (?:to|and) (?:19|20)\d\d)?\b(?![.,]\d)")
_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "exp": "^", "greater": ">"}


@dataclass(frozen=True)
class WorkedStep:
    """One operation. `claimed` is the result that the text gives, written to so many decimal `places`."""

    operation: str
    operands: tuple[Operand, ...]
    claimed: Fraction | None = None
    places: int = 0

    def __str__(self) -> str:
        texts = [operand.text for operand in self.operands]
        return f" {_SIGNS[self.operation]} ".join(texts) if len(texts) == 2 else f"{self.operation}({texts[0]})"


@dataclass(frozen=True)
class WorkedSolution:
    """A solution. The `answer` is the one it states; a program states none, and means its last step."""

    steps: tuple[WorkedStep, ...] = ()
    answer: Fraction | str | None = None
    is_program: bool = False


def read_solution(text: str) -> WorkedSolution:
    """Read prose with equations, calculator marks, JSON or FinQA's program form. Other text gives no steps."""
    if not isinstance(text, str):
        raise InputError(f"a solution is text, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        return WorkedSolution()
    body, stated = _unwrap(text)
    if program := _program(body) or _program(stated or ""):
        return WorkedSolution(_program_steps(program), is_program=True)
    steps: list[WorkedStep] = []
    for equation in dict.fromkeys(equations(body)):
        _flatten(equation, steps)
    answer = _answer(body, stated)
    return WorkedSolution(tuple(steps) if len(steps) <= MAX_STEPS else (), answer)


def _unwrap(text: str) -> tuple[str, str | None]:
    """The working and the answer of a reply in JSON, which models often get slightly wrong."""
    text = text.rpartition("</think>")[2]
    fields = list(_FIELD.finditer(text))
    if "{" not in text or not fields:
        return text, None
    parts: list[tuple[str, str]] = []
    try:
        parts += _leaves("", json.loads(text[text.index("{") : text.rindex("}") + 1], strict=False, parse_float=str))
    except (ValueError, RecursionError):
        for field, end in zip(fields, [*(other.start() for other in fields[1:]), len(text)], strict=True):
            parts.append((field[1].lower(), text[field.end() : end].replace("\\n", "\n").strip('", \n}`')))
    answers = [value for key, value in parts if key in _ANSWER_KEYS]
    working = [text[: text.index("{")], *(value for key, value in parts if key not in _ANSWER_KEYS)]
    return "\n".join(working), answers[-1] if answers else None


def _leaves(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        if "expression" in value and "result" in value:
            yield key, f"{value['expression']} = {value['result']}"
            value = {name: item for name, item in value.items() if name in _ANSWER_KEYS}
        for name, item in value.items():
            yield from _leaves(key if key in _ANSWER_KEYS else name.lower(), item)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(key, item)
    elif value is not None:
        # JSON reads the start of LaTeX's \times, \frac and \boxed as escapes.
        yield key, re.sub(r"\t(?=imes|ext)", r"\\t", str(value)).replace("\f", "\\f").replace("\b", "\\b")


def _program(text: str) -> list[Expression] | None:
    """The last program in the text: a run of lines that each hold calls."""
    blocks: list[list[str]] = [[]]
    for line in text.splitlines():
        if (call := _CALL.search(line)) and ")" in line:
            blocks[-1].append(line[call.start() : line.rindex(")") + 1])
        elif blocks[-1]:
            blocks.append([])
    return next(filter(None, (parse_program("\n".join(block)) for block in reversed(blocks) if block)), None)


def _program_steps(calls: list[Expression]) -> tuple[WorkedStep, ...]:
    """`#n` counts the outermost calls, so it is renumbered where calls nest."""
    ends: list[int] = []
    for call in calls:
        ends.append((ends[-1] if ends else -1) + _size(call))

    def renumbered(node: Expression) -> Expression:
        if isinstance(node, Operation):
            return Operation(node.name, tuple(map(renumbered, node.arguments)))
        if node.step is None:
            return node
        step = ends[node.step] if node.step < len(ends) else ends[-1] + 1 + node.step - len(ends)
        return Operand(f"#{step}", step=step)

    steps: list[WorkedStep] = []
    for call in calls:
        _flatten(Equation(renumbered(call)), steps)
    return tuple(steps)


def _size(node: Expression) -> int:
    return 1 + sum(map(_size, node.arguments)) if isinstance(node, Operation) else 0


def _flatten(equation: Equation, steps: list[WorkedStep]) -> None:
    def operand(node: Expression) -> Operand:
        if isinstance(node, Operand):
            return node
        steps.append(WorkedStep(node.name, tuple(map(operand, node.arguments))))
        return Operand(f"#{len(steps) - 1}", step=len(steps) - 1)

    operand(equation.expression)
    steps[-1] = replace(steps[-1], claimed=equation.claimed, places=equation.places)


def _answer(body: str, stated: str | None) -> Fraction | str | None:
    """The first number of what is marked as the answer, but for a year, or else the last number of the text."""
    marked = [found[1] for found in _ANSWER.finditer(body)]
    for text in ([stated] if stated else []) + marked[-1:]:
        if word := re.fullmatch(r"\W*(yes|no)\W*", text, re.IGNORECASE):
            return word[1].lower()
        line = plain(text).rpartition("=")[2]
        if amounts := _amounts(_YEARS.sub("", line)) or _amounts(line):
            return amounts[0]
    return next(reversed(_amounts(plain(body))), None)


def _amounts(text: str) -> list[Fraction]:
    amounts = []
    for sign, digits, denominator in _AMOUNT.findall(re.sub(r"\(\((\d+)\)/\((\d+)\)\)", r"\1/\2", text)):
        if parse_arithmetic(digits.replace(",", "")):
            amounts.append(number(sign + digits) / int(denominator or 1))
    return amounts
