"""Write a question and its solutions as the facts that the `gates` pack reads."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from engine import Atom, Id, InputError
from engine.reasoning.numeric.quantities import Quantity, in_text
from engine.reasoning.numeric.steps import WorkedSolution
from engine.reasoning.numeric.templates import Operation, Template, Term, write_term

_OPEN = Id("open")


def givens_of(question: str | Iterable[Quantity]) -> list[Quantity]:
    givens = in_text(question) if isinstance(question, str) else list(question)
    if not all(isinstance(given, Quantity) for given in givens):
        raise InputError("a question is text, or the givens that were extracted from it")
    return givens


def question_facts(key: int, givens: Sequence[Quantity], question: str) -> Iterator[Atom]:
    """A given is named by its position, so that givens from several texts cannot collide."""
    for name, given in enumerate(givens):
        yield Atom("given", key, name, given.value)
        if given.unit == "%":
            yield Atom("percentage", key, name)
        if given.scale != 1:
            yield Atom("scale", key, name, given.scale)
        if given.cell and given.row:
            yield Atom("in_row", key, name, _label(given.row))
        if fraction := re.fullmatch(r"(\d{1,9})\s*/\s*(\d{1,9})", given.text):
            yield from (Atom("given", key, name, int(part)) for part in fraction.groups())
    if re.search(r"\bhow many\b", question, re.IGNORECASE):
        yield Atom("counting", key)


def solution_facts(key: int, name: int, solution: WorkedSolution) -> Iterator[Atom]:
    yield Atom("solution", name, key)
    if solution.is_program:
        yield Atom("program", name)
    if solution.answer is not None:
        yield Atom("says" if isinstance(solution.answer, str) else "states", name, solution.answer)
    for index, step in enumerate(solution.steps):
        yield Atom("step", name, index, Id(step.operation))
        if step.claimed is not None:
            yield Atom("claims", name, index, step.claimed, Fraction(1, 10**step.places))
        for side, operand in enumerate(step.operands, 1):
            if operand.row is not None:
                yield Atom("over_row", name, index, _label(operand.row))
            elif operand.step is not None:
                yield Atom("refers", name, index, side, operand.step)
            else:
                yield Atom("writes", name, index, side, operand.value)
            if operand.is_constant:
                yield Atom("constant", name, index, side)


def shape_facts(key: int, shapes: Iterable[str]) -> list[Atom]:
    if isinstance(shapes, str):
        raise InputError("`shapes` is a list of shapes, not one text")
    # The empty shape fits nothing, so that an empty stock refuses every solution.
    facts = [Atom("shape", key, "")]
    for shape in shapes:
        parts = _parts(str(shape))
        facts += [Atom("shape", key, parts[-1].args[0]), *parts]
    return facts


@functools.lru_cache(maxsize=1024)
def _parts(text: str) -> list[Atom]:
    """The operations of a shape, with the whole last."""
    shape = Template.read(text)
    if shape.over_row:
        return [Atom("shape_part", text, Id(f"table_{shape.over_row}"), _OPEN, _OPEN)]

    def name(term: Term) -> str:
        return write_term(term) if isinstance(term, Operation) else _OPEN

    return [Atom("shape_part", name(step), Id(step.name), name(step.left), name(step.right)) for step in shape.steps]


def _label(row: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", row.lower()))
