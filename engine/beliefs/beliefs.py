"""All that holds under one program: the stratified part, one answer set of the rest, and the checks on both."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

from engine.beliefs.answers import Oracle
from engine.beliefs.incremental import Maintainer
from engine.beliefs.integrity import Keys, Types, refuse_opposites
from engine.beliefs.search import Inconsistent as Inconsistent
from engine.beliefs.search import Listing as Listing
from engine.beliefs.search import Search
from engine.beliefs.strata import Strata, Stratum, strata_of
from engine.beliefs.update import COSTS, Update
from engine.errors import Diagnostic, EngineError, LimitError
from engine.language.dependencies import complement
from engine.language.program import Program
from engine.solver.client import Budget, Solver
from engine.terms.columns import by_signature
from engine.terms.values import RESERVED
from engine.view.view import CHOICE, Changed, View

_STRATA = "strata"
"""The note that has, for each derived predicate, the fingerprint of the rules that gave it its atoms and ranks.

A stratum that lacks it has the right beliefs, but perhaps no helpers and no ranks, so a change derives it anew.
"""
WHOLE = "whole"
"""The note that has the fingerprint of all strata, if none lacks its own."""


class Delta(NamedTuple):
    added: list[str]
    removed: list[str]
    warnings: list[Diagnostic]


class Beliefs:
    """It keeps nothing that depends on the view's content, so the view may be changed and undone beneath it.

    `standing` gives an oracle and a budget for deriving helpers that a reader turns out to need.
    """

    def __init__(
        self, program: Program, view: View, solver: Solver, standing: Callable[[], tuple[Oracle, Budget]]
    ) -> None:
        self.program = program
        self.view = view
        self._solver, self._standing = solver, standing
        self.search = Search(program, solver, self._true_atoms)
        self.types = Types(program.relations)
        self.keys = Keys(program.relations, view)
        self._maintainers: dict[str, Maintainer] = {}
        self.searches = 0
        self.rechosen = False
        """Whether the last update searched."""
        self.changed: dict[str, Changed] = {}
        """What the last update changed, helpers included."""
        self.asked_anew = False
        """Whether it derived requests anew, so that `changed` may lack some that went."""

    @functools.cached_property
    def strata(self) -> Strata:
        return strata_of(self.program)

    def holds(self, atom: str) -> bool:
        return self.view.holds(atom)

    def atoms(self, signature: str) -> list[str]:
        return self.view.beliefs[signature].atoms()

    def choice(self) -> list[str]:
        return [atom for signature in sorted(self.search.open) for atom in self.atoms(signature)]

    def _true_atoms(self, signatures: Iterable[str] | None) -> list[str]:
        searched = self.program.split.open_predicates
        names = (
            [name for name in self.view.signatures() if name not in searched] if signatures is None else [*signatures]
        )
        self.require(names)
        return [atom for name in names for atom in (self.view.told if name in searched else self.view.beliefs)[name]]

    def require(self, signatures: Iterable[str]) -> None:
        """Derive those that are helpers, if the view came without them."""
        helpers = [name for name in signatures if name.startswith(RESERVED)]
        if (
            helpers
            and (lacking := self._lacking())
            and (wanted := lacking.intersection(self.strata.helpers_of(helpers)))
        ):
            self._derive_again(wanted, lacking)

    def rank(self, signature: str) -> None:
        """Derive a predicate's ranks, if the view came without them."""
        if (stratum := self.strata.of.get(signature)) in (lacking := self._lacking()) and stratum:
            self._derive_again({stratum}, lacking)

    def _derive_again(self, wanted: set[Stratum], lacking: set[Stratum]) -> None:
        mark = len(self.view.journal)
        try:
            self._run(self._begin(*self._standing()), self._with_helpers(wanted, lacking), lacking)
        except EngineError:
            self.view.undo(mark)
            raise
        if not mark:
            self.view.settle()
            self.view.stored = False

    def is_ranked(self, signature: str) -> bool:
        """Whether a predicate's atoms have the ranks that its rules gave them. After a rollback they have not."""
        return signature in self.view.notes[_STRATA]

    def _begin(self, oracle: Oracle, budget: Budget) -> Update:
        return Update(self.strata, self._maintainers, self.view, self._solver, budget, oracle, self.program.failures)

    def _lacking(self) -> set[Stratum]:
        """The strata that were not derived under their present rules, and those that read a helper that was not."""
        view, strata, lacking = self.view, self.strata, set[Stratum]()
        if view.notes[WHOLE].get("") == strata.fingerprint:
            return lacking
        noted = view.notes[_STRATA]
        for stratum in strata.ordered:
            known = all(noted.get(head) == stratum.fingerprint for head in stratum.heads)
            if not known or not lacking.isdisjoint(strata.helpers_of(stratum.reads)):
                lacking.add(stratum)
        return lacking

    def _with_helpers(self, wanted: Iterable[Stratum], lacking: set[Stratum]) -> set[Stratum]:
        found = set(wanted)
        queue = list(found)
        for stratum in queue:
            more = lacking.intersection(self.strata.helpers_of(stratum.reads)) - found
            found |= more
            queue += more
        return found

    def _run(self, update: Update, new: set[Stratum], lacking: set[Stratum]) -> None:
        view, strata = self.view, self.strata
        if view.notes[WHOLE].get("") != strata.fingerprint:
            self._forget(lacking)
            view.update(view.notes, _STRATA, {head: each.fingerprint for each in new for head in each.heads})
            view.put(view.notes, WHOLE, "", None if lacking - new else strata.fingerprint)
        update.schedule(new, new=True)
        update.skipped = lacking - new
        try:
            update.run()
        except LimitError as error:
            busy = {head for stratum in update.busy for head in stratum.heads}
            raise self.program.name_growth(error, self.program.split.stratified, busy) from None

    def _forget(self, lacking: set[Stratum]) -> None:
        """Drop the helpers and the notes that other rules have left."""
        view, derived = self.view, self.strata.of
        for name in [name for name in view.beliefs if name.startswith(RESERVED) and name not in derived]:
            view.assign(name, [])
        for note in (_STRATA, COSTS):
            view.update(view.notes, note, {head: None for head in view.notes[note] if head not in derived})
        view.update(view.notes, _STRATA, {head: None for stratum in lacking for head in stratum.heads})

    def update(
        self,
        told: Mapping[str, Changed],
        oracle: Oracle,
        budget: Budget,
        *,
        declared: Collection[str] | None = None,
        former: Collection[str] | None = None,
        listing: Listing | None = None,
    ) -> Delta:
        """Follow the `told` atoms that came and went. If it raises, the view is for the caller to undo.

        After an edit of the rules, `declared` names the relations that are new. A search tries the `former` one first.
        """
        view, strata, update = self.view, self.strata, self._begin(oracle, budget)
        searched, edited = self.program.split.open_predicates, declared is not None
        for name in sorted({*view.signatures(), *told} - strata.of.keys() - searched) if edited else ():
            if name in told or len(view.beliefs[name]) != len(view.told[name]):  # Rules may have derived it until now.
                update.note(name, view.assign(name, view.told[name].atoms()))
        for signature, each in told.items():
            if signature in strata.of:
                update.told[signature] = each
                update.schedule([strata.of[signature]])
            elif signature not in searched and not edited:
                view.change(view.beliefs, signature, each)
                update.note(signature, each)
        if asked := {request.name for request in oracle.replaced}:
            update.schedule(strata.of[site.answer] for site in self.program.sites if site.name in asked)
        lacking = self._lacking()
        new = lacking if edited or not lacking else self._with_helpers(lacking & strata.above(update.due), lacking)
        self.asked_anew = any(stratum.sites for stratum in new)
        self._run(update, new, lacking)

        changed = self.changed = update.changed
        self._check(changed, told, declared or ())
        moved = (changed, told, *(each.heads for each in new))
        affected = self.search.rules and (edited or not all(map(self.search.inputs.isdisjoint, moved)))
        self.rechosen = bool(listing or affected or (self.search.rules and former is not None))
        if self.rechosen:
            self.searches += 1
            if former is None and (CHOICE in view.state or not edited):
                former = view.state[CHOICE].atoms()
            chosen = by_signature(self.search.choose(budget, former, listing, update.warnings))
            changed |= {name: view.assign(name, chosen.get(name, [])) for name in sorted(self.search.open)}
        public = [each for name, each in changed.items() if not name.startswith(RESERVED)]
        added, removed = ([atom for each in public for atom in each[side]] for side in (0, 1))
        return Delta(added, removed, update.warnings)

    def _check(self, changed: Mapping[str, Changed], told: Mapping[str, Changed], declared: Collection[str]) -> None:
        """Told facts have had their types checked."""
        view, searched = self.view, self.program.split.open_predicates
        added = {name: each.added for name, each in changed.items() if each.added}
        if self.program.relations:
            anew = (
                [name for name in view.beliefs if name.rpartition("/")[0].lstrip("-") in declared] if declared else ()
            )
            doubtful = added | {name: view.beliefs[name].atoms() for name in anew if name not in searched}
            for name, atoms in doubtful.items():
                if name in self.strata.of:
                    self.types.check_all(name, atoms)
            doubtful |= {name: each.added for name, each in told.items() if name in searched}
            self.keys.check(doubtful, lambda name: (view.told if name in searched else view.beliefs)[name])
        for name, atoms in added.items():
            if (other := complement(name)) in view.beliefs and other not in searched:
                refuse_opposites(atoms, view.beliefs[other])
        if violations := [atom for name in added if name in self.strata.constraints for atom in added[name]]:
            raise Inconsistent(violations)
