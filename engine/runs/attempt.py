"""One attempt at one item. It runs in a graph in memory, here or on a worker, and touches no ledger."""

from __future__ import annotations

import pkgutil
import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from engine import Atom, Call, ConstraintError, EngineError, ExternalError, Graph, Id, LedgerError, Limits
from engine.errors import CallWithheld
from engine.graph import internals
from engine.graph.pools import DeskRecord, Seat
from engine.packs.requests import serve
from engine.reasoning.strategies.planner import Planner
from engine.runs.job import Job, plan_for
from engine.terms.values import read_atom, write_prose

_AUTHOR = "run"
_WHEN = re.compile(rf" \(revision \d+, {_AUTHOR}, [^)]*\)")
"""A proof's mention of a revision, which would be one of the graph in memory."""
_MAX_PROOFS = 10
_ITEMS_A_GRAPH = 500
"""A graph in memory keeps its history, so a fresh one takes over now and then."""


class Task(NamedTuple):
    row: str
    columns: Sequence[str]
    role: str
    """The role whose model stands in for the default one."""
    scope: str
    """Names the item in the journal of tool calls."""
    key: str
    """Reads by tools are made again only when this changes."""


@dataclass
class Attempt:
    outcome: str = "done"
    reason: str = ""
    results: list[str] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    proofs: list[str] = field(default_factory=list)
    live: int = 0
    recorded: int = 0
    seconds: float = 0
    worker: str = ""


class _DeskTools:
    """Tools run where the run was started: the workspace, the servers and the approvals are there."""

    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self.task: Task | None = None
        self.asked = Counter[str]()

    def has_effect(self, tool: str) -> bool:
        return bool(self._seat.ask("has_effect", tool))

    def call(self, tool: str, arguments: Any) -> str:
        assert self.task
        self.asked[name := repr((tool, arguments))] += 1
        return str(self._seat.ask("call_tool", tool, arguments, self.task.scope, f"{self.task.key} {self.asked[name]}"))

    def close(self) -> None:
        pass


class _Bench:
    """A graph that goes from item to item, so that the rules are compiled once and clingo is started once."""

    def __init__(self, seat: Seat, job: Job, role: str, limits: Limits, replay: bool) -> None:
        self._seat, self._job, self._limits, self._replay = seat, job, limits, replay
        if role != "default" and role not in seat.models:
            raise ExternalError(f"no model is named for the role {role}", hint=f"name one with --llm {role}=SPEC")
        self._models = {**seat.models, **({"default": seat.models[role]} if role in seat.models else {})}
        self._record, self._tools = DeskRecord(seat), _DeskTools(seat)
        self._shared = job.start.told
        self._open()

    def _open(self) -> None:
        self._used = 0
        self._graph = Graph(
            model=self._models, limits=self._limits, replay=self._replay, author=_AUTHOR, record=self._record
        )
        internals.registry(self._graph).use_tools(self._tools)
        for hook in self._job.hooks:
            pkgutil.resolve_name(hook)(self._graph)

    def close(self) -> None:
        self._graph.close()

    def attempt(self, task: Task) -> Attempt:
        if self._used == _ITEMS_A_GRAPH:
            self.close()
            self._open()
        self._used += 1
        self._record.seen.clear()
        self._tools.task, self._tools.asked = task, Counter()
        graph, started = self._graph, time.perf_counter()
        live, recorded = graph.model_call_counts
        attempt, counts = Attempt(worker=self._seat.name), None
        try:
            self._work(task, attempt)
            counts = graph.model_call_counts
            if attempt.outcome == "done":
                attempt.results = attempt.results or self._shown(task)
                attempt.proofs = self._proofs(attempt.results)
            attempt.calls = [call for call in graph.answers() if self._record.is_costly(call.name)]
        except EngineError as error:
            attempt.calls = list(dict.fromkeys(self._record.seen))
            attempt.outcome, attempt.reason, attempt.results = _outcome(error, self._record), _reason(error), []
        if attempt.outcome == "refused" and not any(call.model for call in attempt.calls):
            attempt.outcome = "invalid"
        counts = counts or graph.model_call_counts
        attempt.live, attempt.recorded = counts[0] - live, counts[1] - recorded
        attempt.seconds = round(time.perf_counter() - started, 6)
        return attempt

    def _work(self, task: Task, attempt: Attempt) -> None:
        graph, job, row = self._graph, self._job, read_atom(task.row)
        with graph.transaction():
            internals.adopt(graph, job.start)
            graph.tell(row, source="the batch")
        if job.plan is not None:
            _run_plan(plan_for(graph, job.plan, row, task.columns), attempt)
        predicates = graph.predicates
        if "model_due/5" in predicates:
            serve(graph)
        if "escalate/1" in predicates and (doubts := graph.query("escalate(Reason)")):
            attempt.outcome, attempt.results = "refused", []
            attempt.reason = "; ".join(write_prose(doubt["Reason"]) for doubt in doubts)

    def _shown(self, task: Task) -> list[str]:
        """What `#show` selects; without that, all that was derived."""
        solution = self._graph.solve()
        if solution.error:
            raise solution.error
        shown = set(solution.models[0])
        if task.row in shown and shown >= self._shared:
            shown -= {task.row, *self._shared}
        return sorted(shown)

    def _proofs(self, results: list[str]) -> list[str]:
        atoms = (read_atom(text) for text in results[:_MAX_PROOFS] if re.match("-?_*[a-z]", text))
        return [_WHEN.sub("", str(self._graph.why(atom))) for atom in atoms if self._graph.holds(atom)]


def _run_plan(planner: Planner, attempt: Attempt) -> None:
    states = planner.run()
    if stuck := [state for state in states.values() if state.status != "done"]:
        causes = [state for state in stuck if state.status in ("failed", "ready")] or stuck
        attempt.reason = "; ".join(f"{state.name}: {state.reason or 'it is for the host'}" for state in causes)
        if planner.graph.query("piece_failed(_, reported(_))"):
            attempt.outcome = "failed"
        else:
            attempt.outcome = "refused" if causes[0].status == "failed" else "invalid"
    else:
        products = (Atom("product", Id(name), state.value) for name, state in states.items() if "." not in name)
        attempt.results = sorted(map(str, products))


def _outcome(error: EngineError, record: DeskRecord) -> str:
    """An error that no item is to blame for, such as a missing model, stops the run."""
    cause = error.__cause__
    if isinstance(error, LedgerError) or (isinstance(error, ExternalError) and error.request is None):
        raise error
    if isinstance(cause, LedgerError):
        raise cause
    if isinstance(cause, CallWithheld):
        return cause.status
    if isinstance(error, ExternalError):
        return "failed" if record.is_costly(error.request.name) else "invalid"
    return "refused" if isinstance(error, ConstraintError) else "invalid"


def _reason(error: EngineError) -> str:
    if isinstance(error.__cause__, CallWithheld):
        error = error.__cause__
    place = f"{error.location}: " if error.location else ""
    text = place + error.message + (f" ({error.hint})" if error.hint else "")
    return text.encode(errors="replace").decode().replace("\0", " ")


def attempt_item(job: Job, limits: Limits, replay: bool, seat: Seat, task: Task) -> Attempt:
    return seat.keep(task.role, lambda: _Bench(seat, job, task.role, limits, replay)).attempt(task)
