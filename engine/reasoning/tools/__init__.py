"""Tools for rules and strategies: files in one workspace and MCP servers, behind the permissions pack."""

from engine.reasoning.tools.journal import Journal, Ticket
from engine.reasoning.tools.tool import Tool, ToolFailure, ToolServer
from engine.reasoning.tools.toolbox import Toolbox

__all__ = ["Journal", "Ticket", "Tool", "ToolFailure", "ToolServer", "Toolbox"]
