"""The part of a program that needs search. A fresh Control solves it, with the stratified results as facts."""

from __future__ import annotations

import dataclasses
import hashlib
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

from engine.beliefs.integrity import Types
from engine.errors import ConstraintError, Diagnostic, LimitError
from engine.language import syntax as s
from engine.language.binding import Scope
from engine.language.closed import Compiled, compile_closed
from engine.language.dependencies import complement, derives, guarded, reads
from engine.language.directives import is_action, unused_projection
from engine.language.program import Program
from engine.solver import runs
from engine.solver.client import Budget, Solver
from engine.solver.options import SolverOptions
from engine.solver.solution import Solution, beyond_bounds, not_proved, out_of_time
from engine.terms.numbers import write_number
from engine.terms.values import RESERVED, signature_of

_SHOWN = f"{RESERVED}shown"


@dataclass
class Listing:
    """Asks an update for answer sets besides the one believed. It is filled even if time runs out."""

    models: int | None
    timed: bool = False
    options: SolverOptions = field(default_factory=SolverOptions)
    solution: Solution = field(default_factory=Solution)
    outcome: runs.Outcome | None = None


class Inconsistent(ConstraintError):
    """No answer set is left. `violations` are the violated instances of stratified constraints, if it is those."""

    def __init__(self, violations: list[str]) -> None:
        super().__init__("the rules and facts have no answer set")
        self.violations = violations


class Unproved(list[str]):
    """A former answer set that was accepted with no proof that it is optimal. It stays if it is stable."""


TrueAtoms = Callable[[Iterable[str] | None], list[str]]
"""The told and stratified atoms of some predicates. For None, those of all that are neither open nor internal."""


class Search:
    def __init__(self, program: Program, solver: Solver, true_atoms: TrueAtoms) -> None:
        self._program = program
        self._solver = solver
        self._true_atoms = true_atoms
        self.rules = [rule for rule in program.split.searched if not is_action(rule, "#show", "#project")]
        self.shows = [rule for rule in program.split.searched if is_action(rule, "#show")]
        self.open = {signature for signature in program.split.open_predicates if not signature.startswith(RESERVED)}
        self.inputs = self.open.union(map(complement, self.open), *map(reads, self.rules))
        """The predicates whose told and stratified atoms it takes as facts."""
        self.unproved: dict[str, str] = {}
        """If the last choice is not proved optimal: a digest of it and its problem, with its costs."""

    def facts(self, rules: Sequence[s.Rule] = ()) -> list[str]:
        """Sorted, so that the answer set found does not depend on the order in which facts arrived."""
        return sorted(self._true_atoms(self.inputs.union(*map(reads, rules))))

    def choose(
        self, budget: Budget, former: Collection[str] | None, listing: Listing | None, warnings: list[Diagnostic]
    ) -> list[str]:
        """The atoms of the open predicates in the answer set to believe: of the best ones, the nearest to `former`."""
        asked, accept_best = listing or Listing(1), budget.limits.accept_best
        outcome = self._solve(budget, asked, self._choosing(former, accept_best), show=bool(listing))
        warnings += outcome.warnings
        if listing:
            self._list(listing, outcome)
            if listing.models not in (None, 1) and not listing.options.projection:
                warnings += unused_projection([*self._program.declarations, *self._program.split.searched])
        choice = outcome.choice
        if not outcome.finished and not (choice and choice.costs and accept_best):
            raise out_of_time(budget, outcome)
        if not choice:
            raise beyond_bounds(asked.options) if asked.options.bounds else Inconsistent([])
        atoms = [atom for atom in choice.atoms if not atom.startswith(_SHOWN)]
        Types(self._program.relations).check(atoms)
        self.unproved = {}
        if not choice.optimal:
            problem = "\n".join([*map(str, self.rules), *self.facts(), "", *sorted(atoms)])
            costs = " ".join(map(write_number, choice.costs)) or "ignored"
            self.unproved = {hashlib.sha256(problem.encode()).hexdigest()[:16]: costs}
            warnings += [] if outcome.finished else [not_proved(choice.costs)]
        return atoms

    def alternative(self, budget: Budget, believed: Collection[str], wanted: str) -> runs.Choice | None:
        """The best answer set with an atom that is found in the time, and of those the nearest to the believed one."""
        choosing = self._choosing(list(believed), accept_best=True)._replace(wanted=wanted)
        return self._solve(budget, Listing(1), choosing, show=False).choice

    def _choosing(self, former: Collection[str] | None, accept_best: bool) -> runs.Choosing:
        guessed = {signature for rule in self.rules if self._guesses(rule) for signature in derives(rule)}
        atoms = None if former is None else list(former)
        return runs.Choosing(sorted(self.open), sorted(guessed), atoms, isinstance(former, Unproved), accept_best, None)

    def _guesses(self, rule: s.Rule) -> bool:
        """Whether a rule is a choice or a disjunction, or stands in a cycle through negation or an aggregate."""
        if not isinstance(rule.head, s.Pred):
            return True
        component = self._program.split.component
        return any(component.get(signature) == component[rule.head.signature] for signature in guarded(rule))

    def _list(self, listing: Listing, outcome: runs.Outcome) -> None:
        selected = self._program.shown
        always = self._true_atoms(None if selected is None else selected - self.open)

        def shown(model: list[str]) -> list[str]:
            terms = [atom[len(_SHOWN) + 1 : -1] for atom in model if atom.startswith(_SHOWN)]
            atoms = always + [a for a in model if signature_of(a) in (self.open if selected is None else selected)]
            return list(dict.fromkeys(atoms + terms)) if terms else atoms

        listing.outcome = outcome
        listing.solution.take(outcome, shown, listing.options)

    def _solve(self, budget: Budget, listing: Listing, choosing: runs.Choosing, show: bool) -> runs.Outcome:
        shows, options = [_tagged(rule) for rule in self.shows if show], listing.options
        if not self.rules and not shows and options == SolverOptions():
            only = runs.SolveCall([runs.Witness([], [], 0, False)], 1, 0, True, True, True, 0, 0)
            return runs.Outcome([[]], [], True, True, [], [], [only], runs.Choice([], [], True, True, None))
        compiled = self._compile(shows, options)
        if options.projection:
            options = dataclasses.replace(options, project="project")
        parts = [f"count_{number}" for number in range(len(self.rules) * listing.timed)]
        text = compiled.text
        for part, rule in zip(parts, self.rules, strict=False):
            text += f"#program {part}.\n{compile_closed([counter(rule, part)], None).text}"
        try:
            return runs.solve(
                self._solver,
                compiled._replace(text=text),
                budget,
                models=listing.models,
                options=options,
                choosing=choosing,
                timed_parts=parts,
            )
        except LimitError as error:
            raise self._program.name_growth(error, self.rules) from None

    def _compile(self, shows: list[s.Rule], options: SolverOptions) -> Compiled:
        """Every open predicate is shown, so a projection onto what the author shows has to be spelt out."""
        program, rules = self._program, [*self.rules, *shows]
        lines = ["#show.", *(f"#show {signature}." for signature in sorted(self.open))]
        if options.projection:
            actions = [rule for rule in program.split.searched if is_action(rule, "#project")]
            onto = {one.signature for one in program.declarations if one.kind == "#project"}
            if options.projection == "show" or not (actions or onto or options.projection == "project"):
                onto = (self.open if program.shown is None else program.shown & self.open) | {f"{_SHOWN}/1"}
                actions = [rule.but(head=s.Pred(_SHOWN, _terms(rule), at=rule.at)) for rule in self.shows]
            rules += actions
            lines += [f"#project {signature}." for signature in sorted(onto)]
        compiled = compile_closed(rules, self.facts(rules[len(self.rules) :]), program.theories)
        return compiled._replace(text=compiled.text + "\n".join(lines) + "\n")


def _terms(rule: s.Rule) -> tuple[s.Node, ...]:
    assert isinstance(rule.head, s.Action)
    return rule.head.terms


def _tagged(rule: s.Rule) -> s.Rule:
    assert isinstance(rule.head, s.Action)
    return rule.but(head=rule.head.but(terms=(s.Fun(_SHOWN, rule.head.terms, at=rule.at),)))


def counter(rule: s.Rule, name: str) -> s.Rule:
    """A rule with one atom for each ground instance of another's body."""
    body = Scope(rule).usable(literal for literal in rule.body if isinstance(literal, s.Pred | s.Comparison))
    return s.Rule(
        s.Pred(f"{RESERVED}{name}", s.as_vars(s.variables(*body), rule.at), at=rule.at), tuple(body), at=rule.at
    )
