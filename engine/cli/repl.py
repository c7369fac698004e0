"""`tenet repl`."""

import io
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit

from engine.cli import output
from engine.cli.acting import Acting
from engine.cli.options import Author, Branch, Constants, Data, OptionalDb, read_constants
from engine.errors import EngineError, InputError

if TYPE_CHECKING:
    from engine.cli.shell import Shell


def repl(
    files: Annotated[list[Path] | None, Argument(metavar="[FILE]...", help="Rule files and data files.")] = None,
    *,
    const: Constants = None,
    db: OptionalDb = None,
    branch: Branch = "main",
    author: Author = None,
    run: Acting,
    data: Data,
) -> None:
    """Tell, query and ask why, one line at a time. `help` lists the commands.

    Piped input is read to its end, and the exit status is that of its first error. The limits apply to each line.
    """
    from engine.cli.shell import Shell

    if branch != "main" and not db:
        raise InputError("--branch needs a ledger", hint="name one with --db FILE")
    constants, interactive = read_constants(const), bool(sys.stdin and sys.stdin.isatty()) and output.on_terminal()
    with run.open(db, branch, author=author) as graph:
        shell = Shell(graph, data.with_packs(graph, db, files), constants, data.given())
        if interactive:
            from engine.cli.prompt import line_reader

            read = line_reader(shell)
            output.print_marked(["% Tenet. `help` lists the commands, Tab completes, and Ctrl-D leaves."])
        else:
            read = _piped_reader()
        status = _converse(shell, read)
    if status and not interactive:
        raise Exit(status)


def _piped_reader() -> Callable[[str], str]:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")

    def read(prompt: str) -> str:
        if not sys.stdin or not (line := sys.stdin.readline()):
            raise EOFError
        return line.rstrip("\r\n")

    return read


def _converse(shell: "Shell", read: Callable[[str], str]) -> int:
    """Returns the status of the first error."""
    status, started = 0, False
    while not shell.done:
        try:
            if started:
                shell.run(_entry(shell, read))
            else:
                started = True
                shell.start()
        except EOFError:
            break
        except BrokenPipeError:
            raise
        except KeyboardInterrupt:
            output.note("interrupted")
        except EngineError as error:
            output.print_error(error)
            status = status or error.exit_status
        except Exception:
            # A graph in memory would be lost with the process.
            output.note(traceback.format_exc().rstrip())
            status = status or 2
    return status


def _entry(shell: "Shell", read: Callable[[str], str]) -> str:
    """One line, or the lines of a rule. An empty line ends a rule that is not finished."""
    try:
        text = read("tenet> ")
    except OSError:  # The terminal is gone.
        raise EOFError from None
    try:
        while shell.goes_on(text) and (line := read("  ...> ")).strip():
            text += f"\n{line}"
    except (EOFError, OSError):
        pass
    return text
