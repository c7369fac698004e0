"""An answer together with its document, so that the cells behind it can be shown."""

from typing import Annotated, Literal

from pydantic import Field

from bridges.api.frame import Result
from bridges.api.reasoning import Computed, ask
from bridges.api.session import Session
from engine.errors import Source


class Table(Result):
    rows: list[list[str]]
    caption: str


class Spot(Result):
    """Where a number stands. All count from 0."""

    cell: list[int] | None
    """The table, the row and the column."""
    sentence: int | None
    span: list[int]
    """In code points of the cell or the sentence."""


class Traced(Computed):
    sentences: list[str]
    tables: list[Table]
    spots: dict[str, Spot]
    """By the `id` of an operand. One that the question gave has none."""


def studio_ask(
    session: Session,
    question: Annotated[str, Field(min_length=1, max_length=2000)],
    document: Annotated[str, Field(min_length=1, max_length=1_000_000, description="The text itself.")],
    format: Literal["markdown", "csv", "tsv", "json"] = "markdown",
    decimal: Literal[".", ","] | None = None,
) -> Traced:
    """As `ask`, with the document as it was read and the place of each operand in it."""
    from engine.reasoning.numeric.documents.files import parse_document
    from engine.reasoning.numeric.quantities import extract

    answer = ask(session, question, document, format, decimal)
    text = document.removeprefix("\ufeff").replace("\r\n", "\n")
    page = parse_document(Source("<document>", text), f".{format}", decimal)
    used = {operand["id"] for each in (answer.derivation, *answer.alternatives) if each for operand in each["operands"]}
    return Traced(
        **dict(answer),
        sentences=list(page.sentences),
        tables=[Table(rows=list(map(list, table.rows)), caption=table.caption) for table in page.tables],
        spots={
            given.id: Spot(
                cell=list(given.cell) if given.cell else None, sentence=given.sentence, span=list(given.span)
            )
            for given in extract(page)
            if given.id in used
        },
    )
