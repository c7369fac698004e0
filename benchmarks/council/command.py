"""`python -m benchmarks council` and `council-recall`."""

import dataclasses
import json
import tempfile
from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_LABEL = "A simulation: scripted seats of known skill, and no model. It says nothing of any model's accuracy."


def council(
    seeds: Annotated[int, typer.Option(min=1, help="How many years to simulate, with seeds from 0.")] = 1,
    deliberations: Annotated[int, typer.Option(min=2, help="In a year. Each has five forecasts.")] = 100,
    as_json: Json = False,
) -> None:
    """Simulate a year of the council, with scripted seats of known skill."""
    from benchmarks.council.year import SKILLS, simulate

    years = (simulate(seed, deliberations) for seed in range(seeds))
    if as_json:
        listed = [{**dataclasses.asdict(year), "in_order": year.in_order} for year in years]
        return typer.echo(json.dumps({"simulation": True, "label": _LABEL, "skills": SKILLS, "years": listed}))
    typer.echo(_LABEL)
    for year in years:
        typer.echo(f"\nSeed {year.seed}: {year.graded} graded forecasts\n")
        typer.echo("| Seat | True skill | Reputation | Skill estimate | 95% interval |\n|---|---|---|---|---|")
        for seat in year.reputation:
            figures = f"{seat.reputation:.2f} | {seat.skill:.2f} | {seat.interval[0]:.2f} to {seat.interval[1]:.2f}"
            typer.echo(f"| {seat.seat} | {SKILLS[seat.seat]:.2f} | {figures} |")
        typer.echo(
            f"\nOrder recovered: {'yes' if year.in_order else 'no'}\n"
            f"Brier score: weighted {year.weighted_brier:.3f}, equal vote {year.equal_brier:.3f}\n"
            f"Disproven verdicts: {year.disproven}; recalled as a warning {year.warnings} times; "
            f"seats tried to cite one {year.attempts} times; taken as authority {year.cited_as_authority} times"
        )
    return None


def council_recall(
    small: Annotated[int, typer.Option(min=1, help="Deliberations in the smaller ledger.")] = 1000,
    large: Annotated[int, typer.Option(min=1, help="And in the larger.")] = 10_000,
    queries: Annotated[int, typer.Option(min=1)] = 200,
    as_json: Json = False,
) -> None:
    """Compare the cost of the council's recall in a small ledger and a large one."""
    from benchmarks.council.recall import measure
    from benchmarks.machine import describe

    with tempfile.TemporaryDirectory() as folder:
        few, many = costs = measure(Path(folder), (small, large), queries)
        machine = describe(["clingo"], Path(folder))
    # Where the CPU clock is coarse, a recall can read as no time at all.
    warm, cold = (many[n] / few[n] if few[n] else 1.0 for n in (1, 2))
    if as_json:
        return typer.echo(json.dumps({"costs": [cost._asdict() for cost in costs], "ratio": warm, "cold_ratio": cold}))
    typer.echo(
        "| Deliberations | Recall, CPU ms | With opening the files | Found in the first five |\n|---|---|---|---|"
    )
    for cost in costs:
        typer.echo(f"| {cost.size:,} | {cost.warm_ms:.2f} | {cost.cold_ms:.2f} | {cost.found:.1%} |")
    return typer.echo(f"| Ratio | {warm:.2f} | {cold:.2f} | |\n\n{machine}")
