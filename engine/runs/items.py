"""The items of a run as the ledger has them: their state, their lineage, and what a person decides about them."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from engine import Atom, Call, Graph, InputError, LedgerError
from engine.externals.calls import NOTE, Request
from engine.graph import internals
from engine.terms.values import Value, read_value, write_value
from engine.tools import Journal

SOURCE = "run"
OF_AN_ITEM = {"item_attempt": 5, "item_result": 2, "item_answered": 2, "item_skipped": 2}

_LINEAGE = f"{NOTE}item"
_FORMAT = "1"


@dataclass(frozen=True)
class Item:
    number: int
    row: Atom
    status: str
    """`done`, `answered`, `skipped`, `due`, or the outcome with which it went to a person."""
    reason: str
    attempts: int
    results: Sequence[Value]

    @property
    def settled(self) -> bool:
        return self.status in ("done", "answered", "skipped")

    def to_dict(self) -> dict[str, Any]:
        state = {"status": self.status, "reason": self.reason or None, "attempts": self.attempts}
        return {"item": self.number, "input": str(self.row), **state, "results": list(map(write_value, self.results))}


def facts_of(graph: Graph, name: str, arity: int) -> list[Atom]:
    variables = [f"X{n}" for n in range(arity)]
    rows = graph.query(f"{name}({', '.join(variables)})" if arity else name)
    return [Atom(name, *(row[variable] for variable in variables)) for row in rows]


def scopes(branch: str | None, rows: Iterable[tuple[int, str]]) -> dict[int, str]:
    """An item's name for life. It is the row itself, so that sorting the file repeats no effect."""
    seen, named = Counter[str](), {}
    for number, row in sorted(rows):
        seen[row] += 1
        named[number] = f"{branch}: {row}" + f" #{seen[row]}" * (seen[row] > 1)
    return named


def lineage_note(scope: str, entry: dict[str, Any]) -> Call:
    rows = ((write_value(json.dumps(entry)),),)
    return Call(name=_LINEAGE, inputs=(write_value(scope),), rows=rows, kind="volatile", version=_FORMAT)


def drop_fold(graph: Graph, folded: Sequence[Atom], sources: Collection[str]) -> None:
    """In a transaction. The fold goes before any item changes, so that it never runs on half a batch."""
    graph.retract(folded)
    for fact in folded:
        if fact.args[0] in sources:
            graph.unload(fact.args[0])


class Items:
    def __init__(self, graph: Graph) -> None:
        if "run_item/2" not in graph.predicates:
            raise InputError(f"the branch {graph.branch} holds no run", hint="`tenet run` starts one")
        self._graph = graph

    def all(self) -> list[Item]:
        graph = self._graph
        results: dict[int, list[Value]] = defaultdict(list)
        for row in graph.query("item_result(I, R)"):
            results[row["I"]].append(row["R"])
        attempts = Counter(row["I"] for row in graph.query("item_attempt(I, N, _, _, _)"))
        states = {row["I"]: ("done", "") for row in graph.query("item_done(I)")}
        states |= {row["I"]: (str(row["O"]), row["R"]) for row in graph.query("item_needs_person(I, O, R)")}
        for word in ("answered", "skipped"):
            states |= {row["I"]: (word, f"by {row['Who']}") for row in graph.query(f"item_{word}(I, Who)")}
        rows = sorted((row["I"], row["Row"]) for row in graph.query("run_item(I, Row)"))
        return [Item(n, row, *states.get(n, ("due", "")), attempts[n], results[n]) for n, row in rows]

    def audit(self, numbers: Sequence[int] = ()) -> list[dict[str, Any]]:
        """Each item with every attempt ever made at its row, and its calls of tools. Without numbers, all items."""
        graph, items = self._graph, {item.number: item for item in self.all()}
        self._check(numbers)
        named = scopes(graph.branch, ((number, str(item.row)) for number, item in items.items()))
        tickets = defaultdict(list)
        for ticket in Journal(graph).tickets():
            tickets[ticket.scope].append(ticket.to_dict())
        return [
            {**items[n].to_dict(), "lineage": self._lineage(named[n]), "tools": tickets[named[n]]}
            for n in numbers or items
        ]

    def _lineage(self, scope: str) -> list[Any]:
        notes = internals.record(self._graph).find_calls(Request(_LINEAGE, (write_value(scope),)))
        if any(note.version != _FORMAT for note in notes):
            raise LedgerError("an item's lineage has a newer format", hint="upgrade Tenet")
        return [json.loads(str(read_value(note.rows[0][0]))) for note in notes]

    def retry(self, numbers: Sequence[int]) -> None:
        """Make items due again. Recorded answers of models still serve, and no effect is repeated."""
        times = {row["I"]: row["N"] for row in self._graph.query("item_reopened(I, N)")}
        self._decide(numbers, [Atom("item_reopened", n, times.get(n, 0) + 1) for n in numbers], "retry")

    def skip(self, numbers: Sequence[int]) -> None:
        """Leave items out of the fold."""
        self._decide(numbers, [Atom("item_skipped", n, self._graph.author) for n in numbers], "skip")

    def answer(self, number: int, results: Iterable[str | Atom]) -> None:
        """Give an item's results yourself."""
        with Graph(limits=self._graph.limits) as scratch:
            atoms = scratch.tell(results).told
        facts = [Atom("item_answered", number, self._graph.author), *(Atom("item_result", number, a) for a in atoms)]
        self._decide([number], facts, "answer")

    def _check(self, numbers: Sequence[int]) -> None:
        if unknown := set(numbers) - {row["I"] for row in self._graph.query("run_item(I, _)")}:
            raise InputError(f"the run has no item {min(unknown)}", hint="`tenet items list` shows them")

    def _decide(self, numbers: Sequence[int], facts: list[Atom], verb: str) -> None:
        graph, chosen = self._graph, set(numbers)
        self._check(numbers)
        if not chosen:
            return
        names = [name for name in OF_AN_ITEM if verb == "retry" or name != "item_attempt"]
        former = [fact for name in names for fact in facts_of(graph, name, OF_AN_ITEM[name]) if fact.args[0] in chosen]
        with graph.transaction(f"{verb} item {', '.join(map(str, numbers[:20]))}{', ...' * (len(numbers) > 20)}"):
            drop_fold(graph, facts_of(graph, "run_fold", 1), graph.sources)
            graph.retract(former)
            graph.tell(facts, source=SOURCE)
