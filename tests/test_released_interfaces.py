"""Every command and flag, every route, and every tool and argument of the first release is still there."""

from pathlib import Path

import pytest

from engine.cli import app

LINES = (Path(__file__).parent / "fixtures" / "released-interfaces.txt").read_text(encoding="utf-8").splitlines()


def released(kind):
    """Pairs of a name and one of its flags, methods or arguments. Each name is also paired with None."""
    rows = [line.split()[1:] for line in LINES if line.startswith(kind)]
    assert rows
    return {(name, part) for name, *parts in rows for part in (None, *parts)}


def test_commands_and_flags():
    present, wanted = set(), released("command")
    for name, command in app.build({name.partition("/")[0] for name, _ in wanted}).commands.items():
        for word, each in (getattr(command, "commands", None) or {"": command}).items():
            flags = [flag for parameter in each.params for flag in parameter.opts]
            present |= {(f"{name}/{word}".rstrip("/"), flag) for flag in (None, *flags)}
    assert wanted - present == set()


def test_routes():
    pytest.importorskip("fastapi")
    from bridges.api import Session
    from bridges.studio import create_studio

    with Session() as session:
        routes = create_studio(session).routes
    present = {(route.path, method) for route in routes for method in (None, *getattr(route, "methods", ()))}
    assert released("route") - present == set()


def test_tools_and_their_arguments():
    mcp = pytest.importorskip("mcp")
    import anyio

    from bridges.api import Session
    from bridges.mcp_server import create_server
    from bridges.server import Policy

    async def listed(session):
        async with mcp.Client(create_server(session, Policy())) as client:
            return (await client.list_tools()).tools

    with Session() as session:
        tools = anyio.run(listed, session)
    present = {(tool.name, argument) for tool in tools for argument in (None, *tool.input_schema["properties"])}
    assert released("tool") - present == set()
