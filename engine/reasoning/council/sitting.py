"""The driver of the `council-sitting` pack. A sitting has a branch of its own, so prompts never weigh on the record."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from engine import Atom, Graph, Id, InputError, LedgerError
from engine.packs import load_pack
from engine.packs.requests import serve
from engine.reasoning.council.agenda import Agenda
from engine.reasoning.council.results import Calls
from engine.terms.values import Value, write_value

Progress = Callable[[str, int, int], object]


class Minutes(NamedTuple):
    facts: list[Atom]
    revision: int
    calls: Calls


def next_number(graph: Graph) -> int:
    names = [write_value(row["D"]) for row in graph.query("council_question(D, _, _)")]
    names += [name.split("/")[1] for name in graph.branches() if name.startswith("council/")]
    return 1 + max((int(name[1:]) for name in names if name[:1] == "d" and name[1:].isdecimal()), default=0)


def _fork(graph: Graph, revision: int, names: Iterator[str]) -> Graph:
    """Under the first free name. Creating a branch is atomic, so two writers never get the same."""
    with graph.at(revision) as start:
        while True:
            name = next(names)
            try:
                return start.fork(name)
            except (InputError, LedgerError):
                if name not in graph.branches():
                    raise


def begin(graph: Graph, agenda: Agenda) -> tuple[Id, Graph]:
    """A new deliberation's name, and its sitting, ready to be held."""
    with contextlib.ExitStack() as stack:
        sitting = stack.enter_context(_fork(graph, 0, (f"council/d{n}" for n in itertools.count(next_number(graph)))))
        d, matter = Id(str(sitting.branch).removeprefix("council/")), agenda.matter
        exhibits = agenda.exhibits(d)
        facts = [
            Atom("sitting_brief", agenda.text(d)),
            Atom("sitting_question", matter.question),
            Atom("sitting_exhibits", (*(name for name, _, _ in exhibits), Id("none"))),
            *(Atom("sitting_exhibit", name, reference) for name, reference, _ in exhibits),
            *(Atom("sitting_seat", n, Id(seat.name), seat.charge) for n, seat in enumerate(matter.seats, 1)),
            *(Atom("sitting_owes", Id(seat.name), Id(kind)) for seat in matter.seats for kind in seat.owes),
        ]
        if positions := matter.positions:
            ballot = "".join(f"\n- {p}" + f": {words}" * (words != p) for p, words in positions.items())
            facts.append(Atom("sitting_ballot", (*positions, Id("abstain")), ballot))
        load_pack(sitting, "council-sitting")
        sitting.tell(facts, source="council", message=f"convene {d}")
        stack.pop_all()
    return d, sitting


def reopen(graph: Graph, d: Value, began: int, ended: int | None) -> Graph:
    """The sitting as it began, on a new branch. If it has ended, the calls that failed then are not tried again."""
    with contextlib.ExitStack() as stack:
        names = (f"council/{write_value(d)}/{n}" for n in itertools.count(2))
        sitting = stack.enter_context(_fork(graph, began, names))
        if [change.message for change in sitting.log(1)] != [f"convene {d}"]:
            raise InputError(f"this ledger does not have the sitting of {d}", hint="use the ledger that it was held in")
        if ended is not None:
            with graph.at(ended) as end:
                rows = end.query("model_failure(Id, Reason), model_sent(Id, Prompt, Type, Role, Sample)")
            failures = [Atom("model_failure", row["Id"], row.pop("Reason")) for row in rows]
            sitting.tell([*failures, *(Atom("model_sent", *row.values()) for row in rows)], source="model-requests")
        stack.pop_all()
    return sitting


def hold(sitting: Graph, d: Value, progress: Progress | None) -> Minutes:
    if progress:
        sitting.on_progress(progress)
    serve(sitting)
    return Minutes(minutes(sitting, d), sitting.revision, Calls(*sitting.model_call_counts))


def minutes(sitting: Graph, d: Value) -> list[Atom]:
    entries = [row["Entry"] for row in sitting.query("sitting_minute(Entry)")]
    return [Atom(f"council_{entry.name}", d, *entry.args) for entry in entries]
