"""An arithmetic shape: a formula with its operands left open, such as `(a - b) / b`."""

from __future__ import annotations

import ast
import functools
import itertools
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from engine.errors import InputError
from engine.terms.numbers import write_number

SLOTS = "abcde"
SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "greater": ">"}
OVER_A_ROW: dict[str, Callable[[Any], Any]] = {
    "sum": sum,
    "average": lambda cells: sum(cells) / len(cells),
    "max": max,
    "min": min,
}
_FUNCTIONS = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "greater": operator.gt,
}
_NAMES = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"}
_BINDS = {"greater": 0, "add": 1, "subtract": 1, "multiply": 2, "divide": 2}
_LONGEST = 400
_PROBES = tuple(map(Fraction, (1009, 563, 2741, 337, 7919, 4421), (7, 11, 13, 17, 19, 23)))
"""Operands with no small relation among them: formulas that agree on these count as the same function."""


class Operation(NamedTuple):
    name: str
    left: Term
    right: Term


Term: TypeAlias = Operation | Fraction | str
"""A string is a slot, and a fraction a constant."""


def read_term(text: str) -> Term:
    """Read a formula. Python's parser gives the tree, and nothing is executed."""

    def convert(node: ast.expr) -> Term:
        match node:
            case ast.BinOp(left, sign, right) if type(sign) in _NAMES:
                return Operation(_NAMES[type(sign)], convert(left), convert(right))
            case ast.Compare(left, [ast.Gt()], [right]):
                return Operation("greater", convert(left), convert(right))
            case ast.Name(name) if len(name) == 1 and name in SLOTS:
                return name
            case ast.Constant(int() | float() as number):
                return Fraction(str(number))
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return -Fraction(str(number))
        raise ValueError

    try:
        if len(text) > _LONGEST:
            raise ValueError
        return convert(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError):
        raise InputError(f"`{text[:60]}` is no formula", hint="use the slots a to e, numbers, + - * / and >") from None


def write_term(term: Term, slot: Callable[[str], str] = str, binds: int = 0) -> str:
    if not isinstance(term, Operation):
        return slot(term) if isinstance(term, str) else write_number(term)
    own = _BINDS[term.name]
    text = f"{write_term(term.left, slot, own)} {SIGNS[term.name]} {write_term(term.right, slot, own + 1)}"
    return f"({text})" if own < binds else text


def parts(term: Term) -> Iterator[Term]:
    """Every subterm, each after those it is made of."""
    if isinstance(term, Operation):
        yield from parts(term.left)
        yield from parts(term.right)
    yield term


@dataclass(frozen=True)
class Template:
    """A formula, or a function of a whole row such as `average(row)`. There, one cell stands for its row."""

    term: Term
    over_row: str = ""

    @staticmethod
    @functools.lru_cache(maxsize=4096)
    def read(text: str) -> Template:
        if text.endswith("(row)") and text[:-5] in OVER_A_ROW:
            return Template("a", text[:-5])
        template = Template(read_term(text))
        used = {part for part in parts(template.term) if isinstance(part, str)}
        if not used or used != set(SLOTS[: len(used)]) or not template.steps:
            raise InputError(f"the template `{text}` needs an operation, and slots from `a` on without a gap")
        if any(step.name == "greater" for step in template.steps[:-1]):
            raise InputError(f"the template `{text}` computes with the result of a comparison")
        return template

    def __str__(self) -> str:
        return f"{self.over_row}(row)" if self.over_row else write_term(self.term)

    @functools.cached_property
    def slots(self) -> int:
        return len({part for part in parts(self.term) if isinstance(part, str)})

    @functools.cached_property
    def steps(self) -> tuple[Operation, ...]:
        return tuple(dict.fromkeys(part for part in parts(self.term) if isinstance(part, Operation)))

    @property
    def compares(self) -> bool:
        return bool(self.steps) and self.steps[-1].name == "greater"

    def run(self, operands: Sequence[Any], constant: Callable[[Fraction], Any] = Fraction) -> Any:
        """The result for exact operands, or with `constant=float` for arrays. A row's operands are its cells."""

        def value(term: Term) -> Any:
            if isinstance(term, Operation):
                return _FUNCTIONS[term.name](value(term.left), value(term.right))
            return operands[SLOTS.index(term)] if isinstance(term, str) else constant(term)

        return OVER_A_ROW[self.over_row](operands) if self.over_row else value(self.term)

    def _probe(self, order: Sequence[int]) -> Fraction:
        """The result on the probes. For a comparison it is the gap, since a yes or no tells too little."""
        template = Template(self.steps[-1]._replace(name="subtract")) if self.compares else self
        try:
            return Fraction(template.run([_PROBES[index] for index in order]))
        except ZeroDivisionError:
            return Fraction(0)

    @functools.cached_property
    def identity(self) -> tuple[object, tuple[int, ...]]:
        """A key shared by all ways to write this function, and the place of each slot in the key's order."""
        if self.over_row:
            return self.over_row, (0,)
        result, order = max((self._probe(order), order) for order in itertools.permutations(range(self.slots)))
        return (self.slots, self.compares, result), order

    def agrees_with(self, other: Template) -> bool:
        """Whether both give the same results for the same operands."""
        order = range(len(SLOTS))
        kinds = (self.over_row, self.compares) == (other.over_row, other.compares)
        return kinds and self._probe(order) == other._probe(order)

    @functools.cached_property
    def interchangeable(self) -> tuple[tuple[int, int], ...]:
        """The pairs of slots whose operands can change places."""
        slots = range(self.slots)
        return tuple(
            (i, j)
            for i, j in itertools.combinations(slots, 2)
            if self._probe([{i: j, j: i}.get(k, k) for k in slots]) == self._probe(slots)
        )

    @property
    def ignores_a_slot(self) -> bool:
        """As `a - a` does."""
        slots = range(self.slots)
        return any(self._probe([len(SLOTS) if k == i else k for k in slots]) == self._probe(slots) for i in slots)

    def corruptions(self) -> list[Template]:
        """Variants that compute something else: one operation replaced, or its operands exchanged."""
        if self.over_row:
            return [Template("a", name) for name in OVER_A_ROW if name != self.over_row]

        def variants(term: Term) -> Iterator[Term]:
            if isinstance(term, Operation):
                yield Operation(term.name, term.right, term.left)
                yield from (term._replace(name=name) for name in _NAMES.values() if term.name != "greater")
                yield from (term._replace(left=left) for left in variants(term.left))
                yield from (term._replace(right=right) for right in variants(term.right))

        return [
            template for template in map(Template, dict.fromkeys(variants(self.term))) if not template.agrees_with(self)
        ]
