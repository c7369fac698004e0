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
    quantities = in_text(question) if isinstance(question, str) else list(question)
    if not all(isinstance(quantity, Quantity) for quantity in quantities):
        raise InputError("a question is text, or the quantities that were extracted from it")
    return quantities


def question_facts(key: int, givens: Sequence[Quantity], question: str) -> Iterator[Atom]:
    """A quantity is named by its position, so that quantities from several texts cannot collide."""
    for name, quantity in enumerate(givens):
        yield Atom("given", key, name, quantity.value)
        if quantity.unit == "%":
            yield Atom("percentage", key, name)
        if quantity.scale != 1:
            yield Atom("scale", key, name, quantity.scale)
        if quantity.cell and quantity.row:
            yield Atom("in_row", key, name, _label(quantity.row))
        if fraction := re.fullmatch(r"(\d{1,9})\s*/\s*(\d{1,9})", quantity.text):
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
        raise InputError("`shapes` is a list of templates, not one text")
    # The empty template fits nothing, so that an empty library refuses every solution.
    facts = [Atom("shape", key, "")]
    for template in shapes:
        parts = _parts(str(template))
        facts += [Atom("shape", key, parts[-1].args[0]), *parts]
    return facts


@functools.lru_cache(maxsize=1024)
def _parts(text: str) -> list[Atom]:
    """The operations of a template, with the whole last."""
    template = Template.read(text)
    if template.over_row:
        return [Atom("shape_part", text, Id(f"table_{template.over_row}"), _OPEN, _OPEN)]

    def name(term: Term) -> str:
        return write_term(term) if isinstance(term, Operation) else _OPEN

    return [Atom("shape_part", name(step), Id(step.name), name(step.left), name(step.right)) for step in template.steps]


def _label(row: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", row.lower()))
