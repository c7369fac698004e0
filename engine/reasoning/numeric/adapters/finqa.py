"""FinQA: questions on a page of a financial report, each with a program and its result."""

from __future__ import annotations

import functools
import re
from collections import Counter
from fractions import Fraction
from pathlib import Path

from engine.errors import InputError
from engine.reasoning.numeric.adapters.arithmetic import Arithmetic, Problem, Slots
from engine.reasoning.numeric.adapters.base import Method, Unusable, records, text_field
from engine.reasoning.numeric.documents import Document
from engine.reasoning.numeric.quantities import extract, in_text
from engine.reasoning.numeric.templates import OVER_A_ROW, SIGNS, Operation, Term

_STEP = re.compile(r"(\w+)\(([^,]*), ([^,()]*)\)(?:, |$)")
_ROW = re.compile(rf"table_({'|'.join(OVER_A_ROW)})\((.*), none\)")
_NUMBER = re.compile(r"-?(?:\d{1,30}\.?\d{0,30}|\.\d{1,30})")
_USUAL = {1, 2, 3, 4, 5, 12, 100, 365, 1000, 10**6}


def origin(id: object) -> tuple[str, str]:
    """The report and the company in an id such as `ADI/2009/page_49.pdf-1`. Empty for an id of another form."""
    parts = str(id).split("/")
    return ("/".join(parts[:2]), parts[0]) if len(parts) > 2 else ("", "")


class FinQA(Arithmetic):
    name = "finqa"

    def read(self, path: Path) -> list[Problem]:
        problems, givens_of = [], functools.cache(extract)
        for number, record in enumerate(records(path), 1):
            if not isinstance(record.get("qa"), dict):
                raise InputError(f"{path}: item {number} has no `qa`", hint="is this the right adapter?")
            question, program = (text_field(record["qa"], name, path, number) for name in ("question", "program"))
            answer = record["qa"].get("exe_ans")
            try:
                oracle = answer == "yes" if answer in ("yes", "no") else Fraction(str(float(answer)))
            except (TypeError, ValueError, OverflowError):
                raise InputError(f"{path}: item {number} has no number, yes or no under `exe_ans`") from None
            document = Document.from_finqa(record)
            problems.append(
                Problem(question, document, program, oracle, givens_of(document), *origin(record.get("id")))
            )
        return problems

    def method(self, problem: Problem) -> Method:
        quantities = [*problem.givens, *in_text(problem.question)]
        if (row := _ROW.fullmatch(problem.solution)) and ", none)" not in row[2]:
            rows = [
                (t, r)
                for t, r, _ in (
                    quantity.cell for quantity in quantities if quantity.cell and quantity.row.strip() == row[2].strip()
                )
            ]
            cells = {
                g.cell: g for g in reversed(quantities) if rows and g.cell and g.cell[:2] == rows[-1] and not g.is_label
            }
            if not cells:
                raise Unusable("a row that is not in the table")
            return Method(
                f"{row[1]}(row)", tuple(Fraction(g.value, 100 if g.unit == "%" else 1) for g in cells.values())
            )

        stated = Counter(abs(quantity.value) for quantity in quantities)
        slots = Slots()
        steps: list[Term] = []

        def operand(text: str, operation: str) -> Term:
            if re.fullmatch(r"#\d", text) and int(text[1:]) < len(steps):
                return steps[int(text[1:])]
            digits = text.removeprefix("const_").replace("m", "-").removesuffix("%")
            if not _NUMBER.fullmatch(digits):
                raise Unusable("a program that cannot be read")
            value = Fraction(digits)
            # The data set also writes a small number of the page as a constant.
            disguised = not steps and operation in ("add", "subtract") and 1 < value < 100 and stated[value]
            if (text.startswith("const_") and not disguised and value not in slots.operands) or (
                text.startswith("const_") and operation == "divide"
            ):
                return value
            if not stated[abs(value)]:
                if value in _USUAL:
                    return value
                raise Unusable("an operand with no source")
            again = operation == "add" and slots.operands.count(value) < stated[abs(value)]
            return slots.take(value / 100 if text.endswith("%") else value, anew=again)

        found = _STEP.findall(problem.solution)
        if "table_" in problem.solution or any(name not in SIGNS for name, _, _ in found):
            raise Unusable("an operation that templates lack")
        if not found or len(found) > self.most_steps:
            raise Unusable("too many steps" if found else "a program that cannot be read")
        for name, left, right in found:
            steps.append(Operation(name, operand(left, name), operand(right, name)))
        return slots.method(steps[-1])
