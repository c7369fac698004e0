"""`tenet solve --watch`."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import watchfiles

from engine.cli import output
from engine.errors import EngineError, Source
from engine.graph import Graph
from engine.solver.options import SolverOptions
from engine.solver.solution import Solution
from engine.tables.suffixes import is_data_file
from engine.terms.numbers import write_number
from engine.terms.values import STRING, read_value

_INCLUDE = re.compile(rf"#include\s*({STRING})")
_LOOK_AGAIN_MS = 1000


class _Stamp(NamedTuple):
    inode: int
    size: int
    modified: int
    changed: int


def watch(
    graph: Graph,
    files: Sequence[Path | Source],
    models: int | None,
    constants: Mapping[str, object],
    options: Mapping[str, Any],
    as_json: bool,
    solver: SolverOptions | None = None,
) -> None:
    """Solve on each save, until Ctrl-C. One graph serves throughout, so its record answers every repeated call."""
    good: Solution | None = None
    several = models not in (None, 1) or (models is None and solver is not None and solver.mode == "optN")
    options = {"corrections": "keep", **options}
    while True:
        # Taken first, so that a save during the solve is not missed.
        stamps = _stamps(_inputs([file for file in files if isinstance(file, Path)]))
        try:
            with output.progress("solving") as report:
                graph.on_progress(report)
                solution = graph.solve(
                    *files,
                    models=models,
                    constants=constants,
                    stats=False,
                    solver=solver,
                    **options,
                )
        except EngineError as error:
            solution = Solution(error=error)
        output.print_warnings(solution.warnings)
        if solution.error:
            output.print_error(solution.error)
        if as_json:
            output.print_json(_as_json(good, solution, several))
        else:
            _print(graph, good, solution, several)
        good = good if solution.error else solution
        _wait(stamps)


def _inputs(files: Iterable[Path]) -> list[Path]:
    """With all that they include. A search of the text still works when a file has a mistake, or is not there yet."""
    found = {file.resolve(): file for file in files}
    queue = list(found.values())
    for file in queue:
        with contextlib.suppress(OSError, ValueError):
            if is_data_file(file) or not file.is_file():
                continue
            # Without its zero bytes, UTF-16 reads well enough.
            for name in _INCLUDE.findall(file.read_bytes().replace(b"\0", b"").decode(errors="replace")):
                target = Path(os.path.normpath(file.parent / str(read_value(name))))
                if found.setdefault(target.resolve(), target) is target:
                    queue.append(target)
    return queue


def _stamps(files: Iterable[Path]) -> dict[Path, _Stamp | None]:
    stamps = dict[Path, _Stamp | None].fromkeys(files)
    for file in stamps:
        with contextlib.suppress(OSError):
            status = file.stat()
            stamps[file] = _Stamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return stamps


def _wait(stamps: Mapping[Path, _Stamp | None]) -> None:
    """Return when a file differs. An editor may replace a file, so it is the folders that are watched.

    Events only say when to look. A regular look covers what has none: a network drive, or a folder made later.
    """
    files = {file.resolve() for file in stamps}
    while _stamps(stamps) == stamps:
        folders = {file.parent for file in files if file.parent.is_dir()} or {Path()}
        events = watchfiles.watch(
            *folders,
            watch_filter=lambda _, path: Path(path) in files,
            recursive=False,
            step=100,
            rust_timeout=_LOOK_AGAIN_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        with contextlib.suppress(FileNotFoundError), contextlib.closing(events):
            next(_ for _ in events if _stamps(stamps) != stamps)


def _difference(old: Solution | None, new: Solution, several: bool) -> tuple[list[Any], list[Any]]:
    """What went and what came: atoms, or whole answer sets if several were asked for."""
    if new.error:
        return [], []
    if not several:
        before, after = (set(solution.models[0]) if solution else set() for solution in (old, new))
        return output.in_order(before - after), output.in_order(after - before)
    was, now = (set(map(frozenset, solution.models)) if solution else set() for solution in (old, new))
    return sorted(map(output.in_order, was - now)), sorted(map(output.in_order, now - was))


def _as_json(old: Solution | None, new: Solution, several: bool) -> dict[str, object]:
    removed, added = _difference(old, new, several)
    return {
        "status": new.status,
        "removed": removed,
        "added": added,
        "costs": new.costs,
        "calls": {"live": new.live_calls, "recorded": new.recorded_calls},
        "error": new.error and str(new.error),
    }


def _print(graph: Graph, old: Solution | None, new: Solution, several: bool) -> None:
    if new.error:
        output.print_marked(["% not solved; the last good state stays" if old else "% not solved; waiting for a save"])
        return
    lines, summary = [], [str(new.status)]
    if not old and not several:
        output.print_atoms(new.models[0], graph.relations)
    else:
        for sign, items in zip("-+", _difference(old, new, several), strict=True):
            lines += [f"{sign} {{{' '.join(item)}}}" if several else f"{sign} {item}" for item in items]
    if new.costs:
        summary.append(f"cost {' '.join(map(write_number, new.costs))}")
    if new.live_calls:
        summary.append(f"calls: {new.live_calls} live")
    if not old or not lines:
        summary.append("no change" if old else "watching until Ctrl-C")
    output.print_marked([*lines, f"% {'; '.join(summary)}"])
