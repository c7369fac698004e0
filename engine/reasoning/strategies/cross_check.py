"""The externals of the cross-check pack, which its manifest names."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from engine.reasoning.numeric.quantities import in_text
from engine.reasoning.numeric.steps import read_solution
from engine.terms.numbers import whole_if_possible
from engine.terms.values import Atom

if TYPE_CHECKING:
    from engine.graph import Graph


def stated_answer(text: str) -> Atom | None:
    """`&cross_check.answer`: what a worked solution gives, read as the gates read it."""
    if (answer := read_solution(text).answer) is None:
        return None
    return Atom("truth", answer == "yes") if isinstance(answer, str) else Atom("number", whole_if_possible(answer))


def stated_numbers(text: str) -> list[tuple[int, Fraction, Fraction]]:
    """`&cross_check.numbers`: each number of a task, from 1, in full and as it is written."""
    return [(n, Fraction(each.amount), Fraction(each.value)) for n, each in enumerate(in_text(text), 1)]


def register(graph: Graph) -> None:
    graph.external(name="cross_check.answer")(stated_answer)
    graph.external(name="cross_check.numbers")(stated_numbers)
