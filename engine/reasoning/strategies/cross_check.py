"""The externals of the cross-check pack, which its manifest names."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import TYPE_CHECKING

from engine.reasoning.numeric.quantities import in_text
from engine.reasoning.numeric.steps import read_solution
from engine.terms.numbers import whole_if_possible
from engine.terms.values import Atom

if TYPE_CHECKING:
    from engine.graph import Graph

_UNCLEAR = re.compile(r"\d(?: \d+/\d|e[-+]?\d| or \W?\d|/0+\b)")


def stated_answer(text: str, marked: str, in_full: bool) -> Atom | None:
    """`&cross_check.answer`: what a worked solution gives, as the gates read it, unless its `marked` words are unclear.

    With `in_full`, "3 million" is 3000000.
    """
    if (answer := read_solution(text).answer) is None or _UNCLEAR.search(marked):
        return None
    if isinstance(answer, str):
        return Atom("truth", answer == "yes")
    scales = (each.scale for each in in_text(marked) if in_full and each.value == answer)
    return Atom("number", whole_if_possible(answer * next(scales, 1)))


def stated_numbers(text: str) -> list[tuple[int, Fraction, Fraction]]:
    """`&cross_check.numbers`: each number of a task, from 1, in full and as it is written."""
    return [(n, Fraction(each.amount), Fraction(each.value)) for n, each in enumerate(in_text(text), 1)]


def register(graph: Graph) -> None:
    graph.external(name="cross_check.answer")(stated_answer)
    graph.external(name="cross_check.numbers")(stated_numbers)
