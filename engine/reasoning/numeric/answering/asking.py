"""Answer a numeric question on a document from a template library, with the source of every operand."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from engine.errors import InputError
from engine.graph import Graph
from engine.limits import Limits
from engine.reasoning.numeric.answering import cells
from engine.reasoning.numeric.answering.answer import Answer, Calculation, Derivation, Operand
from engine.reasoning.numeric.answering.checking import cross_check
from engine.reasoning.numeric.answering.deciding import Decider
from engine.reasoning.numeric.answering.excerpts import excerpt
from engine.reasoning.numeric.answering.facts import (
    Finalist,
    Q,
    finalists_of,
    match_facts,
    ranked_facts,
    side,
    template_facts,
)
from engine.reasoning.numeric.answering.labelled import Cells
from engine.reasoning.numeric.answering.library import TemplateLibrary
from engine.reasoning.numeric.documents import Document
from engine.reasoning.numeric.quantities import Quantity, extract
from engine.reasoning.numeric.ranking.bindings import Proposal
from engine.reasoning.numeric.ranking.operands import Case
from engine.reasoning.numeric.ranking.wording import Wording
from engine.reasoning.numeric.templates import SLOTS, Template
from engine.terms.numbers import Number
from engine.terms.values import Atom

if TYPE_CHECKING:
    from engine import Model

_LONGEST_QUESTION = 2000
_ALTERNATIVES = 2
_AMBIGUOUS_DATE = 'the date "{}" may have its day or its month first: write the dates as 2024-02-01, or as months'
_REASONS = {
    "no_numbers": "neither the document nor the question holds a number",
    "no_derivation": "no certified template can be filled with the document's numbers",
    "model_disagrees": "the ranker is unsure, and the model's answers do not settle it",
    "wrong_direction": "the best derivation does not go from the question's first year to its second",
    "wrong_operation": "the best derivation does another operation than the question asks for",
    "mistaken_formula": "the best derivation has a formula that is a known mistake of the training data",
    "wrong_period": "the quarters, months or days of the best derivation may not be those that the question means",
    "outside_span": "the best derivation does not use the years that the question names",
    "wrong_cells": "the best derivation counts a row's total among its cells, or leaves out a dash",
    "mixed_units": "the cells that the question names differ in their unit or scale",
    "negative_amounts": "the numbers are all negative, so a rise or a highest can be meant in two ways",
    "not_a_part": "the best derivation's part does not belong to its whole",
    "negative_base": "a percentage change from a negative number has no agreed meaning",
}


class Asker:
    """Ask many questions of one `Asker`: it keeps a clingo process until `close`. Threads take turns."""

    def __init__(
        self,
        stock: TemplateLibrary | str | Path | None = None,
        model: Model | Mapping[str, Model] | None = None,
        *,
        limits: Limits | None = None,
        record: Graph | None = None,
    ) -> None:
        """Model calls are looked up and kept in the ledger of `record`."""
        self._record = record
        self.stock = stock if isinstance(stock, TemplateLibrary) else TemplateLibrary.load(stock)
        if self.stock.rankers is None:
            hint = "use one trained with the finqa or gsm8k adapter, or name none to get the shipped one"
            raise InputError("this template library has no rankers, so it cannot answer from a document", hint=hint)
        self._rankers, self._model, self._limits = self.stock.rankers, model or None, limits or Limits()
        self._own = [Template.read(template) for template in self.stock.shapes]
        self._templates = [*self._own, *cells.TEMPLATES]
        self._decider = Decider(self._templates, self._rankers.threshold, self._limits)
        self._turn = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._turn:
            self._decider.close()

    def ask(self, question: str, document: Document) -> Answer:
        if not question.strip() or len(question) > _LONGEST_QUESTION:
            raise InputError(f"a question must have between 1 and {_LONGEST_QUESTION} characters")
        wording, givens = Wording(question), extract(document)
        labels = Cells(givens)
        if facts := list(match_facts(wording, document, labels, len(self._own))):
            with self._turn:
                graph = self._decider.pose(facts)
                return self._answer(graph, wording, self._options(graph, givens, document, self._templates))
        labelled = self.stock.dossier.get("adapter") != "gsm8k"
        return self._ranked(question, Case(question, document, givens), document, labels if labelled else None)

    def _ranked(self, question: str, case: Case, document: Document, labels: Cells | None) -> Answer:
        proposal = Proposal(case, self._own, self.stock.chances(case.wording), self._rankers.relevance(case))
        bindings = sorted(proposal.bindings())
        finalists = list(finalists_of(proposal, bindings, self._rankers.chances(proposal, bindings)))
        templates = self._templates

        def pose(*more: Atom) -> Graph:
            facts = ranked_facts(case, document, finalists, proposal.operands, labels)
            return self._decider.pose([*facts, *more])

        with self._turn:
            graph, remark = pose(), ""
            if self._model and graph.holds(Atom("unsure", Q)):
                rows = graph.query("option(Q, _, F, Result, Confidence)")
                guesses = {row["Result"]: row["Confidence"] for row in rows}
                shown = excerpt(case, document, proposal.relevance)
                with Graph(model=self._model, limits=self._limits, record=self._record) as checking:
                    best, agreed, written, remark = cross_check(checking, question, case, shown, guesses)
                if written:
                    templates = [*templates, written.template]
                    finalists.append(Finalist(len(self._templates), written.takes))
                    checked = Atom("cross_checked", Q, len(finalists), agreed)
                    graph = pose(checked, *template_facts(len(self._templates), written.template))
                elif best in guesses:
                    graph = pose(Atom("cross_checked", Q, next(r["F"] for r in rows if r["Result"] == best), agreed))
            if labels and labels.ambiguous_date and graph.holds(Atom("names_part_of_year", Q)):
                remark = "; ".join(filter(None, (remark, _AMBIGUOUS_DATE.format(labels.ambiguous_date))))
            return self._answer(graph, case.wording, self._options(graph, case.givens, document, templates), remark)

    def _options(
        self, graph: Graph, givens: Sequence[Quantity], document: Document, shapes: Sequence[Template]
    ) -> dict[int, Derivation]:
        """The best distinct results by place, each with the values that the rules computed."""
        quantities = {quantity.id: (index, quantity) for index, quantity in enumerate(givens)}
        templates = {row["F"]: shapes[row["S"]] for row in graph.query("finalist(Q, F, S, Reading, C)")}
        uses = sorted(graph.query("uses(Q, F, Slot, G, V)"), key=lambda row: (row["Slot"], quantities[row["G"]][0]))
        worth = {(row["F"], row["Side"]): row["V"] for row in graph.query("worth(Q, F, Side, V)")}
        options = {}
        for option in sorted(graph.query("option(Q, Place, F, Result, C)"), key=lambda row: row["Place"]):
            finalist, result = option["F"], option["Result"]
            template, result = templates[finalist], str(result) if isinstance(result, str) else result
            operands = tuple(
                Operand.of(
                    "row" if template.over_row else SLOTS[row["Slot"] - 1], row["V"], quantities[row["G"]][1], document
                )
                for row in uses
                if row["F"] == finalist
            )
            steps = (
                [Calculation(template.over_row, tuple(operand.value for operand in operands), result)]
                if template.over_row
                else []
            )
            for step in template.steps:
                sides: tuple[Number, ...] = tuple(worth[finalist, side(template, each)] for each in step[1:])
                steps.append(Calculation(step.name, sides, worth.get((finalist, side(template, step)), result)))
            options[option["Place"]] = Derivation(str(template), operands, tuple(steps), result, float(option["C"]))
        return options

    def _answer(self, graph: Graph, wording: Wording, options: Mapping[int, Derivation], remark: str = "") -> Answer:
        best = next((options[row["Place"]] for row in graph.query("best(Q, Place)")), None)
        threshold = self._rankers.threshold
        read_off = graph.holds(Atom("read_off", Q))
        if (decided := bool(graph.query("decided(Q)"))) and read_off:
            reason = "the question names the row and the column of each operand"
        elif decided:
            seconded = graph.query("seconded(Q)")
            reason = (
                "the ranker and the model, working apart, reach this answer" if seconded else "the ranker is confident"
            )
        elif (code := next((row["Why"] for row in graph.query("undecided(Q, Why)")), "")) in _REASONS:
            reason = _REASONS[code]
        elif code == "wrong_year":
            lacking = " or ".join(str(row["Year"]) for row in graph.query("lacks_year(Q, Year)"))
            reason = f"the document does not mention {lacking}, and the best derivation uses another year's number"
        elif code == "wrong_subject":
            lacking = " or ".join(f'"{row["Word"]}"' for row in graph.query("lacks_word(Q, Word)"))
            reason = f"the labels and sentences that the best derivation uses do not say {lacking}"
        elif read_off:
            reason = "several cells have the labels that the question names"
        elif threshold is None or best is None:
            reason = "this template library has no threshold at which its answers are precise enough"
        else:
            confidence = int(best.confidence * 100) / 100
            reason = f"the best derivation has confidence {confidence:.2f}, and {float(threshold):.2f} is needed"
        reason += f"; {remark}" if remark and not decided else ""
        others = tuple(option for option in options.values() if option is not best)[:_ALTERNATIVES]
        return Answer(decided, reason, best, others, wording.asks_percentage)
