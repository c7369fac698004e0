"""The options of commands that may call tools."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from engine.cli.common import read_constants as read_constants
from engine.cli.options import Running
from engine.config import read_config

if TYPE_CHECKING:
    from engine.graph import Graph
    from engine.tools import Toolbox


@dataclass(frozen=True, kw_only=True)
class Tools:
    """Which tools there are, and which may be called. They add to [tools] in tenet.toml."""

    workspace: Annotated[
        Path | None, Option("--workspace", metavar="FOLDER", help="The one folder that the file tools see.")
    ] = None
    mcp: Annotated[
        list[str] | None,
        Option("--mcp", metavar="NAME=COMMAND|URL", help="An MCP server. Its tools are mcp__NAME__tool."),
    ] = None
    allow: Annotated[
        list[str] | None,
        Option("--allow", metavar="TOOL", help="Allow a tool; * is a wildcard. A call with an effect needs approval."),
    ] = None
    trust: Annotated[
        list[str] | None, Option("--trust", metavar="TOOL", help="Allow a tool, and let it act without approval.")
    ] = None
    read_only: Annotated[
        list[str] | None, Option("--read-only", metavar="TOOL", help="Say that an allowed tool changes nothing.")
    ] = None
    deny: Annotated[
        list[str] | None, Option("--deny", metavar="TOOL", help="Deny a tool, whatever else allows it.")
    ] = None

    def toolbox(self) -> "Toolbox":
        """The caller closes it."""
        from engine.cli.toolboxes import read_toolbox

        lists = {name: getattr(self, name) or () for name in ("allow", "trust", "read_only", "deny")}
        return read_toolbox(self.workspace, self.mcp or (), lists)

    def names_tools(self) -> bool:
        return any(getattr(self, each.name) for each in dataclasses.fields(Tools)) or "tools" in read_config().tables


@dataclass(frozen=True, kw_only=True)
class Acting(Tools, Running):
    """The limits, the models and the tools of work on a user's own rules."""

    def open(self, *args: Any, **options: Any) -> "Graph":
        toolbox = self.toolbox() if self.names_tools() else None
        graph = super().open(*args, **options)
        if toolbox:
            toolbox.register(graph, owned=True)
        return graph
