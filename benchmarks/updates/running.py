"""A program in a running process: single changes, a batch and one more rule, against clingo from scratch."""

from __future__ import annotations

from collections.abc import Collection

from benchmarks.remote import Remote
from benchmarks.updates import programs
from benchmarks.updates.bench import Bench
from benchmarks.updates.facts import Fact, after
from benchmarks.updates.figures import LOAD, MEMORY
from benchmarks.updates.peers import FROM_SCRATCH, RESOLVE, RUNNING
from benchmarks.updates.program import Program
from benchmarks.updates.systems.base import digest

CHANGES, BATCH, RULE = PARTS = ("changes", "batch", "rule")


def _compare(bench: Bench, program: Program, tenets: dict[str, Remote], text: str, jobs: list[str]) -> None:
    """Time clingo on the state that Tenet has reached, and compare their atoms."""
    bench.say(RESOLVE.name)
    (path := bench.folder / "clingo.lp").write_text(text, encoding="utf-8")
    times, names = [], [*program.rules.derived, "watched"]
    for repeat in range(1, bench.repeats + 1):
        with Remote(FROM_SCRATCH, bench.patience) as clingo:  # A second run in one process finds its symbols made.
            times.append(clingo.call("solve", path))
            peak = clingo.peak_mb()
            if repeat == bench.repeats and (atoms := clingo.call("named", names)) is not None:
                bench.result.digests[RESOLVE.name] = digest(map(program.restate, atoms))
    for job in jobs:
        bench.result.add_times(job, RESOLVE.name, times, clingo.failure)
    for system, remote in tenets.items():
        bench.result.add(MEMORY, system, [remote.peak_mb()], remote.failure, "MB")
        if (atoms := remote.call("named", names)) is not None:
            bench.result.digests[system] = digest(atoms)
    bench.result.add(MEMORY, RESOLVE.name, [peak], clingo.failure, "MB")


def measure(bench: Bench, parts: Collection[str]) -> None:
    _, name, size = bench.result.row
    program = programs.of_size(name, size, bench.settings.seed)
    facts, files = program.facts, program.files(bench.folder)
    probe = str(Fact(program.asked.name, (*program.asked.args, *[0] * len(program.variables))))
    tenets = {
        system: bench.enter_context(Remote(RUNNING, bench.patience, checkout))
        for system, checkout in bench.settings.tenets.items()
    }
    for number, (system, remote) in enumerate(tenets.items()):
        bench.say(f"loading {system}")
        taken = remote.call("start", bench.folder / f"{number}.db", files, probe)
        bench.result.add_times(LOAD, system, [taken], remote.failure)
    for number, part in enumerate(part for part in PARTS if part in parts):
        if number:
            bench.turn_to(part)
        steps: list[tuple[str, object]] = [("add", program.added_rule)]
        if part != RULE:
            updates = program.changes if part == CHANGES else program.batch
            steps = [("change", [each]) for each in updates] if part == CHANGES else [("change", updates)]
            facts = after(facts, updates)
        for system, remote in tenets.items():
            bench.say(system)
            bench.result.add_times(part, system, [remote.call(*step) for step in steps], remote.failure)
        text = program.plain(facts) + (program.added_rule if part == RULE else "")
        _compare(bench, program, tenets, text, [part] if number else [LOAD, part])
