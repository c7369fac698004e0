"""The driver of the permissions pack. Its graph is its own, so that no fact in a ledger has a say."""

from __future__ import annotations

import fnmatch
import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from engine import Atom, Graph, Id
from engine.packs import load_pack
from engine.terms.values import IDENTIFIER, write_prose
from engine.tools.files import READ_ONLY
from engine.tools.tool import MAX_ARGUMENTS, canonical, capped

_CALL = Id("this")


class Permissions:
    """`patterns` has, for each predicate such as `tool_allowed`, the names that it holds for. `*` is a wildcard."""

    def __init__(self, patterns: Mapping[str, Sequence[str]], policy: Path | None) -> None:
        self._patterns = patterns
        self._policy = policy

    @functools.cached_property
    def _graph(self) -> Graph:
        graph = Graph()
        try:
            load_pack(graph, "permissions")
            if self._policy:
                graph.load(self._policy)
        except BaseException:
            graph.close()
            raise
        return graph

    def close(self) -> None:
        if graph := vars(self).pop("_graph", None):
            graph.close()

    def _said_of(self, tool: str) -> list[Atom]:
        said = [name for name, listed in self._patterns.items() if any(fnmatch.fnmatchcase(tool, p) for p in listed)]
        return [Atom(name, Id(tool)) for name in [*said, *["tool_read_only"] * (tool in READ_ONLY)]]

    def _derived(self, facts: list[Atom]) -> list[Atom]:
        return self._graph.what_if(facts).added

    def has_effect(self, tool: str) -> bool:
        facts, read_only = self._said_of(tool), Atom("tool_read_only", Id(tool))
        if read_only in facts or not self._policy:
            return read_only not in facts
        return not self._graph.holds(read_only) and read_only not in self._derived(facts)

    def verdict(self, tool: str, arguments: Mapping[str, Any], history: Sequence[str] = ()) -> tuple[str, str]:
        """`go`, `denied`, `waiting` or `interrupted`, and for a denial its reasons."""
        facts = [*self._said_of(tool), Atom("tool_call", _CALL, Id(tool)), *(Atom(name, _CALL) for name in history)]
        for name, value in arguments.items() if self._policy else ():
            facts.append(
                Atom("call_argument", _CALL, Id(name) if IDENTIFIER.fullmatch(name) else _term(name), _term(value))
            )
        verdicts = [a.args[1] for a in self._derived(facts) if a.name == "call_verdict" and a.args[0] == _CALL]
        if reasons := [write_prose(verdict.args[0]) for verdict in verdicts if isinstance(verdict, Atom)]:
            return "denied", "; ".join(reasons)
        return next(
            ((v, "") for v in ("interrupted", "waiting", "go") if v in verdicts), ("denied", "no rule permits it")
        )


def _term(value: Any) -> Any:
    if isinstance(value, int | float):
        return value
    return capped(value if isinstance(value, str) else canonical(value), MAX_ARGUMENTS)
