"""Choose among several solutions to one question with the `gated-vote` pack."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from engine.reasoning.numeric.gates import Gates, Question, Verdict
from engine.reasoning.numeric.gates.verdict import Findings, Value, plain_value, spelt

__all__ = ["Ballot", "Decision", "GatedVote"]


@dataclass(frozen=True)
class Ballot:
    """One solution's vote: its verdict, the `doubts` that lower its weight, and that weight."""

    verdict: Verdict
    doubts: tuple[str, ...]
    weight: Fraction


@dataclass(frozen=True)
class Decision:
    """The best answer, and whether its `lead` is enough to stand behind it. One ballot for each text."""

    answer: Value | None
    decided: bool
    reason: str
    lead: Fraction
    ballots: tuple[Ballot, ...]

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        return tuple(ballot.verdict for ballot in self.ballots)


class GatedVote(Gates):
    """A vote in which a solution weighs less for each doubt about it. It is told nothing of who wrote what."""

    _pack = "gated-vote"

    def decide(self, question: Question, texts: Iterable[str]) -> Decision:
        (decision,) = self.decide_all([(question, texts)])
        return decision

    def decide_all(self, items: Iterable[tuple[Question, Iterable[str]]]) -> Iterator[Decision]:
        """`decide` for many pairs of a question and its solutions, about twice as fast."""
        return itertools.starmap(_decision, self._run((question, texts, None, "") for question, texts in items))


def _decision(key: int, verdicts: dict[int, Verdict], found: Findings) -> Decision:
    ballots = tuple(
        Ballot(
            verdict,
            tuple(sorted(str(doubt) for (doubt,) in found.rows("doubt", name))),
            Fraction(sum(weight for (weight,) in found.rows("weight", name))),
        )
        for name, verdict in verdicts.items()
    )
    if not found.rows("leads", key):
        return Decision(None, False, "no solution gives an answer", Fraction(0), ballots)
    ((answer, lead),) = found.rows("leads", key)
    ((margin,),) = found.rows("needs", key)
    decided = bool(found.rows("decided", key))
    backers = sum(verdict.answer == answer for verdict in verdicts.values())
    reason = (
        f"{backers} of {len(verdicts)} solutions give {spelt(answer)}, which leads by "
        f"{spelt(round(Fraction(lead), 2))}; {spelt(margin)} is {'enough' if decided else 'needed'}"
    )
    return Decision(plain_value(answer), decided, reason, Fraction(lead), ballots)
