"""Grading what `tenet/consensus` answered."""

from typing import Annotated, Literal

from pydantic import Field

from bridges.api.frame import Operation, Result
from bridges.api.session import Session
from engine.reasoning.consensus import grades


class ChatGraded(Result):
    model: str
    outcome: str
    reputation: float
    """The model's graded record now, from 0 to 1."""
    conversation: str
    turn: int
    revision: int


def chat_grade(
    session: Session,
    conversation: Annotated[str, Field(max_length=200, description="`tenet.conversation` of the completion.")],
    outcome: Annotated[Literal["correct", "partial", "incorrect"], Field(description="How the answer turned out.")],
    model: Annotated[str | None, Field(max_length=200, description="Whose answer; by default, the chosen.")] = None,
) -> ChatGraded:
    """Grade an answer of `tenet/consensus`. The model's record weighs in later choices. A regrade replaces a grade."""
    with session.open(conversation) as held:
        answer = grades.find_answer(held, conversation, model, None)
    with session.writing() as graph:
        return ChatGraded(**grades.grade(graph, conversation, answer, outcome))


OPERATIONS = [Operation(chat_grade, destructive=True)]
