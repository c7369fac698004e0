"""Find the constraints and facts that leave the searched part without an answer set.

Each ground instance of what can rule an answer set out gets a switch. With its switch off, a constraint is gone, a
choice has no bounds, a rule in a cycle through negation only permits its head, and a fact may hold or not. So no
switch can add an answer set, and a set of switches that conflicts does so whatever the other facts are.
"""

from __future__ import annotations

import dataclasses
import time
from typing import NamedTuple

from engine.errors import EngineError
from engine.explain.explanation import Explanation
from engine.explain.premises import bindings
from engine.explain.proofs import Proofs
from engine.explain.world import World, public
from engine.language import syntax as s
from engine.language.binding import Scope
from engine.language.closed import compile_closed, write_facts
from engine.language.dependencies import derived_atoms, derives, guarded
from engine.solver.client import Budget
from engine.terms.values import RESERVED
from engine.view.evaluation import parts

_WHY_NOT_SECONDS = 10
"""At least. Here the search is what was asked for, where after a refusal it only delays the answer."""
_FACT = -1
_SWITCH = f"{RESERVED}switch"


class Conflict(NamedTuple):
    instances: list[tuple[s.Rule, dict[str, str]]]
    facts: list[str]
    minimal: bool


class Undecided(Exception):
    """A limit was reached before it was known whether there is an answer set."""


def _permitting(rule: s.Rule, world: World) -> list[s.Rule] | None:
    """What stays of a rule when it is switched off; None if it rules nothing out."""
    head, component = rule.head, world.program.split.component
    if head is None or (isinstance(head, s.Action) and head.kind == "#edge"):
        return []
    if isinstance(head, s.Aggregate):
        return [rule.but(head=head.but(guards=()))] if head.guards else None
    if not isinstance(head, s.Pred | s.Disjunction):
        return None
    inside = {component[signature] for signature in derives(rule)}
    if isinstance(head, s.Pred) and not any(component.get(signature) in inside for signature in guarded(rule)):
        return None
    options = head.options if isinstance(head, s.Disjunction) else (head,)
    elements = tuple(
        s.Element(None, atom, option.condition if isinstance(option, s.Element) else (), at=atom.at)
        for option in options
        for atom in derived_atoms(option)
    )
    return [rule.but(head=s.Aggregate("", elements, (), at=head.at))]


def _search(world: World, groups: set[int] | None, wanted: str | None, seconds: float) -> Conflict | None:
    """With `groups`, only those rules can be switched on, and the facts have switches too."""
    if seconds <= 0:
        raise Undecided
    search, rules = world.beliefs.search, list[s.Rule]()
    for number, rule in enumerate(search.rules):
        if isinstance(rule.head, s.Action) and rule.head.kind not in ("#edge", "#external"):
            continue
        permitting, at = _permitting(rule, world), rule.at
        rules += [rule] if permitting is None else permitting
        if permitting is not None and (groups is None or number in groups):
            key = s.Fun("", s.as_vars(Scope(rule).globals, at), at=at)
            switch = s.Pred(_SWITCH, (s.Num(number, at=at), key), at=at)
            body = tuple(literal for literal in rule.body if not isinstance(literal, s.Theory))
            rules.append(s.Rule(s.Action("#external", switch, (s.Fun("free", at=at),), at=at), body, at=at))
            rules.append(rule.but(body=(*rule.body, switch)))
    facts = search.facts()
    compiled = compile_closed(rules, facts, world.program.theories)
    text = compiled.text
    if groups is not None:
        # Helper atoms, such as answers, only join where the author's atoms do, so those stay facts.
        lines = [
            fact
            if public(fact).startswith(RESERVED)
            else f"{{ {_SWITCH}({_FACT},{n}) }}.\n{fact} :- {_SWITCH}({_FACT},{n})"
            for n, fact in enumerate(facts)
        ]
        text = text.removesuffix(write_facts(facts)) + write_facts(lines)
    if wanted:
        text += write_facts([f":- not {wanted}"])
    budget = Budget(dataclasses.replace(world.workspace.limits, seconds=seconds))
    solver = world.workspace.solver
    try:
        reply = solver.call("core", (text, _SWITCH), budget, compiled)
    except EngineError:
        raise Undecided from None
    solver.used += 100 + len(text) // 20
    if reply["core"] is None:
        if not reply["finished"]:
            raise Undecided
        return None
    instances = [
        (search.rules[number], dict(zip(Scope(search.rules[number]).globals, parts(key)[1], strict=True)))
        for number, key in reply["core"]
        if number != _FACT
    ]
    return Conflict(instances, [facts[int(key)] for number, key in reply["core"] if number == _FACT], reply["finished"])


def find_conflict(world: World, wanted: str | None = None) -> Conflict | None:
    """None if there is an answer set, with the wanted atom in it.

    The rules are found first, on the facts as they are: grounding is much larger once facts may be absent.
    """
    limits = world.workspace.limits
    seconds = max(limits.blame_seconds, min(limits.seconds, _WHY_NOT_SECONDS) if wanted else 0)
    deadline = time.monotonic() + seconds
    if not (first := _search(world, None, wanted, seconds)):
        return None
    blamed = {id(rule) for rule, _ in first.instances}
    groups = {number for number, rule in enumerate(world.beliefs.search.rules) if id(rule) in blamed}
    try:
        return _search(world, groups, wanted, deadline - time.monotonic()) or first
    except Undecided:
        return first._replace(minimal=False)


def conflict_steps(proofs: Proofs, conflict: Conflict) -> list[Explanation]:
    steps = []
    for rule, env in conflict.instances:
        what = "this constraint" if not isinstance(rule.head, s.Pred | s.Disjunction) else "this rule"
        if isinstance(rule.head, s.Aggregate):
            what = "the bounds of this choice"
        elif any(rule is key for key in proofs.world.program.key_constraints):
            what = "the key of this relation"
        steps.append(Explanation("violated", what, location=rule.at, bindings=bindings(Scope(rule), env)))
    return steps + [proofs.step(public(fact)) for fact in conflict.facts]


def possibility(proofs: Proofs, root: Explanation) -> None:
    """Add to the why-not of a searched atom whether any answer set has it."""
    world = proofs.world
    try:
        conflict = find_conflict(world, root.text)
    except Undecided:
        root.note += "; the search for an answer set that has it reached a limit"
        root.details["possible"] = None
        return
    root.details["possible"] = conflict is None
    if conflict is None:
        root.note += "; it was not chosen: another answer set has it"
        return
    root.note += "; it is impossible: no answer set has it"
    if conflict.instances:
        step = Explanation("conflict", "ruled out by", "" if conflict.minimal else "(not minimised in time)")
        step.details, step.children = {"minimal": conflict.minimal}, conflict_steps(proofs, conflict)
        root.children.append(step)
