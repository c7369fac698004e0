"""Run one test, on a graph of its own."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from engine.beliefs.beliefs import Inconsistent
from engine.beliefs.integrity import Keys
from engine.errors import ConstraintError, Diagnostic, EngineError, InputError, Location, Source
from engine.graph import Graph
from engine.history import answering
from engine.history.draft import Draft, source_name
from engine.history.sections import ANSWERS, fact_sections
from engine.history.workspace import Workspace
from engine.language import syntax as s
from engine.limits import Limits
from engine.solver.client import Solver
from engine.testing import expectations
from engine.testing.cases import Answer, Case, Constant, Edit, Load, Reply, Retract, Stage, Tell
from engine.testing.coverage import Coverage
from engine.testing.script import ScriptedCaller, StandIns


class Given(NamedTuple):
    """What every test of a run starts with, beside what its file loads."""

    prepare: Callable[[Graph], object] | None = None
    texts: Sequence[Source] = ()
    """Loaded with each `load`. One that has the name of a file stands for that file."""
    externals: Sequence[s.External] = ()
    """Uses of the externals that the rules may have without anyone's registering them."""
    known: Collection[str] = ()
    """Signatures that an `expect` may name, though no rule mentions them."""
    covered: Callable[[str], bool] = bool
    """Whether the rules of the file or text with some name are watched for firing."""


class Trial:
    """Tests share the `solver`, since starting a worker costs more than most tests. They share nothing else."""

    def __init__(self, registry: StandIns, solver: Solver, coverage: Coverage, limits: Limits, given: Given) -> None:
        self._graph = Graph(limits=limits, author="test")
        self._branch = branch = self._graph._branch
        self._registry = registry
        self._coverage = coverage
        self._given = given
        self._known = set(given.known)
        branch.solver = solver
        branch.caller = self._caller = ScriptedCaller(registry, branch.ledger, limits)
        blame = branch.store.blame

        def observe_refusal(workspace: Workspace, error: Inconsistent) -> EngineError:
            coverage.observe(workspace)
            return blame(workspace, error)

        branch.store.blame = observe_refusal

    def run(self, case: Case) -> list[str]:
        """The failures of the first stage that has any: what follows it would rest on a wrong state."""
        try:
            if self._given.prepare:
                self._given.prepare(self._graph)
            self._registry.declare_missing()
            return next(filter(None, (self._stage(stage, case.at) for stage in case.stages)), [])
        finally:
            self._branch.solver = Solver()
            self._graph.close()

    def _stage(self, stage: Stage, start: Location) -> list[str]:
        failures = self._change(stage, stage.edits[-1].at if stage.edits and stage.edits[-1].at.end else start)
        self._known.update(self._graph.predicates)
        columns = self._branch.workspace.program.columns
        for expect in () if failures else stage.expectations:
            try:
                failures += expectations.failures(self._graph, expect, self._known, columns)
            except EngineError as error:
                failures.append(_located(error, expect.at))
        return failures

    def _change(self, stage: Stage, at: Location) -> list[str]:
        refusal = stage.refusal
        self._caller.script += [edit for edit in stage.edits if isinstance(edit, Answer | Reply)]
        try:
            change = self._branch.commit(lambda draft: self._plan(draft, stage.edits), "")
        except EngineError as error:
            if refusal and (refusal.words in str(error) if refusal.words else isinstance(error, ConstraintError)):
                return [str(error)] if _blames(error, at) else []
            if refusal:
                return [f"{Diagnostic('the change was refused for another reason', refusal.at)}\n{error}"]
            if isinstance(error, ConstraintError):
                return [f"{Diagnostic('this change was refused', at)}\n{error}"]
            return [_located(error, at)]
        self._coverage.observe(self._branch.workspace)
        if refusal:
            return [f"{Diagnostic('the change was not refused', refusal.at)}\n{change}".rstrip()]
        return []

    def _plan(self, draft: Draft, edits: Sequence[Edit]) -> None:
        loads = [edit for edit in edits if isinstance(edit, Load)]
        constants = {edit.name: edit.value for edit in edits if isinstance(edit, Constant)}
        texts, base = self._given.texts, self._branch.store.base
        names = {text.name for text in texts}
        for load in loads:
            absent = (path for path in load.paths if not path.is_file() and source_name(path, base) not in names)
            if missing := next(absent, None):
                raise InputError(f"there is no file {missing}", load.at, "the path is relative to the test file")
        first = bool(texts) and not draft.workspace.state
        if loads or constants or first:
            paths = dict.fromkeys(path for load in loads for path in load.paths)
            draft.load([*(texts if loads or first else ()), *paths], constants, {})
        self._caller.constants = draft.program.constants
        for edit in edits:
            if isinstance(edit, Tell):
                _tell(draft, list(_atoms(draft, edit.facts)), f"{edit.at.file}:{edit.at.line}")
            elif isinstance(edit, Retract):
                _retract(draft, edit.facts)
            elif isinstance(edit, Answer | Reply):
                for name, call in answering.in_use(draft.workspace).items():
                    if self._caller.rows(edit, call.request) is not None:
                        draft.put(ANSWERS, name, None)


def _atoms(draft: Draft, facts: Sequence[s.Node]) -> Iterator[str]:
    reader = draft.reader()
    for fact in facts:
        yield from reader.atoms(s.Rule(fact, (), at=fact.at))
        if reader.warnings:
            raise InputError(reader.warnings[0].message, fact.at, "write the value itself")


def _tell(draft: Draft, atoms: list[str], source: str) -> None:
    """Within one change too, a later statement supersedes the value that an earlier one or a file gave a key."""
    keys = Keys(draft.program.relations)
    if taken := set(map(keys.key, atoms)) - {None}:
        pending = [atom for _, section in fact_sections(draft.edits) for atom, by in section.items() if by is not None]
        draft.retract([atom for atom in dict.fromkeys(pending) if keys.key(atom) in taken])
    draft.tell(atoms, source)


def _retract(draft: Draft, facts: Sequence[s.Node]) -> None:
    for fact in facts:
        warned = len(draft.warnings)
        draft.retract(_atoms(draft, [fact]))
        for warning in draft.warnings[warned:]:
            raise InputError(warning.message, fact.at, warning.hint)


def _blames(error: EngineError, at: Location) -> bool:
    """Whether the mistake is in the test itself, and so is never the refusal that it expects."""
    return isinstance(error, InputError) and error.location is not None and error.location.file == at.file


def _located(error: EngineError, at: Location) -> str:
    return str(error if error.location else Diagnostic(error.message, at, error.hint))
