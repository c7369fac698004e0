"""A Toolbox from the flags and the [tools] table of tenet.toml."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from engine.config import Config, check_table, read_config
from engine.errors import InputError
from engine.tools import Toolbox, ToolServer
from engine.tools.toolbox import MAX_OUTPUT

_LISTS = ("allow", "trust", "read_only", "deny")
_KEYS = {"workspace": str, "policy": str, "max_output": int, "servers": dict} | dict.fromkeys(_LISTS, list[str])
_SERVER_KEYS = {"command": list[str], "url": str, "env": dict}


def read_toolbox(workspace: Path | None, servers: Sequence[str], lists: Mapping[str, Sequence[str]]) -> Toolbox:
    """Flags add to the file's lists, and replace its workspace and a server of the same name."""
    config = read_config()
    table, folder = config.checked("tools", _KEYS), config.path.parent
    flagged = dict(map(_flagged, servers))
    listed = table.get("servers", {})
    named = {name: _server(config, name, entry) for name, entry in listed.items() if name not in flagged}
    paths = {name: folder / Path(table[name]).expanduser() for name in ("workspace", "policy") if name in table}
    flags = {name: [part.strip() for each in lists.get(name, ()) for part in each.split(",")] for name in _LISTS}
    joined: dict[str, Any] = {name: [*table.get(name, ()), *flags[name]] for name in _LISTS}
    return Toolbox(
        workspace or paths.get("workspace"),
        servers=named | flagged,
        policy=paths.get("policy"),
        guarded=[config.path],
        max_output=table.get("max_output", MAX_OUTPUT),
        **joined,
    )


def _server(config: Config, name: str, entry: object) -> ToolServer:
    from bridges.mcp_client import McpServer

    table = check_table(config.path, f"tools.servers.{name}", entry, _SERVER_KEYS)
    if ("command" in table) == ("url" in table):
        raise config.error(f"the server {name} needs either `command` or `url`", 'such as command = ["npx", "server"]')
    if "command" in table:
        config.announce(f"starts the command `{shlex.join(table['command'])}` when a tool is needed")
    else:
        config.announce_url(table["url"], "tool calls")
    env = {key: os.path.expandvars(str(value)) for key, value in table.get("env", {}).items()}
    return McpServer(table.get("command") or table.get("url", ""), env=env, cwd=config.path.parent)


def _flagged(text: str) -> tuple[str, ToolServer]:
    from bridges.mcp_client import McpServer

    name, _, target = text.partition("=")
    try:
        words = (
            [word.strip('"') for word in shlex.split(target, posix=False)] if os.name == "nt" else shlex.split(target)
        )
    except ValueError:
        words = []
    if not words or not name.replace("_", "").isalnum():
        raise InputError("--mcp takes NAME=COMMAND or NAME=URL", hint='such as --mcp "crm=python crm_server.py"')
    return name, McpServer(target if target.lower().startswith(("http://", "https://")) else words)
