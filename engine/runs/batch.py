"""The driver of the `runs` pack: it makes the attempts that are due, and tells how they went. It keeps no state."""

from __future__ import annotations

import datetime
import functools
import math
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine import Atom, EngineError, Graph, Id, InputError, LimitError
from engine.errors import CallWithheld
from engine.graph import internals
from engine.graph.pools import Lost, OneProcess, Pool, portable
from engine.history.draft import source_name
from engine.packs.loading import load_pack, resolve_beside
from engine.runs.attempt import Attempt, Task, attempt_item
from engine.runs.items import OF_AN_ITEM, SOURCE, Item, Items, drop_fold, facts_of, lineage_note, scopes
from engine.runs.job import File, Job
from engine.tables import Row
from engine.terms.values import IDENTIFIER, read_atom, read_value, signature_of
from engine.tools import Toolbox

_COMMIT_SECONDS = 0.5
"""Finished items wait so long to share a revision. Their calls are recorded already, so a kill loses little."""
_WITHHELD = ("denied", "waiting", "interrupted")
_SETTINGS = {"run_retries": 1, "run_backoff": 1, "run_tier": 2, "run_accepts_gaps": 0, "run_program": 1}


@dataclass(frozen=True, kw_only=True)
class Schedule:
    retries: int = 2
    backoff: float = 1
    """Seconds before the first retry."""
    escalate: Sequence[str] = ()
    """The stronger roles, in order."""
    accept_gaps: bool = False

    def facts(self) -> list[Atom]:
        if not (0 <= self.retries <= 100 and 0 <= self.backoff < math.inf):
            raise InputError("there can be 0 to 100 retries, and the back-off is 0 seconds or more")
        if bad := [role for role in self.escalate if not IDENTIFIER.fullmatch(role)]:
            raise InputError(f"{bad[0]!r} cannot name a role", hint="write a lower-case name, such as large")
        tiers = [Atom("run_tier", tier, Id(role)) for tier, role in enumerate(self.escalate, 1)]
        gaps = [Atom("run_accepts_gaps")] * self.accept_gaps
        return [Atom("run_retries", self.retries), Atom("run_backoff", self.backoff), *tiers, *gaps]


@dataclass
class Report:
    items: list[Item] = field(default_factory=list)
    fold: list[str] | None = None
    """What the fold shows; None if there is none, or it was not run."""
    fold_error: EngineError | None = None
    live: int = 0
    recorded: int = 0
    """The calls of models in this sitting."""
    revision: int = 0

    def to_dict(self) -> dict[str, Any]:
        complete = all(item.settled for item in self.items) and not self.fold_error
        return {
            "status": "done" if complete else "incomplete",
            "items": [item.to_dict() for item in self.items],
            "fold": self.fold,
            "calls": {"live": self.live, "recorded": self.recorded},
            "revision": self.revision,
        }


class _Desk:
    """What an attempt may ask of this process, which alone has the ledger and the tools."""

    def __init__(self, graph: Graph, toolbox: Toolbox | None) -> None:
        record = internals.record(graph)
        self.find_calls, self.record_calls = record.find_calls, record.record_calls
        self._graph, self._toolbox = graph, toolbox

    def has_effect(self, tool: str) -> bool:
        return bool(self._toolbox and self._toolbox.has_effect(tool))

    def call_tool(self, tool: str, arguments: Any, scope: str, key: str) -> str:
        if not self._toolbox:
            raise CallWithheld(f"{tool} is denied: no tool is allowed", hint=f"allow it with --allow {tool}")
        # An item has each effect once, however often it is tried and whatever becomes of the rules.
        key = "once" if self.has_effect(tool) else key
        return self._toolbox.call(self._graph, tool, arguments, scope=scope, key=key)


def run_batch(
    graph: Graph,
    job: Job,
    rows: Sequence[Row],
    *,
    fold: Sequence[File] = (),
    schedule: Schedule | None = None,
    pool: Pool | None = None,
    toolbox: Toolbox | None = None,
    progress: Callable[[str, int, int], object] = lambda stage, done, total: None,
    sleep: Callable[[float], object] = time.sleep,
) -> Report:
    """Bring the graph's branch up to date with a job and a batch. Whatever is done there already stays done."""
    schedule, report = schedule or Schedule(), Report()
    settings = [*schedule.facts(), Atom("run_program", job.digest)]
    for role in schedule.escalate:
        if role not in graph.models:
            raise InputError(f"no model is named for the role {role}", hint=f"name one with --llm {role}=SPEC")
    load_pack(graph, "runs")
    internals.record(graph).record_calls(job.recordings)
    if fold:
        internals.snapshot(graph, *fold, constants=job.constants)  # A mistake in it shows now, and not after hours.
    by_number = _enrol(graph, rows, settings, _fold_facts(graph, fold))
    sitting = _Sitting(graph, job, by_number, ["default", *schedule.escalate], report)
    desk, pool = _Desk(graph, toolbox), pool or OneProcess(graph.models)
    while due := graph.query("item_due(I, N, Tier, Wait)"):
        sitting.attempt(due, pool, desk, progress, sleep)
    if fold and graph.holds("run_may_fold"):
        _fold(graph, job, fold, report)
    report.items, report.revision = Items(graph).all(), graph.revision
    return report


def _enrol(graph: Graph, rows: Sequence[Row], settings: list[Atom], fold: list[Atom]) -> dict[int, Row]:
    """A row keeps its number wherever it moves in the file. A changed row is a new item."""
    known = facts_of(graph, "run_item", 2)
    numbers: dict[str, list[int]] = defaultdict(list)
    for fact in sorted(known, key=lambda fact: -fact.args[0]):
        numbers[str(fact.args[1])].append(fact.args[0])
    by_number, last = {}, max((fact.args[0] for fact in known), default=0)
    for row in rows:
        by_number[numbers[row.fact].pop() if numbers[row.fact] else (last := last + 1)] = row

    models = {Id(role): model.name for role, model in graph.models.items()}
    other_model = any(models.get(row["R"], row["N"]) != row["N"] for row in graph.query("run_model(R, N)"))
    outdated = other_model or not graph.holds(settings[-1])
    settled = {row["I"] for name in ("answered", "skipped") for row in graph.query(f"item_{name}(I, _)")}

    def goes(fact: Atom) -> bool:
        """A person's decision outlasts the rules. A withheld call is looked at again in each sitting."""
        item = fact.args[0]
        withheld = fact.name == "item_attempt" and fact.args[3] in _WITHHELD
        return item not in by_number or (item not in settled and (outdated or withheld))

    of_items = {**OF_AN_ITEM, "item_reopened": 2}
    former = [fact for name, arity in of_items.items() for fact in facts_of(graph, name, arity) if goes(fact)]
    items = [Atom("run_item", number, read_atom(row.fact)) for number, row in by_number.items()]
    wanted = {*settings, *items}
    present = {*known, *(fact for name, arity in _SETTINGS.items() for fact in facts_of(graph, name, arity))}
    folded = facts_of(graph, "run_fold", 1)
    with graph.transaction(f"a run of {len(rows)} items"):
        if former or wanted != present or set(folded) != set(fold):
            drop_fold(graph, folded, graph.sources)
        graph.retract([*former, *sorted(present - wanted, key=str)])
        graph.tell([fact for fact in (*settings, *items) if fact not in present], source=SOURCE)
        graph.tell([Atom("run_model", role, name) for role, name in models.items()], source=SOURCE)
    return by_number


class _Sitting:
    def __init__(self, graph: Graph, job: Job, rows: Mapping[int, Row], roles: Sequence[str], report: Report) -> None:
        self._graph, self._job, self._rows, self._roles, self._report = graph, job, rows, roles, report
        self._digest = job.digest
        self._scopes = scopes(graph.branch, ((number, row.fact) for number, row in rows.items()))
        self._reopened = {row["I"]: row["N"] for row in graph.query("item_reopened(I, N)")}
        self._ended: dict[int, float] = {}

    def attempt(
        self,
        due: Sequence[Mapping[str, Any]],
        pool: Pool,
        desk: _Desk,
        progress: Callable[[str, int, int], object],
        sleep: Callable[[float], object],
    ) -> None:
        """One round: the items with the shortest wait, once the last of them has waited that long."""
        wait = min(row["Wait"] for row in due)
        due = sorted((row for row in due if row["Wait"] == wait), key=lambda row: row["I"])
        now = time.monotonic()
        if (left := max(self._ended.get(row["I"], now) for row in due) + float(wait) - now) > 0:
            sleep(left)
        graph, finished = self._graph, list[tuple[Mapping[str, Any], Attempt]]()
        work = functools.partial(attempt_item, self._job, portable(graph.limits), graph.replay)
        committed = time.monotonic()
        try:
            for count, (place, result) in enumerate(pool.map(work, list(map(self._task, due)), desk), 1):
                finished.append((due[place], Attempt("invalid", result.reason) if isinstance(result, Lost) else result))
                self._ended[due[place]["I"]] = now = time.monotonic()
                progress("items", count, len(due))
                if now > graph.limits.deadline:
                    raise LimitError("the run has reached its time limit", hint="the same command goes on from here")
                if now - committed > _COMMIT_SECONDS:
                    self._commit(finished)
                    committed = time.monotonic()
        finally:
            self._commit(finished)

    def _task(self, due: Mapping[str, Any]) -> Task:
        item, role = due["I"], self._roles[due["Tier"]]
        row, key = self._rows[item], f"{self._digest} {self._reopened.get(item, 0)}"
        return Task(row.fact, row.columns, role, self._scopes[item], key)

    def _commit(self, finished: list[tuple[Mapping[str, Any], Attempt]]) -> None:
        facts, notes = [], []
        for due, attempt in finished:
            item = due["I"]
            facts.append(Atom("item_attempt", item, due["N"], due["Tier"], Id(attempt.outcome), attempt.reason))
            facts += [Atom("item_result", item, read_value(text)) for text in attempt.results]
            notes.append(lineage_note(self._scopes[item], self._lineage(due, attempt)))
            self._report.live += attempt.live
            self._report.recorded += attempt.recorded
        count = len(finished)
        finished.clear()
        if count:
            internals.record(self._graph).record_calls(notes)
            self._graph.tell(facts, source=SOURCE, message=f"{count} attempt{'s' * (count > 1)}")

    def _lineage(self, due: Mapping[str, Any], attempt: Attempt) -> dict[str, Any]:
        calls = [
            {"request": str(call.request), "rows": call.rows, "kind": call.kind, "model": call.model or None}
            for call in attempt.calls
        ]
        return {
            "attempt": due["N"],
            "role": self._roles[due["Tier"]],
            "waited": float(due["Wait"]),
            "time": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            "origin": self._rows[due["I"]].origin,
            "program": self._digest,
            "files": self._job.files,
            **vars(attempt),
            "calls": calls,
        }


def _fold_facts(graph: Graph, fold: Sequence[File]) -> list[Atom]:
    base = (graph.path.resolve().parent if graph.path else Path.cwd()).resolve()
    return [Atom("run_fold", source_name(Path(file), base)) for file in fold]


def _fold(graph: Graph, job: Job, fold: Sequence[File], report: Report) -> None:
    """The fold's rules run in the ledger itself, so `why` leads from a total down to the items."""
    live, recorded = graph.model_call_counts
    try:
        with graph.transaction("fold"):
            graph.load(*fold, constants=job.constants)
            graph.tell(_fold_facts(graph, fold), source=SOURCE)
        report.recorded += graph.model_call_counts[1] - recorded
        solution = graph.solve()
        report.fold_error = solution.error
    except EngineError as error:
        report.fold_error = error
    report.live += graph.model_call_counts[0] - live
    if not report.fold_error:
        own = resolve_beside((), ["runs"]).named[0].manifest.public
        shown = (text for text in solution.models[0] if not text.startswith("runs__"))
        report.fold = sorted(text for text in shown if signature_of(text) not in own)
