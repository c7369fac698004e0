"""What the gates concluded about one solution, read from their atoms and put into words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from engine import Atom
from engine.reasoning.numeric.quantities import Quantity
from engine.reasoning.numeric.steps import WorkedSolution, WorkedStep

Value = Fraction | int | str
Origin = Literal["given", "step", "constant", "implied", "none"]

GATES = (
    "no_answer",
    "no_source",
    "wrong_arithmetic",
    "cycle",
    "undefined",
    "underived_answer",
    "unknown_shape",
    "not_a_count",
)


def spelt(value: Value | None) -> str:
    """A value for people: a decimal, cut to six places."""
    if not isinstance(value, Fraction):
        return str(value)
    whole, part = divmod(round(abs(value) * 10**6), 10**6)
    return f"{'-' if value < 0 else ''}{whole}.{part:06}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class Source:
    """Where an operand comes from. `givens` are all that have its value, or all the cells of its row."""

    text: str
    origin: Origin
    givens: tuple[Quantity, ...] = ()
    step: int | None = None

    def __str__(self) -> str:
        if self.origin == "given":
            joint = " or " if self.text[-1:].isdigit() or self.text.endswith("%") else " and "
            return joint.join(dict.fromkeys(quantity.where for quantity in self.givens))
        words = {"constant": "a constant", "implied": "a skipped step", "none": "no source"}
        return words.get(self.origin, f"step #{self.step}")


@dataclass(frozen=True)
class CheckedStep:
    """A step as written, with its exact `value` after repair, and a source for each operand."""

    index: int
    written: WorkedStep
    value: Value | None
    sources: tuple[Source, ...]

    def __str__(self) -> str:
        sources = "; ".join(f"{source.text}: {source}" for source in self.sources if source.text[:1] != "#")
        result = "has no value" if self.value is None else f"= {spelt(self.value)}"
        return f"#{self.index}  {self.written} {result}" + (f"  ({sources})" if sources else "")


@dataclass(frozen=True)
class Correction:
    """A result that was wrong, by a slip in this step or one `carried` from an earlier step."""

    step: int
    claimed: Fraction
    value: Value
    carried: bool


@dataclass(frozen=True)
class Verdict:
    """`passed`: no gate refuses the solution. `stands`: none does once its slips are repaired."""

    answer: Value | None
    stated: Value | None
    passed: bool
    stands: bool
    refusals: dict[str, tuple[str, ...]] = field(default_factory=dict)
    repairs: tuple[Correction, ...] = ()
    steps: tuple[CheckedStep, ...] = ()

    def __str__(self) -> str:
        refusals = [f"{gate}: {reason}" for gate, reasons in self.refusals.items() for reason in reasons]
        outcome = "passed" if self.passed else "repaired" if self.stands else "refused"
        return "\n".join([*map(str, self.steps), *refusals, f"{outcome}: {spelt(self.answer)}"])


class Findings:
    """The atoms that followed from the facts, by predicate and first argument."""

    def __init__(self, atoms: Iterable[Atom]) -> None:
        self._rows: dict[tuple[str, Any], list[tuple[Any, ...]]] = defaultdict(list)
        for atom in atoms:
            if atom.args:
                self._rows[atom.name, atom.args[0]].append(atom.args[1:])

    def rows(self, predicate: str, first: int) -> list[tuple[Any, ...]]:
        return self._rows.get((predicate, first), [])

    def verdict(self, name: int, solution: WorkedSolution, givens: Sequence[Quantity]) -> Verdict:
        values = {index: plain_value(value) for index, value in self.rows("result", name)}
        answer = next((plain_value(value) for (value,) in self.rows("answer", name)), None)
        sources = self._sources(name, givens)
        steps = tuple(
            CheckedStep(
                index,
                step,
                values.get(index),
                tuple(
                    Source(operand.text, *sources.get((index, side), ("none", (), None)))
                    for side, operand in enumerate(step.operands, 1)
                ),
            )
            for index, step in enumerate(solution.steps)
        )
        slips = {index for (index,) in self.rows("slip", name)}
        repairs = tuple(
            Correction(index, claimed, values[index], carried=index not in slips)
            for (index,) in sorted(self.rows("moved", name))
            if (claimed := solution.steps[index].claimed) is not None and values.get(index, claimed) != claimed
        )
        written = dict(self.rows("as_written", name))
        refusals: dict[str, tuple[str, ...]] = {}
        for gate, index, side in sorted(self.rows("refused", name)):
            step = solution.steps[index] if index >= 0 else None
            reason = _reason(gate, step, side, written.get(index, answer))
            refusals[str(gate)] = tuple(dict.fromkeys((*refusals.get(gate, ()), reason)))
        passed, stands = bool(self.rows("passed", name)), bool(self.rows("stands", name))
        return Verdict(answer, solution.answer, passed, stands, refusals, repairs, steps)

    def _sources(
        self, name: int, quantities: Sequence[Quantity]
    ) -> dict[tuple[int, int], tuple[Origin, tuple[Quantity, ...], int | None]]:
        sources: dict[tuple[int, int], tuple[Origin, tuple[Quantity, ...], int | None]] = {}
        for index, side in self.rows("from_knowledge", name):
            sources[index, side] = ("constant", (), None)
        for index, side in self.rows("from_skipped_step", name):
            sources[index, side] = ("implied", (), None)
        for index, side, quantity in sorted(self.rows("from_given", name)):
            sources[index, side] = (
                "given",
                (*sources.get((index, side), ("given", ()))[1], quantities[quantity]),
                None,
            )
        for index, side, other in self.rows("from_step", name):
            sources[index, side] = ("step", sources.get((index, side), ("step", ()))[1], other)
        return sources


def plain_value(value: Value) -> Value:
    return str(value) if isinstance(value, str) else value


def _reason(gate: str, step: WorkedStep | None, side: int, value: Value | None) -> str:
    if step is None:
        return {
            "no_answer": "it gives no answer that can be read",
            "no_source": "the answer rests on no number that is given",
            "underived_answer": f"the answer {spelt(value)} is not the result of any step",
            "unknown_shape": "its steps have a shape that is not in the stock",
            "not_a_count": f"the question asks how many, and {spelt(value)} is not a count",
        }.get(gate, "a rule refuses it")
    return {
        "no_source": f"in {step}, {step.operands[side - 1].text} is neither given nor the result of a step",
        "wrong_arithmetic": f"{step} is {spelt(value)}, not {spelt(step.claimed)}",
        "cycle": f"{step} depends on its own result",
        "undefined": f"{step} has no value",
    }.get(gate, f"a rule refuses {step}")
