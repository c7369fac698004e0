"""The part of a program that needs search. A fresh Control solves it, with the stratified results as facts."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from engine.beliefs.integrity import Types
from engine.errors import ConstraintError, Diagnostic, LimitError
from engine.language import syntax as s
from engine.language.binding import Scope
from engine.language.closed import compile_closed, write_facts
from engine.language.dependencies import complement, reads
from engine.language.program import Program
from engine.solver import runs
from engine.solver.client import Budget, Solver
from engine.terms.values import RESERVED, signature_of

_SHOWN = f"{RESERVED}shown"
_KEPT = f"{RESERVED}kept"
_KEEPING = f"{RESERVED}keeping"


class AnswerSet(NamedTuple):
    atoms: list[str]
    """Those of the open predicates."""
    terms: list[str]
    """What `#show` statements with a term add."""


@dataclass
class Listing:
    """Asks an update for answer sets besides the one believed. It is filled even if time runs out."""

    models: int
    timed: bool = False
    shown: list[list[str]] = field(default_factory=list)
    outcome: runs.Outcome | None = None


class Inconsistent(ConstraintError):
    """No answer set is left. `violations` are the violated instances of stratified constraints, if it is those."""

    def __init__(self, violations: list[Any]) -> None:
        super().__init__("the rules and facts have no answer set")
        self.violations = violations


TrueAtoms = Callable[[Iterable[str] | None], list[str]]
"""The told and stratified atoms of some predicates. For None, those of all that are neither open nor internal."""


def _shows_term(rule: s.Rule) -> bool:
    return isinstance(rule.head, s.Action) and rule.head.kind == "#show"


class Search:
    def __init__(self, program: Program, solver: Solver, true_atoms: TrueAtoms) -> None:
        self._program = program
        self._solver = solver
        self._true_atoms = true_atoms
        self.rules = [rule for rule in program.split.searched if not _shows_term(rule)]
        self.shows = [rule for rule in program.split.searched if _shows_term(rule)]
        self.open = {signature for signature in program.split.open_predicates if not signature.startswith(RESERVED)}
        self.inputs = self.open.union(map(complement, self.open), *map(reads, self.rules))
        """The predicates whose told and stratified atoms it takes as facts."""

    def facts(self, rules: Sequence[s.Rule] = ()) -> list[str]:
        """Sorted, so that the answer set found does not depend on the order in which facts arrived."""
        return sorted(self._true_atoms(self.inputs.union(*map(reads, rules))))

    def choose(
        self, budget: Budget, former: Collection[str] | None, listing: Listing | None, warnings: list[Diagnostic]
    ) -> list[str]:
        """The atoms of the open predicates in the answer set to believe."""
        models, timed = (listing.models, listing.timed) if listing else (1, False)
        found, outcome = self.solve(budget, models=models, former=former, show=bool(listing), timed=timed)
        warnings += outcome.warnings
        if listing:
            selected = self._program.shown
            always = self._true_atoms(None if selected is None else selected - self.open)
            listing.outcome, listing.shown = outcome, []
            for atoms, terms in found:
                shown = always + [atom for atom in atoms if selected is None or signature_of(atom) in selected]
                listing.shown.append(list(dict.fromkeys(shown + terms)) if terms else shown)
        if not outcome.finished:
            raise budget.exceeded("time")
        if not found:
            raise Inconsistent([])
        Types(self._program.relations).check(found[0].atoms)
        return found[0].atoms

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
