"""What is laid before the council: the exhibits, the precedents and the briefing."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from fractions import Fraction

from engine import Atom, Graph, Id
from engine.reasoning.council import evidence
from engine.reasoning.council.index import Index
from engine.reasoning.council.matter import MAX_ITEMS, Matter
from engine.reasoning.council.record import Record, label
from engine.reasoning.council.results import Precedent
from engine.reasoning.council.words import clip
from engine.terms.values import Value, write_value

_RECALLED, _PER_TOPIC, _LINE = 8, 3, 240
_HEADINGS = {
    "warnings": "Warnings. These conclusions were disproven, and are no evidence",
    "lessons": "Validated lessons",
    "repeated_errors": "Repeated errors",
    "blind_spots": "Blind spots: said before, and not heeded",
}


def _concluded(precedent: Precedent) -> str:
    return f'On {precedent.date}, "{clip(precedent.question, 120)}" was answered: {precedent.conclusion}'


class Agenda:
    """The briefing has at most three lines of 240 characters on each of four topics, however long the history."""

    def __init__(self, graph: Graph, index: Index, matter: Matter, today: datetime.date) -> None:
        self.matter, self._graph, self._today = matter, graph, today
        if matter.evidence:
            self._beliefs = evidence.named_beliefs(graph, matter.evidence, MAX_ITEMS)
        else:
            self._beliefs = evidence.offered_beliefs(graph, matter.question)
        self._recalled = index.recall(matter.question, _RECALLED)
        # The index only finds them. What each may be used for is read from the rules.
        self._authorities = [
            (Atom("precedent", d, position), f"{_concluded(precedent)} ({precedent.validity})")
            for d, precedent in self._recalled
            for (position,) in Record(graph, d).rows("authority", d)
        ][:_PER_TOPIC]
        self._briefing = self._brief()
        self._weights = {row["Seat"]: row["Weight"] for row in graph.query("council_reputation(Seat, Weight)")}

    def _brief(self) -> dict[str, list[str]]:
        record, bench = Record(self._graph), {seat.name for seat in self.matter.seats}

        def closest(name: str) -> Sequence[Value]:
            """Those that were recalled, and then the latest."""
            table = record.table(name)
            latest = sorted(table, key=lambda d: (len(label(d)), label(d)), reverse=True)
            return list(dict.fromkeys([*(d for d, _ in self._recalled if d in table), *latest]))[:_PER_TOPIC]

        errors = sorted(self._graph.query("council_repeated_error(Seat, Times)"), key=lambda row: -row["Times"])
        topics = {
            "warnings": [_concluded(precedent) for d, precedent in self._recalled if record.rows("warning", d)],
            "lessons": [_concluded(Record(self._graph, d).precedent(d)) for d in closest("lesson")],
            "repeated_errors": [
                f"The {row['Seat']} has been confident and wrong {row['Times']} times."
                for row in errors
                if row["Seat"] in bench
            ],
            "blind_spots": [words for d in closest("blind_spot") for _, words in record.rows("blind_spot", d)],
        }
        return {
            topic: list(dict.fromkeys(clip(line, _LINE) for line in lines))[:_PER_TOPIC]
            for topic, lines in topics.items()
            if lines
        }

    def exhibits(self, d: Id) -> list[tuple[Id, Atom, str]]:
        """Each with its name, its reference and its words."""
        listed = [(Atom("given", d, number), fact) for number, fact in enumerate(self.matter.facts, 1)]
        listed += [(Atom("belief", belief), clip(write_value(belief), 2 * _LINE)) for belief in self._beliefs]
        listed += [(reference, clip(words, 2 * _LINE)) for reference, words in self._authorities]
        return [(Id(f"e{number}"), *exhibit) for number, exhibit in enumerate(listed, 1)]

    def facts(self, d: Id) -> list[Atom]:
        """What opens the deliberation in the record."""
        matter = self.matter
        rows: list[tuple[object, ...]] = [("question", matter.question, self._today), ("consulted",)]
        for seat in matter.seats:
            weight = round(Fraction(self._weights.get(seat.name, Fraction(1, 2))), 4)
            rows.append(("seat", Id(seat.name), weight))
        rows += [("position", *position) for position in matter.positions.items()]
        rows += [("given", number, fact) for number, fact in enumerate(matter.facts, 1)]
        rows += [("exhibit", *exhibit) for exhibit in self.exhibits(d)]
        rows += [("recalled", e, p.similarity, Id(p.validity.replace(" ", "_"))) for e, p in self._recalled]
        rows += [("briefed", Id(topic), line) for topic, lines in self._briefing.items() for line in lines]
        optional = {"quorum": matter.quorum, "judge": matter.judge, "profile": matter.profile}
        rows += [(name, value) for name, value in optional.items() if value]
        return [Atom(f"council_{name}", d, *args) for name, *args in rows]

    def text(self, d: Id) -> str:
        """The start of every prompt."""
        parts = [f"A council is deliberating. Today is {self._today}."]
        if self.matter.profile:
            parts.append(f"The user it advises: {self.matter.profile}")
        for topic, lines in self._briefing.items():
            parts.append("\n- ".join([f"{_HEADINGS[topic]}:", *lines]))
        shown = [f"{name}: {' '.join(words.split())}" for name, _, words in self.exhibits(d)]
        parts.append("\n- ".join(["Exhibits:", *shown]) if shown else "There are no exhibits.")
        return "\n\n".join([*parts, f"Question: {self.matter.question}"])
