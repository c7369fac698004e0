"""`tenet test`."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from engine.cli import output
from engine.cli.options import Bounds, Functions, Json, registrar
from engine.errors import InputError, Location

if TYPE_CHECKING:
    from engine.testing import Report, Result


def test(
    paths: Annotated[
        list[Path] | None, Argument(metavar="[PATH]...", help="Test files, rule files or folders; by default, here.")
    ] = None,
    *,
    match: Annotated[
        str, Option("--match", "-k", metavar="TEXT", show_default=False, help="Only tests with this in their name.")
    ] = "",
    pack: Annotated[
        list[str] | None,
        Option("--pack", metavar="NAME", help="Run this pack's tests; or with PATH, load it for them."),
    ] = None,
    mutate: Annotated[
        bool, Option("--mutate", help="Drop each rule of the packs in turn, and fail if no test notices.")
    ] = False,
    functions: Functions = None,
    as_json: Json = False,
    bounds: Bounds,
) -> None:
    """Run the tests in .test files, and list the rules that never fired.

    No model is called. The limits apply to each step of a test.
    """
    from engine.testing import run_tests

    if mutate and (paths or not pack):
        raise InputError("--mutate is for a pack's own tests", hint="give --pack NAME, and no PATH")
    if pack and functions:
        raise InputError("--functions cannot be combined with --pack here", hint="answer the calls in the tests")
    limits, on_result = bounds.limits(), None if as_json else _print
    unnoticed: list[Location] | None = None
    if pack:
        from engine.packs import loading, testing

        resolution = loading.resolve_beside((), pack)
        report = testing.run_pack_tests(resolution, paths or (), match=match, limits=limits, on_result=on_result)
        if mutate and report.passed:
            with output.progress("dropping rules"):
                unnoticed = [
                    at for at, noticed in testing.mutate(resolution, match=match, limits=limits) if not noticed
                ]
    else:
        report = run_tests(
            *paths or [Path()], match=match, limits=limits, prepare=registrar(functions), on_result=on_result
        )
    for error in report.errors:
        output.print_error(error)
    if as_json:
        mutants = {} if unnoticed is None else {"passed": not unnoticed, "unnoticed": _rules(unnoticed)}
        output.print_json(_as_json(report) | mutants)
    else:
        output.print_lines(f"never fired  {at}: {_first_line(at)}" for at in report.never_fired)
        output.print_lines(f"not missed   {at}: {_first_line(at)}" for at in unnoticed or ())
        mutated = "" if unnoticed is None else f"; {len(unnoticed)} can be dropped unnoticed"
        output.print_marked([_summary(report) + mutated])
    if unnoticed or not report.passed:
        raise Exit(2 if report.errors else 1)


def _print(result: "Result") -> None:
    title = f"{'FAIL' if result.failures else 'ok':4}  {result.location.file}: {result.name}"
    output.print_lines([title, *(textwrap.indent(failure, " " * 6) for failure in result.failures)])


def _first_line(rule: Location) -> str:
    return " ".join(rule.text.partition("\n")[0].split())


def _summary(report: "Report") -> str:
    failed = sum(bool(result.failures) for result in report.results)
    unread = f", {len(report.errors)} of the files not read" * bool(report.errors)
    fired = report.rules - len(report.never_fired)
    return f"% {len(report.results) - failed} passed, {failed} failed{unread}; {fired} of {report.rules} rules fired"


def _rules(places: list[Location]) -> list[dict[str, str]]:
    return [{"location": str(at), "rule": _first_line(at)} for at in places]


def _as_json(report: "Report") -> dict[str, object]:
    return {
        "passed": report.passed,
        "tests": [
            {"name": name, "location": str(at), "passed": not failures, "failures": failures}
            for name, at, failures in report.results
        ],
        "errors": list(map(str, report.errors)),
        "rules": report.rules,
        "never_fired": _rules(report.never_fired),
    }
