"""One ledger, shared by the clients of a server."""

from __future__ import annotations

import contextlib
import os
import secrets
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Self

from bridges.api.pool import Pool
from engine.externals.model import Model
from engine.graph import Graph
from engine.ledger import Ledger
from engine.limits import Limits


class Session:
    """Lends graphs to any number of threads. Without `db`, the ledger is a temporary file.

    `models` gives a model for each role. `prepare` is called with each graph that is opened, to register externals.
    A lent graph is the borrower's alone until the block ends. Read all that is needed from it, a `Change` too, inside.
    """

    def __init__(
        self,
        db: str | os.PathLike[str] | None = None,
        branch: str = "main",
        models: Mapping[str, Model] | None = None,
        limits: Limits | None = None,
        *,
        replay: bool = False,
        author: str | None = None,
        prepare: Callable[[Graph], object] | None = None,
    ) -> None:
        self.branch = branch
        self.models = dict(models or {})
        self.limits = limits or Limits()
        self.replay = replay
        self.temporary = db is None
        self._author, self._prepare = author, prepare
        self._watching = threading.Lock()
        with contextlib.ExitStack() as stack:
            if db is None:
                folder = tempfile.TemporaryDirectory(prefix="tenet-", ignore_cleanup_errors=True)
                db = Path(stack.enter_context(folder), "ledger.db")
            self.path = Path(db).absolute()
            self._watcher = stack.enter_context(Ledger(self.path))
            self._watcher.head(branch)
            self._pool = Pool(self._ready)
            stack.callback(self._pool.close)
            self._resources = stack.pop_all()

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def on_close(self, callback: Callable[[], object]) -> None:
        self._resources.callback(callback)

    def head(self, branch: str | None = None) -> int:
        """A branch's newest revision, whichever process made it. It waits for no graph."""
        with self._watching:
            return self._watcher.head(branch or self.branch)

    def newest(self) -> int:
        """The newest revision of all branches. It waits for no graph."""
        with self._watching:
            return self._watcher.next_number() - 1

    def ledger(self) -> Ledger:
        """A connection of the caller's own, to close after use."""
        return Ledger(self.path, create=False)

    def open(self, branch: str | None = None, *, models: Mapping[str, Model] | None = None) -> Graph:
        """A graph of the caller's own, to close after use."""
        self.ledger().close()  # `Graph` would put an empty ledger in the place of one that has been deleted.
        graph = Graph(
            self.path,
            branch=branch or self.branch,
            model=self.models if models is None else models,
            limits=self.limits,
            replay=self.replay,
            author=self._author,
            sync="normal" if self.temporary else "full",
        )
        with contextlib.ExitStack() as stack:
            stack.enter_context(graph)
            if self._prepare:
                self._prepare(graph)
            stack.pop_all()
        return graph

    def _ready(self, branch: str) -> Graph:
        with contextlib.ExitStack() as stack:
            graph = stack.enter_context(self.open(branch))
            graph.holds("ready")  # Opens the stored beliefs.
            stack.pop_all()
        return graph

    def writing(self, branch: str | None = None) -> contextlib.AbstractContextManager[Graph]:
        """A graph at the head of a branch. It is lent again afterwards, so close the forks and views made from it."""
        return self._pool.lend(branch or self.branch)

    @contextlib.contextmanager
    def reading(self, branch: str | None = None, at: int | str | None = None) -> Iterator[Graph]:
        """A graph at the head of a branch, or a view of the revision `at`."""
        with self._pool.lend(branch or self.branch) as graph:
            if at is None:
                yield graph
            else:
                with graph.at(at) as view:
                    yield view

    @contextlib.contextmanager
    def scratch(self, purpose: str = "run", *, models: Mapping[str, Model] | None = None) -> Iterator[Graph]:
        """A graph on a new, empty branch. It shares the ledger's record of calls."""
        with self.open(self.new_branch(purpose), models=models) as graph:
            yield graph

    def new_branch(self, purpose: str) -> str:
        """Make an empty branch, and return its name, such as `run/3fa2c1d09b7e`."""
        name = f"{purpose}/{secrets.token_hex(6)}"
        with self.ledger() as ledger:
            ledger.create_branch(name, 0)
        return name
