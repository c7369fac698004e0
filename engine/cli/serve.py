"""`tenet serve`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from engine.cli import output
from engine.cli.listening import Listening, Port
from engine.cli.options import Branch, OptionalDb, Packs, Panel
from engine.cli.sessions import open_session


def serve(
    files: Annotated[list[Path] | None, Argument(metavar="FILE", help="Rule files and data files to load.")] = None,
    *,
    pack: Packs = None,
    port: Port = 4747,
    db: OptionalDb = None,
    branch: Branch = "main",
    listening: Listening,
    run: Panel,
) -> None:
    """Serve an OpenAI-compatible endpoint and a REST API.

    Without --db, the ledger is temporary. The limits hold for each request. Stop it with Ctrl-C.
    """
    policy = listening.policy()
    from bridges import server

    with open_session(db, branch, run, files, pack) as session:
        server.run(server.create_app(session, policy), policy, port, lambda url: output.note(f"serving on {url}"))
