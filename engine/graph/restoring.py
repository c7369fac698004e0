"""Make a new ledger from either kind of dump."""

from __future__ import annotations

from pathlib import Path

from engine.graph import Graph
from engine.ledger import archive
from engine.ledger.files import restoring
from engine.limits import Limits


def restore_dump(dump: Path, target: Path, limits: Limits) -> int:
    """Returns the number of revisions. A refusal leaves no file, and no call is made."""
    if archive.is_history(dump):
        return archive.read_history(dump, target)
    with restoring(dump, target) as draft, Graph(draft, limits=limits, replay=True) as graph:
        return graph.load(dump, message=f"restore {dump.name}").revision or 0
