"""Give a graph the external atoms that some packs need. This is the one place where a pack's code runs."""

from __future__ import annotations

import inspect
import pkgutil
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from engine.errors import ExternalError, InputError
from engine.language import syntax as s
from engine.packs.pack import Pack
from engine.packs.resolution import Resolution

if TYPE_CHECKING:
    from engine.graph import Graph


def calls_of(pack: Pack) -> list[s.External]:
    """Every use of an external, whichever way it is written."""
    calls = []
    for node in s.find(s.Node, *(statement for statement in pack.statements() if isinstance(statement, s.Node))):
        if isinstance(node, s.External):
            calls.append(node)
        elif isinstance(node, s.Apply):
            calls.append(s.External(node.name, node.args, (node,), at=node.at))
        elif isinstance(node, s.Ask):
            calls.append(s.External(f"llm.{node.type.name}", (node.prompt,), (node.variable,), at=node.at))
        elif isinstance(node, s.AskRows):
            calls.append(s.External(node.external, (node.prompt,), (node.row,), at=node.at))
    return calls


def missing(graph: Graph, pack: Pack) -> list[str]:
    return sorted(set(pack.manifest.externals).difference(graph.externals)) if pack.manifest.externals else []


def register(graph: Graph, resolution: Resolution) -> None:
    """Run the Python of each pack whose externals the graph lacks. An installed pack must have been named."""
    for pack in resolution.packs:
        if not pack.python or not missing(graph, pack):
            continue
        if pack.origin == "installed" and pack not in resolution.named:
            message = f"the pack {pack.name} is a dependency that runs Python, and loads only when you name it"
            raise InputError(message, hint=f"if you trust it, name it too: --pack {pack.name}")
        try:
            pkgutil.resolve_name(pack.python)(graph)
        except (Exception, SystemExit) as error:
            problem = error.message if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            message = f"the Python of the pack {pack.name} failed: {problem}"
            raise InputError(message, hint=f"mend or reinstall {pack.python}") from error
        if lacking := missing(graph, pack) if pack.origin == "installed" else []:
            at = pack.manifest.locate("externals", lacking[0])
            raise InputError(f"{pack.python} does not register &{lacking[0]}", at, "register it with `graph.external`")


def refuse_missing(graph: Graph, resolution: Resolution) -> None:
    for pack in resolution.packs:
        if lacking := missing(graph, pack):
            at, hint = pack.manifest.locate("externals", lacking[0]), "register it first, with `graph.external`"
            raise InputError(f"the pack {pack.name} needs the external &{lacking[0]}", at, hint)


def stand_in(graph: Graph, resolution: Resolution) -> None:
    """Declare the externals that only a pack's driver can serve, so that its rules load and only a call fails."""
    for pack in resolution.packs:
        for name in missing(graph, pack):
            if calls := [call for call in calls_of(pack) if call.name == name]:
                graph.external(name=name)(_unserved(pack, calls))


def _unserved(pack: Pack, calls: Sequence[s.External]) -> Callable[..., object]:
    def unserved(*inputs: object, **named: object) -> object:
        raise ExternalError(f"only a program that drives the pack {pack.name} can answer it")

    counts, outputs = [len(call.inputs) for call in calls], len(calls[0].outputs)
    inputs = [
        inspect.Parameter(f"input{index}", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=Any).replace(
            default=None if index >= min(counts) else inspect.Parameter.empty
        )
        for index in range(max(counts))
    ]
    row: Any = tuple.__class_getitem__((Any,) * outputs) if outputs > 1 else Any
    vars(unserved)["__signature__"] = inspect.Signature(inputs, return_annotation=list[row] if outputs else bool)
    return unserved
