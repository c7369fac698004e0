"""`tenet run`."""

import contextlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from engine.cli import output
from engine.cli.acting import Tools
from engine.cli.options import (
    Author,
    Branch,
    Constants,
    Data,
    Export,
    Json,
    OptionalDb,
    Running,
    model_choices,
    protect,
    read_constants,
)
from engine.cli.spreading import Spreading
from engine.errors import InputError
from engine.tables.suffixes import is_data_file
from engine.terms.values import Atom, Id, write_value

if TYPE_CHECKING:
    from engine.runs import Item, Report


def run(
    files: Annotated[
        list[Path], Argument(metavar="FILE", help="Rule files or a .plan file, and data files that all items share.")
    ],
    *,
    inputs: Annotated[
        Path | None,
        Option("--inputs", "-i", metavar="FILE", help="The batch, an item a row; by default, the only data file."),
    ] = None,
    fold: Annotated[
        list[Path] | None, Option("--fold", metavar="FILE", help="Rules over item_result(Item, Atom), run at the end.")
    ] = None,
    retries: Annotated[int, Option("--retries", metavar="N", min=0, max=100, help="After a failed call.")] = 2,
    backoff: Annotated[
        float, Option("--backoff", metavar="SECONDS", min=0, help="The wait before the first retry. It doubles.")
    ] = 1,
    escalate: Annotated[
        list[str] | None,
        Option("--escalate", metavar="ROLE", help="A stronger role for the items that fail or are refused."),
    ] = None,
    accept_gaps: Annotated[bool, Option("--accept-gaps", help="Fold although some items are with a person.")] = False,
    const: Constants = None,
    export: Export = None,
    db: OptionalDb = None,
    branch: Branch = "main",
    author: Author = None,
    as_json: Json = False,
    spreading: Spreading,
    running: Running,
    tools: Tools,
    data: Data,
) -> None:
    """Run rules or a plan on each row of a batch, and fold the results.

    With --db, the same command resumes after a kill, and repeats no recorded call. The exit status is 1 if an item
    needs a person. The limits apply to each item, but --timeout to the whole run.
    """
    from engine.runs import Schedule, read_job, run_batch
    from engine.tables.export import check_target

    if branch != "main" and not db:
        raise InputError("--branch needs a ledger", hint="name one with --db FILE")
    inputs = inputs or _only_data_file(files)
    protect(export, [*files, inputs, db, *(fold or ())])
    if export:
        check_target(export)
    warnings: list[Any] = []
    job, rows = read_job(
        [file for file in files if file != inputs],
        inputs,
        packs=data.pack or (),
        constants=read_constants(const),
        limits=running.limits(),
        warnings=warnings,
        **data.given(),
    )
    output.print_warnings(warnings)
    schedule = Schedule(retries=retries, backoff=backoff, escalate=escalate or (), accept_gaps=accept_gaps)
    with contextlib.ExitStack() as stack:
        toolbox = stack.enter_context(tools.toolbox()) if tools.names_tools() else None
        pool = stack.enter_context(spreading.pool(model_choices(running.llm, running.max_tokens)))
        progress = stack.enter_context(output.progress("running"))
        limits = stack.enter_context(running.whole_run())
        graph = stack.enter_context(running.open(db, branch, limits=limits, author=author))
        if toolbox:
            toolbox.register(graph)
        report = run_batch(
            graph, job, rows, fold=fold or (), schedule=schedule, pool=pool, toolbox=toolbox, progress=progress
        )
    _print(report, bool(fold), as_json)
    if export:
        _export(export, report.items)
    if report.fold_error:
        raise report.fold_error
    if not all(item.settled for item in report.items):
        raise Exit(1)


def _only_data_file(files: Sequence[Path]) -> Path:
    if len(found := list(filter(is_data_file, files))) != 1:
        raise InputError("which file is the batch?", hint="name a CSV, xlsx, JSON or JSONL file with --inputs FILE")
    return found[0]


def print_items(items: "Sequence[Item]") -> None:
    def outcome(item: "Item") -> str:
        return " ".join([*map(write_value, item.results), *item.reason.split()])

    if items:
        rows = [[str(item.number), item.status, str(item.row), outcome(item)] for item in items]
        output.print_table(["Item", "Status", "Input", "Results"], rows)


def _print(report: "Report", folds: bool, as_json: bool) -> None:
    if as_json:
        output.print_json(report.to_dict())
        return
    print_items(report.items)
    if report.fold is not None:
        output.print_atoms(report.fold)
    counts = Counter(item.status for item in report.items)
    summary = [", ".join(f"{count} {status}" for status, count in counts.most_common()) or "no items"]
    if open_items := sum(not item.settled for item in report.items):
        summary.append(f"{open_items} for a person")
        if folds:
            summary.append("the fold waits" if report.fold is None else f"the fold leaves out {open_items}")
    if report.live or report.recorded:
        summary.append(f"calls: {report.live} live, {report.recorded} recorded")
    output.print_marked([f"% {'; '.join(summary)}"])


def _export(path: Path, items: "Sequence[Item]") -> None:
    """Each result with its item's number in front, so that `cost(5)` of item 2 is `cost(2,5)`."""
    from engine.tables import write_results

    def numbered(number: int, result: Any) -> Atom:
        if isinstance(result, Atom):
            return Atom(result.name, number, *result.args)
        return Atom(str(result), number) if isinstance(result, Id) else Atom("result", number, result)

    write_results(path, (numbered(item.number, result) for item in items for result in item.results), {})
