"""Bring the strata up to date, lowest first: each by following the change, or in bulk where that would cost more."""

from __future__ import annotations

import heapq
import time
from collections.abc import Collection, Iterable, Mapping

from engine.beliefs.allowance import Allowance, TooCostly
from engine.beliefs.answers import Oracle, request_of
from engine.beliefs.bulk import Outgrown, Pass
from engine.beliefs.clauses import HostClause
from engine.beliefs.incremental import Maintainer, Revision, refuse_huge_terms
from engine.beliefs.sizes import Fit, Sizes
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

_SHARE = 0.25
"""Following a change is given up once it has taken this share of what a pass would."""
_SECONDS_AN_ATOM, _SECONDS_A_WIDE_ATOM = 4e-6, 40e-6
"""To hand an atom to clingo."""
_SECONDS_TO_START = 0.05
"""What a worker that is not running costs, at least."""
_SMALL_INPUT, _LARGE_INPUT = 500, 20_000
_STEPS_A_SEED = 5
_LEAST_COST = 0.01
"""A pass that took fewer seconds is not worth a note."""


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
        self._wide: set[Stratum] = set()
        """Those that compute with numbers which clingo cannot hold."""
        self._unbounded: set[Stratum] = set()
        self._asking: list[tuple[Stratum, Revision]] = []
        self._whole: list[Stratum] = []
        self._hosted: list[HostClause] = []
        self._before = _Before(view, self.changed)
        self._pass: Pass | None = None
        self._sizes = Sizes(view.beliefs, view.told)
        self._faults: list[NoValue] = []
        self._meter = Meter(self._check, self._foresee)
        self._shared = Allowance(self._share_of_a_pass)
        self._allowance: Allowance | None = None
        """For the stratum under way. None if there is nothing that it could give way to."""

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
            del self._meter, self._shared  # They refer back, and would leave the tables to the collector.
            for clause in self._hosted:
                clause.finish()
            for table in (self._view.beliefs[name] for stratum in self._whole for name in stratum.reads):
                table.watchers.pop((), None)  # All its rows, which only a whole stratum needs.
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
        """Update a stratum with the matcher. False if it is left to clingo."""
        new, mark, faults = stratum in self._new, len(self._view.journal), len(self._faults)
        groundable, given_up = self._is_groundable(stratum), stratum in self._in_bulk and not stratum.sites
        if groundable and (given_up or (new and not self._trial(stratum))):
            return False
        revision, self.busy = Revision(self._maintainer(stratum), self._view, self._meter, self._faults), [stratum]
        try:
            if new or given_up:
                started, self._allowance = (
                    time.thread_time(),
                    Allowance(lambda: self._trial(stratum)) if groundable else None,
                )
                self._whole.append(stratum)
                revision.from_nothing()
                self._note_costs(stratum.heads, time.thread_time() - started)
            else:
                self._allowance = None if stratum.sites else self._shared
                changes = [self.changed[name] for name in stratum.reads if name in self.changed]
                changes += [self.told[name] for name in stratum.heads if name in self.told]
                self._foresee(_STEPS_A_SEED * sum([len(one) + len(other) for one, other in changes]))
                revision.follow(self.changed, self.told, self._before)
        except TooCostly:
            self._view.undo(mark)
            del self._faults[faults:]
            self._in_bulk |= {stratum} if new else self._strata.above(self.due)
            return not groundable
        heapq.heappop(self.due)
        self._conclude(stratum, revision)
        return True

    def _maintainer(self, stratum: Stratum) -> Maintainer:
        if not (maintainer := self._maintainers.get(stratum.fingerprint)):
            maintainer = self._maintainers[stratum.fingerprint] = Maintainer(stratum)
        self._hosted += maintainer.hosted
        for asker in maintainer.askers:
            asker.oracle = self._oracle
        return maintainer

    def _is_groundable(self, stratum: Stratum) -> bool:
        return stratum.groundable and stratum not in self._wide

    def _trial(self, stratum: Stratum, pending: Collection[str] = ()) -> float:
        """The seconds for which the matcher may try a new stratum, instead of handing what it reads to clingo.

        A new rule may use little of a large table, a worker is slow to start, clingo takes each wide number by a
        call, and an endless rule is found out sooner here.
        """
        seconds = 0.0 if self._solver.running or pending else _SECONDS_TO_START
        for name in stratum.reads:
            if (size := len(self._view.beliefs[name])) > _SMALL_INPUT and name not in pending:
                if self._pass and self._pass.holds(name):
                    continue
                if self._sizes.is_wide(name):
                    seconds += size * _SECONDS_A_WIDE_ATOM
                elif size > _LARGE_INPUT and name not in self.changed:
                    seconds += size * _SECONDS_AN_ATOM * _SHARE
        return seconds or (self.eager or stratum.builds_terms) * _SECONDS_AN_ATOM

    def _conclude(self, stratum: Stratum, revision: Revision) -> None:
        if stratum.sites and revision.waiting():
            self._asking.append((stratum, revision))
            return
        for signature, changed in revision.result():
            self.note(signature, changed)

    def _ask(self) -> None:
        """Calls come last, when all that could still withdraw a request or refuse the change has been heard."""
        self._report_faults()
        asking, self._asking, self._allowance = self._asking, [], None
        waiting = [(asker.site, atom) for _, revision in asking for asker, atom in revision.waiting()]
        with self._budget.paused():
            self._oracle.obtain([(request_of(site, atom), site.label, site.at) for site, atom in waiting])
        for stratum, revision in asking:
            self.busy = [stratum]
            revision.resume()
            self._conclude(stratum, revision)

    def _foresee(self, steps: int) -> None:
        if self._allowance:
            self._allowance.foresee(steps)

    def _check(self, steps: int) -> None:
        self._budget.watch(steps // 10)
        if self._allowance:
            self._allowance.spend(steps)

    def _share_of_a_pass(self) -> float:
        strata, costs, tables = self._strata.above(self._seen), self._view.notes[COSTS], self._view.beliefs
        heads = {head for stratum in strata for head in stratum.heads}
        inputs = {name for stratum in strata for name in stratum.reads} - heads
        stored = sum(len(tables[name]) - len(self.changed.get(name, ((),))[0]) for name in inputs)
        return _SHARE * max(sum(costs.get(head, 0) for head in heads) / 1e6, _SECONDS_AN_ATOM * stored)

    # Bulk passes

    def _derive_in_bulk(self) -> None:
        self._solver.start()
        started, stage = time.thread_time(), self._gather()
        self._sizes.next_stage()
        if not stage:
            return
        self._pass = self._pass or Pass(self._view, self._solver, self._budget, self.warnings)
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
        self._note_costs(changed, time.thread_time() - started + self._pass.seconds)
        for stratum in self.busy:
            for head in stratum.heads if stratum.builds_terms else ():
                refuse_huge_terms(changed[head].added)
        for signature, each in changed.items():
            self.note(signature, each)

    def _gather(self) -> list[tuple[Stratum, Fit]]:
        """The first stratum that is due, and each that is meant for a pass and need not wait for anything else."""
        first, due, stage = self.due[0], set(self.due), list[tuple[Stratum, Fit]]()
        staged: set[str] = set()
        held_up = {head for stratum, _ in self._asking for head in stratum.heads}
        for stratum in self._strata.ordered[first.number :]:
            if stratum in self.skipped:
                continue
            if not held_up.isdisjoint(stratum.reads):
                held_up.update(stratum.heads)
            elif stratum in due or not staged.isdisjoint(stratum.reads):
                meant = stratum in self._in_bulk or (stratum in self._new and not self._trial(stratum, staged))
                wanted = self._is_groundable(stratum) and (meant or stratum is first)
                fit = self._sizes.fit(stratum, hopeful=stratum not in self._unbounded) if wanted else None
                if fit and not fit.narrow:
                    self._wide.add(stratum)
                elif fit:
                    stage.append((stratum, fit))
                (staged if fit and fit.narrow and not fit.folded else held_up).update(stratum.heads)
        return stage

    def _note_costs(self, heads: Collection[str], seconds: float) -> None:
        sizes = {head: len(self._view.beliefs[head]) + 1 for head in heads}
        total = sum(sizes.values())
        if seconds > _LEAST_COST and total > _SMALL_INPUT:
            self._view.update(
                self._view.notes, COSTS, {head: int(seconds * 1e6 * n / total) for head, n in sizes.items()}
            )
