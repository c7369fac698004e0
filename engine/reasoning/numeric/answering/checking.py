"""The driver of the `cross-check` pack for a question on a document. The ranker's results are its guesses."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from engine.errors import InputError
from engine.graph import Graph
from engine.packs import load_pack
from engine.packs.requests import serve
from engine.reasoning.numeric.answering.excerpts import Excerpt
from engine.reasoning.numeric.ranking.operands import Case
from engine.reasoning.numeric.templates import SIGNS, SLOTS, Operation, Template, Term, write_term
from engine.terms.numbers import Number
from engine.terms.values import Atom, Id, write_prose

_RUN = Id("ask")
_SETTINGS = {"rounds": 1, "margin": 3}
_VOTES_IF_CERTAIN = 4
"""On held-out training questions, a small model is right about as often as a result with a quarter's confidence."""
_MOST_TERMS = 60


class Written(NamedTuple):
    """A model's formulas as one template."""

    template: Template
    takes: list[tuple[int, int]]


class Checked(NamedTuple):
    best: Number | str | None
    agreed: bool
    written: Written | None
    """The derivation of a best answer that is none of the guesses."""
    remark: str
    """What the model answered, or why it gave no answer."""


def cross_check(
    graph: Graph, question: str, case: Case, shown: Excerpt, guesses: Mapping[Number | str, Number]
) -> Checked:
    """`guesses` has the confidence of each result."""
    load_pack(graph, "cross-check")
    facts = [Atom("reason_task", _RUN, Id("cross_check"), question)]
    facts += [Atom("reason_setting", _RUN, Id(name), value) for name, value in _SETTINGS.items()]
    facts += [Atom("cross_check_lines", _RUN, shown.text)]
    for number, given in enumerate((case.givens[index] for index in shown.numbers), 1):
        facts.append(Atom("cross_check_number", _RUN, number, given.amount, given.value))
    for result, confidence in guesses.items():
        answer = Atom("truth", result == "yes") if isinstance(result, str) else Atom("number", result)
        facts.append(Atom("cross_check_guess", _RUN, answer, confidence * _VOTES_IF_CERTAIN))
    graph.tell(facts)
    if not (served := serve(graph)).answered:
        reason = next((error.reason for error in served.failures.values()), "")
        return Checked(None, False, None, f"the model gave no answer: {reason}")
    gave = {row["V"].name: row["X"] for row in graph.query("reason_detail(_, answers, V, answer, X)")}
    said = [f"{write_prose(gave[name]) if name in gave else 'nothing'} in {name}" for name in ("formulas", "prose")]
    best = next((row["Answer"] for row in graph.query("cross_check_best(_, Answer, _)")), None)
    written = None if best is None or best in guesses else _written(graph, case, shown)
    return Checked(best, bool(graph.query("reason_answer(_, _)")), written, f"the model gives {' and '.join(said)}")


def _written(graph: Graph, case: Case, shown: Excerpt) -> Written | None:
    """None if no template can say it, as with a power or more than five operands."""
    formulas = {row["Name"]: row["F"] for row in graph.query("piece_formula(part(_, Name), F)")}
    rows = graph.query("piece_traced(_, X, number(_, N), _)")
    # A number that stands in several places is taken from the most relevant.
    sources = {row["X"]: shown.numbers[row["N"] - 1] for row in sorted(rows, key=lambda row: -row["N"])}
    copied = {row["X"]: row["Name"] for row in graph.query("piece_copies(_, X, part(_, Name))")}
    slots: dict[int, str] = {}
    terms = 0

    def term(formula: Atom, operand: bool) -> Term:
        nonlocal terms
        terms += 1
        match formula:
            case Atom("name", (name,)) if terms <= _MOST_TERMS:
                return term(formulas[name], formulas[name].name == "number")
            case Atom("apply", (operation, left, right)) if operation in SIGNS:
                return Operation(str(operation), term(left, False), term(right, False))
            case Atom("number", (value,)) if value in copied and value not in sources:
                return term(Atom("name", copied[value]), False)
            case Atom("number", (value,)) if value not in sources or (not operand and value in (0, 1, 2, 3, 100)):
                return Fraction(value)
            case Atom("number", (value,)) if sources[value] in slots or len(slots) < len(SLOTS):
                slot = slots.get(sources[value]) or slots.setdefault(sources[value], SLOTS[len(slots)])
                stated = case.givens[sources[value]].value
                return slot if value == stated else Operation("multiply", slot, Fraction(value) / stated)
        raise InputError("no template says this")

    try:
        (result,) = graph.query("plan_states(_, result(Name))")
        whole = term(formulas[result["Name"]], False)
        if case.wording.asks_percentage and isinstance(whole, Operation) and whole[::2] == ("multiply", Fraction(100)):
            whole = whole.left
        template = Template("a") if whole == "a" else Template.read(write_term(whole))
    except InputError:
        return None
    return Written(template, list(enumerate(slots, 1)))
