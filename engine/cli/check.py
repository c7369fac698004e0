"""`tenet check` and `tenet compile`: read rule files, and run nothing."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from engine.beliefs import direct
from engine.cli import output, stdin
from engine.cli.options import (
    Bounds,
    Constants,
    Data,
    FilesBesidePacks,
    Functions,
    Json,
    Packs,
    RuleFiles,
    need_input,
    read_constants,
    registrar,
)
from engine.errors import Diagnostic, InputError, Source
from engine.externals.registry import Registry


def _to_dict(diagnostic: Diagnostic) -> dict[str, object]:
    at = diagnostic.location
    place = {"file": at and at.file, "line": at and at.line, "column": at and at.column}
    return {"severity": diagnostic.severity, **place, "message": diagnostic.message, "hint": diagnostic.hint}


def _with_packs(files: Sequence[Path] | None, packs: Sequence[str] | None) -> tuple[list[Path | Source], Registry]:
    need_input(files, packs)
    if not packs:
        return list(files or ()), Registry()
    from engine.cli import packing

    texts, registry = packing.for_files(packs)
    return [*texts, *(files or ())], registry


def check(
    files: FilesBesidePacks = None,
    *,
    const: Constants = None,
    functions: Functions = None,
    strict: Annotated[bool, Option("--strict", help="Fail on warnings too.")] = False,
    schema: Annotated[bool, Option("--schema", help="Instead, print the #relation that fits each data file.")] = False,
    as_json: Json = False,
    bounds: Bounds,
    data: Data,
) -> None:
    """Find mistakes in rule files and data files, without running them.

    A rule file may be -, for standard input.
    """
    if schema:
        _print_schema(files, bounds, data, as_json)
        return
    from engine.graph.checking import check_files

    with output.progress("checking"), bounds.whole_run() as limits:
        origins, registry = _with_packs(files, data.pack)
        registrar(functions)(registry)
        found = check_files(stdin.with_stdin(origins, limits), read_constants(const), limits, data.given(), registry)
    report(found, strict, as_json)


def _print_schema(files: Sequence[Path] | None, bounds: Bounds, data: Data, as_json: bool) -> None:
    from engine.tables import TableOptions, write_declarations

    need_input(files, None)
    options, warnings = TableOptions(**data.given()), list[Diagnostic]()
    with output.progress("reading"), bounds.whole_run() as limits:
        text = "".join(write_declarations(path, options, limits, warnings) for path in files or ())
    output.print_warnings(warnings)
    if as_json:
        output.print_json({"schema": text})
    else:
        output.write(text)


def report(found: Sequence[Diagnostic], strict: bool, as_json: bool) -> None:
    errors = sum(diagnostic.severity == "error" for diagnostic in found)
    failed = bool(errors or (strict and found))
    if as_json:
        output.print_json({"ok": not failed, "diagnostics": list(map(_to_dict, found))})
    else:
        output.print_warnings(found)
        output.print_marked([f"% {output.count(errors, 'error')}, {output.count(len(found) - errors, 'warning')}"])
    if failed:
        raise Exit(InputError.exit_status)


def compile(
    files: RuleFiles = None,
    *,
    pack: Packs = None,
    const: Constants = None,
    functions: Functions = None,
    incremental: Annotated[bool, Option("--incremental", help="Print the strata, as a change follows them.")] = False,
    as_json: Json = False,
    bounds: Bounds,
) -> None:
    """Print the ASP that rule files become."""
    from engine.beliefs.strata import strata_of
    from engine.tables.suffixes import is_data_file

    if data := next(filter(is_data_file, files or ()), None):
        raise InputError(f"{data} is a data file, and only rules are compiled", hint="`tenet query` shows its facts")
    with output.progress("compiling"), bounds.whole_run() as limits:
        origins, registry = _with_packs(files, pack)
        registrar(functions)(registry)
        read = direct.Files.read(stdin.with_stdin(origins, limits), read_constants(const), limits, registry)
        text = str(strata_of(read.program)) if incremental else read.compile().text
    if as_json:
        output.print_json({"program": text})
    else:
        output.write(text)
