"""The external atoms of tools. Every graph knows them, and only one that was given a host can call them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from engine.errors import ExternalError
from engine.terms.values import Atom

NAMES = ("tool.read_file", "tool.search_files", "tool.write_file")
SERVED = "mcp__"
"""How the name of an MCP server's tool starts."""


class ToolHost(Protocol):
    def has_effect(self, tool: str) -> bool:
        """Whether a call of the tool may change something."""

    def call(self, tool: str, arguments: Any) -> str:
        """The tool's output. Raises if the call may not be made, or fails."""

    def close(self) -> None:
        """The graph that opened the ledger is being closed."""


class NoTools:
    def has_effect(self, tool: str) -> bool:
        return False

    def call(self, tool: str, arguments: Any) -> str:
        hint = "allow it with --allow or in [tools] of tenet.toml; in Python, use `Toolbox.register`"
        raise ExternalError("no tool is allowed here", hint=hint)

    def close(self) -> None:
        pass


def tool_function(name: str, host: ToolHost) -> Callable[..., Atom] | None:
    """The function behind an atom, or None if the name is no tool's."""

    def call(arguments: Any) -> Atom:
        return Atom("untrusted", host.call(name.removeprefix("tool."), arguments))

    def read_file(path: str) -> Atom:
        """The text of a file in the workspace."""
        return call({"path": path})

    def search_files(text: str, files: str = "*") -> Atom:
        """The lines in the workspace that contain a text."""
        return call({"text": text, "files": files})

    def write_file(path: str, text: str) -> Atom:
        """Write a file in the workspace."""
        return call({"path": path, "text": text})

    def served(arguments: Any = ()) -> Atom:
        """The output of an MCP server's tool."""
        return call(arguments)

    functions: Mapping[str, Callable[..., Atom]] = dict(zip(NAMES, (read_file, search_files, write_file), strict=True))
    return served if name.startswith(SERVED) and "." not in name else functions.get(name)
