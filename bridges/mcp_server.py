"""The operations as MCP tools, over standard input and output or streamable HTTP. It needs the `mcp` extra."""

from __future__ import annotations

import contextlib
import json
import logging
from collections.abc import Collection, Mapping, Sequence
from importlib import metadata
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import ASGIApp

from bridges import mcp_replies, mcp_tools
from bridges.api import BusyError, Operation, Refusal, Session
from bridges.server import Guard, Policy
from bridges.server.threads import in_thread
from engine.errors import EngineError, LimitError

PATH = "/mcp"

INSTRUCTIONS = mcp_tools.instructions()

_NO_MODEL = "This server has no model: the tools that say that they need one will refuse, and all others work."
_TEMPORARY = "This server was started without --db, so the ledger ends with it."


def _result(fields: dict[str, Any], refused: bool = False) -> types.CallToolResult:
    text = types.TextContent(text=mcp_replies.as_text(fields))
    return types.CallToolResult(content=[text], structured_content=fields, is_error=refused)


def _refused(refusal: Refusal) -> types.CallToolResult:
    return _result(mcp_replies.shortened({"error": refusal.model_dump(mode="json")}), refused=True)


def _run(
    operation: Operation, session: Session, arguments: Mapping[str, object], most: int, served: Collection[str]
) -> types.CallToolResult:
    try:
        if len(json.dumps(arguments, ensure_ascii=False).encode(errors="replace")) > most:
            hint = "send it in parts, or start the server with a larger --max-body-mb"
            raise LimitError(f"the arguments are larger than {most / 2**20:g} MB", hint=hint)
        fields = operation.call(session, arguments).model_dump(mode="json")
        return _result(mcp_replies.fit(operation, arguments, fields, served))
    except EngineError as error:
        return _refused(Refusal.of(error))
    except Exception:
        logging.getLogger("engine").exception("the tool %s failed", operation.name)
        return _refused(Refusal(type="internal", message="Tenet has a bug", hint="the server's log has the trace"))


def _version() -> str:
    with contextlib.suppress(metadata.PackageNotFoundError):
        return metadata.version("tenet-engine")
    return "0"


def create_server(session: Session, policy: Policy, tools: Sequence[str] = ()) -> Server[Any]:
    """Each call runs on a thread of its own, so a slow one holds up no other.

    `tools` names the groups and tools to serve, with brief descriptions. Without it, all are served.
    """
    known = {operation.name: operation for operation in mcp_tools.choose(tools or ["all"])}
    described = {name: mcp_tools.describe(each, bool(session.models), bool(tools)) for name, each in known.items()}
    under_way = 0

    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(described.values()))

    async def call_tool(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        nonlocal under_way
        if call.name not in known:
            raise MCPError(types.INVALID_PARAMS, f"there is no tool called {call.name[:80]!r}")
        if under_way >= policy.queue:
            return _refused(Refusal.of(BusyError(f"{under_way} calls are under way", hint="try again when one ends")))
        under_way += 1
        try:
            return await in_thread(_run, known[call.name], session, call.arguments or {}, policy.body_bytes, known)
        finally:
            under_way -= 1

    notes = [mcp_tools.instructions(known), *[_NO_MODEL] * (not session.models), *[_TEMPORARY] * session.temporary]
    return Server(
        "tenet",
        version=_version(),
        title="Tenet",
        instructions="\n\n".join(notes),
        get_tool_input_schema=lambda name: described[name].input_schema if name in described else None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve_stdio(session: Session, policy: Policy, tools: Sequence[str] = ()) -> None:
    """Serve until standard input ends. Meanwhile the SDK sends whatever else is printed to standard error."""
    server = create_server(session, policy, tools)

    async def main() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(main)


def create_app(session: Session, policy: Policy, tools: Sequence[str] = ()) -> ASGIApp:
    """All state is in the ledger, so the server keeps nothing for a client."""
    app = create_server(session, policy, tools).streamable_http_app(
        streamable_http_path=PATH,
        json_response=True,
        stateless_http=True,
        max_request_body_size=policy.body_bytes,
        # The guard checks Host and Origin, by the user's own policy.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    return Guard(app, policy)
