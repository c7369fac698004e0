"""`python -m benchmarks live`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from benchmarks.accuracy.running import progress
from benchmarks.lanes import side_by_side
from benchmarks.live.parts import PARTS, Run
from benchmarks.live.replies import Replies
from bridges import open_model
from engine import EngineError, InputError
from engine.cli import output
from engine.cli.common import status_of

_MAX_TOKENS = 1024


def run(model: Replies, part: str, number: int) -> Run:
    """A model that is out of reach stops the whole run. Any other error is the part's."""
    try:
        found = PARTS[part].run(model, *PARTS[part].tasks[number])
    except EngineError as error:
        found = Run(False, False, error.message)
    if model.trouble:
        raise model.trouble
    return found


def _survey(model: Replies, parts: Sequence[str], details: bool) -> int:
    def lane(own: Iterator[tuple[str, int]]) -> Iterator[tuple[tuple[str, int], Run]]:
        return ((job, run(model, *job)) for job in own)

    jobs, runs = [(part, number) for part in parts for number in range(len(PARTS[part].tasks))], {}
    with progress("runs", len(jobs)) as report:
        for job, found in side_by_side(lane, jobs, model.concurrency):
            runs[job] = found
            report(len(runs))
    lines = [f"Model: {model.name}. Calls: {model.live_calls} live, {len(model.used) - model.live_calls} recorded.", ""]
    lines += ["| Part | Runs | Finished | Right |", "|---|---|---|---|"]
    for part in parts:
        own = [runs[job] for job in jobs if job[0] == part]
        lines.append(
            f"| {part} | {len(own)} | {sum(each.finished for each in own)} | {sum(each.right for each in own)} |"
        )
    for part, number in jobs if details else ():
        finished, right, said = runs[part, number]
        verdict = "right" if right else "wrong" if finished else "unfinished"
        lines.append(f"{part} {number + 1}, {verdict}: {' '.join(said.split())}")
    output.print_lines(lines)
    return 0


def live(
    replies: Annotated[Path, Option(metavar="FILE.json", help="The replies so far. New ones are added.")],
    llm: Annotated[str | None, Option(metavar="SPEC", help="The model. Without one, the file is replayed.")] = None,
    part: Annotated[list[str] | None, Option(metavar="NAME", help=f"Repeatable: {', '.join(PARTS)}.")] = None,
    concurrency: Annotated[int, Option(min=1, metavar="N", help="Requests in flight.")] = 4,
    details: Annotated[bool, Option("--details", help="Print what each run came to.")] = False,
) -> None:
    """Run every strategy, think mode, learning, the council, consensus and extraction on five tasks each."""

    def work() -> int:
        if unknown := [name for name in part or () if name not in PARTS]:
            raise InputError(f"there is no part called {unknown[0]!r}", hint=f"the parts are {', '.join(PARTS)}")
        if not llm and not replies.is_file():
            raise InputError(f"there is no file {replies}", hint="name a model with --llm, to record it")
        model = Replies(replies, open_model(llm, max_tokens=_MAX_TOKENS, concurrency=concurrency) if llm else None)
        status = _survey(model, list(dict.fromkeys(part or PARTS)), details)
        if llm and not part:
            model.save(only_used=True)
        return status

    raise typer.Exit(status_of(work))
