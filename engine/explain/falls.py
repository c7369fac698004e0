"""Say why a belief fell: test its former proof against the state that the revision left."""

from __future__ import annotations

import re
from collections.abc import Iterable

from engine.explain.absences import Absences
from engine.explain.explanation import Explanation
from engine.explain.founded import positive_atoms
from engine.explain.joins import Answer, Instance, Match, Tally, satisfied
from engine.explain.premises import MOST_MEMBERS, bindings, called, stamp, written
from engine.explain.proofs import Proofs
from engine.explain.terms import match, show
from engine.explain.world import World
from engine.history.branch import Branch, change_of
from engine.history.sections import FACTS
from engine.language import syntax as s
from engine.language.binding import Scope
from engine.ledger import Revision
from engine.terms.values import RESERVED, read_atom, signature_of

_NUMBERED = re.compile(rf"({RESERVED}met|{s.FRESH}[A-Z])\d+")


def explain_fall(branch: Branch, atom: str, revision: Revision) -> Explanation:
    ledger = branch.ledger

    def proofs(number: int) -> Proofs:
        return Proofs(World(branch.workspace if number == branch.revision else branch.workspace_at(number)), ledger)

    root = _Falls(proofs(revision.parent), proofs(revision.number), change_of(revision, ledger).rules).explain(atom)
    when = stamp(revision.number, revision.author, revision.time) + (revision.message and f": {revision.message}")
    root.note = f"{root.note} {when}"
    root.details |= {name: getattr(revision, name) for name in ("author", "time", "message")}
    root.details["revision"] = revision.number
    return root


def _form(rule: s.Rule) -> str:
    """A rule's text without the compiler's numbers, which shift when another rule is edited."""
    return _NUMBERED.sub(r"\1", str(rule))


class _Falls:
    def __init__(self, old: Proofs, new: Proofs, edits: dict[str, str]) -> None:
        self._old, self._new, self._edits = old, new, edits
        self._absences = Absences(new)
        self._rules = {_form(rule) for rule in new.world.program.written}
        self._kept: dict[int, bool] = {}
        self._steps: dict[str, Explanation] = {}
        self._promised: list[Explanation] = []

    def explain(self, atom: str) -> Explanation:
        root = self._step(atom)
        while self._promised:
            self._fill(self._promised.pop())
        self._new.finish()
        return root

    def _step(self, atom: str) -> Explanation:
        if atom not in self._steps:
            self._steps[atom] = Explanation("fell", atom, "fell", read_atom(atom))
            self._promised.append(self._steps[atom])
        return self._steps[atom]

    def _fill(self, step: Explanation) -> None:
        atom, new = step.text, self._new.world
        if sections := self._old.world.workspace.sources.get(atom):
            rival = new.rival(atom)
            step.note = f"was superseded by {rival}" if rival else "was retracted"
            step.details = {"cause": "superseded" if rival else "retracted"}
            step.details["sources"] = sorted(section.removeprefix(FACTS) for section in sections)
            step.children = [self._new.step(rival)] if rival else []
            return
        if instance := self._old.instance(atom):
            way, found = instance
            step.location, step.bindings = way.rule.at, bindings(way.scope, found.env, way.head)
            if id(way.rule) not in self._kept:
                self._kept[id(way.rule)] = _form(way.rule) in self._rules
            if not self._kept[id(way.rule)]:
                step.details = {"cause": "rule"}
                step.children = [self._edit(instance), self._absences.atom(atom)]
                return
            step.children = self._losses(found, way.scope)
        step.details = {"cause": "premise" if step.children else "choice"}
        if not step.children and new.is_searched(atom):
            step.note = "is no longer chosen"
        elif not step.children:  # Its rule reads the same, but a declaration has changed what a division means.
            step.details, step.children = {"cause": "rule"}, [self._absences.atom(atom)]

    def _edit(self, instance: Instance) -> Explanation:
        way = instance.way
        edits = {name: diff for name, diff in self._edits.items() if name in (way.rule.at.file, "<constants>")}
        step = Explanation("changed", "its rule", "was edited or removed", location=way.rule.at)
        step.details = {"edits": edits or self._edits}
        # What the rule became is among the rules for its head; the rest of the edit is in the details.
        names = {signature_of(str(way.head)).partition("/")[0], *way.rule.at.text.split("\n")}
        lines = [line for diff in step.details["edits"].values() for line in diff.split("\n") if line[:1] in "+-"]
        near = [line for line in lines if any(name.strip() and name.strip() in line for name in names)]
        shown = lines if len(lines) <= MOST_MEMBERS // 2 else near[:MOST_MEMBERS]
        step.children = [Explanation("note", f"{line[:1]} {line[1:].strip()}") for line in shown]
        return step

    def _losses(self, found: Match, scope: Scope) -> list[Explanation]:
        """The premises of a former instance that no longer hold."""
        new, env, steps = self._new, found.env, []
        for position, witness in sorted(found.found.items()):
            literal = found.body[position]
            if isinstance(literal, s.Pred) and literal.internal:
                for attempt in self._old.joins.ensure(literal, env):
                    met = new.joins.furthest(attempt.body, scope, {name: env[name] for name in s.variables(literal)})
                    steps += new.premises(met, new.step) if met.failed is None else []
            elif isinstance(witness, str) and isinstance(literal, s.Pred) and literal.sign == 1:
                if blocker := next((atom for atom in new.joins.matching(literal, env)), None):
                    step = Explanation("failed", f"not {witness}", "no longer holds", location=literal.at)
                    step.children.append(new.step(blocker))
                    steps.append(step)
            elif isinstance(witness, str) and self._old.world.holds(witness):
                steps += self._fallen([witness])
            elif isinstance(witness, Answer) and isinstance(literal, s.External):
                steps += self._answer(literal, witness, found)
            elif isinstance(witness, Tally):
                steps += self._tally(literal, scope, found)
        return list(dict.fromkeys(steps))

    def _fallen(self, atoms: Iterable[str]) -> list[Explanation]:
        return [self._step(atom) for atom in atoms if not self._new.world.holds(atom)]

    def _answer(self, literal: s.External, old: Answer, found: Match) -> list[Explanation]:
        call = self._new.world.call(literal, old.call.inputs)
        if not call or call.rows == old.call.rows:
            return []
        if old.row and any(match(literal.outputs, row, found.env) is not None for row in call.rows):
            return []
        step = Explanation("changed", show(literal, found.env), "has another answer", location=literal.at)
        rows = " and ".join(f"{call.request}({','.join(row)})" for row in call.rows[:MOST_MEMBERS])
        step.details = {"before": [list(row) for row in old.call.rows]}
        step.children = [called(call, rows or f"not {call.request}", literal)]
        return [step]

    def _tally(self, literal: s.Node, scope: Scope, found: Match) -> list[Explanation]:
        old, new, env = self._old, self._new, found.env
        step = Explanation("changed", written(literal, env), "no longer holds", location=literal.at)
        if isinstance(literal, s.Element):
            if not (case := next((c for c in new.joins.cases(literal, scope, env) if c.failed is not None), None)):
                return []
            former = next((c for c in old.joins.cases(literal, scope, env) if c.env == case.env), None)
            step.children = self._losses(former, scope) if former else []
            step.children = step.children or [*new.premises(case, new.step), self._absences.failure(case, scope, 1)]
            return [step]
        assert isinstance(literal, s.Aggregate)
        before, after = old.joins.tally(literal, scope, env), new.joins.tally(literal, scope, env)
        if satisfied(literal, after.value, env) is not None:
            return []
        step.note = f"went from {before.value} to {after.value}"
        step.details = {"before": before.value, "value": after.value}
        lost = sorted(terms for terms in before.members if terms not in after.members)
        gained = sorted(terms for terms in after.members if terms not in before.members)
        children = [loss for terms in lost[:MOST_MEMBERS] for loss in self._losses(before.members[terms], scope)]
        for member in map(after.members.__getitem__, gained[:MOST_MEMBERS]):
            risen = [new.step(atom) for atom in positive_atoms(member) if not old.world.holds(atom)]
            children += risen or new.premises(member, new.step)
        step.children = list(dict.fromkeys(children))
        if rest := len(lost[MOST_MEMBERS:]) + len(gained[MOST_MEMBERS:]):
            step.children.append(Explanation("note", f"and {rest:,} more"))
        return [step]
