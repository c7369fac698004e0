"""What a branch has stored, for the views that page through it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from bridges.api.session import Session
from engine.graph import internals
from engine.history.workspace import Workspace


@contextlib.contextmanager
def stored(session: Session, branch: str | None) -> Iterator[tuple[Workspace, int]]:
    """The workspace at the head of a branch, and its revision."""
    with session.reading(branch) as graph, internals.workspace(graph) as found:
        yield found
