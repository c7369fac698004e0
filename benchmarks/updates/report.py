"""The figures as tables, for a terminal or for the docs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table as RichTable

from benchmarks.updates import ranges
from benchmarks.updates.figures import OTHER_CHECKOUT, Figure, Figures, Result
from benchmarks.updates.peers import TENET
from benchmarks.updates.targets import MIDDLE, times, verdicts

_TITLES = {
    "oneshot": "One-shot solve: {}, {:,} facts",
    "live": "Updates in memory: {}, {:,} facts",
    "churn": "Churn in memory: {}, {:,} updates",
    "churn-ledger": "Churn on a ledger file: {}, {:,} updates",
    "durable": "Durable updates: {}, {:,} facts",
    "history": "A long history: {}, {:,} facts",
    "tell": "`tell` of everything, whole process: {}, {:,} facts",
    "query": "A bound `query`, whole process: {}, {:,} facts",
    "query-large": "A bound `query` on a large ledger, whole process: {}, {:,} facts",
    "why": "`why`, whole process: {}, {:,} facts",
    "tell-one": "`tell` of one fact, whole process: {}, {:,} facts",
    "changes": "Single changes in a running process: {}, {:,} facts",
    "batch": "A batch in a running process: {}, {:,} facts",
    "rule": "An added rule in a running process: {}, {:,} facts",
}


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str


def _amount(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def _cells(figure: Figure, base: Figure) -> list[str]:
    if figure.note:
        return [figure.note, "", "", "", ""]
    single, ratio = figure.samples == base.samples == 1, ""
    if figure is not base and base.median:
        ratio = times(figure.median / base.median) + ("" if single else f" / {times(figure.mean / base.mean)}")
    spread = [_amount(value, figure.unit) if figure.samples > 1 else "" for value in (figure.mean, figure.most)]
    return [_amount(figure.median, figure.unit), *spread, f"{figure.samples:,}", ratio]


def _agreement(result: Result) -> str:
    if result.disagrees:
        return "The results differ: " + "; ".join(f"{name}: {found}" for name, found in result.digests.items()) + "."
    if not result.checked:
        return "Unchecked: it takes Tenet and one other system to compare results."
    return f"The same result ({next(iter(result.digests.values()))}) from: {'; '.join(result.digests)}."


def _table(result: Result) -> Table:
    rows = []
    for job, systems in result.jobs.items():
        base = next(iter(systems.values()))
        rows += [["" if figure is not base else job, name, *_cells(figure, base)] for name, figure in systems.items()]
    columns = ("Work", "Measured", "Median", "Mean", "Most", "Samples", "Over the first (median / mean)")
    part, workload, size = result.row
    return Table(_TITLES[part].format(workload, size), columns, rows, _agreement(result))


def _tables(figures: Figures) -> Iterator[Table]:
    yield from map(_table, figures.results)
    where = f"Measured on: {' And on: '.join(figures.machines)}"
    if {result.row.part for result in figures.results} - {target.part for target in ranges.TARGETS}:
        caption = f"At {MIDDLE:,} facts unless stated. {where}"
        yield Table("Targets", ("Work", "Target", "Median", "Mean", "Outcome"), verdicts(figures), caption)
    systems = {system for result in figures.results for job in result.jobs.values() for system in job}
    for system in [*sorted(each for each in systems if each.startswith(OTHER_CHECKOUT)), TENET.name]:
        columns, rows = ranges.by_program(figures, system)
        if rows:
            yield Table(f"Each program: {system}", columns, rows, "Ratios of wall time, with CPU time in brackets.")
    if rows := list(ranges.ranges(figures)):
        yield Table("Targets on all programs", ranges.RANGE_COLUMNS, rows, where)


def as_markdown(figures: Figures) -> str:
    sections = []
    for title, columns, rows, caption in _tables(figures):
        lines = [columns, ["---"] * len(columns), *rows]
        table = "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)
        sections.append(f"### {title}\n\n{table}\n\n{caption}")
    return "\n\n".join(sections)


def show(figures: Figures) -> None:
    console = Console(markup=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    for title, columns, rows, caption in _tables(figures):
        table = RichTable(*columns, title=title, title_justify="left", box=box.SIMPLE_HEAD)
        for row in rows:
            table.add_row(*row)
        console.print(table, caption, "", sep="\n")
