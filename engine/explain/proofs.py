"""Write proofs: one step for each atom, with the premises of its rule below it."""

from __future__ import annotations

import heapq
import itertools
import re
from collections.abc import Callable
from typing import Any, TypeAlias

from engine.explain.captions import wording
from engine.explain.explanation import Explanation, Kind
from engine.explain.founded import Founded
from engine.explain.joins import Answer, Instance, Joins, Match, Tally
from engine.explain.terms import Env, Unbound, combinations, is_ground, show
from engine.explain.world import World
from engine.externals.calls import Call
from engine.history.sections import FACTS
from engine.language import syntax as s
from engine.language.binding import Scope
from engine.ledger import Ledger
from engine.terms.values import Value, read_atom, read_value, write_prose
from engine.view.evaluation import order

Cite: TypeAlias = Callable[[str], Explanation]
"""Gives the step for an atom that holds."""

MOST_MEMBERS = 20
"""How many of an aggregate's members are shown."""

_NEGATIONS = re.compile(r"^(not\s+)+")


def bindings(scope: Scope, env: Env, *more: s.Node | None) -> dict[str, Value]:
    names = [*scope.globals, *s.variables(*more)]
    return {name: read_value(env[name]) for name in names if name in env and not name.startswith(s.FRESH)}


def written(literal: s.Node, env: Env) -> str:
    """A premise in the author's variables. A failed `ensure` has turned its literal round, so the sign is ours."""
    if isinstance(literal, s.Aggregate):
        return "not " * literal.sign + _NEGATIONS.sub("", wording(literal.at))
    if isinstance(literal, s.Element | s.Theory):
        return wording(literal.at)
    return show(literal, {name: text for name, text in env.items() if name.startswith(s.FRESH)}, computed=False)


def compared(kind: Kind, literal: s.Comparison, env: Env) -> Explanation:
    step = Explanation(kind, written(literal, env), location=literal.at)
    forms = [show(literal, env, computed=False), show(literal, env)]
    if kind == "test" and literal.ops == ("=",):
        forms.pop()
    filled = ", that is ".join(form for form in dict.fromkeys(forms) if form != step.text)
    try:
        ranged = any(operation.op == ".." for operation in s.find(s.Operation, literal))
        step.details = {} if ranged else {"values": list(next(combinations(literal.terms, env), ()))}
    except Unbound:
        step.details = {}
    verdict = "holds" if kind == "test" else "is undefined" if step.details.get("values") == [] else "is false"
    step.note = verdict + (filled and f": {filled}")
    return step


def called(call: Call, text: str, literal: s.Node) -> Explanation:
    details: dict[str, Any] = {"name": call.name, "inputs": list(call.inputs), "rows": [list(row) for row in call.rows]}
    details |= {"model": call.model, "reply": call.reply, "version": call.version, "overridden": call.overridden}
    if call.name.startswith("llm."):
        details["prompt"] = write_prose(read_value(call.inputs[0]))
    note = "overridden" if call.overridden else f"answered by {call.model}" if call.model else "computed"
    return Explanation("call", text, note, location=literal.at, details=details)


class Proofs:
    """`step` only promises a proof, and `finish` writes those promised, so that depth costs no stack.

    Without a ledger the state is a refused one, whose facts may have no revision.
    """

    def __init__(self, world: World, ledger: Ledger | None) -> None:
        self.world = world
        self.joins = Joins(world)
        self._ledger = ledger
        self._founded = Founded(self.joins)
        self._steps: dict[str, Explanation] = {}
        self._promised: list[Explanation] = []

    def step(self, atom: str) -> Explanation:
        if atom not in self._steps:
            self._steps[atom] = Explanation("derived", atom, atom=read_atom(atom))
            self._promised.append(self._steps[atom])
        return self._steps[atom]

    def several(self, pattern: str, atoms: list[str]) -> Explanation:
        rest = len(atoms[MOST_MEMBERS:])
        step = Explanation("matches", pattern, f"has {len(atoms):,} matches")
        step.details = {"members": len(atoms), "omitted": rest}
        step.children = [
            *map(self.step, atoms[:MOST_MEMBERS]),
            *[Explanation("note", f"and {rest:,} more")] * bool(rest),
        ]
        return step

    def finish(self) -> None:
        while self._promised:
            self._prove(self._promised.pop())

    def instance(self, atom: str) -> Instance | None:
        """What derives an atom that holds and was not told."""
        return self._founded.instance(atom)

    def _prove(self, step: Explanation) -> None:
        atom = step.text
        if atom in self.world.workspace.sources:
            self._told(step)
        elif not (instance := self.instance(atom)):
            step.kind, step.note = "chosen", "is in the believed answer set"
        else:
            way, found = instance
            if way.mode != "rule":
                step.kind, step.note = "chosen", "chosen"
            step.location, step.bindings = way.rule.at, bindings(way.scope, found.env, way.head)
            step.children = self.premises(found, self._citing(atom) if self.world.is_searched(atom) else self.step)

    def _citing(self, atom: str) -> Cite:
        def cite(premise: str) -> Explanation:
            if self._founded.precedes(premise, atom):
                return self.step(premise)
            return Explanation("note", premise, "holds too, but is not what founds this", atom=read_atom(premise))

        return cite

    def _told(self, step: Explanation) -> None:
        workspace, sources, notes = self.world.workspace, [], []
        for section in sorted(workspace.sources[step.text]):
            source: dict[str, Any] = {"source": section.removeprefix(FACTS)}
            note = "told" if source["source"] == "told" else f"told in {source['source']}"
            if self._ledger and (number := int(workspace.state[section][step.text])):  # A supposed fact has none.
                time, author = self._ledger.origin(number)
                source |= {"revision": number, "author": author, "time": time}
                note += f" {stamp(number, author, time)}"
            sources.append(source)
            notes.append(note)
        step.kind, step.note, step.details = "told", "; ".join(notes), {"sources": sources}

    def premises(self, found: Match, cite: Cite) -> list[Explanation]:
        return [step for position in sorted(found.found) for step in self.premise(found, position, cite)]

    def premise(self, found: Match, position: int, cite: Cite) -> list[Explanation]:
        """The steps for a premise that holds: none for `#true`, and several for an `ensure` with a pool."""
        literal, witness, env = found.body[position], found.found[position], found.env
        if isinstance(literal, s.Pred) and literal.internal:
            from engine.explain.absences import Absences

            absences, scope = Absences(self, cite), self.world.ways[literal.signature][0].scope
            return [absences.failure(attempt, scope, 0) for attempt in self.joins.ensure(literal, env)]
        if isinstance(witness, str):
            if next(s.find(s.Pred, literal)).sign != 1:
                return [cite(witness)]
            atom = read_atom(witness) if is_ground(literal, env) else None
            return [Explanation("absent", f"not {witness}", atom=atom, location=literal.at)]
        if isinstance(witness, Answer):
            call, row = witness
            outputs = ",".join(row or ()) if row is not None else show(literal, env).rpartition("](")[2][:-1]
            return [called(call, f"{'not ' * (row is None)}{call.request}({outputs})".removesuffix("()"), literal)]
        if isinstance(witness, Tally):
            return [self.tallied("aggregate", literal, witness, cite)]
        if isinstance(literal, s.Implied | s.Boolean):
            return []
        if isinstance(literal, s.Comparison):
            return [compared("test", literal, env)]
        return [Explanation("note", written(literal, env), "is left to the solver", location=literal.at)]

    def tallied(self, kind: Kind, literal: s.Node, tally: Tally, cite: Cite) -> Explanation:
        size, shown = len(tally.members), list(itertools.islice(tally.members, MOST_MEMBERS))
        note = f"holds in all {size:,} cases" if size > 1 else f"has {'one' if size else 'no'} case"
        if isinstance(literal, s.Aggregate):
            note = f"the {literal.function.removeprefix('#') or 'count'} is {tally.value}"
            pick = heapq.nlargest if literal.function == "#max" else heapq.nsmallest
            ordered = literal.function in ("#min", "#max")
            shown = pick(MOST_MEMBERS, tally.members, key=lambda terms: tuple(map(order, terms)) if ordered else terms)
        step = Explanation(kind, written(literal, {}), note, location=literal.at)
        step.children = list(
            dict.fromkeys(step for terms in shown for step in self.premises(tally.members[terms], cite))
        )
        rest = size - len(shown)
        step.details = {"value": tally.value, "members": size, "omitted": rest}
        if rest:
            step.children.append(Explanation("note", f"and {rest:,} more"))
        return step


def stamp(number: int, author: str, time: str) -> str:
    return f"(revision {number}, {author}, {time[:19].replace('T', ' ')})"
