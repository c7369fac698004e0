"""Nemo, as a process that reads its facts from CSV files and writes every relation to another."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from benchmarks.updates.program import Program


def inability(program: Program) -> str:
    import importlib.util

    if not importlib.util.find_spec("nmo_python"):
        return "not installed: nmo_python"
    return "" if program.rules.nemo else "cannot: it has no exact decimals"


def write(program: Program, folder: Path) -> list[str]:
    """Returns the arguments of the process."""
    tables: dict[tuple[str, int], list[str]] = {}
    for name, args in program.facts:
        tables.setdefault((name, len(args)), []).append(",".join(map(str, args)) + "\n")
    lines = [program.rules.nemo]
    for (name, arity), rows in tables.items():
        (table := folder / f"nemo-{name}.csv").write_text("".join(rows))
        lines.append(f'@import {name} :- csv{{resource="{table.as_posix()}", format=({",".join(["int"] * arity)})}} .')
    names = [*(name for name, _ in tables), *program.rules.derived]
    lines += [f"@export {name} :- csv{{}} ." for name in names]
    (path := folder / "program.rls").write_text("\n".join(lines), encoding="utf-8")
    return [str(path), str(folder / "nemo"), *names]


def read(program: Program, folder: Path) -> Iterator[str]:
    for table in (folder / "nemo").glob("*.csv"):
        if table.stem in program.rules.derived:
            yield from (f"{table.stem}({row})" for row in table.read_text().split())


def main(program: str, results: str, *names: str) -> None:
    from nmo_python import NemoEngine, NemoOutputManager, load_file

    engine = NemoEngine(load_file(program))
    engine.reason()
    output = NemoOutputManager(results, overwrite=True)
    for name in names:
        engine.write_result(name, output)


if __name__ == "__main__":
    main(*sys.argv[1:])
