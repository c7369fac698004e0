"""`python -m benchmarks serving`."""

import enum
import tempfile
from pathlib import Path
from typing import Annotated

import typer


class Part(enum.StrEnum):
    LATENCY = "latency"
    LOAD = "load"
    MEMORY = "memory"


def serving(
    only: Annotated[list[Part] | None, typer.Option(help="Run only this part.")] = None,
    reads: Annotated[int, typer.Option(min=1, help="Timed reads of each kind.")] = 2000,
    clients: Annotated[int, typer.Option(min=1, max=128, help="Concurrent clients.")] = 50,
    seconds: Annotated[float, typer.Option(min=0, help="How long they work.")] = 60,
    requests: Annotated[int, typer.Option(min=10, help="Requests over which memory is watched.")] = 100_000,
) -> None:
    """Measure the HTTP server on loopback. Needs the `serve` extra. The status is 1 if a target is missed."""
    from benchmarks import machine
    from benchmarks.serving import parts

    runs = {
        Part.LATENCY: lambda db: parts.latency(db, reads),
        Part.LOAD: lambda db: parts.load(db, clients, seconds),
        Part.MEMORY: lambda db: parts.memory(db, requests),
    }
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        typer.echo(machine.describe(("fastapi", "uvicorn", "clingo"), Path(folder)))
        typer.echo("\n| Measure | Result | Target |\n|---|---|---|")
        for part in dict.fromkeys(only or Part):
            for what, figure, met in runs[part](Path(folder, f"{part}.db")):
                typer.echo(f"| {what} | {figure} | {'met' if met else 'missed'} |")
                missed |= not met
    raise typer.Exit(int(missed))
