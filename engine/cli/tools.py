"""`tenet tools`."""

from engine.cli import output
from engine.cli.acting import Tools
from engine.cli.options import Json

_WORDS = {"go": "allowed", "waiting": "needs approval", "denied": "denied"}


def tools(*, as_json: Json = False, tools: Tools) -> None:
    """List the tools, and whether each is allowed, denied or needs approval.

    This starts the MCP servers, and calls no tool.
    """
    with tools.toolbox() as toolbox:
        listed = [(tool, _WORDS[toolbox.verdict(tool.name)]) for tool in toolbox.tools()]
    if as_json:
        output.print_json([{**tool._asdict(), "permission": permission} for tool, permission in listed])
    elif listed:
        output.print_table(["Permission", "Tool"], [[permission, str(tool)] for tool, permission in listed])
    else:
        output.note("there are no tools: name a folder with --workspace, or a server with --mcp")
