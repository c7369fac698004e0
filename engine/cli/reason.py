"""`tenet reason`."""

import dataclasses
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from engine.cli import output
from engine.cli.acting import Tools
from engine.cli.options import Author, Branch, Encoding, Json, OptionalDb, Running, model_choices
from engine.errors import ExternalError, InputError, LedgerError
from engine.limits import Limits


def _pairs(option: str, given: list[str] | None) -> list[tuple[str, str]]:
    for text in given or ():
        if "=" not in text:
            raise InputError(f"{option} {text!r} has no name", hint=f"write {option} NAME=...")
    return [(name.strip(), value) for name, _, value in (text.partition("=") for text in given or ())]


def _lines(path: Path, limits: Limits, encoding: str | None) -> list[str]:
    from engine.tables.text import read_text

    if lines := [line for line in read_text(path, limits, encoding).splitlines() if line.strip()]:
        return lines
    raise InputError(f"{path} is empty", hint="write one text on each line")


def reason(
    task: Annotated[str, Argument(metavar="TASK", help="The task or question, in words.")],
    *,
    strategy: Annotated[
        str, Option("--strategy", metavar="NAME", help="A pack that builds on the kernel, or its folder.")
    ] = "chain-of-thought",
    settings: Annotated[
        list[str] | None, Option("--set", metavar="NAME=NUMBER", help="A setting, such as paths=7 or calls=20.")
    ] = None,
    inputs: Annotated[
        list[str] | None, Option("--input", metavar="NAME=TEXT", help="One text of an input, such as a debate's pool.")
    ] = None,
    input_files: Annotated[
        list[str] | None, Option("--input-file", metavar="NAME=FILE", help="The texts of an input, one on each line.")
    ] = None,
    encoding: Encoding = None,
    name: Annotated[str | None, Option("--run", metavar="NAME", help="The run to start, or to take up.")] = None,
    retry: Annotated[bool, Option("--retry", help="Make the run's failed calls again.")] = False,
    db: OptionalDb = None,
    branch: Branch = "main",
    author: Author = None,
    as_json: Json = False,
    run: Running,
    tools: Tools,
) -> None:
    """Work on a task with a reasoning strategy, and leave the trace in the ledger.

    It prints the answer, or UNDECIDED and why; the exit status is 0 in both cases, and 3 if the model is out of reach.
    With --db, the same command takes up the same run, and follows any corrections. The react strategy has a
    calculator. Giving --workspace here allows it to read and search that folder, and to show the model what it finds;
    --deny takes that back.
    """
    from engine.reasoning import strategies
    from engine.tools.files import READ_ONLY

    if run.replay and retry:
        raise InputError("a replay cannot make a failed call again", hint="leave out --retry or --replay")
    if run.replay and not (db and db.exists()):
        raise LedgerError("there is no ledger to replay", hint="name the one of an earlier run with --db FILE")
    texts: dict[str, list[str]] = {}
    for key, file in _pairs("--input-file", input_files):
        texts.setdefault(key, []).extend(_lines(Path(file), run.limits(), encoding))
    for key, text in _pairs("--input", inputs):
        texts.setdefault(key, []).append(text)
    given = {**dict(_pairs("--set", settings)), **texts}
    if tools.workspace:
        tools = dataclasses.replace(tools, allow=[*READ_ONLY, *(tools.allow or ())])

    with (
        tools.toolbox() as toolbox,
        output.progress() as report,
        run.whole_run() as limits,
        run.open(db, branch, limits=limits, author=author) as graph,
    ):
        graph.on_progress(report)
        try:
            result = strategies.reason(graph, task, strategy, run=name, settings=given, tools=toolbox, retry=retry)
        except ExternalError as error:
            if run.replay or error.request or model_choices(run.llm):
                raise
            # The engine's own message points into a pack's rules, where there is nothing to mend.
            raise ExternalError("no model is named, and the strategy needs one", hint=error.hint) from None
    if as_json:
        output.print_json(result.to_dict())
    else:
        output.print_lines(str(result).splitlines())
