"""`tenet chat`."""

import contextlib
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from engine.cli import output
from engine.cli.options import Author, Branch, Json, OptionalDb, Panel
from engine.errors import EngineError, InputError

if TYPE_CHECKING:
    from engine.reasoning.consensus import Chat, Reply
    from engine.reasoning.consensus.replaying import Replay

_HELP = """\
/analytical, /creative, /adaptive, /coherent   change the mode
/state, /reset                                 show the state; put it back at rest
/grade OUTCOME [MODEL] [TURN]                  grade an answer as correct, partial or incorrect
/help, /quit
"""


def chat(
    message: Annotated[
        str | None, Argument(metavar="[MESSAGE]", help="One message; without it, each line of the input is one.")
    ] = None,
    *,
    conversation: Annotated[
        str, Option("--conversation", metavar="NAME", help="The conversation to start or go on with.")
    ] = "default",
    window: Annotated[
        int | None, Option("--window", metavar="N", min=0, help="How many earlier turns count; by default ten.")
    ] = None,
    fresh: Annotated[
        bool, Option("--fresh", help="Ask the models again, even if the ledger has their answers.")
    ] = False,
    db: OptionalDb = None,
    branch: Branch = "main",
    author: Author = None,
    as_json: Json = False,
    run: Panel,
) -> None:
    """Talk to several models at once, and see what they agree on.

    Repeat --llm for each model, and name one that reads their answers with --llm judge=SPEC. Type /help for commands.
    The same message resumes a turn that was interrupted. With --replay, recorded turns are held again.
    """
    from engine.graph import Graph
    from engine.reasoning.consensus import Chat
    from engine.reasoning.consensus.replaying import Replay
    from engine.reasoning.consensus.voices import no_panel, panel_of, read_settings

    if fresh and run.replay:
        raise InputError("--fresh needs live calls, and --replay makes none", hint="leave out one of them")
    panel, usual = read_settings()
    models, window = run.models(), usual if window is None else window
    if not (panel_of(models, panel) or run.replay or (message or "").startswith("/")):
        raise no_panel()
    interactive = message is None and sys.stdin.isatty()
    with contextlib.ExitStack() as stack:
        limits = run.limits() if interactive else stack.enter_context(run.whole_run())
        talk: Chat | Replay
        if run.replay:
            if not db:
                raise InputError("--replay needs a ledger", hint="name one with --db FILE")
            ledger = stack.enter_context(Graph(db, branch=branch, limits=limits, read_only=True))
            talk = Replay(ledger, models, conversation, panel=panel, window=window)
        else:
            talk = stack.enter_context(
                Chat(
                    db,
                    models=models,
                    conversation=conversation,
                    panel=panel,
                    window=window,
                    branch=branch,
                    limits=limits,
                    author=author,
                )
            )
            if fresh:
                talk.draw_afresh()
        for text in _lines(interactive) if message is None else [message]:
            if text.strip() in ("/quit", "/exit"):
                break
            try:
                _take(talk, text, as_json)
            except EngineError as error:
                if not interactive:
                    raise
                output.print_error(error)


def _lines(interactive: bool) -> Iterator[str]:
    if interactive:
        output.note("% /help lists the commands, and /quit or Ctrl-D ends")
    while True:
        if interactive:
            output.write("> ", sys.stderr)
        try:
            line = sys.stdin.readline()
        except UnicodeDecodeError:
            raise InputError("the input is not UTF-8 text") from None
        if not line:
            return
        if line := line.removeprefix("\ufeff").strip():
            yield line


def _take(talk: "Chat | Replay", text: str, as_json: bool) -> None:
    match text.split():
        case ["/help"]:
            output.write(_HELP, sys.stderr if as_json else None)
        case ["/grade", *words]:
            _grade(talk, words, as_json)
        case _:
            with output.progress("asking"):
                reply = talk.say(text)
            output.print_json(reply.to_dict()) if as_json else output.print_lines(_shown(reply))


def _grade(talk: "Chat | Replay", words: list[str], as_json: bool) -> None:
    from engine.reasoning.consensus import Chat

    if not isinstance(talk, Chat):
        return output.note("% a replay records no grade")
    turn = int(words.pop()) if words[1:] and words[-1].isdecimal() and len(words[-1]) < 10 else None
    if not 1 <= len(words) <= 2:
        raise InputError("this is no grade", hint="write /grade correct|partial|incorrect [MODEL] [TURN]")
    graded = talk.grade(words[0].lower(), words[1] if words[1:] else None, turn)
    line = "% {model} was {outcome} in turn {turn}; its reputation is {reputation:.2f}".format_map(graded)
    return output.print_json(graded) if as_json else output.print_lines([line])


def _shown(reply: "Reply") -> Iterator[str]:
    yield reply.answer
    if reply.reason_code == "command":
        return
    yield f"% integrity {reply.integrity.replace('_', ' ')} ({reply.reason_code}): {reply.reason}"
    if reply.reference and reply.reference["readings"] and reply.chosen:
        yield f'% "{reply.reference["word"]}" is read as {" or ".join(reply.reference["readings"])}'
    yield from (f"% agreed: {each['text']}" for each in reply.agreed)
    yield from (f"% disputed: {each['text']}" for each in reply.disputed)
    yield from (f"% {name} failed: {why}" for name, why in reply.failed.items())
    if shares := [f"{name} {share:.0%}" for name, share in reply.divergence.items() if share is not None]:
        yield f"% divergence: {', '.join(shares)}"
    if len(reply.answers) > 1 and not reply.judged:
        yield "% the judge did not pass its trial, so only the wording was compared; name another with --llm judge=SPEC"
    yield f"% turn {reply.turn}, {reply.mode}; calls: {reply.calls['live']} live, {reply.calls['recorded']} recorded"
