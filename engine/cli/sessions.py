"""The session that a server's command line describes."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from engine.cli import output
from engine.cli.options import Data, Running, registrar

if TYPE_CHECKING:
    from bridges.api import Session
    from engine.graph import Graph


@contextlib.contextmanager
def open_session(
    db: Path | None, branch: str, run: Running, files: Sequence[Path] | None, packs: list[str] | None
) -> Iterator[Session]:
    """With the packs and the files loaded. Each graph that it lends has the packs' externals."""
    from bridges.api import Session
    from engine.cli import packing

    steps = [registrar(run.functions), *([packing.declarer(packs)] if packs else [])]

    def prepare(graph: Graph) -> None:
        for step in steps:
            step(graph)

    with Session(db, branch, run.models(), run.limits(), replay=run.replay, prepare=prepare) as session:
        if files or packs:
            with session.writing() as graph:
                if origins := Data(pack=packs).with_packs(graph, session.path, files):
                    output.print_warnings(graph.refresh(*origins).warnings)
        yield session
