"""Ask a model for a worked solution, and send each refusal back with its reason and the admissible options."""

from __future__ import annotations

import contextlib
import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine import Atom, Graph, Id, InputError
from engine.packs import load_pack
from engine.packs.requests import serve
from engine.reasoning.numeric.gates import Gates, Verdict
from engine.reasoning.numeric.gates.facts import givens_of, shape_facts
from engine.reasoning.numeric.gates.verdict import Value, spelt
from engine.reasoning.numeric.quantities import Quantity

__all__ = ["Attempt", "Outcome", "solve_with_model"]

INSTRUCTION = (
    "Solve this step by step. Write each calculation as an equation on a line of its own, and use only the numbers "
    'that are given and the results of earlier lines. End with a line "Answer:" and the number.'
)
# A refusal quotes no more than this, so that a prompt stays bounded however long the reply or the document is.
_MAX_REPLY = 1500
_MAX_REASONS = 5
_MAX_OPTIONS = 40


@dataclass(frozen=True)
class Attempt:
    prompt: str
    reply: str
    verdict: Verdict
    failure: str = ""
    """Why the call gave no reply. The verdict is then `no_answer`."""


@dataclass(frozen=True)
class Outcome:
    """If it is not `decided`, `answer` is that of the attempt with the fewest refusals."""

    answer: Value | None
    decided: bool
    reason: str
    attempts: tuple[Attempt, ...]


def solve_with_model(
    graph: Graph,
    question: str,
    givens: Iterable[Quantity] | None = None,
    context: str = "",
    *,
    rounds: int = 3,
    shapes: Iterable[str] | None = None,
    instruction: str = INSTRUCTION,
    role: str = "default",
    sample: int = 0,
    gates: Gates | None = None,
) -> Outcome:
    """Make at most `rounds` calls to the graph's model, and leave the prompts, replies and verdicts in the graph.

    `givens` default to the numbers of `context` and `question`. Pass `gates` to use one for many questions.
    A round whose call fails, or whose reply is cut off, counts as refused.
    """
    if rounds < 1:
        raise InputError(f"`rounds` must be at least 1, not {rounds}")
    known = givens_of(f"{context}\n{question}".strip() if givens is None else givens)
    library = None if shapes is None else shapes if isinstance(shapes, str) else list(shapes)
    shape_facts(0, library or [])  # A bad template is refused before any call.
    first = "\n\n".join(filter(None, [instruction, context, f"Question: {question}"]))
    identity = repr((first, rounds, role, sample, library, [(quantity.id, quantity.value) for quantity in known]))
    task = Id(f"q{hashlib.sha256(identity.encode()).hexdigest()[:16]}")
    load_pack(graph, "revising")
    graph.tell(Atom("revision_task", task, rounds, Id(role), sample))

    attempts: list[Attempt] = []
    prompt = first
    with contextlib.nullcontext(gates) if gates else Gates() as judge:
        while graph.holds(Atom("revision_open", task, turn := len(attempts) + 1)):
            if attempts and not attempts[-1].failure:
                prompt = f"{first}\n\n{_refusal(attempts[-1], turn, known, library)}"
            graph.tell(Atom("revision_prompt", task, turn, prompt))
            serve(graph)
            if failed := graph.query(f"revision_failure({task}, {turn}, Reason)"):
                why = failed[0]["Reason"]
                attempts.append(Attempt(prompt, "", Verdict(None, None, False, False, {"no_answer": (why,)}), why))
                continue
            reply = graph.query(f"revision_reply({task}, {turn}, Text)")[0]["Text"]
            verdict = judge.judge(known, reply, library, question=question)
            graph.tell(Atom("revision_verdict", task, turn, Id("stands" if verdict.stands else "refused")))
            attempts.append(Attempt(prompt, reply, verdict))

    if graph.holds(Atom("revision_settled", task, len(attempts))):
        last = attempts[-1].verdict
        reason = f"{'passed the gates' if last.passed else 'was repaired'} in round {len(attempts)}"
        return Outcome(last.answer, True, reason, tuple(attempts))
    best = min((each.verdict for each in reversed(attempts)), key=lambda v: (v.answer is None, len(v.refusals)))
    ending = f"a failed call: {attempts[-1].failure}" if attempts[-1].failure else ""
    reason = f"refused in every round, at last by {ending or ', '.join(attempts[-1].verdict.refusals)}"
    return Outcome(best.answer, False, reason, tuple(attempts))


def _refusal(attempt: Attempt, turn: int, quantities: Sequence[Quantity], templates: Sequence[str] | None) -> str:
    refusals = attempt.verdict.refusals
    reasons = [reason for reasons in refusals.values() for reason in reasons]
    reply = attempt.reply if len(attempt.reply) <= _MAX_REPLY else f"...{attempt.reply[-_MAX_REPLY:]}"
    lines = [f"Attempt {turn - 1} was:", reply, "", "It was refused:", *(f"- {r}" for r in reasons[:_MAX_REASONS])]
    if "no_source" in refusals:
        lines.append(f"The numbers that are given: {_listed(_named(quantity) for quantity in quantities)}.")
    if "underived_answer" in refusals:
        results = [spelt(step.value) for step in attempt.verdict.steps if step.value is not None]
        lines.append(f"The results of its steps: {_listed(results)}." if results else "It has no equation.")
    if "unknown_shape" in refusals:
        lines.append(f"The shapes that are allowed: {_listed(templates or [])}.")
    return "\n".join([*lines, "Write the whole solution again, without these faults."])


def _named(quantity: Quantity) -> str:
    labels = " / ".join(filter(None, (quantity.row, quantity.column)))
    return f"{quantity.text} ({labels})" if labels else quantity.text


def _listed(options: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(options))
    rest = len(distinct) - _MAX_OPTIONS
    return "; ".join(distinct[:_MAX_OPTIONS]) + (f"; and {rest} more" if rest > 0 else "")
