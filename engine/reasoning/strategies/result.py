"""What the kernel's gates say of a run."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from engine import Atom, Graph, Id
from engine.packs.requests import count_replies
from engine.terms.values import Value, term_order, write_prose

_NAMED = 6


@dataclasses.dataclass(frozen=True, kw_only=True)
class Result:
    answer: str | None
    """None if the run is undecided."""
    reason: str
    """Why it is undecided, or what the answer rests on."""
    run: str
    """The first argument of all its facts."""
    strategy: str
    revision: int
    details: dict[str, list[dict[str, Any]]]
    """The strategy's own report: sections of items, each with an `id`."""
    open: list[str]
    """The questions that the run still waits for."""
    live_calls: int
    recorded_calls: int

    @property
    def decided(self) -> bool:
        return self.answer is not None

    def to_dict(self) -> dict[str, Any]:
        fields = dataclasses.asdict(self)
        calls = {"live": fields.pop("live_calls"), "recorded": fields.pop("recorded_calls")}
        return {"status": "decided" if self.decided else "undecided", "decided": self.decided, **fields, "calls": calls}

    def __str__(self) -> str:
        lines = [f"UNDECIDED: {self.reason}" if self.answer is None else self.answer]
        for section, items in self.details.items():
            lines += [f"% {section}", *(f"%   {_line(item)}" for item in items)]
        if self.decided and self.reason:
            lines.append(f"% {' '.join(self.reason.split())}")
        calls = f"calls: {self.live_calls} live, {self.recorded_calls} recorded"
        return "\n".join([*lines, f"% {self.strategy}, run {self.run}, revision {self.revision}; {calls}"])


def _line(item: dict[str, Any]) -> str:
    """The item's text comes last, as it may be long."""
    cells = {name: ", ".join(map(str, x)) if isinstance(x, list) else str(x) for name, x in item.items()}
    name, text = cells.pop("id"), cells.pop("text", None)
    fields = [*(f"{field} {cell}" for field, cell in cells.items()), *([f'"{text}"'] if text else [])]
    return " ".join(f"{name}: {'; '.join(fields)}".split())


def _plain(value: Value) -> int | float | str:
    return value if isinstance(value, int) else float(value) if isinstance(value, Fraction) else write_prose(value)


def _details(graph: Graph, run: Id) -> dict[str, list[dict[str, Any]]]:
    sections: dict[str, dict[str, dict[str, Any]]] = {}
    rows = graph.query(f"reason_detail({run}, Section, Item, Field, Value)")
    for row in sorted(rows, key=lambda row: [term_order(row[column]) for column in rows.columns]):
        name, field = write_prose(row["Item"]), row["Field"]
        item = sections.setdefault(write_prose(row["Section"]), {}).setdefault(name, {"id": name})
        value = _plain(row["Value"])
        if isinstance(field, Atom) and field.name == "each":
            item.setdefault(write_prose(field.args[0]), []).append(value)
        else:
            item[write_prose(field)] = value
    return {section: list(items.values()) for section, items in sections.items()}


def _texts(graph: Graph, gate: str, run: Id) -> list[str]:
    return [write_prose(row["X"]) for row in graph.query(f"{gate}({run}, X)")]


def _doubts(graph: Graph, run: Id, answers: list[str], waiting: list[str]) -> Iterator[str]:
    if answers:
        yield f"the rules give {len(answers)} answers: {', '.join(answers)}"
    yield from _texts(graph, "reason_undecided", run)
    if waiting:
        more = f" and {len(waiting) - _NAMED} more" * (len(waiting) > _NAMED)
        yield f"it waits for {', '.join(waiting[:_NAMED])}{more}"


def read_result(graph: Graph, run: Id, strategy: str, live_calls: int) -> Result:
    answers, waiting = _texts(graph, "reason_answer", run), _texts(graph, "reason_open", run)
    if len(answers) == 1:
        reason = "; ".join(_texts(graph, "reason_because", run))
    else:
        reason = "; ".join(_doubts(graph, run, answers, waiting)) or "the rules give no answer"
    return Result(
        answer=answers[0] if len(answers) == 1 else None,
        reason=reason,
        run=str(run),
        strategy=strategy,
        revision=graph.revision,
        details=_details(graph, run),
        open=waiting,
        live_calls=live_calls,
        recorded_calls=max(0, count_replies(graph, f"({run}, Q)") - live_calls),
    )
