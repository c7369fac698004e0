"""`tenet lsp`."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from engine.cli.options import Functions, OptionalDb, Packs, registrar


def lsp(
    files: Annotated[
        list[Path] | None, Argument(metavar="[FILE]...", help="Rule files and data files that are run together.")
    ] = None,
    *,
    pack: Packs = None,
    db: OptionalDb = None,
    branch: Annotated[str | None, Option("--branch", metavar="NAME", help="The ledger's branch, if not main.")] = None,
    functions: Functions = None,
    stdio: Annotated[bool, Option("--stdio", hidden=True, help="Some editors add this.")] = False,
) -> None:
    """Serve an editor, by the Language Server Protocol on standard input and output.

    The ledger is only read. What is not given here comes from the [lsp] table of tenet.toml.
    """
    from bridges.lsp.server import serve
    from bridges.lsp.settings import Settings

    with contextlib.redirect_stdout(sys.stderr):
        register = registrar(functions)
    packs = [str(Path(name).resolve()) if Path(name).name != name else name for name in pack or ()]
    serve(Settings([file.resolve() for file in files or ()], packs, db and db.resolve(), branch, register))
