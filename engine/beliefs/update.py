"""Bring the strata up to date, lowest first: each by following the change, or in bulk where that would cost more."""

from __future__ import annotations

import heapq
import time
from collections.abc import Collection, Iterable, Mapping

from engine.beliefs.answers import Oracle, request_of
from engine.beliefs.bulk import Outgrown, Pass
from engine.beliefs.clauses import HostClause
from engine.beliefs.incremental import Maintainer, Revision, refuse_huge_terms
from engine.beliefs.sizes import Fit
from engine.beliefs.strata import Strata, Stratum
from engine.errors import Diagnostic, InputError
from engine.externals import builtins
from engine.externals.calls import Request
from engine.language import syntax as s
from engine.solver.client import Budget, Solver
from engine.terms.arithmetic import describe
from engine.terms.columns import arguments
from engine.view.evaluation import NoValue
from engine.view.steps import Meter
from engine.view.table import Earlier, Readable
from engine.view.view import Changed, View

COSTS = "costs"
"""The note that has, for each predicate, its share of the microseconds that the last pass over it took."""

_FREE_STEPS = 30_000
"""Following a change is never given up before this many steps, since no pass is quicker than they are."""
_SHARE = 0.3
"""Following a change is given up once it has taken this share of what a pass would."""
_SECONDS_A_STEP = 3e-6
"""At most. What a step takes beyond it is the building of an index, which later changes will not have to repeat."""
_SECONDS_AN_ATOM = 4e-6
"""To hand an atom to clingo."""
_STEPS_A_SEED = 5
_LARGE_INPUT = 20_000


class _TooCostly(Exception):
    pass


class _Before(dict[str, Readable]):
    """The tables as they were when the update began."""

    def __init__(self, view: View, changed: Mapping[str, Changed]) -> None:
        self._view, self._changed = view, changed

    def __missing__(self, signature: str) -> Readable:
        table = self._view.beliefs[signature]
        if signature not in self._changed:
            return table
        earlier = self[signature] = Earlier(table, signature, *self._changed[signature])
        return earlier


class Update:
    """After `run`, `changed` has all that came and went. An error leaves the view for its owner to undo."""

    def __init__(
        self,
        strata: Strata,
        maintainers: dict[str, Maintainer],
        view: View,
        solver: Solver,
        budget: Budget,
        oracle: Oracle,
        failures: Mapping[str, s.External],
    ) -> None:
        self._strata, self._maintainers, self._view = strata, maintainers, view
        self._solver, self._budget, self._oracle, self._failures = solver, budget, oracle, failures
        self.changed: dict[str, Changed] = {}
        self.told: dict[str, Changed] = {}
        """The told atoms that came and went, of predicates that rules derive too."""
        self.warnings: list[Diagnostic] = []
        self.busy: list[Stratum] = []
        """The strata that are being derived."""
        self.eager = False
        """Whether to try the matcher on every new stratum, as for a query."""
        self.skipped: Collection[Stratum] = ()
        """Those whose beliefs stay as they are, although a helper that they read is derived anew."""
        self.due: list[Stratum] = []
        self._seen: set[Stratum] = set()
        self._new: set[Stratum] = set()
        """Those that cannot build on their stored atoms."""
        self._in_bulk: set[Stratum] = set()
        self._unbounded: set[Stratum] = set()
        self._asking: list[tuple[Stratum, Revision]] = []
        self._hosted: list[HostClause] = []
        self._before = _Before(view, self.changed)
        self._pass: Pass | None = None
        self._faults: list[NoValue] = []
        self._meter = Meter(self._check)
        self._steps, self._seconds, self._clock = 0, 0.0, 0.0
        self._allowance: float | None = None
        self._may_give_way = False

    def schedule(self, strata: Iterable[Stratum], new: bool = False) -> None:
        for stratum in strata:
            self._new.update([stratum] * new)
            if stratum not in self._seen and stratum not in self.skipped:
                self._seen.add(stratum)
                heapq.heappush(self.due, stratum)

    def note(self, signature: str, changed: Changed) -> None:
        if changed.added or changed.removed:
            self.changed[signature] = changed
            if changed.added and (external := self._failures.get(signature)):
                builtins.call(Request(external.name, tuple(arguments(min(changed.added)))), external.at)
            self.schedule(self._strata.readers.get(signature, ()))

    def run(self) -> None:
        try:
            while self.due or self._asking:
                if self._asking and (not self.due or self.due[0].depth > self._asking[0][0].depth):
                    self._ask()
                elif not self._follow(self.due[0]):
                    self._derive_in_bulk()
        finally:
            if self._pass:
                self._pass.close()
            for clause in self._hosted:
                clause.finish()
        self._report_faults()

    def _report_faults(self) -> None:
        notes: dict[object, Diagnostic] = {}
        for fault in self._faults:
            assert fault.cause
            severity, message, hint = describe(fault.cause)
            if severity == "error":
                raise InputError(message, fault.at, hint)
            notes.setdefault(fault.at and fault.at[1:], Diagnostic(message, fault.at, hint, severity="warning"))
        self.warnings += notes.values()
        self._faults.clear()

    # Following a change

    def _follow(self, stratum: Stratum) -> bool:
        """False if the stratum is left to a pass."""
        new, mark, faults = stratum in self._new, len(self._view.journal), len(self._faults)
        if stratum.groundable and (stratum in self._in_bulk or (new and not self._is_worth_trying(stratum))):
            return False
        if stratum.fingerprint not in self._maintainers:
            self._maintainers[stratum.fingerprint] = Maintainer(stratum)
        maintainer = self._maintainers[stratum.fingerprint]
        self._hosted += maintainer.hosted
        for asker in maintainer.askers:
            asker.oracle = self._oracle
        revision = Revision(maintainer, self._view, self._meter, self._faults)
        self.busy, self._may_give_way = [stratum], stratum.groundable
        try:
            if new:
                revision.from_nothing()
            else:
                self._foresee(stratum)
                revision.follow(self.changed, self.told, self._before)
        except _TooCostly:
            self._view.undo(mark)
            del self._faults[faults:]
            self._in_bulk |= self._strata.above(self.due)
            return False
        heapq.heappop(self.due)
        self._conclude(stratum, revision)
        return True

    def _is_worth_trying(self, stratum: Stratum) -> bool:
        """A new rule may use little of a large table, and an endless one is found out sooner by the matcher."""
        inputs = [name for name in stratum.reads if not (self._pass and self._pass.holds(name))]
        size = sum(len(self._view.beliefs[name]) for name in inputs if name not in self.changed)
        return self.eager or size > _LARGE_INPUT or stratum.builds_terms

    def _conclude(self, stratum: Stratum, revision: Revision) -> None:
        if stratum.sites and revision.waiting():
            self._asking.append((stratum, revision))
            return
        for signature, changed in revision.result():
            self.note(signature, changed)

    def _ask(self) -> None:
        """Calls come last, when all that could still withdraw a request or refuse the change has been heard."""
        self._report_faults()
        asking, self._asking, self._may_give_way = self._asking, [], False
        waiting = [(asker.site, atom) for _, revision in asking for asker, atom in revision.waiting()]
        with self._budget.paused():
            self._oracle.obtain([(request_of(site, atom), site.label, site.at) for site, atom in waiting])
        for stratum, revision in asking:
            self.busy = [stratum]
            revision.resume()
            self._conclude(stratum, revision)

    def _foresee(self, stratum: Stratum) -> None:
        """Give way at once if merely looking at each changed atom would cost too much."""
        changes = [self.changed[name] for name in stratum.reads if name in self.changed]
        changes += [self.told[name] for name in stratum.heads if name in self.told]
        steps = _STEPS_A_SEED * sum([len(added) + len(removed) for added, removed in changes])
        if steps > _FREE_STEPS and stratum.groundable and steps * _SECONDS_A_STEP > self._allowed():
            raise _TooCostly

    def _check(self, steps: int) -> None:
        self._budget.watch(steps // 10)
        now = time.thread_time()
        self._seconds += min(now - self._clock, steps * _SECONDS_A_STEP)
        self._steps, self._clock = self._steps + steps, now
        if self._may_give_way and self._steps > _FREE_STEPS:
            ahead = steps * _SECONDS_A_STEP / 3 if steps > _FREE_STEPS else 0
            if self._seconds + ahead > self._allowed():
                raise _TooCostly

    def _allowed(self) -> float:
        if self._allowance is None:
            strata, costs, tables = self._strata.above(self._seen), self._view.notes[COSTS], self._view.beliefs
            heads = {head for stratum in strata for head in stratum.heads}
            inputs = {name for stratum in strata for name in stratum.reads} - heads
            stored = sum(len(tables[name]) - len(self.changed.get(name, ((),))[0]) for name in inputs)
            seconds = sum(costs.get(head, 0) for head in heads) / 1e6
            self._allowance = _SHARE * max(seconds, _SECONDS_AN_ATOM * stored)
        return self._allowance

    # Bulk passes

    def _derive_in_bulk(self) -> None:
        self._solver.start()
        self._pass = self._pass or Pass(self._view, self._solver, self._budget, self.warnings)
        started, stage = time.monotonic(), self._gather(self._pass)
        self.busy = [stratum for stratum, _ in stage]
        try:
            changed = self._pass.run(stage)
        except Outgrown as error:
            self._unbounded.add(error.stratum)
            spent, self._pass = self._pass, None
            spent.close()
            return
        self._seen.update(self.busy)
        self.due = sorted(set(self.due).difference(self.busy))
        self._note_costs(changed, time.monotonic() - started)
        for stratum in self.busy:
            for head in stratum.heads if stratum.builds_terms else ():
                refuse_huge_terms(changed[head].added)
        for signature, each in changed.items():
            self.note(signature, each)

    def _gather(self, bulk: Pass) -> list[tuple[Stratum, Fit]]:
        """The first stratum that is due, and each that is meant for a pass and need not wait for anything else."""
        first, due, stage = self.due[0], set(self.due), list[tuple[Stratum, Fit]]()
        staged: set[str] = set()
        held_up = {head for stratum, _ in self._asking for head in stratum.heads}
        for stratum in self._strata.ordered[first.number :]:
            if not held_up.isdisjoint(stratum.reads):
                held_up.update(stratum.heads)
            elif stratum in due or not staged.isdisjoint(stratum.reads):
                meant = stratum in self._in_bulk or (stratum in self._new and not stratum.builds_terms)
                wanted = stratum.groundable and (meant or stratum is first)
                if fit := wanted and bulk.sizes.fit(stratum, hopeful=stratum not in self._unbounded):
                    stage.append((stratum, fit))
                    staged.update(() if fit.folded else stratum.heads)
                if not fit or fit.folded:
                    held_up.update(stratum.heads)
        return stage

    def _note_costs(self, heads: Collection[str], seconds: float) -> None:
        sizes = {head: len(self._view.beliefs[head]) + 1 for head in heads}
        total = sum(sizes.values())
        if seconds > _FREE_STEPS * _SECONDS_A_STEP:
            self._view.update(
                self._view.notes, COSTS, {head: int(seconds * 1e6 * n / total) for head, n in sizes.items()}
            )
