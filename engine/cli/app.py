"""The program that the catalog describes. A command's module is imported only when it runs."""

from __future__ import annotations

import importlib
import os
import sys
import types
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from engine.cli import INTERRUPTED, output, shortcut
from engine.cli.catalog import ALIASES, GROUPS
from engine.cli.catalog import COMMANDS as COMMANDS
from engine.cli.deriving import as_command


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        try:
            version = metadata.version("tenet-engine")
        except metadata.PackageNotFoundError:
            version = "(not installed)"
        output.write(f"tenet {version}\n")
        raise typer.Exit


def _tenet(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
    no_config: Annotated[bool, typer.Option("--no-config", help="Read no tenet.toml.")] = False,
) -> None:
    """Typed facts and rules, with beliefs that follow their premises.

    `tenet COMMAND --help` gives a command's options.

    Exit status: 0 done, 1 unsatisfiable or refused, 2 bad input, 3 a limit was reached or an external failed.
    """
    if no_config:
        from engine.config import IGNORE

        os.environ[IGNORE] = "1"  # Worker processes read it too.


class _ByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for title, rows in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), line) for name, _, line in rows])


def _find(name: str) -> Callable[..., object] | types.ModuleType:
    """A command's function, or the module that has its subcommands."""
    name = ALIASES.get(name, name)
    module = importlib.import_module(f"engine.cli.{COMMANDS[name]}")
    return module if hasattr(module, "SUBCOMMANDS") else getattr(module, name.replace("-", "_"))


def build(names: Iterable[str]) -> Any:
    """The program with these commands, as typer's command group."""
    app = typer.Typer(cls=_ByJob, add_completion=False, rich_markup_mode=None, no_args_is_help=True)
    app.callback()(_tenet)
    for name in names:
        if isinstance(found := _find(name), types.ModuleType):
            group = typer.Typer(rich_markup_mode=None, no_args_is_help=True)
            for word, function in found.SUBCOMMANDS.items():
                group.command(word, short_help=(function.__doc__ or "").partition("\n")[0])(as_command(function))
            app.add_typer(group, name=name, help=found.__doc__)
        else:
            app.command(name)(as_command(found))
    return typer.main.get_command(app)


def _run_plain(name: str, words: Sequence[str]) -> None:
    """Returns only if it leaves the command line to typer."""
    function: Any = _find(name)
    if isinstance(function, types.ModuleType):
        function, words = function.SUBCOMMANDS.get(words[0] if words else ""), words[1:]
    if function and (values := shortcut.read(command := as_command(function), words)) is not None:
        command(**values)


def run(args: Sequence[str] | None = None) -> int:
    """Run a command line and return its status. Only the process's own has its wildcards expanded on Windows."""
    words = sys.argv[1:] if args is None else args
    name = next((word for word in words if not word.startswith("-")), "")
    known = name in COMMANDS or name in ALIASES
    try:
        if known and name == words[0]:
            implied = getattr(importlib.import_module(f"engine.cli.{COMMANDS[ALIASES.get(name, name)]}"), "IMPLIED", {})
            if not implied.keys().isdisjoint(words):
                args = words = [implied.get(word, word) for word in words]
            _run_plain(name, words[1:])
        # For a misspelt command, typer suggests one of those that it has.
        build([name] if known else COMMANDS if name else []).main(args, "tenet", max_content_width=120)
    except typer.Exit as ending:
        return ending.exit_code
    except SystemExit as ending:
        return int(ending.code or 0)
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0
