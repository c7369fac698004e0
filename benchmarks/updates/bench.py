"""What the parts of the benchmark share: settings, processes and the final check."""

from __future__ import annotations

import contextlib
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from benchmarks.remote import Remote
from benchmarks.updates.facts import Fact
from benchmarks.updates.figures import OTHER_CHECKOUT, Result, Row
from benchmarks.updates.peers import PEERS, RESOLVE, TENET, Peer
from benchmarks.updates.processes import CHECKOUT
from benchmarks.updates.workloads import Workload

T = TypeVar("T")

_MOST_REPEATED = 200_000
PATIENCE = 10
"""How many time-outs Tenet and the checks get: without them a row has no result at all."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    seed: int = 1
    timeout: float = 45
    repeats: int | None = None
    peers: Sequence[Peer] = PEERS
    nemo: bool = True
    checkouts: Sequence[Path] = ()
    scratch: Path | None = None

    @property
    def tenets(self) -> dict[str, Path]:
        """This checkout and the others, by their names in a report."""
        return {TENET.name: CHECKOUT, **{OTHER_CHECKOUT + path.name: path for path in self.checkouts}}


def batches(items: list[T], count: int) -> list[list[T]]:
    """`count` consecutive runs of about equal length, or fewer if some would be empty."""
    runs = (items[len(items) * n // count : len(items) * (n + 1) // count] for n in range(count))
    return [run for run in runs if run]


class Bench(contextlib.ExitStack):
    """The folder and the processes of one row, or of several that share them. All go when the `with` block ends."""

    def __init__(self, row: Row, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.results = [Result(row=row)]
        self.patience = settings.timeout * PATIENCE
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(dir=settings.scratch))).resolve()
        self.repeats = settings.repeats or (3 if row.size <= _MOST_REPEATED else 1)

    @property
    def result(self) -> Result:
        return self.results[-1]

    def turn_to(self, part: str) -> None:
        self.results.append(Result(row=self.result.row._replace(part=part)))

    def say(self, step: str) -> None:
        part, workload, size = self.result.row
        print(f"{part}, {workload}, {size:,}: {step}", file=sys.stderr, flush=True)

    def spawn(self, target: str) -> Remote:
        patience = PATIENCE if target in (TENET.target, RESOLVE.target) else 1
        return self.enter_context(Remote(target, self.settings.timeout * patience))

    def check(self, remotes: Mapping[str, Remote]) -> None:
        self.say("comparing the results")
        for remote in remotes.values():  # Nothing is being timed, so all may work at once.
            remote.send("digest")
        for name, remote in remotes.items():
            if digest := remote.receive(PATIENCE):
                self.result.digests[name] = digest
            else:
                self.say(f"{name}: {remote.failure}")

    @contextlib.contextmanager
    def oracle(self, workload: Workload, facts: list[Fact]) -> Iterator[dict[str, Remote]]:
        """A fresh clingo solve of some facts, to pass to `check`."""
        with self.spawn(RESOLVE.target) as remote:
            remote.call("start", RESOLVE.input(self.folder, workload, facts), workload.rules.derived)
            yield {RESOLVE.name: remote}
