"""The arguments of the council's operations."""

from typing import Annotated, Literal

from engine.limits import MAX_COUNCIL_TEXT
from engine.operations.parameters import Parameter

Text = Annotated[str, Parameter(min_length=1, max_length=MAX_COUNCIL_TEXT)]
Today = Annotated[
    str | None,
    Parameter("The day to tell the council's clock, as 2026-03-05; by default, today.", "DATE", max_length=10),
]
Question = Annotated[Text, Parameter("The question before the council.", "QUESTION", positional=True)]
Claim = Annotated[
    Text, Parameter("d1, d1/analyst, or the very words of a question or a claim.", "CLAIM", positional=True)
]
Forecast = Annotated[Text, Parameter("d1/analyst; or d1, for all that back its verdict.", "FORECAST", positional=True)]
Outcome = Annotated[
    Literal["correct", "partial", "incorrect", "open"],
    Parameter("correct, partial or incorrect; or open, to settle a review.", "OUTCOME", positional=True),
]
Observed = Annotated[Text, Parameter("What was observed.", "TEXT")]
Topic = Annotated[Text | None, Parameter("Only deliberations that are like this.", "TOPIC", positional=True)]
Deliberation = Annotated[Text, Parameter("Which one, such as d1.", "DELIBERATION", positional=True)]
Quorum = Annotated[int | None, Parameter("By default, over half the seats.", "N", ge=1, le=50)]
