"""Questions that leave the served branch as it is: a number from a document, a critique, and a vote."""

from typing import Annotated, Any, Literal

from pydantic import Field

from bridges.api.frame import Operation, Result
from bridges.api.session import Session
from engine import ExternalError, Graph, InputError
from engine.errors import Source
from engine.reasoning import strategies

Text = Annotated[str, Field(min_length=1, max_length=100_000)]


class Computed(Result):
    answer: int | float | str | None
    """If it is not `decided`, this is only the best guess."""
    decided: bool
    """Whether the engine stands behind the answer."""
    confidence: float | None
    reason: str
    derivation: dict[str, Any] | None
    """The steps, the exact value, and where in the document each operand stands."""
    alternatives: list[dict[str, Any]]


class Reasoned(Result):
    status: Literal["decided", "undecided"]
    decided: bool
    answer: str | None
    reason: str
    details: dict[str, list[dict[str, Any]]]
    calls: dict[str, int]
    """How many were `live`, and how many `recorded`."""
    run: str
    branch: str
    """The new branch that has the trace. Pass it to `query` or `why`."""
    revision: int


def _reasoned(result: strategies.Result, graph: Graph) -> Reasoned:
    return Reasoned(**result.to_dict(), branch=graph.branch or "")


def _need_model(session: Session, name: str) -> None:
    """Before a branch is made for the run."""
    if not session.models and not session.replay:
        raise ExternalError(f"{name} needs a model, and this server has none", hint="start it with --llm SPEC")


def ask(
    session: Session,
    question: Annotated[
        str,
        Field(
            min_length=1,
            max_length=2000,
            description="A question, in English, whose answer is computed.",
            examples=["What was the change in revenue from 2023 to 2024?"],
        ),
    ],
    document: Annotated[
        str,
        Field(
            min_length=1,
            max_length=1_000_000,
            description="The document's text itself, not a file's name. Tables may be in Markdown.",
            examples=["Revenue was $120 million in 2023 and $150 million in 2024."],
        ),
    ],
    format: Annotated[
        Literal["markdown", "csv", "tsv", "json"], Field(description="Plain text is markdown.")
    ] = "markdown",
    decimal: Annotated[Literal[".", ","] | None, Field(description="The decimal mark, if it is in doubt.")] = None,
) -> Computed:
    """Compute the answer to a numeric question from a document, exactly, with the source of every operand.

    It suits changes, ratios, shares, sums and averages in reports and tables. It needs no model, and does not read the
    beliefs. Rely on the answer only if `decided` is true.
    """
    from engine.reasoning.numeric.answering.asking import Asker
    from engine.reasoning.numeric.documents.files import parse_document

    text = document.removeprefix("\ufeff").replace("\r\n", "\n")
    page = parse_document(Source("<document>", text), f".{format}", decimal)
    if not page.sentences and not page.tables:
        raise InputError("the document is empty", hint="pass its text")
    with Asker(None, None if session.replay else session.models, limits=session.limits) as asker:
        return Computed(**asker.ask(question, page).to_dict())


def critique(
    session: Session,
    task: Annotated[Text, Field(description="What was asked, with all that is needed to judge it.")],
    answer: Annotated[Text, Field(description="The answer to review.")],
) -> Reasoned:
    """Have the server's judge model review an answer. Needs a model.

    The result's `answer` is "accepted" or "rejected", and `reason` is the review. The judge sees only these two texts.
    """
    _need_model(session, "critique")
    with session.scratch("critique") as graph:
        return _reasoned(strategies.critique(graph, task, answer), graph)


def self_consistency(
    session: Session,
    task: Annotated[Text, Field(description="A question with a short answer, with all that is needed to solve it.")],
    paths: Annotated[int, Field(ge=1, le=100, description="The most solutions to draw, at one call each.")] = 5,
    margin: Annotated[int, Field(ge=1, le=100, description="By how many votes the winner must lead.")] = 2,
) -> Reasoned:
    """Have the server's model solve a task several times, and vote. Needs a model.

    An unreadable solution abstains. With a lead below the margin the result is undecided, and `answer` is null.
    """
    _need_model(session, "self_consistency")
    with session.scratch("self-consistency") as graph:
        result = strategies.reason(graph, task, "self-consistency", settings={"paths": paths, "margin": margin})
        return _reasoned(result, graph)


OPERATIONS = [
    Operation(ask, read_only=True, uses_model=True),
    Operation(critique, uses_model=True),
    Operation(self_consistency, uses_model=True),
]
