"""Answer a numeric question on a document from a template library, with the source of every operand."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from engine.errors import ExternalError, InputError
from engine.graph import Graph
from engine.limits import Limits
from engine.packs import load_pack
from engine.reasoning.numeric.answering import cells, naming
from engine.reasoning.numeric.answering.answer import Answer, Calculation, Derivation, Operand, ballot
from engine.reasoning.numeric.answering.library import TemplateLibrary
from engine.reasoning.numeric.documents import Document
from engine.reasoning.numeric.ranking.bindings import Proposal
from engine.reasoning.numeric.ranking.operands import Case
from engine.reasoning.numeric.ranking.rankers import FINALISTS, Rankers
from engine.reasoning.numeric.ranking.wording import years
from engine.reasoning.numeric.templates import SLOTS, Operation, Template, Term
from engine.terms.numbers import Number
from engine.terms.values import Atom, Id

if TYPE_CHECKING:
    from engine import Model

_Q = Id("q")
_QUESTIONS_PER_GRAPH = 250
"""A graph keeps its history, so it is replaced now and then."""
_LONGEST_QUESTION = 2000
_OPTIONS = 3
_REASONS = {
    "no_numbers": "neither the document nor the question holds a number",
    "no_derivation": "no certified template can be filled with the document's numbers",
    "model_disagrees": "the ranker is unsure, and the model does not choose its best derivation",
    "wrong_direction": "the best derivation does not go from the question's first year to its second",
    "mistaken_formula": "the best derivation has a formula that is a known mistake of the training data",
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
        self._templates = [Template.read(template) for template in self.stock.shapes]
        self._own = len(self._templates)
        self._templates += cells.TEMPLATES
        self._graph: Graph | None = None
        self._asked = 0
        self._told: list[Atom] = []
        self._turn = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._turn:
            if self._graph:
                self._graph.close()
            self._graph, self._asked, self._told = None, 0, []

    def ask(self, question: str, document: Document) -> Answer:
        if not question.strip() or len(question) > _LONGEST_QUESTION:
            raise InputError(f"a question must have between 1 and {_LONGEST_QUESTION} characters")
        case = Case(question, document)
        told = [Atom("asked", _Q), *self._facts(case, document)]
        with self._turn:
            if self._asked >= _QUESTIONS_PER_GRAPH:
                self.close()
            graph = self._graph = self._graph or self._open()
            self._asked += 1
            try:
                with graph.transaction():
                    if stale := set(self._told).difference(told):
                        graph.retract(stale)
                    graph.tell(told)
                self._told = told
                options = self._options(graph, case, document)
                failure = self._consult(graph, question, options) if self._model and options else ""
                return self._answer(graph, case, options, failure)
            except BaseException:
                self.close()
                raise

    def _facts(self, case: Case, document: Document) -> list[Atom]:
        if found := cells.matches(case.wording.text, case.givens):
            return list(_match_facts(found, self._own))
        templates, chances = self._templates[: self._own], self.stock.chances(case.wording)
        facts = list(_finalist_facts(Proposal(case, templates, chances, self._rankers.relevance(case)), self._rankers))
        facts += [*_year_facts(case, document), *naming.span_facts(_Q, case.wording)]
        # A word problem asks in words of its own, such as "how many are left", and has no labels to hold them to.
        if self.stock.dossier.get("adapter") != "gsm8k":
            taken = {fact.args[-1] for fact in facts if fact.name == "takes"}
            facts += naming.word_facts(
                _Q, case.wording, document, (each for each in case.givens if Id(each.id) in taken)
            )
        return facts

    def _consult(self, graph: Graph, question: str, options: Mapping[int, Derivation]) -> str:
        """Why the model gave no choice, if it was asked. The ranker's answer stands without one."""
        fact = Atom("consult", _Q, ballot(question, list(options.values())))
        try:
            graph.tell(fact)
        except ExternalError as error:
            if not error.reason:
                raise
            return error.reason
        self._told.append(fact)
        return ""

    def _open(self) -> Graph:
        graph = Graph(model=self._model, limits=self._limits, record=self._record)
        try:
            load_pack(graph, "stock")
            facts = [
                fact for number, template in enumerate(self._templates) for fact in _template_facts(number, template)
            ]
            threshold = self._rankers.threshold
            graph.tell(facts if threshold is None else [*facts, Atom("threshold", threshold)])
        except BaseException:
            graph.close()
            raise
        return graph

    def _options(self, graph: Graph, case: Case, document: Document) -> dict[int, Derivation]:
        """The best distinct results by place, each with the values that the rules computed."""
        quantities = {quantity.id: (index, quantity) for index, quantity in enumerate(case.givens)}
        templates = {row["F"]: self._templates[row["S"]] for row in graph.query("finalist(Q, F, S, Reading, C)")}
        uses = sorted(graph.query("uses(Q, F, Slot, G, V)"), key=lambda row: (row["Slot"], quantities[row["G"]][0]))
        worth = {(row["F"], row["Side"]): row["V"] for row in graph.query("worth(Q, F, Side, V)")}
        options = {}
        for option in sorted(graph.query("option(Q, Place, F, Result, C)"), key=lambda row: row["Place"])[:_OPTIONS]:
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
                sides: tuple[Number, ...] = tuple(worth[finalist, _side(template, side)] for side in step[1:])
                steps.append(Calculation(step.name, sides, worth.get((finalist, _side(template, step)), result)))
            options[option["Place"]] = Derivation(str(template), operands, tuple(steps), result, float(option["C"]))
        return options

    def _answer(self, graph: Graph, case: Case, options: Mapping[int, Derivation], failure: str) -> Answer:
        best = next((options[row["Place"]] for row in graph.query("best(Q, Place)")), None)
        threshold = self._rankers.threshold
        read_off = Atom("read_off", _Q) in self._told
        if (decided := bool(graph.query("decided(Q)"))) and read_off:
            reason = "the question names the row and the column of each operand"
        elif decided:
            seconded = self._model and graph.query("seconded(Q)")
            reason = "the model chooses the ranker's best derivation" if seconded else "the ranker is confident"
        elif (code := next((row["Why"] for row in graph.query("undecided(Q, Why)")), "")) in _REASONS:
            reason = _REASONS[code]
        elif code == "wrong_year":
            lacking = " or ".join(str(row["Year"]) for row in graph.query("lacks_year(Q, Year)"))
            reason = f"the document does not mention {lacking}, and the best derivation uses another year's number"
        elif code == "wrong_subject":
            lacking = " or ".join(f'"{row["Word"]}"' for row in graph.query("lacks_word(Q, Word)"))
            reason = f"neither the labels of the best derivation nor the document's text mention {lacking}"
        elif read_off:
            reason = "several cells have the labels that the question names"
        elif threshold is None or best is None:
            reason = "this template library has no threshold at which its answers are precise enough"
        else:
            confidence = int(best.confidence * 100) / 100
            reason = f"the best derivation has confidence {confidence:.2f}, and {float(threshold):.2f} is needed"
        reason += f"; the model gave no choice: {failure}" if failure else ""
        others = tuple(option for option in options.values() if option is not best)
        return Answer(decided, reason, best, others, case.wording.asks_percentage)


def _finalist_facts(proposal: Proposal, rankers: Rankers) -> Iterator[Atom]:
    """The likeliest bindings, and the numbers that they take."""
    case, bindings = proposal.case, sorted(proposal.bindings())
    chances, taken = rankers.chances(proposal, bindings), set(proposal.operands)
    for finalist, place in enumerate(np.argsort(-chances, kind="stable")[:FINALISTS], 1):
        template, ranks, reading = bindings[place]
        yield Atom("finalist", _Q, finalist, template, Id(reading), int(chances[place] * 10**6))
        for slot, rank in enumerate(ranks, 1):
            for index in proposal.row_of(rank) if proposal.shapes[template].over_row else [proposal.operands[rank - 1]]:
                taken.add(index)
                yield Atom("takes", _Q, finalist, slot, Id(case.givens[index].id))
    for index in sorted(taken):
        quantity = case.givens[index]
        yield Atom("stated", _Q, Id(quantity.id), quantity.value, quantity.unit)
        if index in proposal.operands and (year := case.contexts[index].year):
            yield Atom("dated", _Q, Id(quantity.id), year)


def _match_facts(found: list[cells.Match], first: int) -> Iterator[Atom]:
    """`first` is the number of the first of `cells.TEMPLATES`."""
    yield Atom("read_off", _Q)
    for finalist, (template, operands) in enumerate(found, 1):
        number = first + cells.TEMPLATES.index(template)
        yield Atom("finalist", _Q, finalist, number, Id("written"), 10**6 // len(found))
        for slot, quantity in enumerate(operands, 1):
            yield Atom("takes", _Q, finalist, slot, Id(quantity.id))
            yield Atom("stated", _Q, Id(quantity.id), quantity.value, quantity.unit)


def _year_facts(case: Case, document: Document) -> Iterator[Atom]:
    texts = [text for table in document.tables for row in ((table.caption,), *table.rows) for text in row]
    yield from (Atom("names_year", _Q, year) for year in case.wording.years)
    yield from (Atom("mentions_year", _Q, year) for year in years(" | ".join([*document.sentences, *texts]).lower()))


def _constant(value: Fraction) -> tuple[int, int]:
    """A name for it, since an `id` column takes no fraction."""
    return value.numerator, value.denominator


def _side(template: Template, term: Term) -> Atom:
    if isinstance(term, Operation):
        return Atom("step", template.steps.index(term) + 1)
    return Atom("slot", SLOTS.index(term) + 1) if isinstance(term, str) else Atom("constant", _constant(term))


def _template_facts(number: int, template: Template) -> Iterator[Atom]:
    if template.over_row:
        yield Atom("folds_row", number, template.over_row)
    elif not template.steps:
        yield Atom("looks_up", number)
    for place, step in enumerate(template.steps, 1):
        yield Atom("shape_step", number, place, step.name, _side(template, step.left), _side(template, step.right))
        for side in step[1:]:
            if isinstance(side, Fraction):
                yield Atom("shape_constant", _constant(side), side)
