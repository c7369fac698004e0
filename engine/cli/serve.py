"""`tenet serve`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from engine.cli import output
from engine.cli.listening import Listening, Port
from engine.cli.options import Branch, OptionalDb, Panel


def serve(
    files: Annotated[list[Path] | None, Argument(metavar="FILE", help="Rule files and data files to load.")] = None,
    *,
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
    from bridges.operations import Session

    with Session(db, branch, run.models(), run.limits(), replay=run.replay) as session:
        if files:
            with session.writing() as graph:
                output.print_warnings(graph.load(*files).warnings)
        server.run(server.create_app(session, policy), policy, port, lambda url: output.note(f"serving on {url}"))
