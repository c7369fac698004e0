"""`solve` against clingo's own command line: whole processes that print the same atoms as JSON."""

from __future__ import annotations

import json

from benchmarks.updates import processes
from benchmarks.updates.bench import Bench
from benchmarks.updates.peers import RESOLVE, TENET
from benchmarks.updates.processes import CLINGO, Command
from benchmarks.updates.systems.base import digest
from benchmarks.updates.workloads import WORKLOADS

SOLVE = "solve"
_KEYED = "Tenet, with #relation"
_MOST_KEYED_FACTS = 100_000


def measure(bench: Bench) -> None:
    _, name, size = bench.result.row
    workload = WORKLOADS[name](size, bench.settings.seed)
    plain = RESOLVE.input(bench.folder, workload)
    runs = {
        system: (Command(bench.folder, bench.patience, checkout), ["engine", "solve", plain, "--json"])
        for system, checkout in bench.settings.tenets.items()
    }
    runs[CLINGO] = processes.clingo(bench.folder, bench.patience), ["clingo", plain, "--outf=2"]
    if workload.rules.keys and size <= _MOST_KEYED_FACTS:
        keyed = TENET.input(bench.folder, workload)
        runs[_KEYED] = Command(bench.folder, bench.patience), ["engine", "solve", keyed, "--json"]
    for _ in range(bench.repeats):
        for system, (command, arguments) in runs.items():
            bench.say(system)
            text = command.run("-m", *arguments)
            if not command.failure:
                printed = json.loads(text)
                atoms = printed["Call"][0]["Witnesses"][0]["Value"] if system == CLINGO else printed["models"][0]
                bench.result.digests[system] = digest(atoms)
    for system, (command, _) in runs.items():
        command.report(bench.result, SOLVE, system)
