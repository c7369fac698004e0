"""What data sets share whose answers are computed from the numbers of a document."""

from __future__ import annotations

import abc
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from engine.errors import InputError
from engine.reasoning.numeric.adapters.base import Method, Unusable
from engine.reasoning.numeric.documents import Document
from engine.reasoning.numeric.quantities import Quantity
from engine.reasoning.numeric.templates import SLOTS, Template, Term, write_term

TOLERANCE = 5.001e-6
"""An answer is right if it rounds to the oracle's at five decimals."""


@dataclass(frozen=True)
class Problem:
    question: str
    document: Document
    solution: str
    answer: Fraction | bool
    givens: Sequence[Quantity] = ()
    """The numbers of the document."""
    report: str = ""
    """What the document is a page of. Pages of one report are alike, so they share a fold."""
    publisher: str = ""


class Slots:
    """Hands out the slots of one solution."""

    def __init__(self) -> None:
        self.operands: list[Fraction] = []

    def take(self, value: Fraction, *, anew: bool = False) -> str:
        if anew or value not in self.operands:
            if len(self.operands) == len(SLOTS):
                raise Unusable("more than five operands")
            self.operands.append(value)
            return SLOTS[len(self.operands) - 1]
        return SLOTS[self.operands.index(value)]

    def method(self, term: Term) -> Method:
        """With the slots that the result depends on, lettered in order of appearance."""
        used: list[str] = []

        def letter(slot: str) -> str:
            used.extend([] if slot in used else [slot])
            return SLOTS[used.index(slot)]

        text = write_term(term, letter)
        try:
            if Template.read(text).ignores_a_slot:
                raise Unusable("an operand that makes no difference")
        except InputError:
            raise Unusable("no formula over the document's numbers") from None
        return Method(text, tuple(self.operands[SLOTS.index(slot)] for slot in used))


class Arithmetic(abc.ABC):
    """An adapter whose library gets rankers, and so can serve `ask`. Write `read` and `method`."""

    name: str
    most_steps = 8

    @abc.abstractmethod
    def read(self, path: Path) -> list[Problem]: ...

    @abc.abstractmethod
    def method(self, problem: Problem) -> Method:
        """The solution as a template and its operands, or raise `Unusable`."""

    def methods(self, items: Sequence[Problem]) -> Iterator[Method | Unusable]:
        """Formulas for one function, such as `a / b - 1` and `(a - b) / b`, all become the commonest of them."""
        found = [self._attempt(item) for item in items]
        spellings: dict[object, Counter[str]] = defaultdict(Counter)
        for method in found:
            if isinstance(method, Method):
                spellings[Template.read(method.shape).identity[0]][method.shape] += 1
        for method in found:
            if isinstance(method, Method) and not (own := Template.read(method.shape)).over_row:
                key, order = own.identity
                usual = Template.read(spellings[key].most_common(1)[0][0])
                yield Method(str(usual), tuple(method.operands[order.index(place)] for place in usual.identity[1]))
            else:
                yield method

    def _attempt(self, problem: Problem) -> Method | Unusable:
        try:
            return self.method(problem)
        except Unusable as reason:
            return reason

    def reproduces(self, item: Problem, method: Method) -> bool:
        try:
            result = Template.read(method.shape).run(method.operands)
        except ZeroDivisionError:
            return False
        return isinstance(result, bool) == isinstance(item.answer, bool) and abs(result - item.answer) <= TOLERANCE

    def corruptions(self, shape: str) -> list[str]:
        return [str(variant) for variant in Template.read(shape).corruptions()]
