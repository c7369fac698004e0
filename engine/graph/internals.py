"""What Tenet's own drivers need of a graph, and its users do not. None of it is public."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from engine.graph.arguments import trying
from engine.graph.base import SharedRecord
from engine.history import snapshots
from engine.history.draft import constant_texts

if TYPE_CHECKING:
    from engine.externals.calls import CallRecord
    from engine.externals.registry import Registry
    from engine.graph import File, Graph
    from engine.history.branch import Plan
    from engine.history.change import Change
    from engine.history.workspace import Workspace
    from engine.terms.schema import Relation


def record(graph: Graph) -> CallRecord:
    """Where the graph looks up and keeps its calls. An external may use it."""
    return SharedRecord(graph._own)


def registry(graph: Graph) -> Registry:
    """The graph's external atoms. Later forks start with a copy."""
    return graph._own.caller.registry


def snapshot(
    graph: Graph, /, *files: File, constants: Mapping[str, object] | None = None, **options: str | None
) -> snapshots.Snapshot:
    """The state as plain data for `adopt`. `files` are added to that alone: checked, but not evaluated."""
    paths, given = [Path(file) for file in files], constant_texts(constants)
    with graph._outside_transaction() as branch:
        return snapshots.take(branch, lambda draft: draft.load(paths, given, options) if paths or given else None)


def trial(graph: Graph, file: File, source: str | None) -> snapshots.Snapshot:
    """As `snapshot`, with a file that is tried as by `what_if`."""
    with graph._outside_transaction() as branch:
        return snapshots.take(branch, trying([Path(file)], {}, {}, source))


def named_columns(graph: Graph) -> Mapping[str, Relation]:
    """By signature, what `#relation` declares and what headers name."""
    with graph._branch as branch:
        return {each.signature: each for each in branch.workspace.declarations.columns.relations}


def adopt(graph: Graph, state: snapshots.Snapshot, *, check: bool = True, message: str = "") -> Change:
    """Replace the rules, facts and answers with those of a snapshot, which may come from another ledger.

    Without `check`, its rules may use externals that this graph does not know.
    """
    return graph._commit(lambda draft: snapshots.adopt(draft, state, check), message)


def commit(graph: Graph, plan: Plan, message: str) -> Change:
    """Make one revision of what a function puts into the draft."""
    return graph._commit(plan, message)


def preview(graph: Graph, plan: Plan) -> Change:
    with graph._branch as branch:
        return branch.preview(plan)


def revision(graph: Graph) -> int:
    """As `Graph.revision`, which a plan cannot ask."""
    return graph._own.revision


@contextlib.contextmanager
def workspace(graph: Graph) -> Iterator[tuple[Workspace, int]]:
    """The stored state and beliefs at the graph's revision, and its number. They stand still until the block ends."""
    with graph._branch as branch:
        yield branch.workspace, branch.revision
