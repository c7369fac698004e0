"""Think mode: the rules as a gate."""

from typing import Literal

from pydantic import Field

from bridges.api.beliefs import Facts
from bridges.api.frame import PAGE, At, Branch, Operation, Result
from bridges.api.refusals import Remark
from bridges.api.session import Session
from bridges.api.spelling import warn_of_new_predicates
from engine.operations.parameters import spread
from engine.operations.thinking import Hint, Propose, Think
from engine.reasoning.agent import thinking

_LINES = 40


class Rejected(Result):
    fact: str
    reason: str


class Hinted(Result):
    options: list[str]
    """Facts that `propose` would admit, each by itself."""
    complete: bool
    """Whether every candidate was tried."""
    tried: int
    refused: list[Rejected]
    """The first few candidates that did not pass."""


class FailedPremise(Result):
    kind: Literal["type", "key", "constraint", "ensure", "underived", "goal"]
    premise: str
    reason: str
    location: str | None
    explanation: str | None
    """The facts behind it, as a tree."""


class Alternative(Result):
    """Arguments for `propose` that pass the gate now."""

    facts: list[str]
    retract: list[str]


class Judged(Result):
    """The gate's verdict."""

    status: Literal["admitted", "refused", "untrusted"]
    admitted: bool
    facts: list[str]
    failures: list[FailedPremise]
    options: list[Alternative]
    added: list[str]
    """The first 200 beliefs that came."""
    removed: list[str]
    revision: int | None
    """Null if nothing was written."""
    warnings: list[Remark] = Field(default_factory=list)

    @classmethod
    def of(cls, verdict: thinking.Verdict) -> "Judged":
        judged = cls(**verdict.to_dict())
        judged.warnings = list(map(Remark.about, verdict.change.warnings[:PAGE] if verdict.change else ()))
        del judged.added[PAGE:], judged.removed[PAGE:]
        for failure in judged.failures:
            failure.explanation = failure.explanation and "\n".join(failure.explanation.split("\n")[:_LINES])
        return judged


class Round(Result):
    reply: str
    verdict: Judged | None
    """Null if the reply had no fact that fits the pattern."""


class Deliberated(Result):
    admitted: bool
    fact: str | None
    reason: str
    attempts: list[Round]
    run: int
    revision: int


@spread
def hint(session: Session, asked: Hint, branch: Branch = None, at: At = None) -> Hinted:
    """List the instances of a pattern that `propose` would admit. Use it before you decide. Nothing is written.

    It tries every value of an enum, the values that the rules and beliefs link to each argument, and the numbers at
    which a comparison turns. A value that is not listed may still pass.
    """
    with session.reading(branch, at) as graph:
        return Hinted(**asked.run(graph).to_dict())


@spread
def propose(session: Session, facts: Facts, asked: Propose, branch: Branch = None) -> Judged:
    """Put a decision to the rules: it is written only if it passes them. Check `status`.

    It must fit the declared types and keys, violate no constraint and fail no `ensure` of a concept. An atom that rules
    derive is a claim: it passes only if it follows. A refusal writes nothing, and gives the failed premises and
    `options`, each of which can be proposed as it is. With `force`, a refused fact is stored as
    `untrusted_fact(Fact, Reason)`; the fact itself is not believed, so nothing follows from it.
    """
    with session.writing(branch) as graph:
        known, verdict = graph.predicates, asked.run(graph, facts)
        if verdict.admitted and verdict.change:
            warn_of_new_predicates(verdict.change, known)
        return Judged.of(verdict)


@spread
def think(session: Session, asked: Think, branch: Branch = None) -> Deliberated:
    """Let the server's model `propose` one instance of a pattern, and revise it after each refusal. Needs a model."""
    with session.writing(branch) as graph:
        thought = asked.run(graph)
        rounds_made = [
            Round(reply=one.reply, verdict=Judged.of(one.verdict) if one.verdict else None) for one in thought.attempts
        ]
        return Deliberated.model_validate(thought.to_dict() | {"attempts": rounds_made})


OPERATIONS = [
    Operation(hint, read_only=True, uses_model=True),
    Operation(propose, destructive=True, uses_model=True),
    Operation(think, destructive=True, uses_model=True),
]
