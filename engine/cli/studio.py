"""`tenet studio`."""

import os
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from engine.cli import output
from engine.cli.listening import Listening, Port
from engine.cli.options import Branch, OptionalDb, Packs, Panel
from engine.cli.sessions import open_session


def studio(
    files: Annotated[
        list[Path] | None, Argument(metavar="[FILE]...", help="Rule files, which the page can save, and data files.")
    ] = None,
    *,
    pack: Packs = None,
    port: Port = 4848,
    db: OptionalDb = None,
    branch: Branch = "main",
    no_browser: Annotated[bool, Option("--no-browser", help="Print the address, and open no browser.")] = False,
    listening: Listening,
    run: Panel,
) -> None:
    """Open a web page to edit rules and see the reasoning.

    Without --db, the ledger is temporary. It serves all that `tenet serve` does, too. Stop it with Ctrl-C.
    """
    policy = listening.policy()
    from bridges import server
    from bridges.studio import create_studio

    def announce(url: str) -> None:
        output.note(f"the studio is at {url}")
        if sys.stderr.isatty() and not no_browser and _has_desktop():
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    with open_session(db, branch, run, files, pack) as session:
        server.run(create_studio(session, policy, files or ()), policy, port, announce)


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    return sys.platform in ("darwin", "win32") or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())
