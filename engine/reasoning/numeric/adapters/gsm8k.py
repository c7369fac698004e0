"""GSM8K: word problems whose solutions carry calculator marks, such as `<<48/2=24>>`."""

from __future__ import annotations

import re
from fractions import Fraction
from pathlib import Path

from engine.errors import InputError
from engine.reasoning.numeric.adapters.arithmetic import Arithmetic, Problem, Slots
from engine.reasoning.numeric.adapters.base import Method, Unusable, records, text_field
from engine.reasoning.numeric.documents import Document
from engine.reasoning.numeric.quantities import in_text
from engine.reasoning.numeric.templates import Operation, Template, Term, parts, read_term

_MARK = re.compile(r"<<([^=<>a-z]+)=[^<>]*>>")
_ANSWER = re.compile(r"#### *(-?\d[\d,]{0,40}(?:\.\d{1,20})?)\s*$")
_MOST_PARTS = 60


class GSM8K(Arithmetic):
    """The problem is the question, and holds all its numbers itself, so the document is empty."""

    name = "gsm8k"

    def read(self, path: Path) -> list[Problem]:
        problems = []
        for number, record in enumerate(records(path), 1):
            question, solution = (text_field(record, name, path, number) for name in ("question", "answer"))
            if not (answer := _ANSWER.search(solution)):
                raise InputError(f"{path}: the answer of item {number} does not end with `#### NUMBER`")
            problems.append(Problem(question, Document((), ()), solution, Fraction(answer[1].replace(",", ""))))
        return problems

    def method(self, problem: Problem) -> Method:
        quantities = in_text(problem.question)
        stated = {Fraction(quantity.value) for quantity in quantities}
        stated |= {Fraction(quantity.value, 100) for quantity in quantities if quantity.unit == "%"}
        slots = Slots()
        results: dict[Fraction, Term] = {}

        def traced(term: Term) -> Term:
            """A number is an earlier result, or else one of the problem's, or else a constant."""
            if isinstance(term, Operation):
                return Operation(term.name, traced(term.left), traced(term.right))
            value = Fraction(term)
            return results[value] if value in results else slots.take(value) if value in stated else value

        marks = _MARK.findall(problem.solution)
        if not marks or len(marks) > self.most_steps:
            raise Unusable("too many steps" if marks else "no calculator marks")
        for mark in marks:
            try:
                written = read_term(mark)
                last = results[Template(written).run(())] = traced(written)
            except (InputError, ZeroDivisionError):
                raise Unusable("a calculator mark that cannot be read") from None
            if sum(1 for _ in parts(last)) > _MOST_PARTS:
                raise Unusable("too many steps")
        return slots.method(last)
