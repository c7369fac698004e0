"""One state of a ledger with the beliefs that follow from it, moved forward and back by edits."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from engine.beliefs.beliefs import Beliefs, Delta, Inconsistent, Listing
from engine.beliefs.bulk import retire_if_spent
from engine.errors import EngineError
from engine.externals.caller import Caller
from engine.externals.registry import Registry
from engine.history import keeping
from engine.history.oracle import Effects, StateOracle
from engine.history.sections import ANSWERS, CHOICE, CONSTANTS, FACTS, PINNED, RULES, UNPROVED, texts
from engine.history.views import DECLARATIONS, apply_record
from engine.language.modules import Module
from engine.language.program import Program
from engine.ledger import Edits, Sections
from engine.limits import Limits
from engine.solver.client import Budget, Solver
from engine.view.table import Table
from engine.view.view import Sources, View

_FACTS_A_SECOND = 10_000
"""The time limit grows by a second for this many facts, so that size alone does not reach it."""
_MANY_OBJECTS = 10_000


@dataclass
class Move:
    """What to do, beyond the edits themselves."""

    caller: Caller | None = None
    """None if the edits are a recorded revision's, and so hold every answer and the choice."""
    program: Program | None = None
    """The rules after the edits, if they changed and are compiled already."""
    former: Collection[str] | None = None
    """An answer set to prefer over the one believed."""
    listing: Listing | None = None
    blame: Callable[[Workspace, Inconsistent], EngineError] | None = None
    """Explains a refusal, while the refused state can still be read."""
    obtained: dict[str, str] = field(default_factory=dict)
    effects: Effects = "made"
    recorded: tuple[list[str], list[str]] | None = None
    """The beliefs that come and go, if the history has them. Nothing is derived then."""


@dataclass
class Step:
    """A move that was made. `edits` now has the answers and the choice as well."""

    edits: Edits
    undo: Edits
    """The former values, but for those of facts."""
    mark: int
    compiled: tuple[Program | None, Program | None, Beliefs | None] | None
    """What it had compiled, if the rules changed."""
    delta: Delta


class Compiled(NamedTuple):
    rules: dict[str, str]
    constants: dict[str, str]
    program: Program | None
    declarations: Program | None


@contextlib.contextmanager
def without_collector() -> Iterator[None]:
    """The collector would walk the growing tables again and again, and find nothing."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
            gc.freeze()  # With the next line this moves the new objects to the oldest generation, unvisited.
            gc.unfreeze()
        if enabled:
            gc.enable()


def program_of(state: Sections, registry: Registry | None = None) -> Program:
    return _compile(texts(state, RULES), texts(state, CONSTANTS), registry)


def _compile(stored: Mapping[str, str], constants: Mapping[str, str], registry: Registry | None = None) -> Program:
    return Program({name: Module.restore(name, text) for name, text in sorted(stored.items())}, constants, registry)


class Workspace:
    """The rules are compiled when first needed, and reading needs none. After an EngineError it is as it was before."""

    def __init__(self, view: View, solver: Solver, limits: Limits) -> None:
        self.view = view
        self.state: Sections = view.state
        self.sources = Sources(view)
        self.solver = solver
        self.limits = limits
        self._program: Program | None = None
        self._declarations: Program | None = None
        self._beliefs: Beliefs | None = None

    @property
    def program(self) -> Program:
        if self._program is None:
            self._program = program_of(self.state).serving(keeping.builtins_in(self.state))
        return self._program

    @property
    def declarations(self) -> Program:
        """A program with the relations and the constants, and perhaps no rule: enough to read a fact or a query."""
        if self._program is None and self._declarations is None and "" in (noted := self.view.notes[DECLARATIONS]):
            self._declarations = _compile({name: noted[name] for name in noted if name}, texts(self.state, CONSTANTS))
        return self._program or self._declarations or self.program

    @property
    def beliefs(self) -> Beliefs:
        if self._beliefs is None or self._beliefs.program is not self._program:
            self._beliefs = Beliefs(self.program, self.view, self.solver, self._standing)
        return self._beliefs

    def _standing(self) -> tuple[StateOracle, Budget]:
        return StateOracle(self.state, None, {}), self.budget(len(self.sources))

    def compiled(self) -> Compiled:
        return Compiled(texts(self.state, RULES), texts(self.state, CONSTANTS), self._program, self._declarations)

    def adopt(self, compiled: Compiled | None) -> None:
        """Take what was compiled if the rules are still those, and else forget what this workspace has."""
        self._program = self._declarations = None
        if compiled and compiled[:2] == self.compiled()[:2]:
            self._program = compiled.program and compiled.program.serving(keeping.builtins_in(self.state))
            self._declarations = compiled.declarations

    def budget(self, facts: int = 0) -> Budget:
        self.solver.notice_exit()
        retire_if_spent(self.solver)
        return Budget(self.limits, facts // _FACTS_A_SECOND)

    def advance(self, edits: Edits, move: Move) -> Step:
        step = Step(edits, {}, len(self.view.journal), None, Delta([], [], []))
        try:
            with without_collector():
                self._advance(step, move)
        except EngineError:
            self.revert(step)
            raise
        return step

    def revert(self, step: Step) -> None:
        self.view.undo(step.mark)
        if step.compiled:
            self._program, self._declarations, self._beliefs = step.compiled

    def _note_undo(self, edits: Edits, undo: Edits) -> None:
        for name, changes in edits.items():
            if not name.startswith(FACTS):
                section = self.view.state[name]
                undo[name] = {key: section.get(key) for key in changes} | undo.get(name, {})

    def _advance(self, step: Step, move: Move) -> None:
        view, edits = self.view, step.edits
        stood_in = move.caller.registry.stood_in if move.caller else frozenset()
        if move.caller and edits and not stood_in:
            self._leave_out_computable(edits)
        self._note_undo(edits, step.undo)
        edited = RULES in edits or CONSTANTS in edits or bool(keeping.builtins_in(edits))
        if edited := edited or bool(stood_in and not stood_in <= self.program.served):
            step.compiled = self._program, self._declarations, self._beliefs
        if move.recorded:
            apply_record(view, edits, *move.recorded)
            step.delta = Delta(*move.recorded, [])
            if edited:
                self.adopt(None)
            return

        relations = self.declarations.relations if edited else {}
        replaced = keeping.replaced_requests(edits, self.state)
        told = view.edit(edits)
        declared = None
        if edited:
            same = RULES not in edits and CONSTANTS not in edits and self._program
            program = move.program or same or program_of(self.state)
            self._program = program.serving(keeping.builtins_in(self.state) | stood_in)
            declared = {new.name for name, new in program.relations.items() if relations.get(name) != new}
        if edited or "" not in view.notes[DECLARATIONS]:
            noted = {name: text for name, module in self.program.modules.items() if (text := module.declarations())}
            view.replace(view.notes, Table.of(DECLARATIONS, {"": 1, **noted}))

        oracle = StateOracle(self.state, move.caller, move.obtained, move.effects, replaced)
        size = len(self.sources) if edited else sum([len(added) + len(removed) for added, removed in told.values()])
        try:
            step.delta = self.beliefs.update(
                told, oracle, self.budget(size), declared=declared, former=move.former, listing=move.listing
            )
        except Inconsistent as error:
            view.update(view.state, ANSWERS, move.obtained)  # The explanation reads them there.
            raise (move.blame(self, error) if move.blame else error) from None
        if move.caller:
            self._record(step, oracle, edited)

    def _leave_out_computable(self, edits: Edits) -> None:
        """Earlier releases stored the answers of built-ins in dumps, and in ledgers, whose views have no notes."""
        inherited = {} if self.view.notes or ANSWERS not in self.state else self.view.state[ANSWERS].whole()
        if answers := inherited | edits.get(ANSWERS, {}):
            changes, stored = edits.pop(ANSWERS, {}), self.view.state[ANSWERS]
            for name in keeping.computable(answers, {*self.view.state[PINNED], *edits.get(PINNED, ())}):
                changes[name] = None
            if changes := {name: text for name, text in changes.items() if text or name in stored}:
                edits[ANSWERS] = changes

    def _record(self, step: Step, oracle: StateOracle, edited: bool) -> None:
        """Add to a step's edits the answers now in use and the answer set now believed."""
        beliefs, state = self.beliefs, self.state
        extra: Edits = {}
        if ANSWERS in state or oracle.obtained:
            extra[ANSWERS] = keeping.answer_edits(beliefs, oracle, step.edits.get(ANSWERS, ()), edited)
        if beliefs.rechosen or edited:
            old, new = set(state.get(CHOICE, ())), set(beliefs.choice())
            extra[CHOICE] = {**dict.fromkeys(sorted(old - new)), **dict.fromkeys(sorted(new - old), 1)}
            extra[UNPROVED] = {**dict.fromkeys(state.get(UNPROVED, ())), **beliefs.search.unproved}
        self._note_undo(extra, step.undo)
        self.view.edit(extra)
        for name, changes in extra.items():
            before = step.undo[name]
            merged = {**step.edits.pop(name, {}), **changes}
            if merged := {key: value for key, value in merged.items() if value != before[key]}:
                step.edits[name] = merged
