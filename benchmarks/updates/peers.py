"""The systems that are compared: the input that each reads, and the jobs that it cannot do."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.updates.facts import Fact
from benchmarks.updates.workloads import NEW_FACT, Workload


def clips_fact(fact: Fact) -> str:
    return f"({_words(fact)})"


def _words(fact: Fact) -> str:
    return " ".join([fact.name, *map(str, fact.args)])


def _write(path: Path, *parts: Iterable[str]) -> None:
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in itertools.chain(*parts))


def _program(workload: Workload, facts: Iterable[Fact]) -> Iterable[str]:
    shows = [f"#show {name}/{arity}." for name, arity in workload.rules.derived.items()]
    return itertools.chain([workload.rules.asp], shows, (f"{fact}." for fact in facts))


def _for_tenet(path: Path, workload: Workload, facts: list[Fact]) -> None:
    _write(path, [workload.rules.keys], _program(workload, facts))


def _for_resolve(path: Path, workload: Workload, facts: list[Fact]) -> None:
    _write(path, _program(workload, facts))


def _with_externals(path: Path, workload: Workload, facts: list[Fact], switches: list[Fact]) -> None:
    told, declared = set(facts), dict.fromkeys(switches)
    externals = (f"#external {fact}. [{'true' if fact in told else 'false'}]" for fact in declared)
    _write(path, _program(workload, (fact for fact in facts if fact not in declared)), externals)


def _for_multi_shot(path: Path, workload: Workload, facts: list[Fact]) -> None:
    """Any fact can be retracted, as in Tenet."""
    _with_externals(path, workload, facts, [*facts, *workload.switches])


def _for_narrow(path: Path, workload: Workload, facts: list[Fact]) -> None:
    """Knowing which relation will change lets gringo simplify the rest away."""
    _with_externals(path, workload, facts, workload.switches)


def _for_clips(path: Path, workload: Workload, facts: list[Fact]) -> None:
    _write(path.with_suffix(".clp"), [workload.rules.clips])
    _write(path, map(clips_fact, facts))


def _for_datalog(path: Path, workload: Workload, facts: list[Fact]) -> None:
    _write(path.with_suffix(".dl"), [workload.rules.datalog])
    _write(path, map(_words, facts))


@dataclass(frozen=True)
class Peer:
    name: str
    option: str
    """Its name on the command line."""
    target: str
    write: Callable[[Path, Workload, list[Fact]], None]
    suffix: str = ".lp"
    incremental: bool = False
    """Quick enough at any size for every update to be timed."""
    recomputes: bool = False
    """Does the same work whatever the update, so its samples are pooled."""
    most_facts: int | None = None

    def input(self, folder: Path, workload: Workload, facts: list[Fact] | None = None) -> Path:
        path = folder / f"{self.option}{self.suffix}"
        self.write(path, workload, workload.facts if facts is None else facts)
        return path

    def inability(self, workload: Workload, kind: str) -> str:
        if self in (MULTI_SHOT, NARROW) and kind == NEW_FACT:
            return "cannot: the fact was not grounded"
        if self is CLIPS and workload.rules.cyclic and kind != NEW_FACT:
            return "cannot: a cycle keeps itself alive"
        return ""


_HOME = "benchmarks.updates.systems"
TENET = Peer("Tenet", "tenet", f"{_HOME}.tenet:Tenet", _for_tenet, incremental=True)
RESOLVE = Peer("clingo re-solve", "resolve", f"{_HOME}.asp:Resolve", _for_resolve, recomputes=True)
MULTI_SHOT = Peer("clingo multi-shot", "multishot", f"{_HOME}.asp:MultiShot", _for_multi_shot)
NARROW = Peer("clingo multi-shot, narrow", "narrow", MULTI_SHOT.target, _for_narrow, most_facts=100_000)
CLIPS = Peer("CLIPS", "clips", f"{_HOME}.rete:Clips", _for_clips, ".facts", incremental=True)
DATALOG = Peer(
    "pyDatalog", "pydatalog", f"{_HOME}.datalog:Datalog", _for_datalog, ".facts", recomputes=True, most_facts=10_000
)
PEERS = (RESOLVE, MULTI_SHOT, NARROW, CLIPS, DATALOG)
BARE_COMMIT = f"{_HOME}.sqlite:BareCommit"
RUNNING = f"{_HOME}.tenet:Running"
FROM_SCRATCH = f"{_HOME}.asp:FromScratch"
NEMO = "Nemo"
