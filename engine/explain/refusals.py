"""Turn "no answer set" into an error that names the constraints, their bindings and the facts to blame."""

from __future__ import annotations

import heapq
from collections.abc import Sequence

from engine.beliefs.beliefs import Inconsistent
from engine.errors import ConstraintError, Diagnostic, EngineError
from engine.explain.absences import Absences
from engine.explain.captions import printable, write_bindings
from engine.explain.conflicts import Undecided, conflict_steps, find_conflict
from engine.explain.explanation import Explanation
from engine.explain.joins import Instance
from engine.explain.premises import bindings
from engine.explain.proofs import Proofs
from engine.explain.world import World, ways_of
from engine.history.workspace import Workspace
from engine.language import syntax as s
from engine.language.binding import Scope
from engine.language.dependencies import complement
from engine.terms.columns import arguments
from engine.terms.values import signature_of

_MOST_INSTANCES = 5
_MOST_FACTS = 10
_MORE_TIME = "allow the search for the cause more time with --blame-timeout (in Python, `Limits(blame_seconds=...)`)"


def blame(workspace: Workspace, error: Inconsistent) -> EngineError:
    """The change is refused whatever happens here, so a limit only makes the explanation shorter."""
    try:
        proofs = Proofs(World(workspace), None)
        return _violated(proofs, error.violations) if error.violations else _unsatisfiable(proofs, error)
    except (Undecided, EngineError):
        root = Explanation("conflict", error.message, "(the search for the cause reached a limit)")
        root.details = {"minimal": False}
        return _error(root, [Diagnostic(f"{root.text} {root.note}", None, _MORE_TIME)])


def _error(root: Explanation, diagnostics: Sequence[Diagnostic]) -> ConstraintError:
    first, *others = diagnostics
    error = ConstraintError(first.message, first.location, first.hint, also=others)
    error.explanation = root
    return error


def _listed(texts: Sequence[str]) -> str:
    rest = len(texts) - _MOST_FACTS
    return printable(", ".join(texts[:_MOST_FACTS])) + (f" and {rest:,} more" if rest > 0 else "")


def _causes(root: Explanation) -> str | None:
    told = [step.text for step in root.walk() if step.kind == "told"]
    absent = [step.text.removeprefix("not ") for step in root.children if step.kind == "absent"]
    causes = [f"the facts to blame are {_listed(told)}"] * bool(told)
    return "; ".join(causes + [f"nothing gives {_listed(absent)}"] * bool(absent)) or None


def _with(step: Explanation) -> str:
    return f" with {printable(write_bindings(step))}" if step.bindings else ""


def _instance(proofs: Proofs, violation: str) -> Instance:
    """The constraint as it was written, with the values that its helper atom has."""
    program, compiled = proofs.world.program, proofs.world.beliefs.strata.constraints[signature_of(violation)]
    way = next(ways_of(program.written[list(map(id, program.rules)).index(id(compiled))]))
    env = dict(zip(Scope(compiled).globals, arguments(violation), strict=True))
    return Instance(way, next(proofs.joins.solve(way.body, way.scope, env)))


def _violated(proofs: Proofs, violations: list[str]) -> ConstraintError:
    absences, steps = Absences(proofs), []
    for violation in heapq.nsmallest(_MOST_INSTANCES, violations):
        way, found = _instance(proofs, violation)
        step = Explanation("violated", "this constraint", "is violated", location=way.rule.at)
        step.bindings = bindings(way.scope, found.env)
        for position in sorted(found.found):
            literal = found.body[position]
            for premise in proofs.premise(found, position, proofs.step):
                # What keeps an absent atom away is to blame as well.
                if premise.kind == "absent" and isinstance(literal, s.Pred):
                    premise.children.append(absences.pattern(literal, found.env, 2))
                step.children.append(premise)
        steps.append(step)
    proofs.finish()
    diagnostics = [Diagnostic(f"this constraint is violated{_with(v)}", v.location, _causes(v)) for v in steps]
    if len(violations) == 1:
        return _error(steps[0], diagnostics)
    if rest := len(violations) - len(steps):
        steps.append(Explanation("note", f"and {rest:,} more"))
        diagnostics.append(Diagnostic(f"and {rest:,} more violations"))
    root = Explanation("conflict", f"{len(violations):,} violations", details={"minimal": False}, children=steps)
    return _error(root, diagnostics)


def _unsatisfiable(proofs: Proofs, error: Inconsistent) -> ConstraintError:
    if not (conflict := find_conflict(proofs.world)):
        raise Undecided
    caveat = "" if conflict.minimal else " (the set to blame could not be minimised in time)"
    root = Explanation("conflict", error.message, caveat.strip(), details={"minimal": conflict.minimal})
    root.children = conflict_steps(proofs, conflict)
    proofs.finish()
    by_rule: dict[object, list[Explanation]] = {}
    for step in root.children[: len(conflict.instances)]:
        by_rule.setdefault(step.location, []).append(step)
    if not by_rule:
        # Only the constraint that clingo adds between an atom and its classical negation has no switch.
        signatures = proofs.world.beliefs.search.open
        heads = (way for name in sorted(signatures) for way in proofs.world.ways.get(name, ()))
        opposed = (way.rule.at for way in heads if way.head and _is_opposed(way.head.signature, proofs.world))
        root.location = next(opposed, None)
        root.note = f"since an atom and its classical negation would both hold{caveat}"
        return _error(root, [Diagnostic(f"{root.text}, {root.note}", root.location, _causes(root))])
    diagnostics: list[Diagnostic] = []
    for first, *others in by_rule.values():
        what = first.text + _with(first) + (f" (and {len(others):,} more of its instances)" if others else "")
        if diagnostics:
            diagnostics.append(Diagnostic(f"together with {what}", first.location))
        else:
            hint = "; ".join(filter(None, [_causes(root), caveat and _MORE_TIME])) or None
            diagnostics.append(Diagnostic(f"no answer set meets {what}{caveat}", first.location, hint))
    return _error(root, diagnostics)


def _is_opposed(signature: str, world: World) -> bool:
    other = complement(signature)
    return other in world.ways or bool(world.atoms(other))
