"""An answer together with its document, so that the cells behind it can be shown."""

import contextlib
from typing import Annotated, Literal

from pydantic import Field

from bridges.api.frame import Result
from bridges.api.reasoning import Computed
from bridges.api.session import Session
from bridges.studio.transfer import Sent, received
from engine.errors import InputError, Source
from engine.tables.delimited import read_delimited
from engine.tables.text import read_text

_TEXTS = (".md", ".markdown", ".txt", ".csv", ".tsv", ".json")
_MOST_CHARACTERS = 1_000_000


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
    format: str
    """As which it was read."""
    percentages: list[str]
    """For the derivation and each alternative, its value in percent if the question asks for that, or else empty."""


class Decoded(Result):
    text: str


def studio_decode(session: Session, file: Sent) -> Decoded:
    """Give the text of a file, in whichever encoding it was saved."""
    with received(file, _TEXTS, session.limits) as upload:
        return Decoded(text=read_text(upload, session.limits))


def _format_of(source: Source) -> str:
    """Pasted text is CSV if all its lines have as many cells, and none ends as a sentence does."""
    lines = [line.strip() for line in source.text.split("\n") if line.strip()]
    if source.text.lstrip().startswith(("{", "[{")):
        return "json"
    if len(lines) > 1 and not any(line[0] == "|" or line[-1] in ".!?:" or "\t" in line for line in lines):
        with contextlib.suppress(InputError):
            widths = {len(row) for row in read_delimited(source, ",").rows if any(row)}
            if len(widths) == 1 and widths != {1}:
                return "csv"
    return "markdown"


def studio_ask(
    session: Session,
    question: Annotated[str, Field(min_length=1, max_length=2000)],
    document: Annotated[str, Field(max_length=_MOST_CHARACTERS, description="The text itself.")] = "",
    format: Literal["markdown", "csv", "tsv", "json"] | None = None,
    decimal: Literal[".", ","] | None = None,
    workbook: Sent | None = None,
) -> Traced:
    """As `ask`, with the document as it was read and the place of each operand in it. The ledger records its calls."""
    from engine.reasoning.numeric.answering.answer import as_percentage
    from engine.reasoning.numeric.answering.asking import Asker
    from engine.reasoning.numeric.documents.files import parse_document, read_document
    from engine.reasoning.numeric.quantities import extract

    source = Source("<document>", document.removeprefix("\ufeff").replace("\r\n", "\n"))
    read_as = "xlsx" if workbook else format or _format_of(source)
    if workbook:
        with received(workbook, [".xlsx"], session.limits) as upload:
            page = read_document(upload, decimal=decimal, limits=session.limits)
    else:
        page = parse_document(source, f".{read_as}", decimal)
    if not page.sentences and not page.tables:
        raise InputError("the document is empty", hint="paste one, or open a file")
    models = None if session.replay else session.models
    with session.open() as graph, Asker(None, models, limits=session.limits, record=graph) as asker:
        found = asker.ask(question, page)
    answer, derivations = Computed(**found.to_dict()), filter(None, (found.derivation, *found.alternatives))
    used = {operand["id"] for each in (answer.derivation, *answer.alternatives) if each for operand in each["operands"]}
    return Traced(
        **dict(answer),
        format=read_as,
        percentages=[as_percentage(each) if found.asks_percentage else "" for each in derivations],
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
