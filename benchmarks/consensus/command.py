"""`python -m benchmarks consensus`."""

import itertools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from benchmarks.accuracy.datasets import Key, read_gsm8k, with_recorded
from benchmarks.accuracy.scoring import is_right
from benchmarks.consensus.pairs import Outcome, decide
from engine import InputError
from engine.cli.common import status_of

_LEVELS = ("high", "medium", "low")


def _scored(outcomes: Sequence[Outcome], key: Key) -> dict[str, Any]:
    def score(some: Sequence[Outcome]) -> dict[str, Any]:
        right = sum(is_right(each.answer, key.answers[each.item]) for each in some)
        return {"count": len(some), "right": right, "accuracy": right / len(some) if some else None}

    alone = [is_right(answer, key.answers[each.item]) for each in outcomes for answer in each.each]
    return {
        **{level: score([each for each in outcomes if each.level == level]) for level in _LEVELS},
        "all": score(outcomes),
        "mean_alone": sum(alone) / len(alone) if alone else None,
    }


def _row(name: str, scores: dict[str, Any]) -> str:
    cells = [scores[level] for level in (*_LEVELS, "all")]
    shown = [f"{cell['accuracy']:.1%} of {cell['count']:,}" if cell["count"] else "none" for cell in cells]
    return f"| {name} | {' | '.join(shown)} | {scores['mean_alone'] or 0:.1%} |"


def consensus(
    data: Annotated[Path, typer.Option(metavar="FILE", help="GSM8K's test.jsonl.")],
    recorded: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="One model's solutions, or a folder; by default `recorded` beside the data."),
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first problems.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Measure the accuracy at each integrity level, on recorded GSM8K solutions of pairs of models.

    Each file in the first half is paired with one in the second, so each solution is gated once.
    """

    def run() -> None:
        paths = recorded or [data.parent / "recorded"]
        files = {
            file.stem: file for path in paths for file in (sorted(path.glob("*.jsonl")) if path.is_dir() else [path])
        }
        if len(names := list(files)) < 2:
            raise InputError("this needs the solutions of two models or more", hint="name them with --recorded")
        half = len(names) // 2
        pairs = list(zip(names, names[half:], strict=False))[:half]
        items, key = read_gsm8k(data)
        items = [item for item in items if item.id in key.answers][:limit]
        solved = {name: with_recorded(items, [files[name]]) for name in dict.fromkeys(itertools.chain(*pairs))}
        outcomes = list(decide(solved, pairs))
        by_pair = {" + ".join(pair): _scored([each for each in outcomes if each.pair == pair], key) for pair in pairs}
        if as_json:
            return typer.echo(json.dumps({"calls": "recorded", "pairs": by_pair, "total": _scored(outcomes, key)}))
        typer.echo("| Pair | High | Medium | Low | All | One model, mean |\n|---|---|---|---|---|---|")
        return typer.echo("\n".join(itertools.starmap(_row, {**by_pair, "All pairs": _scored(outcomes, key)}.items())))

    raise typer.Exit(status_of(run))
