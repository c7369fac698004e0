"""`python -m benchmarks cluster`: the same batch in one process and on a local Dask cluster."""

import contextlib
import functools
import tempfile
import time
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from typer import Option

from benchmarks import machine
from engine import EngineError, Graph, Model, ScriptedModel
from engine.cli import output
from engine.cli.common import status_of
from engine.graph.pools import Pool
from engine.runs import read_job, run_batch

_ASKING = '#concept answer(A) { require n(N). ask A: int from "{N}". }'
_WORKLOADS = {
    "solver": """
        % Each item proves that the pigeons do not all fit, from a hole of its own that is shut.
        { in(P, H) : H = 0..holes, H != N \\ (holes + 1) } 1 :- P = 0..holes, n(N).
        :- in(P, H), in(Q, H), P < Q.
        #minimize { 1, P : P = 0..holes, not in(P, _) }.
        housed(Count) :- Count = #count { P : in(P, _) }.
        #show housed/1.
    """,
    "waiting": _ASKING,
    "overhead": _ASKING,
}


class _Timing(NamedTuple):
    seconds: float
    own_cpu: float
    """Of this process, which on a local cluster is the scheduler too."""
    results: Any


def _models(seconds: float) -> dict[str, Model]:
    def reply(prompt: str) -> str:
        time.sleep(seconds)
        return prompt

    return {"default": ScriptedModel(reply)}


def _timed(folder: Path, name: str, holes: int, wait: float, pool: Pool | None) -> _Timing:
    job, rows = read_job([folder / f"{name}.lp"], folder / "n.csv", constants={"holes": holes})
    with Graph(folder / f"{name}-{'cluster' if pool else 'alone'}.db", model=_models(wait)) as graph:
        started, cpu = time.perf_counter(), time.process_time()
        report = run_batch(graph, job, rows, pool=pool)
        timing = _Timing(time.perf_counter() - started, time.process_time() - cpu, report.items)
    if stuck := [item for item in report.items if not item.settled]:
        raise EngineError(f"{name}, item {stuck[0].number}: {stuck[0].reason}")
    return timing


def _measure(items: int, workers: int, holes: int, wait: float) -> int:
    from bridges.cluster import Cluster

    lines = [
        f"| Workload | One process | {workers} workers | Speed-up | The starting process's CPU for an item | Results |",
        "|---|---|---|---|---|---|",
    ]
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "n.csv").write_text("n\n" + "".join(f"{n}\n" for n in range(items)), encoding="utf-8")
        started = time.perf_counter()
        address = stack.enter_context(Cluster("local", workers=workers)).client.scheduler.address
        start_up, agreed = time.perf_counter() - started, True
        for name, rules in _WORKLOADS.items():
            (folder / f"{name}.lp").write_text(rules, encoding="utf-8")
            seconds = wait if name == "waiting" else 0
            alone = _timed(folder, name, holes, seconds, None)
            with Cluster(address, models=functools.partial(_models, seconds)) as pool:
                spread = _timed(folder, name, holes, seconds, pool)
            agreed &= (equal := alone.results == spread.results)
            times = f"{alone.seconds:.1f} s | {spread.seconds:.1f} s | {alone.seconds / spread.seconds:.2f}x"
            cpu = f"{1000 * spread.own_cpu / items:.1f} ms"
            lines.append(f"| {name} | {times} | {cpu} | {'equal' if equal else 'DIFFERENT'} |")
        about = machine.describe(["tenet-engine", "clingo", "distributed"], folder)
    heading = f"{items} items a workload. Starting the cluster took {start_up:.1f} s, which is not counted below."
    output.print_lines([heading, about, "", *lines])
    return 0 if agreed else 1


def cluster(
    items: Annotated[int, Option(min=1, metavar="N", help="The rows of each batch.")] = 200,
    workers: Annotated[int, Option(min=1, metavar="N", help="Worker processes.")] = 2,
    holes: Annotated[int, Option(min=1, metavar="N", help="The size of an item of the solver workload.")] = 7,
    wait: Annotated[float, Option(min=0, metavar="SECONDS", help="How long the scripted model takes.")] = 0.2,
) -> None:
    """The speed-up of `tenet run --cluster local`. Needs the `cluster` extra."""
    raise typer.Exit(status_of(lambda: _measure(items, workers, holes, wait)))
