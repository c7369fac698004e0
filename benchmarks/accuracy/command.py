"""`python -m benchmarks gsm8k` and `python -m benchmarks finqa`."""

import contextlib
import functools
import hashlib
import itertools
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import platformdirs
import typer
from typer import Option
from typer.core import TyperCommand

from benchmarks import machine
from benchmarks.accuracy import arms, datasets, download, report
from benchmarks.accuracy.baselines import Setting
from benchmarks.accuracy.datasets import DataSet, Item, ItemId, Key
from benchmarks.accuracy.outcomes import Journal, Outcome
from benchmarks.accuracy.recording import RecordingModel
from benchmarks.accuracy.running import Runner, progress
from benchmarks.accuracy.scoring import Answer, is_right
from benchmarks.accuracy.spreading import attempts_in_lanes, attempts_on
from benchmarks.lanes import CALL_SECONDS
from bridges import open_model
from engine import InputError, Limits
from engine.cli import output
from engine.cli.common import status_of
from engine.cli.options import model_choices
from engine.cli.spreading import ClusterAddress, Spreading, Workers
from engine.config import ModelChoice

_MAX_TOKENS = 1024


class FilesAfterOneFlag(TyperCommand):
    """Reads `--recorded A B` as `--recorded A --recorded B`, so that a shell's wildcard works."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        listing = False
        for arg in args:
            if arg.startswith("-"):
                listing = arg.partition("=")[0] == "--recorded"
            elif listing and spread[-1] != "--recorded":
                spread.append("--recorded")
            spread.append(arg)
        return super().parse_args(ctx, spread)


@dataclass(kw_only=True)
class Options:
    data: Path | None
    llm: str | None
    recorded: list[Path] | None
    arm: list[str] | None
    limit: int | None
    predictions: Path | None
    details: Path | None
    plot: Path | None
    samples: int
    rounds: int
    max_tokens: int | None
    concurrency: int | None
    other_pages: bool
    stock: Path | None
    worked: bool
    replay: bool
    split: str | None
    mirror: str | None
    cache: Path | None
    cluster: str | None
    workers: int | None


def _command(dataset: DataSet, about: str) -> Callable[..., None]:
    def command(
        data: Annotated[Path | None, Option(metavar="FILE", help="An official file; else one is downloaded.")] = None,
        llm: Annotated[str | None, Option(metavar="SPEC", help="The model of every arm.")] = None,
        recorded: Annotated[list[Path] | None, Option(metavar="FILE...", help="Solutions to vote over.")] = None,
        arm: Annotated[list[str] | None, Option(metavar="NAME", help=f"Repeatable: {', '.join(arms.ARMS)}.")] = None,
        limit: Annotated[int | None, Option(min=1, metavar="N", help="Run the first N items.")] = None,
        predictions: Annotated[Path | None, Option(metavar="OUT.jsonl", help="Write the first arm's answers.")] = None,
        details: Annotated[Path | None, Option(metavar="OUT.jsonl", help="Write how each arm fared, by item.")] = None,
        plot: Annotated[Path | None, Option(metavar="OUT.svg", help="Plot precision against coverage.")] = None,
        samples: Annotated[int, Option(min=1, metavar="N", help="Solutions that the model writes for a vote.")] = 5,
        rounds: Annotated[int, Option(min=1, metavar="N", help="Attempts of an arm that tries again.")] = 3,
        max_tokens: Annotated[int | None, Option(min=1, metavar="N", help="The longest reply; else 1024.")] = None,
        concurrency: Annotated[int | None, Option(min=1, metavar="N", help="Requests in flight; else 4.")] = None,
        other_pages: Annotated[
            bool, Option("--other-pages", help="Put each question to another company's page, which cannot answer it.")
        ] = False,
        stock: Annotated[Path | None, Option(metavar="FILE", help="A template library of your own.")] = None,
        worked: Annotated[bool, Option("--worked", help="Run no arm: gate the file's own solutions.")] = False,
        replay: Annotated[bool, Option("--replay", help="Take the model's replies from the record alone.")] = False,
        split: Annotated[str | None, Option(metavar="NAME", help="The file to download, such as train.")] = None,
        mirror: Annotated[str | None, Option(metavar="URL", help="Download from this folder.")] = None,
        cache: Annotated[Path | None, Option(metavar="DIR", help="For downloads, replies and unfinished runs.")] = None,
        cluster: ClusterAddress = None,
        workers: Workers = None,
    ) -> None:
        given = locals()
        options = Options(**{name: given[name] for name in Options.__annotations__})
        raise typer.Exit(status_of(lambda: _run(dataset, options)))

    command.__name__, command.__doc__ = dataset.name, about
    return command


gsm8k = _command(datasets.GSM8K, "Accuracy on GSM8K: with --recorded, of the gated vote; with --llm, of every arm.")
finqa = _command(datasets.FINQA, "Accuracy on FinQA: of the shipped template library, or with --llm of every arm.")


def _check(options: Options) -> None:
    """What would otherwise show only after hours, or never."""
    outputs = [path for path in (options.predictions, options.details, options.plot) if path]
    if options.data and (options.split or options.mirror):
        raise InputError("--split and --mirror choose a download, and --data needs none")
    if options.worked and any((options.arm, options.llm, options.recorded, *outputs)):
        raise InputError("--worked runs no arm", hint="leave out --arm, --llm, --recorded and the files to write")
    if options.plot and options.plot.suffix.lower() != ".svg":
        raise InputError(f"a plot is SVG, so it cannot be {options.plot}", hint="end the name in .svg")
    taken = {path.resolve() for path in (options.data, options.stock, *(options.recorded or ())) if path}
    for path in outputs:
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"{path} cannot be written", hint="name a file in a folder that exists")
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice, and would be overwritten")
        taken.add(path.resolve())


def _model_choice(options: Options, is_finqa: bool) -> ModelChoice | None:
    """The model of tenet.toml serves only where the run asks for one, since all arms with a model take hours."""
    if options.llm or arms.need_a_model(options.arm, is_finqa, bool(options.recorded)):
        choice = model_choices([f"default={options.llm}"] if options.llm else [], options.max_tokens).get("default")
        return choice and choice._replace(
            max_tokens=choice.max_tokens or _MAX_TOKENS, concurrency=options.concurrency or choice.concurrency
        )
    return None


def _run(dataset: DataSet, options: Options) -> int:
    _check(options)
    is_finqa = dataset is datasets.FINQA
    choice = None if options.worked else _model_choice(options, is_finqa)
    names = [] if options.worked else arms.choose(options.arm, is_finqa, bool(choice), bool(options.recorded))
    cache = options.cache or platformdirs.user_cache_path("tenet") / "benchmarks"
    path = options.data or download.fetch(dataset, options.split, cache, options.mirror)
    items, key = dataset.read(path)
    if not items:
        raise InputError(f"{path} holds no item")
    if options.other_pages:
        items, key = datasets.on_other_pages(items), Key()
    items = datasets.with_recorded(items, options.recorded or ())[: options.limit]
    gold = {item.id: key.answers[item.id] for item in items if item.id in key.answers}
    heading = f"{dataset.name}, {path.name}: {output.count(len(items), 'item')}, {len(gold)} with gold."
    if options.worked:
        output.print_lines([heading, "", _gate_worked(items, key)])
        return 0
    if options.plot and not gold:
        raise InputError(f"{path} has no gold answers, so there is no precision to plot")

    with contextlib.ExitStack() as stack:
        model = None
        if choice:
            cache.mkdir(parents=True, exist_ok=True)
            inner = open_model(choice.spec, **choice.settings())
            model = RecordingModel(inner, cache / "replies.db", replay=options.replay)
            stack.callback(model.close)
            heading += f" Model: {model.name}."
        if options.recorded:
            heading += f" Votes are over {sum(len(item.solutions) for item in items):,} recorded solutions."
            if bare := [item.id for item in items if not item.solutions]:
                output.note(
                    f"warning: no recorded solution has the id of {output.count(len(bare), 'item')}, "
                    f"such as {bare[0]}; a GSM8K id is the 0-based line, and empty lines count"
                )
        voting, limits = bool(options.recorded), Limits(call_seconds=CALL_SECONDS)
        setting = Setting(is_finqa, model, voting, options.samples, options.rounds, options.stock, limits)
        journal = None if options.replay else _journal(cache, names, items, setting)
        runner, outcomes = Runner(items, model, journal), {}
        choices = {"default": choice} if choice else {}
        pool = stack.enter_context(Spreading(cluster=options.cluster, workers=options.workers).pool(choices))
        for name in names:
            if pool:
                elsewhere = functools.partial(attempts_on, pool, name, setting, model, options.replay)
                outcomes[name] = runner.run(name, elsewhere)
            elif model and model.concurrency > 1 and not options.replay and arms.calls_the_model(name, voting):
                outcomes[name] = runner.run(name, functools.partial(attempts_in_lanes, name, setting, model))
            else:
                with arms.ARMS[name](setting) as solver:
                    outcomes[name] = runner.run(name, solver)

    results = report.Results(outcomes, gold, is_finqa)
    if options.predictions:
        _write_predictions(options.predictions, outcomes[names[0]])
    if options.details:
        _write_details(options.details, items, outcomes, gold)
    if options.plot:
        with output.replacing(options.plot) as stream:
            stream.write(results.as_svg(f"{dataset.name}, {path.name}, {output.count(len(gold), 'item')}"))
    output.print_lines([heading, machine.describe(["tenet-engine", "clingo"], path), "", results.as_markdown()])
    for name, by_item in outcomes.items():
        if failed := next(((id, outcome.failure) for id, outcome in by_item.items() if outcome.failure), None):
            output.note(f"{name}: the first item that failed is {failed[0]}: {failed[1]}")
    if runner.troubles:
        output.note(f"the model could not be asked on {output.count(len(runner.troubles), 'item')}, counted as wrong")
        raise runner.troubles[0]
    if journal:
        journal.discard()
    return 0


def _journal(cache: Path, names: Sequence[str], items: Sequence[Item], setting: Setting) -> Journal | None:
    model = setting.model and (setting.model.name, setting.model.settings)
    library = setting.stock and hashlib.sha256(setting.stock.read_bytes()).digest()
    try:
        journal = Journal(cache / "unfinished", (names, items, model, library, setting.samples, setting.rounds))
    except OSError as error:
        output.note(f"warning: this run cannot be resumed: {cache}: {error.strerror}; name another with --cache")
        return None
    if journal.done:
        output.note(f"resuming: {len(journal.done)} of {len(names) * len(items)} answers are there already")
    return journal


def _write_predictions(path: Path, outcomes: Mapping[ItemId, Outcome]) -> None:
    with output.replacing(path) as stream:
        for id, outcome in outcomes.items():
            stream.write(json.dumps({"id": id, "answer": outcome.answer, "decided": outcome.decided}) + "\n")


def _write_details(
    path: Path, items: Sequence[Item], outcomes: Mapping[str, Mapping[ItemId, Outcome]], gold: Mapping[ItemId, Answer]
) -> None:
    with output.replacing(path) as stream:
        for item, (arm, by_item) in itertools.product(items, outcomes.items()):
            outcome, wanted = by_item[item.id], gold.get(item.id)
            line = {
                "id": item.id,
                "arm": arm,
                "question": item.question,
                "gold": wanted,
                "right": None if wanted is None else is_right(outcome.answer, wanted),
                **{name: getattr(outcome, name) for name in ("answer", "decided", "confidence", "failure")},
                "solutions": [each._asdict() for each in outcome.judged],
            }
            stream.write(json.dumps(line) + "\n")


def _gate_worked(items: Sequence[Item], key: Key) -> str:
    if not (solved := [item for item in items if item.id in key.worked]):
        raise InputError("this file has no worked solutions")
    judged = []
    with progress("gates", len(solved)) as done:
        for each in arms.judge((item, key.worked[item.id]) for item in solved):
            judged.append(each)
            done(len(judged))
    return report.gate_table("The gates, on the data set's own solutions", {"worked": judged})
