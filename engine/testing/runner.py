"""Find test files, and run their tests."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from engine.errors import EngineError, InputError
from engine.graph import File, Graph
from engine.language import syntax as s
from engine.limits import Limits
from engine.solver.client import Solver
from engine.testing.cases import Answer, Case
from engine.testing.coverage import Coverage
from engine.testing.reader import read_cases
from engine.testing.report import Report, Result
from engine.testing.script import StandIns
from engine.testing.trial import Given, Trial

_SUFFIX = ".test"
_Scripted = list[s.External]


def run_tests(
    *paths: File,
    match: str = "",
    limits: Limits | None = None,
    prepare: Callable[[Graph], object] | None = None,
    on_result: Callable[[Result], object] | None = None,
) -> Report:
    """Run the tests whose names contain `match`. A path is a test file, a rule file that has one, or a folder.

    `prepare` gets each test's empty graph, to register external atoms. Finding no test is an error.
    """
    return run_given(paths, Given(prepare), match, limits or Limits(), on_result)


def run_given(
    paths: Sequence[File], given: Given, match: str, limits: Limits, on_result: Callable[[Result], object] | None
) -> Report:
    coverage, results = Coverage(given.covered), []
    cases, errors = _read(paths, match, limits)
    solver = Solver()
    try:
        for case, scripted in cases:
            results.append(Result(case.name, case.at, _run(case, scripted, given, solver, coverage, limits)))
            if on_result:
                on_result(results[-1])
    finally:
        solver.stop()
    return Report(results, errors, len(coverage.rules), coverage.never_fired())


@contextlib.contextmanager
def judging(paths: Sequence[File], match: str, limits: Limits) -> Iterator[Callable[[Given, Collection[str]], bool]]:
    """A function that says whether any test fails. Those that expect one of some `likely` predicates run first."""
    cases, solver = _read(paths, match, limits)[0], Solver()

    def any_fails(given: Given, likely: Collection[str]) -> bool:
        def relevance(case: Case) -> int:
            expected = (part for stage in case.stages for expect in stage.expectations for part in expect.body)
            return sum(atom.name in likely and not atom.sign for atom in s.find(s.Pred, *expected))

        ordered, unwatched = sorted(cases, key=lambda entry: -relevance(entry[0])), Coverage(lambda name: False)
        return any(_run(*entry, given, solver, unwatched, limits) for entry in ordered)

    try:
        yield any_fails
    finally:
        solver.stop()


def _run(
    case: Case, scripted: _Scripted, given: Given, solver: Solver, coverage: Coverage, limits: Limits
) -> list[str]:
    return Trial(StandIns([*given.externals, *scripted]), solver, coverage, limits, given).run(case)


def _read(paths: Sequence[File], match: str, limits: Limits) -> tuple[list[tuple[Case, _Scripted]], list[EngineError]]:
    """The chosen tests, each with the externals that its file answers, and an error for each unreadable file."""
    files = {file.resolve(): file for path in paths for file in _test_files(Path(path))}
    chosen: list[tuple[Case, _Scripted]] = []
    errors: list[EngineError] = []
    for file in files.values():
        try:
            cases = read_cases(file, limits)
        except EngineError as error:
            errors.append(error)
            continue
        edits = (edit for case in cases for stage in case.stages for edit in stage.edits)
        scripted = [atom for edit in edits if isinstance(edit, Answer) for atom in edit.externals]
        chosen += [(case, scripted) for case in cases if match in case.name]
    if not chosen and not errors:
        if match and files:
            raise InputError(f"no test has `{match}` in its name")
        hint = f"the tests of orders.lp go in orders{_SUFFIX}; `tenet init` writes an example"
        raise InputError(f"found no tests in {', '.join(map(str, paths))}", hint=hint)
    return chosen, errors


def _test_files(path: Path) -> Iterator[Path]:
    if not path.exists():
        raise InputError(f"there is no file or folder {path}")
    if not path.is_dir():
        if not path.with_suffix(_SUFFIX).is_file():
            raise InputError(f"{path} has no tests", hint=f"write them in {path.with_suffix(_SUFFIX)}")
        yield path.with_suffix(_SUFFIX)
        return
    for folder, inner, names in os.walk(path):
        # A virtual environment holds the tests of Tenet's own examples.
        inner[:] = sorted(name for name in inner if name[0] != "." and not Path(folder, name, "pyvenv.cfg").exists())
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(_SUFFIX) and name[0] != ".")
