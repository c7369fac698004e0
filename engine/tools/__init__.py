"""Tools for rules and strategies: files in one workspace and MCP servers, behind the permissions pack."""

from engine.tools.journal import Journal, Ticket
from engine.tools.tool import Tool, ToolFailure, ToolServer
from engine.tools.toolbox import Toolbox

__all__ = ["Journal", "Ticket", "Tool", "ToolFailure", "ToolServer", "Toolbox"]
