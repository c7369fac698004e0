"""One state of a ledger with the beliefs that follow from it, moved forward and back by edits."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from engine.beliefs.beliefs import Beliefs, Delta, Inconsistent, Listing
from engine.errors import EngineError
from engine.externals.caller import Caller
from engine.history.oracle import Effects, StateOracle
from engine.history.sections import ANSWERS, CHOICE, CONSTANTS, FACTS, RULES, UNPROVED, fact_sections, texts
from engine.language.modules import Module
from engine.language.program import Program
from engine.ledger import Edits, State, apply_edits
from engine.limits import Limits
from engine.solver.client import Budget, Solver

_FACTS_A_SECOND = 10_000
"""The time limit grows by a second for this many facts, so that size alone does not reach it."""

_BULK = 10_000


@dataclass
class Move:
    """What to do, beyond the edits themselves."""

    caller: Caller | None = None
    """None if the edits are a recorded revision's, and so hold every answer and the choice."""
    program: Program | None = None
    """The rules after the edits, if they changed and are compiled already."""
    former: Collection[str] | None = None
    """An answer set to prefer over the one believed. With no caller, the recorded choice is checked, not adopted."""
    listing: Listing | None = None
    blame: Callable[[Workspace, Inconsistent], EngineError] | None = None
    """Explains a refusal, while the refused state can still be read."""
    obtained: dict[str, str] = field(default_factory=dict)
    effects: Effects = "made"


@dataclass
class Step:
    """A move that was made. `edits` now has the answers and the choice as well."""

    edits: Edits
    undo: Edits
    replaced: tuple[Program | None, Beliefs | None] | None
    delta: Delta


@contextlib.contextmanager
def _bulk() -> Iterator[None]:
    """The collector would walk the growing network again and again, and find nothing."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():
            gc.freeze()  # With the next line this moves the new objects to the oldest generation, unvisited.
            gc.unfreeze()
        if enabled:
            gc.enable()


class Workspace:
    """The program and the beliefs are built when first needed. After an EngineError it is as it was before."""

    def __init__(self, state: State, solver: Solver, limits: Limits) -> None:
        self.state = state
        self.solver = solver
        self.limits = limits
        self.sources: dict[str, tuple[str, ...]] = {}
        """For each told atom, the sections that hold it."""
        for name, section in fact_sections(state):
            alone = (name,)
            shared = {atom: self.sources[atom] + alone for atom in section.keys() & self.sources.keys()}
            self.sources |= dict.fromkeys(section, alone) | shared
        self._program: Program | None = None
        self._beliefs: Beliefs | None = None

    @property
    def program(self) -> Program:
        if self._program is None:
            modules = {name: Module.restore(name, text) for name, text in sorted(texts(self.state, RULES).items())}
            self._program = Program(modules, texts(self.state, CONSTANTS), None)
        return self._program

    @property
    def beliefs(self) -> Beliefs:
        if self._beliefs is None:
            self._beliefs = self._build(Move())[0]
        return self._beliefs

    def budget(self, facts: int = 0) -> Budget:
        self.solver.notice_exit()
        return Budget(self.limits, facts // _FACTS_A_SECOND)

    def _build(self, move: Move) -> tuple[Beliefs, Delta]:
        if self.program.rules:
            self.solver.start()
        beliefs = Beliefs(self.program, self.solver)
        return beliefs, self._update(beliefs, self.sources, [], {}, move)

    def _update(self, beliefs: Beliefs, told: Collection[str], untold: list[str], edits: Edits, move: Move) -> Delta:
        oracle = StateOracle(self.state, move.caller, move.obtained, move.effects)
        adopt = move.caller is None and move.former is None and beliefs.search.rules
        choice = self.state.get(CHOICE, {}) if adopt and (CHOICE in edits or beliefs is not self._beliefs) else None
        former = self.state.get(CHOICE) if move.former is None and beliefs is not self._beliefs else move.former
        size = len(told) + len(untold)
        try:
            with _bulk() if size > _BULK else contextlib.nullcontext():
                return beliefs.update(
                    told,
                    untold,
                    edits.get(ANSWERS, ()),
                    oracle,
                    self.budget(size),
                    choice=choice,
                    search=not adopt,
                    former=former,
                    listing=move.listing,
                )
        except Inconsistent as error:
            if not move.blame:
                raise
            self._beliefs = beliefs
            raise move.blame(self, error) from None

    def _edit(self, edits: Edits, undo: Edits) -> tuple[list[str], list[str]]:
        """Apply edits and note their reverse. Returns the atoms that gained a first source, and lost their last."""
        sources = self.sources
        told: dict[str, None] = {}
        untold: dict[str, None] = {}
        for name, changes in edits.items():
            section = self.state.get(name)
            reverse = {key: section.get(key) for key in changes} if section else dict.fromkeys(changes)
            undo[name] = reverse | undo[name] if name in undo else reverse
            if not name.startswith(FACTS):
                continue
            alone = (name,)
            for atom, value in changes.items():
                holders = sources.get(atom)
                if value is None:
                    if holders == alone:
                        del sources[atom]
                        untold[atom] = None
                    elif holders:
                        sources[atom] = tuple(holder for holder in holders if holder != name)
                elif not holders:
                    sources[atom] = alone
                    told[atom] = None
                elif name not in holders:
                    sources[atom] = holders + alone
        apply_edits(self.state, edits)
        for atom in told.keys() & untold.keys():  # It only moved from one source to another.
            del told[atom], untold[atom]
        return list(told), list(untold)

    def advance(self, edits: Edits, move: Move) -> Step:
        new_rules = RULES in edits or CONSTANTS in edits
        old = self.beliefs if self.state or not new_rules else None
        step = Step(edits, {}, (self._program, old) if new_rules else None, Delta([], [], []))
        told, untold = self._edit(edits, step.undo)
        try:
            if old and not new_rules:
                step.delta = self._update(old, told, untold, edits, move)
            else:
                self._program = move.program
                self._beliefs, step.delta = self._build(move)
                if old:
                    before, after = set(old.all_atoms()), set(step.delta.added)
                    step.delta = Delta(sorted(after - before), sorted(before - after), step.delta.warnings)
        except EngineError:
            self.revert(step)
            raise
        if move.caller:
            self._record(step, move.obtained)
        return step

    def _record(self, step: Step, obtained: dict[str, str]) -> None:
        """Add to a step's edits the answers now in use and the answer set now believed."""
        beliefs, state = self.beliefs, self.state
        answers, stored = beliefs.stratified.answers, state.get(ANSWERS, {})
        extra: Edits = {}
        if stored or obtained:
            doubtful = stored if step.replaced else [*answers.released, *step.edits.get(ANSWERS, ())]
            extra[ANSWERS] = {name: None for name in doubtful if name not in answers.in_use}
            extra[ANSWERS] |= {name: call for name, call in obtained.items() if name in answers.in_use}
        answers.released.clear()
        if beliefs.rechosen or step.replaced:
            old, new = state.get(CHOICE, {}).keys(), set(beliefs.choice())
            extra[CHOICE] = {**dict.fromkeys(sorted(old - new)), **dict.fromkeys(sorted(new - old), 1)}
            extra[UNPROVED] = {**dict.fromkeys(state.get(UNPROVED, ())), **beliefs.search.unproved}
        if extra:
            self._edit(extra, step.undo)
        for name, changes in extra.items():
            before = step.undo[name]
            merged = {**step.edits.pop(name, {}), **changes}
            if merged := {key: value for key, value in merged.items() if value != before[key]}:
                step.edits[name] = merged

    def revert(self, step: Step) -> None:
        told, untold = self._edit(step.undo, {})
        if step.replaced:
            self._program, self._beliefs = step.replaced
            return
        beliefs = self._beliefs
        try:
            if beliefs and beliefs.steady:
                self._update(beliefs, told, untold, step.undo, Move())
                beliefs.stratified.answers.released.clear()
                return
        except EngineError:
            pass  # The state is right, and beliefs are built from it again when they are needed.
        self._beliefs = None
