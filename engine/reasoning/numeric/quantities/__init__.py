"""Every number of a text or a table, with what it measures and where it stands. No model is involved."""

from __future__ import annotations

from engine.reasoning.numeric.documents import Document
from engine.reasoning.numeric.quantities.quantity import Quantity
from engine.reasoning.numeric.quantities.sentences import in_sentence
from engine.reasoning.numeric.quantities.tables import in_table
from engine.terms.sentences import sentence_spans

__all__ = ["Quantity", "extract", "in_text"]


def extract(document: Document) -> list[Quantity]:
    """The numbers of the tables, row by row, and then those of the sentences."""
    quantities: list[Quantity] = []
    for index, table in enumerate(document.tables):
        quantities += in_table(table, index, document.decimal)
    for index, sentence in enumerate(document.sentences):
        quantities += in_sentence(sentence, index, document.decimal)
    return quantities


def in_text(text: str, *, prefix: str = "s") -> list[Quantity]:
    """The numbers of a passage, with spans into `text`. Another `prefix` keeps their ids apart from a document's."""
    return [
        quantity
        for index, (start, end) in enumerate(sentence_spans(text))
        for quantity in in_sentence(text[start:end], index, ".", prefix, start)
    ]
