"""The list of commands. A command's module is imported only when it runs, or for the list in `--help`."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import typer

from engine.cli import output
from engine.cli.deriving import as_command

_MODULES = {
    "solve": ["solve"],
    "check": ["check", "compile"],
    "change": ["tell", "retract", "unload", "what-if"],
    "query": ["query"],
    "explain": ["why", "why-not", "why-fell", "repairs"],
    "history": ["log", "diff", "rollback"],
    "branches": ["branches", "fork", "merge"],
    "answers": ["answers", "ask-again", "override"],
    "archive": ["dump", "restore", "verify", "keygen"],
    "run": ["run"],
    "items": ["items"],
    "forks": ["forks"],
    "tools": ["tools"],
    "approvals": ["approvals"],
    "think": ["hint", "propose", "think"],
    "plan": ["plan"],
    "plan_sync": ["plan-sync"],
    "ask": ["ask"],
    "reason": ["reason"],
    "forge": ["forge"],
    "council": ["council"],
    "chat": ["chat"],
    "learn": ["learn"],
    "demo": ["demo"],
    "init": ["init"],
    "repl": ["repl"],
    "serve": ["serve"],
    "studio": ["studio"],
    "mcp": ["mcp"],
    "test": ["test"],
    "pack": ["pack"],
    "room": ["room"],
}
COMMANDS = {name: module for module, names in _MODULES.items() for name in names}
"""Each command's module in this package. Its function has the command's name, unless the module has `SUBCOMMANDS`."""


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
) -> None:
    """Typed facts and rules, with beliefs that follow their premises.

    Exit status: 0 done, 1 unsatisfiable or refused, 2 bad input, 3 a limit was reached or an external failed.
    """


def _summary(documented: object) -> str:
    return (documented.__doc__ or "").partition("\n")[0]


def build(names: Iterable[str]) -> Any:
    """The program with these commands, as typer's command group."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None, no_args_is_help=True)
    app.callback()(_tenet)
    for name in names:
        module = importlib.import_module(f"engine.cli.{COMMANDS[name]}")
        if subcommands := getattr(module, "SUBCOMMANDS", None):
            group = typer.Typer(rich_markup_mode=None, no_args_is_help=True)
            for word, function in subcommands.items():
                group.command(word, short_help=_summary(function))(as_command(function))
            app.add_typer(group, name=name, help=module.__doc__, short_help=_summary(module))
        else:
            function = getattr(module, name.replace("-", "_"))
            app.command(name, short_help=_summary(function))(as_command(function))
    return typer.main.get_command(app)


def run(args: Sequence[str] | None = None) -> int:
    """Run a command line and return its status. Only the process's own has its wildcards expanded on Windows."""
    first = next(iter(sys.argv[1:] if args is None else args), "")
    names = [first] if first in COMMANDS else [] if first == "--version" else COMMANDS
    try:
        build(names).main(args, "tenet", max_content_width=120)
    except SystemExit as ending:
        return int(ending.code or 0)
    return 0
