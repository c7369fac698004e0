"""The tools of an MCP server, through the official SDK. The server is started or contacted at the first use."""

from __future__ import annotations

import contextlib
import json
import os
import threading
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from bridges.extras import needs_extra
from engine.errors import ExternalError, InputError
from engine.tools import Tool, ToolFailure

if TYPE_CHECKING:
    from anyio.from_thread import BlockingPortal
    from mcp import Client

_START_SECONDS = 60
_MAX_PAGES = 100


class McpServer:
    """`target` is a command with its arguments, spoken to over stdio, or the URL of a streamable HTTP server.

    What the server says about the effects of its tools is not read. It gets no sampling, roots or elicitation.
    """

    def __init__(
        self,
        target: str | Sequence[str],
        *,
        env: Mapping[str, str] | None = None,
        cwd: str | os.PathLike[str] | None = None,
    ) -> None:
        if not target or (isinstance(target, str) and not target.lower().startswith(("http://", "https://"))):
            raise InputError("an MCP server is a command with its arguments, or an http(s) URL")
        self._target, self._env, self._cwd = target, dict(env or {}), os.fspath(cwd) if cwd else None
        self._lock = threading.RLock()
        self._stack = contextlib.ExitStack()
        self._open: tuple[BlockingPortal, Client] | None = None

    @property
    def place(self) -> str:
        return json.dumps([self._target, self._env], sort_keys=True)

    @contextlib.asynccontextmanager
    async def _client(self) -> AsyncIterator[Client]:
        from mcp import Client, StdioServerParameters, stdio_client

        server: Any = self._target
        if not isinstance(server, str):
            parameters = StdioServerParameters(command=server[0], args=list(server[1:]), env=self._env, cwd=self._cwd)
            # Its log would reach the terminal unescaped, and is no part of Tenet's output.
            log = self._stack.enter_context(open(os.devnull, "w"))  # noqa: PTH123, SIM115
            server = stdio_client(parameters, log)
        async with Client(server, read_timeout_seconds=_START_SECONDS, validate_tool_results=False) as client:
            yield client

    def _connect(self) -> tuple[BlockingPortal, Client]:
        with needs_extra("mcp", "An MCP server's tools"):
            import mcp  # noqa: F401
            from anyio.from_thread import start_blocking_portal
        with self._lock:
            if not self._open:
                try:
                    portal = self._stack.enter_context(start_blocking_portal())
                    self._open = portal, self._stack.enter_context(portal.wrap_async_context_manager(self._client()))
                except Exception as error:
                    raise self._lost("does not start or answer", error) from None
            return self._open

    def _lost(self, what: str, error: BaseException) -> ExternalError:
        """The next use starts afresh. A URL is not repeated, as it may hold a key."""
        self.close()
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        reason = type(error).__name__ if isinstance(self._target, str) else str(error)[:200] or type(error).__name__
        return ExternalError(f"the MCP server {what}: {reason}", hint="run its command, or check its URL, to see why")

    def close(self) -> None:
        with self._lock, contextlib.suppress(Exception):  # A broken connection raises its error again here.
            self._open = None
            self._stack.close()

    def tools(self) -> list[Tool]:
        portal, client = self._connect()

        async def listed() -> list[Tool]:
            tools, cursor = [], None
            for _ in range(_MAX_PAGES):
                page = await client.list_tools(cursor=cursor)
                tools += [Tool(tool.name, tool.description or "", tool.input_schema) for tool in page.tools]
                if not (cursor := page.next_cursor):
                    break
            return tools

        try:
            return portal.call(listed)
        except Exception as error:
            raise self._lost("does not list its tools", error) from None

    def call(self, tool: str, arguments: dict[str, Any], seconds: float) -> str:
        try:
            portal, client = self._connect()
        except ExternalError as error:
            raise ToolFailure(error.message, hint=error.hint) from None
        from mcp import MCPError
        from mcp.types import INVALID_PARAMS, METHOD_NOT_FOUND

        try:
            result = portal.call(client.call_tool, tool, arguments, seconds)
        except Exception as error:
            if isinstance(error, MCPError) and error.code in (INVALID_PARAMS, METHOD_NOT_FOUND):
                raise ToolFailure(error.message) from None
            raise self._lost("gave no answer", error) from None
        parts = [_text(part) for part in result.content]
        text = "\n".join(parts) if parts or result.structured_content is None else json.dumps(result.structured_content)
        if result.is_error:
            raise ToolFailure(text or "the tool reported an error")
        return text


def _text(part: Any) -> str:
    text = getattr(getattr(part, "resource", part), "text", None)
    return text if isinstance(text, str) else f"[{part.type} left out]"
