"""Reading what the rules believe about deliberations. Nothing is decided here."""

from __future__ import annotations

import datetime
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Literal

from engine import Atom, Graph, Id
from engine.reasoning.council import results as r
from engine.terms.values import IDENTIFIER, Value, write_value

UNDECIDED = "UNDECIDED"

_BY_ARITY = {
    1: "closed consulted",
    2: "verdict leads status undecided validity trust needs present authority warning lesson due open rests_on "
    "adjourned",
    3: "question position seat stance first_stance absent confidence unknown action opinion forecast probability "
    "horizon falsifier given tally defeats standing staked score error review_due waits dissent breach briefed "
    "blind_spot asserts convened",
    4: "claim objection answer cites exhibit recalled waiver",
    6: "grade",
}
_ARITY = {name: arity for arity, names in _BY_ARITY.items() for name in names.split()}
_REASONS = {
    "believed": "it has the most weight, is supported, and is undefeated",
    "sitting": "the deliberation is not closed; ask the same question again to resume it",
    "disproven": "a forecast that it rested on was graded incorrect",
    "withdrawn": "the evidence that it rested on is gone",
    "no_quorum": "too few seats were present",
    "no_leader": "no position has more weight than every other, abstentions included",
    "unsupported": "no seat made a claim for the leading position",
    "defeated": "an objection to the leading position has evidence, and is not answered",
}
_NO_EXHIBIT = (
    ". The seats had no exhibit to cite: ask again with statements (--fact, or `facts`) or with beliefs of the ledger "
    "(--evidence, or `evidence`), or waive the article"
)

Row = tuple[Any, ...]


def label(value: object) -> str:
    return str(value) if isinstance(value, str) else write_value(value)


def figure(value: Any) -> float:
    return round(float(value), 4)


def mean(values: Iterable[Any]) -> float | None:
    listed = list(values)
    return figure(sum(listed) / len(listed)) if listed else None


def find(graph: Graph, name: str) -> Value | None:
    """The deliberation that a user means by this name."""
    if IDENTIFIER.fullmatch(name):
        return Id(name) if graph.query(f"council_question({name}, _, _)") else None
    return next((row["D"] for row in graph.query("council_question(D, _, _)") if label(row["D"]) == name), None)


class Record:
    """Reads each predicate once, when it is first needed: for all deliberations, or for `only` one."""

    def __init__(self, graph: Graph, only: Value | None = None) -> None:
        self._graph, self._only = graph, only
        self._tables: dict[str, dict[Value, list[Row]]] = {}

    def table(self, name: str) -> dict[Value, list[Row]]:
        """The other arguments of `council_<name>(D, ...)`, by D."""
        if name not in self._tables:
            columns = [f"A{n}" for n in range(1, _ARITY[name])]
            first = "D" if self._only is None else write_value(self._only)
            table = self._tables[name] = {}
            for row in self._graph.query(f"council_{name}({', '.join([first, *columns])})"):
                table.setdefault(row["D"] if self._only is None else self._only, []).append(
                    tuple(row[column] for column in columns)
                )
        return self._tables[name]

    def rows(self, name: str, d: Value, *start: object) -> list[Row]:
        return [row[len(start) :] for row in self.table(name).get(d, ()) if row[: len(start)] == start]

    def one(self, name: str, d: Value, *start: object) -> Any:
        return next((row[0] for row in self.rows(name, d, *start)), None)

    def ids(self) -> list[Value]:
        """Oldest first."""
        asked = self.table("question")
        return sorted(asked, key=lambda d: (asked[d][0][1], len(label(d)), label(d)))

    def evidence(self, d: Value, reference: Value) -> r.Evidence:
        shown = [words for _, each, words in self.rows("exhibit", d) if each == reference]
        fact = Atom("council_exists", reference)
        match reference:
            case Atom("given", (owner, number)) if owner == d:
                shown += [words for (words,) in self.rows("given", d, number)]
            case Atom("precedent", (earlier, position)):
                fact = Atom("council_verdict", earlier, position)
        return r.Evidence(label(reference), shown[0] if shown else label(reference), self._graph.holds(fact))

    def _cited(self, d: Value, seat: Value, part: Value) -> list[r.Evidence]:
        return [self.evidence(d, reference) for (reference,) in self.rows("cites", d, seat, part)]

    def claims(self, d: Value) -> list[r.Claim]:
        return [
            r.Claim(
                id=f"{label(d)}/{label(seat)}",
                seat=label(seat),
                position=label(position),
                text=words,
                confidence=mean(value for (value,) in self.rows("confidence", d, seat)),
                evidence=self._cited(d, seat, "claim"),
                standing=label(self.one("standing", d, seat)),
            )
            for seat, position, words in self.rows("claim", d)
        ]

    def forecasts(self, d: Value) -> list[r.Forecast]:
        return [self.forecast(d, seat) for seat, _ in self.rows("forecast", d)]

    def forecast(self, d: Value, seat: Value) -> r.Forecast:
        question, held = next(iter(self.rows("question", d)), ("", None))
        days = self.one("horizon", d, seat)
        grades = [r.Grade(outcome, day.isoformat(), by, why) for outcome, day, by, why in self.rows("grade", d, seat)]
        state: Literal["incomplete", "open", "due", "graded"] = "due" if self.rows("due", d, seat) else "open"
        if not self.rows("open", d, seat):
            state = "graded" if self.rows("staked", d, seat) else "incomplete"
        datable = held and days and 0 < days <= (datetime.date.max - held).days
        return r.Forecast(
            id=f"{label(d)}/{label(seat)}",
            deliberation=label(d),
            seat=label(seat),
            question=question,
            position=label(self.one("forecast", d, seat)),
            probability=mean(value for (value,) in self.rows("probability", d, seat)),
            horizon_days=days,
            due=(held + datetime.timedelta(days)).isoformat() if datable else None,
            falsifier=self.one("falsifier", d, seat),
            state=state,
            reviews_due=[after for (after,) in self.rows("review_due", d, seat)],
            waits_on=self.one("waits", d, seat),
            grade=next(iter(grades), None),
        )

    def dissent(self, d: Value) -> list[r.Dissent]:
        found = []
        for seat, ended in self.rows("dissent", d):
            position = self.one("stance", d, seat)
            opinion = self.one("opinion", d, seat) or self.one("claim", d, seat, position)
            found.append(r.Dissent(label(seat), label(position), opinion, label(ended)))
        return found

    def remarks(self, name: str, d: Value) -> list[r.Remark]:
        return [r.Remark(label(d), label(seat), words) for seat, words in self.rows(name, d)]

    def _objections(self, d: Value) -> list[r.Objection]:
        found = []
        for seat, position, words in self.rows("objection", d):
            answers = [
                r.Answer(label(by), text, self._cited(d, by, Atom("answer", seat)))
                for by, objector, text in self.rows("answer", d)
                if objector == seat
            ]
            cited, defeats = self._cited(d, seat, "objection"), bool(self.rows("defeats", d, seat))
            found.append(r.Objection(label(seat), label(position), words, cited, answers, defeats))
        return found

    def _seats(self, d: Value) -> list[r.Attendance]:
        def stance(name: str, seat: Value) -> str | None:
            return next((label(position) for (position,) in self.rows(name, d, seat)), None)

        return [
            r.Attendance(
                label(seat),
                figure(weight),
                bool(self.rows("present", d, seat)),
                stance("first_stance", seat),
                stance("stance", seat),
                self.one("absent", d, seat),
            )
            for seat, weight in self.rows("seat", d)
        ]

    def _breaches(self, d: Value) -> list[r.Breach]:
        subjects = defaultdict(list)
        for article, subject in self.rows("breach", d):
            subjects[article].append(label(subject))
        rows = self._graph.query("council_article(Name, Words)") if subjects else []
        words = {row["Name"]: label(row["Words"]) for row in rows}
        return [
            r.Breach(label(article), words.get(article, ""), names, bool(self.rows("waiver", d, article)))
            for article, names in subjects.items()
        ]

    def validity(self, d: Value) -> Any:
        return label(self.one("validity", d)).replace("_", " ")

    def _verdict(self, d: Value) -> str:
        return next((label(position) for (position,) in self.rows("verdict", d)), UNDECIDED)

    def deliberation(self, d: Value) -> r.Deliberation:
        question, held = self.rows("question", d)[0]
        seats, breaches, status = self._seats(d), self._breaches(d), label(self.one("status", d))
        total = sum(weight for _, weight in self.rows("tally", d)) or 1
        causes = [label(cause) for (cause,) in self.rows("undecided", d)] if status == "undecided" else [status]
        broken = ", ".join(breach.article for breach in breaches if not breach.waived)
        if "evidence" in broken.split(", ") and not self.rows("exhibit", d):
            broken += _NO_EXHIBIT
        briefing = defaultdict(list)
        for topic, words in self.rows("briefed", d):
            briefing[label(topic)].append(words)
        return r.Deliberation(
            id=label(d),
            question=question,
            date=held.isoformat(),
            verdict=self._verdict(d),
            status=status,
            reason="; ".join(_REASONS.get(cause, f"it breaches the constitution: {broken}") for cause in causes),
            leading=next((label(position) for (position,) in self.rows("leads", d)), None),
            validity=self.validity(d),
            trust_basis=self.one("trust", d),
            quorum=self.one("needs", d),
            positions=[
                r.Position(
                    label(position),
                    words,
                    figure((self.one("tally", d, position) or 0) / total),
                    [seat.seat for seat in seats if seat.present and seat.stance == label(position)],
                )
                for position, words in self.rows("position", d)
            ],
            seats=seats,
            claims=self.claims(d),
            objections=self._objections(d),
            dissent=self.dissent(d),
            forecasts=self.forecasts(d),
            unknowns=self.remarks("unknown", d),
            actions=self.remarks("action", d),
            breaches=breaches,
            waivers=[r.Waiver(label(article), by, reason) for article, by, reason in self.rows("waiver", d)],
            exhibits=[self.evidence(d, reference) for _, reference, _ in self.rows("exhibit", d)],
            precedents=[
                r.Recalled(label(earlier), figure(similarity), label(validity).replace("_", " "))
                for earlier, similarity, validity in sorted(self.rows("recalled", d), key=lambda row: -row[1])
            ],
            briefing=dict(briefing),
        )

    def precedent(self, d: Value) -> r.Precedent:
        question, held = self.rows("question", d)[0]
        leading = self.one("leads", d)
        own = [seat for seat, _ in self.rows("score", d) if self.rows("staked", d, seat, leading)]
        brier = mean(self.one("error", d, seat) for seat in own)
        worst = min(own, key=lambda seat: self.one("score", d, seat), default=None)
        return r.Precedent(
            id=label(d),
            question=question,
            date=held.isoformat(),
            verdict=self._verdict(d),
            status=label(self.one("status", d)),
            conclusion=self.one("position", d, leading),
            validity=self.validity(d),
            use="warning" if self.rows("warning", d) else "authority" if self.rows("authority", d) else "context",
            outcome=self.one("grade", d, worst),
            accuracy=mean(self.one("score", d, seat) for seat in own),
            calibration=None if brier is None else figure(1 - brier),
            dissenters=[label(seat) for seat, _ in self.rows("dissent", d)],
        )
