"""`python -m benchmarks updates`."""

from __future__ import annotations

import functools
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import machine
from benchmarks.updates import churn, commands, durable, live, oneshot, report, running
from benchmarks.updates.bench import Bench, Settings
from benchmarks.updates.commands import LARGE_QUERY
from benchmarks.updates.figures import Figures, Row
from benchmarks.updates.peers import PEERS
from benchmarks.updates.programs import PROGRAMS, size_of
from benchmarks.updates.targets import LARGE, MIDDLE, REVISIONS, SMALL
from benchmarks.updates.workloads import SMALLEST, WORKLOADS

_USUAL_PARTS = ("oneshot", "live", "churn", "durable", "history", *commands.PARTS, *running.PARTS, LARGE_QUERY)
_GROUPS = {"commands": commands.PARTS, "running": running.PARTS, "programs": (*commands.PARTS, *running.PARTS)}
_PARTS = (*_USUAL_PARTS, "churn-ledger")
_WORKLOADS = (*PROGRAMS, "join", "clock")
_PEERS = [*(peer.option for peer in PEERS), "nemo"]
_PACKAGES = ("tenet-engine", "clingo", "clipspy", "pyDatalog", "nemo-python")


def _names(text: str, known: Collection[str], option: str) -> list[str]:
    names = [name.strip() for name in text.split(",") if name.strip()]
    for name in names:
        if name not in known:
            raise typer.BadParameter(f"{name!r} is none of {', '.join(known)}", param_hint=option)
    return names


def _sizes(text: str) -> list[int]:
    try:
        sizes = {int(size.replace("k", "000").replace("m", "000000")) for size in text.lower().split(",")}
    except ValueError:
        raise typer.BadParameter("write sizes such as 10000,100k,1m", param_hint="--sizes") from None
    if min(sizes) < SMALLEST:
        raise typer.BadParameter(f"a workload has at least {SMALLEST} facts", param_hint="--sizes")
    return sorted(sizes)


def _checkouts(folders: list[Path]) -> list[Path]:
    found = [folder.resolve() for folder in folders]
    for folder in found:
        if not (folder / "engine" / "__main__.py").is_file():
            raise typer.BadParameter(f"{folder} is no checkout of Tenet", param_hint="--checkout")
    if len({folder.name for folder in found}) < len(found):
        raise typer.BadParameter("the folders need different names", param_hint="--checkout")
    return found


def _plan(
    only: list[str], sizes: list[int], revisions: int, scale: float
) -> Iterator[tuple[Row, Callable[[Bench], None]]]:
    parts = [part for name in only for part in _GROUPS.get(name, [name]) if part in _PARTS] or _USUAL_PARTS
    named = [name for name in _WORKLOADS if name in only]
    workloads = named or _WORKLOADS
    if "oneshot" in parts:
        for name in named or ["forest"]:
            yield from ((Row("oneshot", name, size), oneshot.measure) for size in sizes if name in WORKLOADS)
    if "live" in parts:
        for name in workloads:
            yield from ((Row("live", name, size), live.measure) for size in sizes if name in WORKLOADS)
    if "churn" in parts:
        counts = {"join": revisions, "clock": max(revisions // 100, 5)}
        yield from ((Row("churn", name, count), churn.measure) for name, count in counts.items() if name in workloads)
    if "churn-ledger" in parts and "join" in workloads:
        yield Row("churn-ledger", "join", revisions), functools.partial(churn.measure, on_disk=True)
    size = min(sizes, key=lambda size: abs(size - MIDDLE))
    if "durable" in parts and "forest" in workloads:
        yield Row("durable", "forest", size), durable.measure_commits
    if "history" in parts and "forest" in workloads:
        row = Row("history", f"forest after {revisions:,} revisions", size)
        yield row, functools.partial(durable.measure_history, revisions=revisions)
    for name in (name for name in workloads if name in PROGRAMS):
        if chosen := [part for part in commands.PARTS if part in parts]:
            yield Row(commands.TELL, name, size_of(name, scale)), functools.partial(commands.measure, parts=chosen)
        if chosen := [part for part in running.PARTS if part in parts]:
            yield Row(chosen[0], name, size_of(name, scale)), functools.partial(running.measure, parts=chosen)
    if LARGE_QUERY in parts and "forest" in workloads:
        yield Row(commands.TELL, "forest", sizes[-1]), functools.partial(commands.measure, parts=[LARGE_QUERY])


def _saved(files: list[Path]) -> Figures:
    figures = Figures()
    for file in files:
        try:
            piece = Figures.model_validate_json(file.read_bytes())
        except (OSError, ValueError):
            raise typer.BadParameter(f"{file} holds no figures saved by --json", param_hint="--show") from None
        figures.machines = list(dict.fromkeys(figures.machines + piece.machines))
        for result in piece.results:
            figures.put(result)
    return figures


def updates(
    only: Annotated[
        str,
        typer.Option(
            help=f"Parts ({', '.join(_PARTS)}), groups of parts ({', '.join(_GROUPS)}) "
            f"and workloads ({', '.join(_WORKLOADS)}), with commas."
        ),
    ] = "",
    sizes: Annotated[str, typer.Option(help="Numbers of facts, such as 10k,100k.")] = f"{SMALL},{MIDDLE},{LARGE}",
    scale: Annotated[
        float | None,
        typer.Option(min=0, help="Multiply the facts of the programs: by 1, or less if all --sizes are below 100k."),
    ] = None,
    peers: Annotated[str, typer.Option(help="The peers of the live part, and Nemo for tell.")] = ",".join(_PEERS),
    checkout: Annotated[
        list[Path] | None, typer.Option(help="Another checkout of Tenet, as a peer on the programs and in oneshot.")
    ] = None,
    revisions: Annotated[int, typer.Option(min=5, help="The length of churn and of the long history.")] = REVISIONS,
    repeats: Annotated[
        int | None, typer.Option(min=1, help="Repeats of a load or a process: 3 up to 200,000 facts, else 1.")
    ] = None,
    timeout: Annotated[float, typer.Option(min=0.01, help="Seconds for one step of a peer.")] = Settings.timeout,
    seed: Annotated[int, typer.Option(help="The seed of the workloads.")] = Settings.seed,
    scratch: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="A folder on the disk to measure.")
    ] = None,
    json: Annotated[Path | None, typer.Option(dir_okay=False, help="Save the figures here, after each row.")] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print the tables as Markdown.")] = False,
    show: Annotated[
        list[Path] | None, typer.Option(help="Measure nothing: report saved figures. Repeat it to join pieces.")
    ] = None,
) -> None:
    """Compare the cost of updates with clingo and other peers. Exits with 1 if results differ or Tenet fails."""
    chosen = _names(peers, _PEERS, "--peers")
    rivals = [peer for peer in PEERS if peer.option in chosen]
    settings = Settings(
        seed=seed,
        timeout=timeout,
        repeats=repeats,
        peers=rivals,
        nemo="nemo" in chosen,
        checkouts=_checkouts(checkout or []),
        scratch=scratch and scratch.resolve(),
    )
    names, counts = _names(only, (*_PARTS, *_GROUPS, *_WORKLOADS), "--only"), _sizes(sizes)
    scale = min(1, counts[-1] / MIDDLE) if scale is None else scale
    plan = [] if show else list(_plan(names, counts, revisions, scale))
    if not (plan or show):
        raise typer.BadParameter("those parts do not run on those workloads", param_hint="--only")
    if json and not json.parent.is_dir():
        raise typer.BadParameter(f"there is no folder {json.parent}", param_hint="--json")
    folder = scratch or Path(tempfile.gettempdir())
    figures = _saved(show) if show else Figures(machines=[f"{machine.describe(_PACKAGES, folder)} Seed {seed}."])

    def save() -> None:
        if json:
            json.write_text(figures.model_dump_json(indent=1) + "\n", encoding="utf-8")

    for row, measure in plan:
        started = time.monotonic()
        with Bench(row, settings) as bench:
            measure(bench)
        bench.say(f"done in {time.monotonic() - started:.0f} s")
        for result in bench.results:
            figures.put(result)
        save()
    if show:
        save()
    if markdown:
        print(report.as_markdown(figures))
    else:
        report.show(figures)
    if any(result.broken for result in figures.results):
        raise typer.Exit(1)
