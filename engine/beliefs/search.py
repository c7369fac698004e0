"""The part of a program that needs search. A fresh Control solves it, with the stratified results as facts."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from engine.beliefs.stratified import Stratified
from engine.errors import LimitError
from engine.language import syntax as s
from engine.language.binding import Scope
from engine.language.closed import compile_closed, write_facts
from engine.language.dependencies import complement, reads
from engine.solver import runs
from engine.solver.client import Budget, Solver
from engine.terms.values import RESERVED

_SHOWN = f"{RESERVED}shown"
_KEPT = f"{RESERVED}kept"
_KEEPING = f"{RESERVED}keeping"


class AnswerSet(NamedTuple):
    atoms: list[str]
    """Those of the open predicates."""
    terms: list[str]
    """What `#show` statements with a term add."""


def _shows_term(rule: s.Rule) -> bool:
    return isinstance(rule.head, s.Action) and rule.head.kind == "#show"


class Search:
    def __init__(self, stratified: Stratified, solver: Solver) -> None:
        self._stratified = stratified
        self._solver = solver
        self._program = program = stratified.program
        self.rules = [rule for rule in program.split.searched if not _shows_term(rule)]
        self.shows = [rule for rule in program.split.searched if _shows_term(rule)]
        self.open = {signature for signature in program.split.open_predicates if not signature.startswith(RESERVED)}
        self.inputs = self.open.union(map(complement, self.open), *map(reads, self.rules))
        """The predicates whose told and stratified atoms it takes as facts."""

    def facts(self, rules: Sequence[s.Rule] = ()) -> list[str]:
        """Sorted, so that the answer set found does not depend on the order in which facts arrived."""
        return sorted(self._stratified.true_atoms(self.inputs.union(*map(reads, rules))))

    def solve(
        self,
        budget: Budget,
        *,
        models: int = 1,
        mode: runs.Mode = "auto",
        former: Collection[str] | None = None,
        show: bool = False,
        timed: bool = False,
    ) -> tuple[list[AnswerSet], runs.Outcome]:
        """The `former` answer set comes first if it is still stable and optimal."""
        shows = [_tagged(rule) for rule in self.shows if show]
        if not self.rules and not shows:
            return [AnswerSet([], [])], runs.Outcome([[]], [], True, True, [], [])
        at = (self.rules or shows)[0].at
        facts = self.facts(shows)
        verbatim: list[s.Node] = [*self._program.theories, s.Declaration("#show", "", at=at)]
        verbatim += [s.Declaration("#show", signature, at=at) for signature in sorted(self.open)]
        compiled = compile_closed([*self.rules, *shows], facts, verbatim)
        text = compiled.text + ("" if former is None else self._pinning(former))
        parts = [f"count_{number}" for number in range(len(self.rules) * timed)]
        for part, rule in zip(parts, self.rules, strict=False):
            text += f"#program {part}.\n{compile_closed([_counter(rule, part)], None).text}"
        try:
            outcome = runs.solve(
                self._solver,
                compiled._replace(text=text),
                budget,
                models=models,
                mode=mode,
                keep=former is not None,
                timed_parts=parts,
            )
        except LimitError as error:
            raise self._program.name_growth(error, self.rules) from None
        found = [
            AnswerSet(
                [atom for atom in model if not atom.startswith(_SHOWN)],
                [atom[len(_SHOWN) + 1 : -1] for atom in model if atom.startswith(_SHOWN)],
            )
            for model in outcome.models
        ]
        return found, outcome

    def _pinning(self, former: Collection[str]) -> str:
        """Constraints that, while `keeping` is assumed, admit only the atoms listed as `kept`."""
        lines = [f"{{ {_KEEPING} }}.", f":- {_KEEPING}, {_KEPT}(A), not {RESERVED}found(A)."]
        for signature in sorted(self.open):
            name, _, arity = signature.partition("/")
            atom = f"{name}({','.join(f'X{index}' for index in range(int(arity)))})"
            lines += [
                f":- {_KEEPING}, {atom}, not {_KEPT}({atom}).",
                f"{RESERVED}found({atom}) :- {_KEPT}({atom}), {atom}.",
            ]
        return "\n".join(lines) + "\n" + write_facts([f"{_KEPT}({atom})" for atom in former])


def _tagged(rule: s.Rule) -> s.Rule:
    assert isinstance(rule.head, s.Action)
    return rule.but(head=rule.head.but(terms=(s.Fun(_SHOWN, rule.head.terms, at=rule.at),)))


def _counter(rule: s.Rule, name: str) -> s.Rule:
    """A rule with one atom for each ground instance of another's body."""
    body = Scope(rule).usable(literal for literal in rule.body if isinstance(literal, s.Pred | s.Comparison))
    return s.Rule(
        s.Pred(f"{RESERVED}{name}", s.as_vars(s.variables(*body), rule.at), at=rule.at), tuple(body), at=rule.at
    )
