"""What a turn came to, read from the rules' atoms and put into words."""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from engine import Atom, Graph
from engine.terms.values import Value, write_prose, write_value

ASKING_BACK = 'What do you mean by "'
_REASONS = {
    "unconfirmed": "only one model answered, so this is unconfirmed",
    "conflict": "the models contradict each other",
    "nothing_agreed": "no other model confirms any claim of this answer",
    "judge_failed": "the answers share some wording, but the judge failed, so nothing shows that they agree",
    "wording_only": "the answers share a number or a word, but the judge failed, so units and the rest are unchecked",
    "no_answer": "the judge finds that this reply does not answer the question",
    "majority": "most models back this answer, and the rest contradict it",
    "details_disputed": "the models agree on the answer, and dispute a detail",
    "working_doubted": "the models agree, but the gates refuse this answer's working",
    "partly_agreed": "the models agree in part, and contradict each other nowhere",
    "same_model": "the answers agree, but they come from one model",
    "agreed": "the models agree",
    "no_earlier_turn": "there is no earlier turn that it could refer to",
    "no_referent": "the recent turns mention nothing that it could refer to",
    "no_reading_fits": "nothing that the recent turns mention fits",
    "ambiguous_reference": "it has several readings, with different answers",
    "command": "a command, for which no model is asked",
}
_CRITERIA = {
    "contradictions": "it has fewer contradictions",
    "support": "it has more support",
    "coverage": "it covers more of the question",
    "clarity": "it is clearer",
    "length": "its length fits the question",
    "record": "its model has the better graded record",
    "name": "the answers tie, and its name comes first",
    "only_answer": "there is no other answer",
}


@dataclass(frozen=True, kw_only=True)
class Reply:
    """docs/reference/consensus.md describes the fields."""

    answer: str
    integrity: str
    reason: str
    reason_code: str
    conversation: str
    turn: int
    mode: str
    state: dict[str, int]
    moved_by: str
    chosen: str | None = None
    chosen_by: str | None = None
    unconfirmed: bool = False
    judged: bool = False
    agreed: list[dict[str, Any]] = field(default_factory=list)
    disputed: list[dict[str, Any]] = field(default_factory=list)
    divergence: dict[str, float | None] = field(default_factory=dict)
    answers: list[dict[str, Any]] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    reference: dict[str, Any] | None = None
    complexity: str | None = None
    token_budget: int | None = None
    revision: int = 0
    calls: dict[str, int] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


def reason_for(code: Value) -> dict[str, Any]:
    return {"reason_code": str(code), "reason": _REASONS.get(str(code), str(code))}


def asking_back(word: str, readings: list[str]) -> str:
    return f'{ASKING_BACK}{word}"' + (f": {' or '.join(readings)}?" if readings else "?")


def _plain(value: Any) -> Any:
    if isinstance(value, Fraction):
        return round(float(value), 4) if abs(value) < 10**15 else write_prose(value)
    if isinstance(value, Atom):
        return f"not {write_prose(value.args[0])}" if value.name == "other_than" else str(value)
    return str(value) if isinstance(value, str) else value


def comparison(graph: Graph, case: Value) -> dict[str, Any]:
    """The fields of a `Reply` that come from the answers to one question."""

    def rows(name: str, columns: str) -> list[tuple[Any, ...]]:
        found = graph.query(f"consensus_{name}({write_value(case)}, {columns})")
        return [tuple(_plain(row[column]) for column in columns.split(", ")) for row in found]

    ((level, code),), ((chosen,),), ((by,),) = rows("integrity", "L, W"), rows("chosen", "M"), rows("chosen_by", "B")
    texts, claims = dict(rows("text", "M, T")), rows("claim", "M, S, A, V")
    positions: dict[tuple[Any, Any], dict[str, list[Any]]] = defaultdict(dict)
    for model, subject, attribute, value in claims:
        positions[subject, attribute].setdefault(model, []).append(value)

    def point(subject: Any, attribute: Any, said: str) -> dict[str, Any]:
        words = "the answer" if (subject, attribute) == ("question", "answer") else f"{subject} {attribute}".strip()
        return {"subject": subject, "attribute": attribute, "text": f"{words.removeprefix('unknown ')}: {said}"}

    agreed = [
        {**point(s, a, str(v)), "value": v, "models": [m for m, values in positions[s, a].items() if v in values]}
        for s, a, v in rows("agreed", "S, A, V")
    ]
    disputed = []
    for s, a in rows("disputed", "S, A"):
        values = {m: each[0] if len(each) == 1 else " and ".join(map(str, each)) for m, each in positions[s, a].items()}
        disputed.append({**point(s, a, ", ".join(f"{v} ({m})" for m, v in values.items())), "values": values})
    merits, traits, doubts = rows("merit", "M, C, P"), rows("trait", "M, T, V"), rows("doubt", "M, W")
    answers = [
        {
            "model": model,
            "text": text,
            "claims": [{"subject": s, "attribute": a, "value": v} for m, s, a, v in claims if m == model],
            "traits": {name: value for m, name, value in traits if m == model},
            "doubts": [why for m, why in doubts if m == model],
            "merits": {name: points for m, name, points in merits if m == model},
        }
        for model, text in sorted(texts.items())
    ]
    return {
        "answer": texts[chosen],
        "integrity": level,
        "reason_code": code,
        "reason": f"{reason_for(code)['reason']}; {chosen} is chosen because {_CRITERIA.get(by, by)}",
        "chosen": chosen,
        "chosen_by": by,
        "unconfirmed": code == "unconfirmed",
        "judged": graph.holds(Atom("consensus_judged", case)),
        "agreed": agreed,
        "disputed": disputed,
        "divergence": dict.fromkeys(("claims", "topic", "tone", "length")) | dict(rows("divergence", "A, S")),
        "answers": answers,
    }
