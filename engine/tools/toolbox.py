"""The one way to every tool: ask the permissions pack, write the intent down, call, and write the outcome down."""

from __future__ import annotations

import os
import re
import shlex
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from engine import Atom, Call, Change, EngineError, ExternalError, Graph, InputError, LimitError
from engine.errors import CallWithheld
from engine.externals.calls import Request
from engine.externals.tools import NAMES, SERVED
from engine.graph import internals
from engine.packs import load_pack
from engine.terms.values import Id, read_value, write_prose, write_value
from engine.tools.files import FILE_TOOLS, Workspace, workspace_folder
from engine.tools.journal import Event, Journal, Ticket, digest
from engine.tools.permissions import Permissions
from engine.tools.tool import Tool, ToolFailure, ToolServer, canonical, capped, marked, read_arguments

MAX_OUTPUT = 20_000

_SERVER = re.compile(r"[A-Za-z0-9]+(?:_[A-Za-z0-9]+)*")
_TOOL = re.compile(r"[a-z][A-Za-z0-9_]{0,255}")
_HISTORY = {"approved": "call_approved", "denied": "call_refused", "started": "call_in_flight"}
_SHOWN_ARGUMENTS = 200


class Toolbox:
    """File tools in `workspace`, and the tools of `servers`. Nothing may be called that the user has not named.

    `allow`, `trust`, `read_only` and `deny` list names, in which `*` is a wildcard. A call of an allowed tool waits for
    a person, unless the tool is trusted or read-only. `policy` is a rule file that adds to the permissions pack.
    `guarded` files are closed to the file tools, as the ledger, the policy and tenet.toml always are.
    """

    def __init__(
        self,
        workspace: str | os.PathLike[str] | None = None,
        *,
        servers: Mapping[str, ToolServer] | None = None,
        allow: Sequence[str] = (),
        trust: Sequence[str] = (),
        read_only: Sequence[str] = (),
        deny: Sequence[str] = (),
        policy: str | os.PathLike[str] | None = None,
        guarded: Sequence[str | os.PathLike[str]] = (),
        max_output: int = MAX_OUTPUT,
    ) -> None:
        self._root = None if workspace is None else workspace_folder(workspace)
        self._servers = dict(servers or {})
        for name in self._servers:
            if not _SERVER.fullmatch(name):
                raise InputError(f"{name!r} cannot name a server", hint="use letters and digits, with single _ between")
        if max_output < 1:
            raise InputError("the cap on a tool's output must be at least 1")
        lists = {"tool_allowed": allow, "tool_trusted": trust, "tool_read_only": read_only, "tool_forbidden": deny}
        patterns = {name: [listed] if isinstance(listed, str) else list(listed) for name, listed in lists.items()}
        self._permissions = Permissions(patterns, Path(policy).resolve() if policy else None)
        self._guarded = [Path(path).resolve() for path in (*guarded, policy) if path]
        self._max_output = max_output
        self._listed: dict[str, dict[str, Tool]] = {}

    def close(self) -> None:
        """End the servers that were started."""
        self._permissions.close()
        for server in self._servers.values():
            server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # What there is

    def _tools_of(self, server: str) -> dict[str, Tool]:
        """By full name. Two tools that would share one are both left out, so that neither shadows the other."""
        if server not in self._listed:
            tools = self._servers[server].tools()
            names = [f"{SERVED}{server}__{re.sub('[^A-Za-z0-9_]', '_', tool.name)}" for tool in tools]
            uses = Counter(names)
            self._listed[server] = {
                n: t for n, t in zip(names, tools, strict=True) if uses[n] == 1 and _TOOL.fullmatch(n)
            }
        return self._listed[server]

    def tools(self) -> list[Tool]:
        """Every tool, allowed or not. This starts the servers."""
        served = (tool._replace(name=name) for each in self._servers for name, tool in self._tools_of(each).items())
        return [*(FILE_TOOLS.values() if self._root else ()), *served]

    def verdict(self, tool: str) -> str:
        """`go`, `waiting` or `denied`: what a first call would meet, whatever its arguments."""
        return self._permissions.verdict(tool, {})[0]

    def describe(self) -> list[Tool]:
        """The tools that are not denied, with `name`, `description` and `arguments`. `str(tool)` is a prompt's line."""
        return [tool for tool in self.tools() if self.verdict(tool.name) != "denied"]

    def has_effect(self, tool: str) -> bool:
        return not _TOOL.fullmatch(tool) or self._permissions.has_effect(tool)

    # Calls

    def call(self, graph: Graph, tool: str, arguments: Any, *, scope: str = "", key: str = "") -> str:
        """A tool's capped output. The graph's ledger holds the approvals, and gets the notes.

        A request that comes again with the same `scope` and `key` gets the same output, and no second call.
        Raises `CallWithheld` if the call may not be made now, and `ToolFailure` if it has not worked.
        """
        given = self._checked(graph, tool, read_arguments(arguments))
        journal, place = Journal(graph), digest(self._place(tool))
        effect = self.has_effect(tool)
        while True:
            ticket = journal.ticket(tool, canonical(given), scope)
            if (key or effect) and (output := ticket.output_for(key)) is not None:
                return output
            last = ticket.last
            stale = last.what == "approved" and last.place != place
            history = [_HISTORY[last.what]] if last.what in _HISTORY and not stale else []
            verdict, reason = self._permissions.verdict(tool, given, history)
            if verdict in ("denied", "interrupted"):
                raise _withheld(graph, ticket, verdict, reason)
            own_name = self._own_name(tool)
            if verdict == "waiting":
                if (last.what, last.place) == ("waiting", place) or journal.add(ticket, Event("waiting", place=place)):
                    raise _withheld(graph, ticket, verdict, reason)
            elif not effect:
                output = self._run(graph, tool, own_name, given)
                if key:
                    journal.add(ticket, Event("done", key=key, text=output))
                return output
            elif started := journal.add(ticket, Event("started", key=key, place=place)):
                return self._run_effect(graph, started, own_name, given)

    def _run_effect(self, graph: Graph, ticket: Ticket, own_name: str, arguments: dict[str, Any]) -> str:
        """After any error but a `ToolFailure` nobody knows what happened, so the call stays in flight."""
        journal, key = Journal(graph), ticket.last.key

        def end(event: Event) -> None:
            # A person may have decided on the call meanwhile, taking it for lost.
            while not journal.add(journal.ticket(ticket.tool, ticket.arguments, ticket.scope), event):
                pass

        try:
            output = self._run(graph, ticket.tool, own_name, arguments)
        except ToolFailure as error:
            end(Event("failed", key=key, text=error.message))
            raise
        except EngineError as error:
            raise _withheld(graph, ticket, "interrupted", error.message) from None
        end(Event("done", key=key, text=output))
        return output

    def _workspace(self, graph: Graph) -> Workspace:
        assert self._root
        return Workspace(self._root, [*self._guarded, *filter(None, [graph.path])], self._max_output)

    def _checked(self, graph: Graph, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        if tool in FILE_TOOLS and self._root:
            try:
                return self._workspace(graph).checked(tool, arguments)
            except ToolFailure as error:
                raise CallWithheld(capped(error.message, 1000), hint=error.hint) from None
        if tool in FILE_TOOLS:
            raise CallWithheld(f"{tool} has no workspace", hint="name a folder with --workspace")
        if not _TOOL.fullmatch(tool) or not tool.startswith(SERVED) or _server_of(tool) not in self._servers:
            hint = "name its server with --mcp, or in [tools.servers] of tenet.toml"
            raise CallWithheld(f"there is no tool {capped(tool, 80)}", hint=hint)
        return arguments

    def _place(self, tool: str) -> str:
        return str(self._root) if tool in FILE_TOOLS else self._servers[_server_of(tool)].place

    def _own_name(self, tool: str) -> str:
        if tool in FILE_TOOLS:
            return tool
        if not (found := self._tools_of(_server_of(tool)).get(tool)):
            raise CallWithheld(f"there is no tool {tool}", hint="`tenet tools` lists them")
        return found.name

    def _run(self, graph: Graph, tool: str, own_name: str, arguments: dict[str, Any]) -> str:
        try:
            if tool in FILE_TOOLS:
                output = self._workspace(graph).call(tool, arguments)
            else:
                output = self._servers[_server_of(tool)].call(own_name, arguments, graph.limits.call_seconds)
        except ToolFailure as error:
            raise ToolFailure(capped(error.message, self._max_output), hint=error.hint) from None
        return capped(output, self._max_output)

    # Graphs

    def register(self, graph: Graph, *, owned: bool = False) -> None:
        """Let the graph's rules use `&tool.*` and `&mcp__*`. If it is `owned`, the toolbox closes with the graph."""
        internals.registry(graph).use_tools(_Atoms(self, graph, owned))

    def attach(self, graph: Graph) -> None:
        """`register`, and load the tool-requests pack for `serve`."""
        self.register(graph)
        load_pack(graph, "tool-requests")

    def serve(self, graph: Graph, only: Callable[[Any], bool] = lambda id: True) -> int:
        """Settle each `tool_request` that is due, or note that it waits for a person. Returns how many were settled.

        A request whose id `only` turns down stays due.
        """
        tried: set[Atom] = set()
        settled = 0
        while due := [
            row
            for row in graph.query("tool_due(I, T, A)")
            if only(row["I"]) and Atom("due", *row.values()) not in tried
        ]:
            if len(tried) >= graph.limits.calls and not graph.replay:
                hint = "go on with the same command, or allow more with --max-calls"
                raise LimitError(f"the rules still want tools after {len(tried)} calls", hint=hint)
            id, tool, arguments = (due[0][name] for name in "ITA")
            tried.add(Atom("due", *due[0].values()))
            status, text = self._settle(graph, id, write_prose(tool).strip(), arguments)
            fact = Atom("tool_served", id, Atom("asked", tool), Atom("asked", arguments), Id(status), text)
            graph.tell(fact, source="tools", message=f"tool request {write_value(id)}: {status}")
            settled += status not in ("waiting", "interrupted")
        return settled

    def _settle(self, graph: Graph, id: Any, tool: str, arguments: Any) -> tuple[str, str]:
        request = Request("tool.request", (write_value(tool), write_value(arguments)))
        if graph.replay:
            if not (known := internals.record(graph).find_calls(request)):
                raise ExternalError(f"{request} has no recorded output", hint="run once without --replay to record it")
            return known[-1].rows[0][0], str(read_value(known[-1].rows[0][1]))
        try:
            output = self.call(graph, tool, arguments, key=f"{graph.branch} {write_value(id)}")
            status, text = "done", marked(tool, output)
        except CallWithheld as error:
            status, text = error.status, error.message
        except ExternalError as error:
            status, text = "failed", marked(tool if _TOOL.fullmatch(tool) else "tool", error.message)
        rows = ((status, write_value(text)),)
        internals.record(graph).record_calls(
            [Call(name=request.name, inputs=request.inputs, rows=rows, kind="volatile")]
        )
        return status, text


class _Atoms:
    """Answers a graph's external atoms.

    Until a revision holds an effect's output, asking again gets that output: the change may have been refused for
    another reason, or killed, and its second try must not repeat the effect.
    """

    def __init__(self, toolbox: Toolbox, graph: Graph, owned: bool) -> None:
        self._toolbox, self._graph, self._owned = toolbox, graph, owned
        self._listening = False

    def close(self) -> None:
        if self._owned:
            self._toolbox.close()

    def has_effect(self, tool: str) -> bool:
        return self._toolbox.has_effect(tool)

    def call(self, tool: str, arguments: Any) -> str:
        output = self._toolbox.call(self._graph, tool, arguments)
        if self.has_effect(tool) and not self._listening:
            self._listening = True
            self._graph.subscribe(self._take)
        return output

    def _take(self, change: Change) -> None:
        journal = Journal(self._graph)
        for call in change.answers:
            if call.kind == "effectful" and (call.name in NAMES or call.name.startswith(SERVED)):
                tool, values = call.name.removeprefix("tool."), list(map(read_value, call.inputs))
                given = dict(zip(("path", "text"), values, strict=True)) if tool in FILE_TOOLS else (*values, ())[0]
                checked = self._toolbox._checked(self._graph, tool, read_arguments(given))
                if (ticket := journal.ticket(tool, canonical(checked))).output_for("") is not None:
                    journal.add(ticket, Event("taken"))


def _server_of(tool: str) -> str:
    return tool.removeprefix(SERVED).partition("__")[0]


def _withheld(graph: Graph, ticket: Ticket, status: str, reason: str) -> CallWithheld:
    call = f"{ticket.tool} {ticket.arguments[:_SHOWN_ARGUMENTS]}{'...' * (len(ticket.arguments) > _SHOWN_ARGUMENTS)}"
    where = f"{ticket.id} --db {shlex.quote(str(graph.path))}" if graph.path else ""
    if status == "denied":
        hint = f"allow it with --allow {ticket.tool}" if reason == "the tool is not allowed" else None
        error = CallWithheld(f"{ticket.tool} is denied: {reason}", hint=hint)
    elif status == "waiting":
        how = f"tenet approvals approve {where}" if where else f"ticket {ticket.id}, which is lost without --db FILE"
        error = CallWithheld(f"{call} waits for a person's approval: {how}")
    else:
        how = f"tenet approvals confirm|approve|deny {where}" if where else f"ticket {ticket.id}"
        cause = f" ({reason})" * bool(reason)
        hint = "find out; then `confirm` if it did, `approve` to make it again, or `deny`"
        error = CallWithheld(f"{call} was in flight{cause}, and may have taken effect: {how}", hint=hint)
    error.status = status
    return error
