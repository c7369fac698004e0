"""`tenet mcp`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from engine.cli import output
from engine.cli.listening import Listening
from engine.cli.options import Branch, OptionalDb, Packs, Running
from engine.cli.sessions import open_session
from engine.errors import InputError

_PORT = 4748


def mcp(
    files: Annotated[list[Path] | None, Argument(metavar="FILE", help="Rule files and data files to load.")] = None,
    *,
    pack: Packs = None,
    db: OptionalDb = None,
    branch: Branch = "main",
    tools: Annotated[
        list[str] | None,
        Option(
            "--tools",
            metavar="GROUP|TOOL",
            help="Serve only these: memory (recommended), explain, think, plan, history, reasoning, council, all.",
        ),
    ] = None,
    http: Annotated[bool, Option("--http", help=f"Serve streamable HTTP at /mcp, by default on port {_PORT}.")] = False,
    port: Annotated[
        int | None, Option("--port", metavar="N", min=0, max=65535, help="Implies --http; 0 takes a free port.")
    ] = None,
    listening: Listening,
    run: Running,
) -> None:
    """Serve the ledger as MCP tools, on standard input and output or over HTTP.

    Without --db, the ledger is temporary. The limits hold for each call. The memory tools need no model.
    """
    from bridges.extras import needs_extra

    with needs_extra("mcp", "an MCP server"):
        from bridges import mcp_server, mcp_tools, server

    http = http or port is not None
    if not http and (listening.host != Listening.host or listening.allow_host or listening.allow_origin):
        raise InputError("--host, --allow-host and --allow-origin are for HTTP", hint="add --http")
    policy, tools = listening.policy(), tools or []
    mcp_tools.choose(tools)  # A wrong name is refused before a ledger is made.
    with open_session(db, branch, run, files, pack) as session:
        if not http:
            return mcp_server.serve_stdio(session, policy, tools)
        app = mcp_server.create_app(session, policy, tools)
        server.run(
            app, policy, _PORT if port is None else port, lambda url: output.note(f"serving on {url}{mcp_server.PATH}")
        )
