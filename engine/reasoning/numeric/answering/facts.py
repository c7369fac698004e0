"""Templates, a question and its finalists, as the facts of `rules/stock`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from engine.reasoning.numeric.answering import cells, naming
from engine.reasoning.numeric.answering.labelled import Cells
from engine.reasoning.numeric.documents import Document
from engine.reasoning.numeric.ranking.bindings import Binding, Proposal
from engine.reasoning.numeric.ranking.models import Array
from engine.reasoning.numeric.ranking.operands import Case
from engine.reasoning.numeric.ranking.rankers import FINALISTS
from engine.reasoning.numeric.ranking.wording import Wording, years
from engine.reasoning.numeric.templates import SLOTS, Operation, Template, Term
from engine.terms.values import Atom, Id

Q = Id("q")
"""A graph holds one question at a time."""
_CERTAIN = 10**6


class Finalist(NamedTuple):
    template: int
    takes: Sequence[tuple[int, int]]
    """Each slot, with the index of its number in the case. A row's cells all take slot 1."""
    reading: str = "written"
    chance: float = 0


def finalists_of(proposal: Proposal, bindings: Sequence[Binding], chances: Array) -> Iterator[Finalist]:
    for place in np.argsort(-chances, kind="stable")[:FINALISTS]:
        template, ranks, reading = bindings[place]
        over_row = proposal.shapes[template].over_row
        rows = [proposal.row_of(rank) if over_row else [proposal.operands[rank - 1]] for rank in ranks]
        takes = [(slot, index) for slot, row in enumerate(rows, 1) for index in row]
        yield Finalist(template, takes, reading, chances[place])


def ranked_facts(
    case: Case, document: Document, finalists: Sequence[Finalist], relevant: Iterable[int], labels: Cells | None
) -> Iterator[Atom]:
    """Without `labels`, the question's words are not held to any: a word problem has none."""
    taken = {index for finalist in finalists for _, index in finalist.takes}
    for number, (template, takes, reading, chance) in enumerate(finalists, 1):
        yield Atom("finalist", Q, number, template, Id(reading), int(chance * _CERTAIN))
        yield from (Atom("takes", Q, number, slot, Id(case.givens[index].id)) for slot, index in takes)
    for index in sorted(taken.union(relevant)):
        quantity = case.givens[index]
        yield Atom("stated", Q, Id(quantity.id), quantity.value, quantity.unit)
        if year := case.contexts[index].year:
            yield Atom("dated", Q, Id(quantity.id), year)
    texts = [text for table in document.tables for row in ((table.caption,), *table.rows) for text in row]
    yield from (Atom("names_year", Q, year) for year in case.wording.years)
    yield from (Atom("mentions_year", Q, year) for year in years(" | ".join([*document.sentences, *texts]).lower()))
    yield from naming.span_facts(Q, case.wording)
    yield from naming.operation_facts(Q, case.wording)
    if labels is not None:
        operands = [case.givens[index] for index in sorted(taken)]
        yield from naming.word_facts(Q, case.wording, document, labels, operands)
        yield from naming.layout_facts(Q, document, labels, operands)


def match_facts(wording: Wording, document: Document, labels: Cells, first: int) -> Iterator[Atom]:
    """Empty if the question cannot be read off. `first` is the number of the first of `cells.TEMPLATES`."""
    if not (found := cells.matches(wording.text, labels)):
        return
    yield Atom("read_off", Q)
    yield from naming.operation_facts(Q, wording)
    yield from naming.layout_facts(Q, document, labels, (each for match in found for each in match.operands))
    for finalist, (template, operands, reading) in enumerate(found, 1):
        number = first + cells.TEMPLATES.index(template)
        yield Atom("finalist", Q, finalist, number, Id(reading), _CERTAIN // len(found))
        for slot, quantity in enumerate(operands, 1):
            yield Atom("takes", Q, finalist, 1 if template.over_row else slot, Id(quantity.id))
            yield Atom("scaled", Q, Id(quantity.id), quantity.scale)
            yield Atom("stated", Q, Id(quantity.id), quantity.value, quantity.unit)


def _constant(value: Fraction) -> tuple[int, int]:
    """A name for it, since an `id` column takes no fraction."""
    return value.numerator, value.denominator


def side(template: Template, term: Term) -> Atom:
    if isinstance(term, Operation):
        return Atom("step", template.steps.index(term) + 1)
    return Atom("slot", SLOTS.index(term) + 1) if isinstance(term, str) else Atom("constant", _constant(term))


def template_facts(number: int, template: Template) -> Iterator[Atom]:
    if template.over_row:
        yield Atom("folds_row", number, template.over_row)
    elif not template.steps:
        yield Atom("looks_up", number)
    for place, step in enumerate(template.steps, 1):
        yield Atom("shape_step", number, place, step.name, side(template, step.left), side(template, step.right))
        for operand in step[1:]:
            if isinstance(operand, Fraction):
                yield Atom("shape_constant", _constant(operand), operand)
