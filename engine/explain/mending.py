"""Find the smallest changes to open relations, with clasp or by trial, and try each before it is offered."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from engine.beliefs.answers import rows_of_call
from engine.errors import ConstraintError, Diagnostic, ExternalError, InputError, LimitError
from engine.explain.candidates import Candidates
from engine.explain.explanation import Repair, Repairs
from engine.externals.caller import Caller
from engine.externals.calls import Request, UnwrittenRecord
from engine.history.branch import Branch, Plan
from engine.history.draft import Draft
from engine.history.oracle import StateOracle
from engine.history.sections import fact_sections
from engine.history.workspace import Move
from engine.language import syntax as s
from engine.language.closed import Compiled, compile_closed, write_facts
from engine.language.program import Program
from engine.solver import runs
from engine.solver.client import Budget
from engine.terms.numbers import Number, magnitude_of
from engine.terms.values import RESERVED, read_atom, signature_of, sorted_atoms
from engine.view.evaluation import compound, number, parts

_CHANGE = f"{RESERVED}change"
_TAKEN = f"{RESERVED}taken"
_MOST_FAILURES = 30
"""How many proposals may fail their trial before the search gives up."""
_CALL_DEPTH = 5
"""How many externals may feed each other."""
_SINGLES_SHARE, _CLASP_SHARE, _RETRACTIONS_SHARE = 0.25, 0.1, 0.1
"""The parts of the time limit for the three stages of a search through a total."""

_Distance = tuple[int, Number]
"""How many cells differ, and by how much their numbers do."""
_NEAREST: _Distance = (1, 0)


def repairs(branch: Branch, goal: str | None, plan: Plan, limit: int) -> Repairs:
    """Fewest changes first. If none is needed, that is the one repair."""
    if isinstance(limit, bool) or not isinstance(limit, int) or limit < 1:
        raise InputError(f"`limit` must be a whole number above zero, not {limit!r}")
    if not any(relation.open for relation in branch.workspace.program.relations.values()):
        hint = "mark what a repair may change: `#relation age(person: id, years: int) key(person) open.`"
        raise InputError("no relation is open, so there is nothing that a repair could change", hint=hint)
    if _works(branch, goal, plan, [], []):
        return Repairs([Repair([], [])])
    return _Search(branch, goal, plan, limit).run()


class _Search:
    def __init__(self, branch: Branch, goal: str | None, plan: Plan, limit: int) -> None:
        self._branch, self._goal, self._plan, self._limit = branch, goal, plan, limit
        self._problem, self._found = _Problem(branch, goal, plan), Repairs()

    def run(self) -> Repairs:
        workspace = self._branch.workspace
        if not _names_a_total(workspace.program):
            self._ask_clasp(workspace.budget(len(workspace.sources)))
            return self._found
        # `S = #sum{...}` grounds once for each sum that the options could make, while a trial computes only one.
        limits = workspace.limits
        self._scan(self._problem.singles(), limits.seconds * _SINGLES_SHARE)
        if not self._ask_clasp(Budget(dataclasses.replace(limits, seconds=limits.seconds * _CLASP_SHARE))):
            self._scan(self._problem.retractions(), limits.seconds * _RETRACTIONS_SHARE)
            self._found.sort(key=lambda repair: len(repair.tell) + len(repair.retract))
        return self._found

    def _ask_clasp(self, budget: Budget) -> bool:
        """False if the search was cut short."""
        failures = 0
        try:
            while len(self._found) < self._limit and (changes := self._problem.propose(budget)) is not None:
                if not self._offer(changes) and (failures := failures + 1) == _MOST_FAILURES:
                    self._warn(f"stopped after {failures} failed trials", None)
                    return False
        except LimitError as error:
            self._warn(error.message, error.hint)
            return False
        return True

    def _warn(self, reason: str, hint: str | None) -> None:
        message = f"there may be other or smaller repairs: the search was cut short ({reason})"
        self._found.warnings.append(Diagnostic(message, None, hint, severity="warning"))

    def _scan(self, proposals: Iterable[list[int]], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        # A scan claims no completeness, so a limit only ends it: it is clasp's search that is reported.
        with contextlib.suppress(LimitError):
            for changes in proposals:
                if len(self._found) == self._limit or time.monotonic() > deadline:
                    return
                if not self._problem.is_alike(changes) and self._promises(changes):
                    self._offer(changes)

    def _promises(self, changes: list[int]) -> bool:
        """A trial on recorded answers alone, since a scan makes far too many to ask a model in each."""
        workspace, caller = self._branch.workspace, _replaying(self._branch.caller)
        move = Move(caller, effects="refused")
        try:
            draft = Draft(workspace, caller, 0, self._branch.store.base, move)
            _repaired(self._plan, *self._problem.split(changes))(draft)
            step = workspace.advance(draft.finish(), move)
        except (ConstraintError, InputError, ExternalError):
            return False
        try:
            return self._goal is None or workspace.beliefs.holds(self._goal)
        finally:
            workspace.revert(step)

    def _offer(self, changes: list[int]) -> bool:
        tell, retract = self._problem.split(changes)
        try:
            works = bool(changes) and _works(self._branch, self._goal, self._plan, tell, retract)
        except (InputError, ExternalError):  # These values break a type, an operation or a call.
            works = False
        if works:
            self._found.append(Repair(sorted_atoms(tell), sorted_atoms(retract)))
            self._problem.forbid_alike(changes)
        else:
            self._problem.forbid_exactly(changes)
        return works


def _names_a_total(program: Program) -> bool:
    """Whether some rule binds a variable to a sum over what a repair may change."""
    links = [(_signatures(*rule.body), _signatures(rule.head)) for rule in program.rules]
    links += [({site.request}, {site.answer}) for site in program.sites]
    moving = {name for name, relation in program.relations.items() if relation.open}
    while reached := {name for reads, writes in links if reads & moving for name in writes} - moving:
        moving |= reached
    return any(
        "sum" in total.function
        and any(guard.op == "=" and s.variables(guard.term) for guard in total.guards)
        and _signatures(total) & moving
        for total in s.find(s.Aggregate, *program.rules)
    )


def _signatures(*nodes: s.Node | None) -> set[str]:
    return {atom.signature for atom in s.find(s.Pred, *nodes)}


def _replaying(caller: Caller) -> Caller:
    return Caller(caller.registry, UnwrittenRecord(caller.record), caller.models, caller.limits, True)


def _repaired(plan: Plan, tell: list[str], retract: list[str]) -> Plan:
    def repaired(draft: Draft) -> None:
        draft.move.blame = None  # Nobody reads why a trial is refused.
        plan(draft)
        draft.retract(retract)
        draft.tell(tell, "told")

    return repaired


def _works(branch: Branch, goal: str | None, plan: Plan, tell: list[str], retract: list[str]) -> bool:
    try:
        change = branch.preview(_repaired(plan, tell, retract))
    except ConstraintError:
        return False
    if goal is None:
        return True
    atom = read_atom(goal)
    return atom not in change.removed if branch.workspace.beliefs.holds(goal) else atom in change.added


class _Problem:
    """The whole program, in which `change(N)` tells the N-th option or, if it is told already, retracts it."""

    def __init__(self, branch: Branch, goal: str | None, plan: Plan) -> None:
        self._branch, self._workspace = branch, (workspace := branch.workspace)
        program, self._keys = workspace.program, workspace.beliefs.keys
        draft = Draft(workspace, branch.caller, 0, branch.store.base, Move())
        plan(draft)
        edits = {atom: by for _, section in fact_sections(draft.finish()) for atom, by in section.items()}
        self._told = {atom for atom in workspace.sources if atom not in edits}
        asked = [atom for atom, by in edits.items() if by is not None]
        self._told.update(asked)

        # A repair must not undo the change that it is to let pass.
        settled = {self._keys.key(atom) for atom in asked} - {None}
        relations = {name: relation for name, relation in program.relations.items() if relation.open}
        candidates = Candidates(workspace, [goal, *asked] if goal else asked)
        options = sorted(atom for atom in self._told if signature_of(atom) in relations)
        options += [atom for relation in relations.values() for atom in candidates.facts(relation)]
        self._options = [a for a in dict.fromkeys(options) if a not in edits and self._keys.key(a) not in settled]

        self._rules = [rule for rule in [*program.rules, *program.key_constraints] if _decides_truth(rule)]
        self._facts = sorted(self._told.difference(self._options))
        self._lines = self._choices()
        self._goal = goal
        self._compiled: Compiled | None = None
        self._forbidden: list[str] = []
        self._offered: list[set[tuple[str, ...]]] = []
        self._outlines = [self._outline(atom) for atom in self._options]

    def _choices(self) -> list[str]:
        lines, keys = [], dict[str, int]()
        for n, atom in enumerate(self._options):
            key = self._keys.key(atom)
            taken = f"{_TAKEN}({keys.setdefault(key, len(keys))}," if key else None
            lines.append(f"{{ {_CHANGE}({n}) }}")
            if atom in self._told:
                lines.append(f"{atom} :- not {_CHANGE}({n})" + (f", not {taken}_)" if taken else ""))
            else:
                lines += [f"{head} :- {_CHANGE}({n})" for head in (atom, taken and f"{taken}{n})") if head]
        return lines + [f":- 2 {{ {_TAKEN}({key},N) }}" for key in keys.values()]

    def _distances(self) -> dict[int, _Distance]:
        holders = {self._keys.key(atom): atom for atom in self._options if atom in self._told}
        return {
            n: _distance(atom, old)
            for n, atom in enumerate(self._options)
            if (key := self._keys.key(atom)) and (old := holders.get(key))
        }

    def singles(self) -> list[list[int]]:
        """Each option alone, in the order of clasp's costs."""
        distances = self._distances()
        return [[n] for n in sorted(range(len(self._options)), key=lambda n: distances.get(n, _NEAREST))]

    def retractions(self) -> Iterator[list[int]]:
        """Two told facts or more, fewest first."""
        told = [n for n, atom in enumerate(self._options) if atom in self._told]
        for size in range(2, len(told) + 1):
            yield from map(list, itertools.combinations(told, size))

    def _write_costs(self) -> str:
        """Fewest changes; then, where a fact supersedes another, the nearest; then the earliest options."""
        distances = self._distances()
        ranks = {distance: rank for rank, distance in enumerate(sorted({_NEAREST, *distances.values()}))}
        costs = [f":~ {_CHANGE}({n}). [{ranks[far]}@0,{n}]\n" for n, far in distances.items() if ranks[far]]
        return f":~ {_CHANGE}(N). [1@1,N]\n:~ {_CHANGE}(N). [N@-1,N]\n{''.join(costs)}"

    def _compile(self, shown: Iterable[str], rules: Sequence[s.Rule] | None = None) -> Compiled:
        program = self._workspace.program
        # The options count among the facts when the compiler decides which arithmetic must be exact.
        possible = [*self._facts, *self._options]
        compiled = compile_closed(self._rules if rules is None else rules, possible, program.theories)
        shows = "".join(f"#show {signature}.\n" for signature in shown)
        text = compiled.text.removesuffix(write_facts(possible)) + write_facts([*self._facts, *self._lines]) + shows
        return compiled._replace(text=text)

    def _solve(self, compiled: Compiled, mode: runs.Mode, budget: Budget) -> list[list[str]]:
        models = 0 if mode == "brave" else 1
        outcome = runs.solve(self._workspace.solver, compiled, budget, models=models, mode=mode)
        if not outcome.finished:
            raise budget.exceeded("time")
        return outcome.models

    def _gather_answers(self, budget: Budget) -> None:
        """Answer the requests that some options would make: from the record, or by a built-in function."""
        sites = {site.request: site for site in self._workspace.program.sites}
        oracle, seen = StateOracle(self._workspace.state, _replaying(self._branch.caller), {}), set[str]()
        rules = [rule for rule in self._workspace.program.split.stratified if rule.head]
        for _ in range(_CALL_DEPTH if sites else 0):
            possible = self._solve(self._compile(sites, rules), "brave", budget)
            if not (fresh := sorted({atom for model in possible for atom in model} - seen)):
                return
            seen.update(fresh)
            for atom in fresh:
                site, (key, *inputs) = sites[signature_of(atom)], parts(atom)[1]
                with contextlib.suppress(ExternalError, InputError):
                    oracle.obtain([asked := (Request(site.name, tuple(inputs)), site.label, site.at)])
                    call = oracle.find(*asked)
                    rows = rows_of_call(call, site.outputs) if call else ()
                    self._facts += [compound(site.answer.partition("/")[0], [key, *row]) for row in rows]

    def propose(self, budget: Budget) -> list[int] | None:
        if self._compiled is None:
            self._gather_answers(budget)
            self._lines += [f":- not {self._goal}"] * bool(self._goal)
            compiled = self._compile([f"{_CHANGE}/1"])
            self._compiled = compiled._replace(text=compiled.text + self._write_costs())
        text = self._compiled.text + "".join(self._forbidden)
        models = self._solve(self._compiled._replace(text=text), "auto", budget)
        return sorted(int(parts(atom)[1][0]) for atom in models[0]) if models else None

    def split(self, changes: list[int]) -> tuple[list[str], list[str]]:
        atoms = [self._options[n] for n in changes]
        return [atom for atom in atoms if atom not in self._told], [atom for atom in atoms if atom in self._told]

    def _forbid(self, conditions: Iterable[str]) -> None:
        self._forbidden.append(f":- {', '.join(conditions)}.\n")

    def forbid_exactly(self, changes: list[int]) -> None:
        self._forbid([*(f"{_CHANGE}({n})" for n in changes), f"{{ {_CHANGE}(N) }} {len(changes)}"])

    def forbid_alike(self, changes: list[int]) -> None:
        """Rule out what adds to a repair, or differs from it only in the amounts."""
        alike = defaultdict(list)
        for n, outline in enumerate(self._outlines):
            alike[outline].append(f"{_CHANGE}({n})")
        self._forbid(f"1 {{ {'; '.join(alike[self._outlines[n]])} }}" for n in changes)
        self._offered.append({self._outlines[n] for n in changes})

    def is_alike(self, changes: list[int]) -> bool:
        """Whether `forbid_alike` has ruled the changes out."""
        outlines = {self._outlines[n] for n in changes}
        return any(offered <= outlines for offered in self._offered)

    def _outline(self, atom: str) -> tuple[str, ...]:
        relation = self._workspace.program.relations[signature_of(atom)]
        if atom in self._told or relation.key is None:
            return (atom,)
        columns = zip(relation.columns, parts(atom)[1], strict=True)
        texts = [
            text if place in relation.key or column.type.name not in ("int", "number") else ""
            for place, (column, text) in enumerate(columns)
        ]
        return relation.name, *texts


def _distance(atom: str, other: str) -> _Distance:
    pairs = [(one, two) for one, two in zip(parts(atom)[1], parts(other)[1], strict=True) if one != two]
    return max(len(pairs), 1), sum(magnitude_of((number(one) or 0) - (number(two) or 0)) for one, two in pairs)


def _decides_truth(rule: s.Rule) -> bool:
    return not isinstance(rule.head, s.Action) or rule.head.kind in ("#external", "#edge")
