"""The council of one graph."""

from __future__ import annotations

import datetime
import functools
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Self

from engine import Atom, ExternalError, Graph, Id, InputError
from engine.graph.texts import read_rules
from engine.packs import load_pack
from engine.reasoning.council import audit, evidence, mind, notes, outcomes, receipts, sitting
from engine.reasoning.council import results as r
from engine.reasoning.council.agenda import Agenda
from engine.reasoning.council.index import Index, index_path
from engine.reasoning.council.matter import Matter, checked
from engine.reasoning.council.record import Record, find, label
from engine.reasoning.council.vectors import Embedder
from engine.resources import resource
from engine.terms.values import Value

SHIPPED_CONSTITUTION = resource("rules") / "council-constitution" / "constitution.lp"
_CONSTITUTION = "council/constitution.lp"

Oracle = Callable[[r.Forecast], tuple[str, str] | None]


def has_council(graph: Graph) -> bool:
    return "council_today/1" in graph.relations


def read_day(day: datetime.date | str | None) -> datetime.date:
    try:
        date = datetime.date.today() if day is None else datetime.date.fromisoformat(str(day).strip())
    except ValueError:
        raise InputError(f"{str(day)[:40]!r} is not a date", hint="write it as 2026-03-05") from None
    if not 1970 <= date.year < 2200:
        raise InputError(f"the council's clock cannot show {date}", hint="name a day from 1970 to 2199")
    return date


class Council:
    """`ledger` is the graph's file, beside which the recall index is kept. Without it, the index is in memory.

    Only `tick` moves the clock. What is asked or graded bears the clock's day, and starts the clock if it is not set.
    """

    def __init__(
        self, graph: Graph, ledger: str | os.PathLike[str] | None = None, *, embedder: Embedder | None = None
    ) -> None:
        self.graph = graph
        self._path = index_path(ledger, graph.branch) if ledger and graph.branch else None
        self._embedder = embedder

    @functools.cached_property
    def _index(self) -> Index:
        return Index(self.graph, self._path, self._embedder)

    def close(self) -> None:
        """The graph stays open."""
        if index := vars(self).pop("_index", None):
            index.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def found(self, constitution: str | os.PathLike[str] | None = None) -> None:
        """Load the rules. A constitution stays in force, for earlier verdicts too, until another is named."""
        graph = self.graph
        load_pack(graph, "council")
        if constitution or not (_CONSTITUTION in graph.sources or graph.query("council_article(_, _)")):
            text = read_rules(graph, Path(constitution or SHIPPED_CONSTITUTION))
            graph.load_text(
                f"{text}\n#defined council_article/2.\n", _CONSTITUTION, message="put a constitution in force"
            )

    def tick(self, day: datetime.date | str | None = None) -> None:
        """Tell the day, by default the system's. A ledger that has no council is left as it is."""
        today = read_day(day)
        if has_council(self.graph):
            evidence.watch_cited(self.graph)
            if outcomes.clock(self.graph) != str(today):
                self.graph.tell(Atom("council_today", today), source="council", message=f"the day is {today}")

    def _today(self) -> datetime.date:
        if not outcomes.clock(self.graph):
            self.tick()
        return read_day(outcomes.clock(self.graph))

    def _named(self, name: str) -> Value:
        if (d := find(self.graph, name)) is None:
            raise InputError(f"there is no deliberation {name[:80]!r}", hint="`tenet council list` shows them")
        return d

    # Deliberating

    def ask(
        self,
        matter: Matter,
        *,
        waive: Mapping[str, str] | None = None,
        by: str = "user",
        replay: bool = False,
        progress: sitting.Progress | None = None,
    ) -> r.Asked:
        """Deliberate with the graph's models. An unfinished deliberation on the same matter is resumed.

        With `replay`, the latest one on the same matter is held again, and must come to the same minutes.
        `waive` gives a reason for each article that is not to reject this verdict.
        """
        graph, earlier = self.graph, self._earlier(matter, replay)
        self.found()
        waivers = self._waivers(waive or {}, by)
        if earlier:
            d, began, ended = earlier
            held = sitting.reopen(graph, d, began, ended)
        else:
            agenda, ended = Agenda(graph, self._index, matter, self._today()), None
            d, held = sitting.begin(graph, agenda)
        with held:
            if not earlier:
                opening = [*agenda.facts(Id(label(d))), Atom("council_convened", d, matter.digest, held.revision)]
                graph.tell(opening, source="council", message=f"convene {d}")
            minutes = sitting.hold(held, d, progress)
        facts = [Atom("council_waiver", d, *waiver) for waiver in waivers]
        if ended is None:
            self._adjourn(d, [*facts, *minutes.facts, Atom("council_adjourned", d, minutes.revision)])
        else:
            self._compare(d, minutes.facts, ended)
            graph.tell(facts, source="council", message=f"waive articles for {d}")
        return r.Asked(**vars(Record(graph, d).deliberation(d)), calls=minutes.calls, revision=graph.revision)

    def _earlier(self, matter: Matter, replay: bool) -> tuple[Value, int, int | None] | None:
        """The deliberation to resume or replay, with the revisions at which its sitting began and ended."""
        record = Record(self.graph)
        same = [(began, d) for d in record.table("convened") for (began,) in record.rows("convened", d, matter.digest)]
        for began, d in sorted(same, key=lambda pair: -pair[0]):
            if replay == bool(record.rows("closed", d)):
                return d, began, record.one("adjourned", d)
        if replay:
            hint = "name a model with --llm SPEC; a replay needs the same question, facts, options, seats and profile"
            raise ExternalError("no model may be called, and no deliberation on this matter is on record", hint=hint)
        return None

    def _compare(self, d: Value, replayed: list[Atom], ended: int) -> None:
        with self.graph.at(ended) as end:
            if set(sitting.minutes(end, d)) != set(replayed):
                hint = "the record has several models' answers; name those that sat, as they were named then"
                raise ExternalError(f"the replay of {label(d)} came to other minutes", hint=hint)

    def _waivers(self, waive: Mapping[str, str], by: str) -> list[tuple[Value, str, str]]:
        articles = {label(row["Name"]): row["Name"] for row in self.graph.query("council_article(Name, _)")}
        if unknown := waive.keys() - articles.keys():
            raise InputError(f"there is no article {min(unknown)!r}", hint=f"the articles are {', '.join(articles)}")
        return [
            (articles[name], checked(by, "a name"), checked(why, "a waiver's reason")) for name, why in waive.items()
        ]

    def _adjourn(self, d: Value, facts: Iterable[Atom | str]) -> None:
        self.graph.tell([*facts, Atom("council_closed", d)], source="council", message=f"close {label(d)}")
        evidence.watch_cited(self.graph)
        self._index.update()

    def convene(self, matter: Matter) -> r.Deliberation:
        """Open a deliberation whose contributions the caller writes. Recall, briefing and weights are as for `ask`."""
        self.found()
        if not matter.options:
            raise InputError("with no model, nobody frames the positions", hint='give options, such as ["yes", "no"]')
        agenda, d = Agenda(self.graph, self._index, matter, self._today()), Id(f"d{sitting.next_number(self.graph)}")
        self.graph.tell(agenda.facts(d), source="council", message=f"convene {d}")
        return Record(self.graph, d).deliberation(d)

    def adjourn(self, deliberation: str, contributions: Iterable[Atom | str]) -> r.Deliberation:
        """Tell the contributions, which are facts of rules/council/record.lp, and close the deliberation."""
        self._adjourn(self._named(deliberation), [contributions] if isinstance(contributions, str) else contributions)
        return self.deliberation(deliberation)

    # Outcomes

    def grade(self, forecast: str, outcome: str, evidence: str, *, by: str = "user") -> r.Graded:
        """Replaces an earlier grade. The outcome `open` only settles the reviews that are due."""
        verdict = outcomes.checked_grade(outcome, evidence, by)
        graded = outcomes.grade(self.graph, forecast, *verdict, self._today())
        self._index.update()
        return graded

    def consult(self, oracle: Oracle, *, by: str = "oracle") -> list[r.Graded]:
        """Put each forecast that waits on a judge to a function, which gives an outcome and its evidence, or None."""
        waiting = [forecast for forecast in self.judgments().judgments if forecast.waits_on != "clock"]
        return [self.grade(forecast.id, *said, by=by) for forecast in waiting if (said := oracle(forecast))]

    def judgments(self, limit: int | None = None, offset: int = 0) -> r.Judgments:
        return outcomes.judgments(self.graph, limit, offset)

    # Reading

    def deliberation(self, name: str) -> r.Deliberation:
        d = self._named(name)
        return Record(self.graph, d).deliberation(d)

    def deliberations(self, limit: int = 50, offset: int = 0) -> tuple[list[r.Precedent], int]:
        """The newest, and how many there are in all."""
        return self._index.newest(limit, offset)

    def recall(self, text: str, limit: int = 5) -> list[r.Precedent]:
        return [precedent for _, precedent in self._index.recall(checked(text, "the question"), limit)]

    def prove(self, claim: str) -> receipts.Receipt:
        """`claim` is `d1`, `d1/analyst`, or the words of a question, a conclusion or a claim."""
        return receipts.prove(self.graph, self._index, checked(claim, "the claim"))

    def mind(self, topic: str | None = None, limit: int = 20) -> mind.Mind:
        return mind.mind(self.graph, self._index, checked(topic, "the topic") if topic else None, limit)

    def audit(self) -> audit.Audit:
        return audit.audit(self.graph)

    def notes(self) -> dict[str, str]:
        """Markdown for Obsidian, by file name."""
        return notes.notes(self.graph, self._index)
