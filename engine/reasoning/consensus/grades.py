"""Each model's graded record, worked out by the council's rules in a graph of their own."""

from __future__ import annotations

import datetime
import functools
from fractions import Fraction
from typing import Any, NamedTuple

from engine import Atom, Graph, InputError
from engine.packs import load_pack
from engine.reasoning.consensus.turns import read_turns, rows
from engine.terms.values import Id, write_value

OUTCOMES = ("correct", "partial", "incorrect")
_SOURCE = "<the grades of answers, format 1>"
_RELATION = """#relation chat_grade(
    conversation: text, turn: int, name: text, model: text, outcome: enum(correct, partial, incorrect), day: date
) key(conversation, turn, name).
"""


class Answer(NamedTuple):
    turn: int
    name: str
    model: str
    """The name under which its calls are recorded, and its grades add up."""


def find_answer(graph: Graph, conversation: str, name: str | None, turn: int | None) -> Answer:
    """By default the chosen answer, of the latest turn that has one."""
    found = graph.query(f"chat_chose({write_value(conversation)}, N, Name)") if read_turns(graph, conversation) else []
    chosen = {row["N"]: row["Name"] for row in found}
    if (turn := max(chosen, default=0) if turn is None else turn) not in chosen:
        raise InputError("there is no such answer to grade", hint="check the conversation and the turn")
    failures = rows(graph, conversation, "chat_failed", turn, "Id, Why")
    failed = {id[1].args[0] for id, _ in failures if id[1].name == "answer"}
    members = rows(graph, conversation, "chat_member", turn, "N, M, T")
    models = {each: model for each, model, _ in members if each not in failed}
    if (name := name or chosen[turn]) not in models:
        raise InputError(f"{name} gave no answer in turn {turn}", hint=f"these did: {', '.join(sorted(models))}")
    return Answer(turn, name, models[name])


def grade(graph: Graph, conversation: str, answer: Answer, outcome: str) -> dict[str, Any]:
    if outcome not in OUTCOMES:
        raise InputError(f"{outcome!r} is no grade", hint=f"write one of {', '.join(OUTCOMES)}")
    if _SOURCE not in graph.sources:
        graph.load_text(_RELATION, _SOURCE, message="declare the grades of answers")
    fact = Atom("chat_grade", conversation, *answer, Id(outcome), datetime.date.today())
    graph.tell(fact, source="chat", message=f"chat {conversation}, turn {answer.turn}: {answer.name} is {outcome}")
    about = {"conversation": conversation, "turn": answer.turn, "revision": graph.revision}
    return {"model": answer.name, "outcome": outcome, "reputation": float(reputations(graph)[answer.model]), **about}


def reputations(graph: Graph) -> dict[str, Fraction]:
    """A model without a grade is left out."""
    found = graph.query("chat_grade(C, N, Name, Model, Outcome, Day)") if "chat_grade/6" in graph.relations else []
    grades = tuple((row["Model"], row["Outcome"], row["Day"]) for row in found)
    return dict(_derive(grades, datetime.date.today())) if grades else {}


@functools.lru_cache(8)
def _derive(grades: tuple[tuple[Any, ...], ...], today: datetime.date) -> dict[str, Fraction]:
    """An answer is a forecast at even odds: it states no probability, so it loses nothing for calibration."""
    seats = {model: number for number, (model, _, _) in enumerate(grades)}
    facts, right = [Atom("council_today", today)], Id("right")
    for number, (model, outcome, day) in enumerate(grades):
        stake = {
            "seat": 1,
            "stance": right,
            "forecast": right,
            "probability": 0.5,
            "horizon": 1,
            "falsifier": "a grade",
        }
        facts += [Atom(f"council_{name}", number, seats[model], value) for name, value in stake.items()]
        facts.append(Atom("council_grade", number, seats[model], outcome, day, "user", "the answer"))
    with Graph() as graph:
        load_pack(graph, "council")
        graph.tell(facts)
        weights = {row["Seat"]: row["Weight"] for row in graph.query("council_reputation(Seat, Weight)")}
    return {model: round(Fraction(weights[seat]), 4) for model, seat in seats.items()}
