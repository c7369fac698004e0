"""Judge a proposal by the graph's own rules: types, keys, constraints, `ensure` steps, derivations and a goal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from engine import Atom, Change, ConstraintError, EngineError, Explanation, Graph, InputError
from engine.errors import Location
from engine.graph.texts import bound_of
from engine.reasoning.agent.thinking.verdicts import Failure, Option
from engine.terms.numbers import Number
from engine.terms.values import Value, read_atom, read_value, write_prose, write_value

_MOST_FAILURES = 10


def signature(atom: Atom) -> str:
    return f"{atom.name}/{len(atom.args)}"


def as_atom(term: Value) -> Atom:
    return read_atom(write_value(term))


class Trial(NamedTuple):
    failures: list[Failure]
    told: Sequence[Atom] = ()
    """The facts to write. A conclusion is not among them, so that it can still fall."""
    superseded: Sequence[Atom] = ()
    wanted: Atom | None = None
    """The atom that a repair would have to bring about."""


class Gate:
    """Valid for one revision."""

    def __init__(self, graph: Graph, goal: str | Atom | None, ignore: Iterable[str]) -> None:
        self.graph = graph
        self.relations = graph.relations
        opened = {name for name, relation in self.relations.items() if relation.open}
        self._derivable = {name: way for name, way in graph.derivable.items() if name not in opened}
        self._ignored = {ignore} if isinstance(ignore, str) else set(ignore)
        goals = [] if goal is None else graph.parse(goal)
        if len(goals) > 1:
            raise InputError("a goal is one atom", hint="write a rule that derives one atom from all that you want")
        self.goal = next(iter(goals), None)
        self._standing: dict[Atom, list[Atom]] = defaultdict(list)
        for row in graph.query("unmet(Concept, Reason)"):
            self._standing[as_atom(row["Concept"])].append(Atom("unmet", row["Concept"], row["Reason"]))

    def is_conclusion(self, atom: Atom) -> bool:
        return self._derivable.get(signature(atom)) == "rule"

    def judge(self, proposal: Option) -> Trial:
        facts, retract = proposal.facts, proposal.retract
        told = [fact for fact in facts if signature(fact) not in self._derivable]
        try:
            if choices := [fact for fact in facts if self._derivable.get(signature(fact)) == "choice"]:
                with self.graph.supposing(told, retract):
                    told += filter(self._may_choose, choices)
            with self.graph.supposing(told, retract) as change:
                wanted = [*facts, self.goal] if self.goal else facts
                missing = [atom for atom in dict.fromkeys(wanted) if not self.graph.holds(atom)]
                failures = [self._missing(atom, atom in facts) for atom in missing[:_MOST_FAILURES]]
                unmet = {atom: self.graph.why(atom) for atom in self._unmet(change, told)}
        except (ConstraintError, InputError) as error:
            return Trial([_refusal(error)], told, wanted=self.goal)
        blamed = [atom for atom, proof in unmet.items() if not self._is_progress(atom, proof)][:_MOST_FAILURES]
        failures = [_ensure(atom, unmet[atom]) for atom in blamed] + failures
        heads = [head for atom in blamed if signature(head := as_atom(atom.args[0])) in self._derivable]
        superseded = [atom for atom in change.retracted if atom not in retract]
        return Trial(failures, told, superseded, next(iter([*missing, *heads]), None))

    def _may_choose(self, atom: Atom) -> bool:
        step = self.graph.why(atom)
        return step.kind == "chosen" or any(rule.details.get("permitted") for rule in step.children)

    def _missing(self, atom: Atom, proposed: bool) -> Failure:
        tree = step = self.graph.why_not(atom)
        path = [tree]
        while below := [c for c in step.children if c.kind in ("rule", "missing", "failed") and c not in path]:
            path.append(step := below[0])
        at = next((each.location for each in reversed(path) if each.location), None)
        reason = step.note if step is tree else f"{step.note}, so {atom} does not follow"
        return Failure("underived" if proposed else "goal", step.text, reason, at and _place(at), tree)

    def _unmet(self, change: Change, told: Sequence[Atom]) -> list[Atom]:
        """The failed `ensure`s that the proposal causes, and those of before in which it takes part."""
        touched = [*change.added, *(self.graph.dependants(told) if self._standing else ())]
        unmet = (atom for atom in dict.fromkeys(touched) if signature(atom) == "unmet/2")
        return [atom for atom in unmet if as_atom(atom.args[0]).name not in self._ignored]

    def _is_progress(self, unmet: Atom, proof: Explanation) -> bool:
        """Whether a total that missed its bound now misses it by less, as with the first of two people for a shift."""
        if (gap := _gap(proof)) is None:
            return False
        earlier = (self.graph.why(atom) for atom in self._standing.get(as_atom(unmet.args[0]), ()))
        return any(gap < (_gap(old) or 0) for old in earlier if old.location == proof.location)


def _gap(proof: Explanation) -> Number | None:
    """How far a total is from the bound of a failed `ensure`. None if it is not about a total."""
    at = proof.location
    if not at or not any("members" in step.details for step in proof.walk()):
        return None
    for step in proof.walk():
        if not (step.location and step.location.file == at.file and at.start <= step.location.start < at.end):
            continue
        sides: list[Value | None] = [read_value(text) for text in step.details.get("values", ())]
        if "members" in step.details and (bound := _bound(step, proof)) is not None:
            sides = [read_value(step.details["value"]), bound]
        if len(sides) == 2 and isinstance(sides[0], Number) and isinstance(sides[1], Number):
            return max(sides[0] - sides[1], sides[1] - sides[0])
    return None


def _bound(total: Explanation, rule: Explanation) -> Value | None:
    """A variable that holds the total itself is no bound."""
    assert total.location
    others = {name: value for name, value in rule.bindings.items() if write_value(value) != total.details["value"]}
    return bound_of(total.location.text, others)


def _place(at: Location) -> str:
    return f"{at.file}:{at.line}"


def _wording(at: Location) -> str:
    return " ".join(at.text.split())


def _ensure(unmet: Atom, proof: Explanation) -> Failure:
    (concept, reason), at = unmet.args, proof.location
    said = f"{write_value(concept)} is unmet: {write_prose(reason)}"
    return Failure("ensure", _wording(at) if at else str(unmet), said, at and _place(at), proof)


def _refusal(error: EngineError) -> Failure:
    at, tree = error.location, getattr(error, "explanation", None)
    reason = "; ".join(filter(None, [error.message, error.hint]))
    premise, place = (_wording(at), _place(at)) if at else (error.message, None)
    if isinstance(error, InputError):
        return Failure("type", premise, reason, place)
    return Failure("key" if hasattr(error, "clashes") else "constraint", premise, reason, place, tree)
