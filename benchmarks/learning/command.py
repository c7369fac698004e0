"""`python -m benchmarks drift` and `python -m benchmarks lattice`."""

import dataclasses
import json
import statistics
from collections import Counter
from typing import Annotated, Any

import typer
from typer import Option

Seed = Annotated[int, Option(help="The first seed.")]
Seeds = Annotated[int, Option(min=1, help="How many seeds to run.")]
Json = Annotated[bool, Option("--json", help="Print JSON, with the figures of each seed.")]
Runs = list[dict[str, Counter[str]]]


def _report(settings: Any, seeds: range, tables: dict[str, Runs], as_json: bool) -> None:
    if as_json:
        typer.echo(json.dumps({"simulation": True, **dataclasses.asdict(settings), "seeds": [*seeds], "runs": tables}))
        return
    given = ", ".join(f"{name} {value}" for name, value in dataclasses.asdict(settings).items())
    typer.echo(f"A simulation, with no model: {given}. Means over the seeds {seeds[0]} to {seeds[-1]}, with ranges.")
    for title, runs in tables.items():
        columns = list(next(iter(runs[0].values())))
        typer.echo(f"\n| {' | '.join([title, *columns])} |\n|---|{'---:|' * len(columns)}")
        for arm in runs[0]:
            figures = ([run[arm][column] for run in runs] for column in columns)
            cells = (f"{statistics.mean(each):.1f} ({min(each)} to {max(each)})" for each in figures)
            typer.echo(f"| {' | '.join([arm, *cells])} |")


def drift(
    orders: Annotated[int, Option(min=2, help="The length of the stream. The policy changes half way.")] = 400,
    repeats: Annotated[float, Option(min=0, max=1, help="The share of orders that repeat an earlier one.")] = 0.25,
    slips: Annotated[float, Option(min=0, max=1, help="The share of the solver's plans that are wrong.")] = 0.05,
    audits: Annotated[float, Option(min=0, max=1, help="The share of answers whose right value is learnt.")] = 0.1,
    seed: Seed = 0,
    seeds: Seeds = 3,
    as_json: Json = False,
) -> None:
    """Simulate a policy that changes: methods, an exact cache, nearest-neighbour recall and no reuse."""
    from benchmarks.learning.drift import Drift

    settings, chosen = Drift(orders, repeats, slips, audits), range(seed, seed + seeds)
    titles = {"The drift is told": True, "The drift is not told": False}
    tables = {title: [settings.run(each, told) for each in chosen] for title, told in titles.items()}
    _report(settings, chosen, tables, as_json)


def lattice(
    extractions: Annotated[int, Option(min=1, help="How many claims are extracted.")] = 600,
    kinds: Annotated[int, Option(min=5, help="The size of the true taxonomy.")] = 100,
    wrong: Annotated[float, Option(min=0, max=1, help="The share of extractions that are wrong.")] = 0.2,
    false_accepts: Annotated[float, Option(min=0, max=1, help="How often the verifier passes a wrong one.")] = 0.2,
    false_rejects: Annotated[float, Option(min=0, max=1, help="How often it fails a right one.")] = 0.1,
    audits: Annotated[int, Option(min=0, help="How many claims an oracle rules on afterwards.")] = 40,
    seed: Seed = 0,
    seeds: Seeds = 5,
    as_json: Json = False,
) -> None:
    """Simulate wrong extractions: the edges that the lattice confirms, beside admitting everything."""
    from benchmarks.learning.extractions import Extractions

    settings = Extractions(extractions, kinds, wrong, false_accepts, false_rejects, audits)
    chosen = range(seed, seed + seeds)
    _report(settings, chosen, {"Edges admitted": [settings.run(each) for each in chosen]}, as_json)
