"""The claims of a worked solution, from what the gates made of it."""

from __future__ import annotations

from collections.abc import Iterator

from engine import Atom
from engine.reasoning.numeric.gates.verdict import spelt
from engine.reasoning.numeric.gates.voting import Ballot
from engine.terms.values import Id, Value

MAIN = (Id("question"), Id("answer"))


def worked_facts(case: Value, model: str, ballot: Ballot) -> Iterator[Atom]:
    """The stated answer is the main claim, each equation is a detail, and each gate that refuses is a doubt."""
    verdict = ballot.verdict
    if (stated := verdict.stated) is not None:
        yield Atom("consensus_claim", case, model, *MAIN, Id(stated) if isinstance(stated, str) else stated)
    for step in (each.written for each in verdict.steps):
        if step.claimed is not None and all(operand.step is None for operand in step.operands):
            operands = [spelt(operand.value) for operand in step.operands]
            if step.operation in ("add", "multiply"):
                operands.sort()
            yield Atom("consensus_claim", case, model, f"{step.operation}({', '.join(operands)})", "is", step.claimed)
    for gate in verdict.refusals:
        yield Atom("consensus_doubt", case, model, Id(gate))
    for sign in set(ballot.doubts) - verdict.refusals.keys():
        yield Atom("consensus_weakness", case, model, Id(sign))
