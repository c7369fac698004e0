"""An answer and its derivation, as values, as text and as JSON."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from engine.reasoning.numeric.documents import Document
from engine.reasoning.numeric.quantities import Quantity
from engine.reasoning.numeric.ranking.operands import is_asked
from engine.reasoning.numeric.templates import SIGNS
from engine.terms.numbers import Number, write_decimal, write_number

_AROUND = 60


def _written(value: Number | str) -> str:
    return value if isinstance(value, str) else write_decimal(value)


def _plain(value: Number | str | None) -> float | str | None:
    return value if value is None or isinstance(value, str | int) else float(value)


class Operand(NamedTuple):
    slot: str
    value: Number
    """As it enters the formula: 0.05 for a quantity of 5%, or 23 for one of (23), if the derivation reads it so."""
    given: Quantity
    source: str

    @staticmethod
    def of(slot: str, value: Number, given: Quantity, document: Document) -> Operand:
        source = "the question" if is_asked(given) else given.where
        if given.section:
            source += f', under "{given.section}"'
        if given.sentence is not None:
            sentence = document.sentences[given.sentence]
            start, end = max(given.span[0] - _AROUND, 0), given.span[1] + _AROUND
            source += f' ("{"..." * (start > 0)}{sentence[start:end]}{"..." * (end < len(sentence))}")'
        return Operand(slot, value, given, " ".join(source.split()))

    def __str__(self) -> str:
        read = "" if self.value == self.given.value else f", read from {self.given.text}"
        return f"{self.slot} = {_written(self.value)}{read}: {self.source}"


class Calculation(NamedTuple):
    operation: str
    operands: tuple[Number, ...]
    result: Number | str

    def __str__(self) -> str:
        operands = [_written(operand) for operand in self.operands]
        sign = SIGNS.get(self.operation)
        left = f" {sign} ".join(operands) if sign else f"{self.operation}({', '.join(operands)})"
        return f"{left}{':' if self.operation == 'greater' else ' ='} {_written(self.result)}"


@dataclass(frozen=True)
class Derivation:
    shape: str
    operands: tuple[Operand, ...]
    steps: tuple[Calculation, ...]
    value: Number | str
    confidence: float
    """The ranker's probability for this value, over all derivations that reach it."""

    def lines(self) -> Iterator[str]:
        yield f"shape: {self.shape}"
        yield from map(str, (*self.operands, *self.steps))

    def to_dict(self) -> dict[str, Any]:
        return {
            "value": _plain(self.value),
            "exact": self.value if isinstance(self.value, str) else write_number(self.value),
            "confidence": self.confidence,
            "shape": self.shape,
            "operands": [
                {"slot": slot, "value": _plain(value), "id": quantity.id, "text": quantity.text, "source": source}
                for slot, value, quantity, source in self.operands
            ],
            "steps": [
                {"operation": operation, "operands": list(map(_plain, operands)), "result": _plain(result)}
                for operation, operands, result in self.steps
            ],
        }


@dataclass(frozen=True)
class Answer:
    decided: bool
    """Whether the engine stands behind `value`. If not, that is only its best guess."""
    reason: str
    derivation: Derivation | None
    alternatives: tuple[Derivation, ...] = ()
    asks_percentage: bool = False
    """If so, a quotient is also printed as a percentage."""

    @property
    def value(self) -> Number | str | None:
        """An exact number, "yes", "no" or None."""
        return self.derivation.value if self.derivation else None

    @property
    def confidence(self) -> float:
        return self.derivation.confidence if self.derivation else 0.0

    def __str__(self) -> str:
        lines = [] if self.decided else [f"UNDECIDED: {self.reason}"]
        shown = [self.derivation] if self.decided else [self.derivation, *self.alternatives[:1]]
        labels = [""] if self.decided else ["best guess: ", "next: "]
        for label, derivation in zip(labels, filter(None, shown), strict=False):
            percentage = as_percentage(derivation) if self.asks_percentage else ""
            percentage = percentage or _of_percentages(derivation)
            confidence = f"confidence {int(derivation.confidence * 100) / 100:.2f}"
            lines.append(f"{label}{_written(derivation.value)} ({', '.join(filter(None, (percentage, confidence)))})")
            lines += [f"  {line}" for line in derivation.lines()]
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        return {
            "answer": _plain(self.value),
            "decided": self.decided,
            "confidence": self.confidence,
            "reason": self.reason,
            "derivation": self.derivation.to_dict() if self.derivation else None,
            "alternatives": [derivation.to_dict() for derivation in self.alternatives],
        }


def as_percentage(derivation: Derivation) -> str:
    """Nothing for a mean or a formula that has multiplied by 100: those have a constant."""
    if isinstance(derivation.value, str) or not re.fullmatch(r"[a-e()+ -]+ / [a-e()+ -]+", derivation.shape):
        return ""
    return f"{_written(round(Fraction(derivation.value) * 100, 2))}%"


def _of_percentages(derivation: Derivation) -> str:
    """A percentage that is looked up, or a sum, a difference or a mean of some, is one too."""
    if isinstance(derivation.value, str) or re.search("[*/]", derivation.shape):
        return ""
    if not all(operand.given.unit == "%" for operand in derivation.operands):
        return ""
    as_fractions = any(operand.value == operand.given.amount != 0 for operand in derivation.operands)
    return f"{_written(round(Fraction(derivation.value) * (100 if as_fractions else 1), 2))}%"


def ballot(question: str, options: Sequence[Derivation]) -> str:
    """A prompt on which a model chooses one of three derivations, for callers that want no cross-check."""
    listed = [
        f"Option {letter}:\n" + "\n".join(f"  {line}" for line in option.lines())
        for letter, option in zip("xyz", options, strict=False)
    ]
    return "\n\n".join([f"Question: {question}", *listed, "Which option answers the question: x, y, z or none?"])
