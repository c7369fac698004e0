"""A program from the command line: `tell` of everything, a bound `query`, `why`, and `tell` of one more fact."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection
from pathlib import Path

from benchmarks.updates import processes, programs
from benchmarks.updates.bench import Bench
from benchmarks.updates.facts import Fact
from benchmarks.updates.peers import NEMO
from benchmarks.updates.processes import CLINGO, Command
from benchmarks.updates.systems import nemo
from benchmarks.updates.systems.base import digest

TELL, QUERY, WHY, TELL_ONE = PARTS = ("tell", "query", "why", "tell-one")
LARGE_QUERY = "query-large"
ONE_FACT = "a ledger of one fact"
# The harness has its own time limit, and reports memory instead of bounding it.
_LIMITS = ("--timeout", 86_400, "--memory", 2**20, "--max-file-mb", 2**12)
_NOTHING_FOUND = 1


class _Session:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._folder, self._tenets = bench, bench.folder, bench.settings.tenets
        _, name, size = bench.result.row
        self._program = programs.of_size(name, size, bench.settings.seed)
        self._failures: dict[str, str] = {}
        self._atoms: list[str] = []
        """What clingo derives from the program as it is loaded."""

    def _commands(self, *successes: int) -> dict[str, Command]:
        return {
            system: Command(
                self._folder, self._bench.patience, checkout, (0, *successes), failure=self._failures.get(system, "")
            )
            for system, checkout in self._tenets.items()
        }

    def _ledger(self, system: str) -> Path:
        return self._folder / f"{[*self._tenets, ONE_FACT].index(system)}.db"

    def _tenet(self, system: str, command: Command, *arguments: object) -> str:
        self._bench.say(system)
        return command.run("-m", "engine", *arguments, "--db", self._ledger(system), *_LIMITS)

    def _clingo(self, command: Command, facts: list[Fact]) -> list[str]:
        self._bench.say(CLINGO)
        (path := self._folder / "clingo.lp").write_text(self._program.plain(facts), encoding="utf-8")
        return [*map(self._program.restate, self._program.derived(command.run("-m", "clingo", path, "-V0").split()))]

    def _remove(self, system: str) -> None:
        for file in self._folder.glob(f"{self._ledger(system).name}*"):
            file.unlink()

    def _report(self, commands: dict[str, Command]) -> None:
        for system, command in commands.items():
            command.report(self._bench.result, self._bench.result.row.part, system)

    def tell(self, repeats: int, with_nemo: bool) -> None:
        program, digests = self._program, self._bench.result.digests
        files, ours, clingo = program.files(self._folder), self._commands(), self._new_clingo()
        peer = Command(self._folder, self._bench.settings.timeout, failure=nemo.inability(program))
        for system, command in self._commands().items():  # A first run compiles the source and the grammar.
            self._tenet(system, command, "tell", "warm")
        for _ in range(repeats):
            for system, command in ours.items():
                self._remove(system)
                digests[system] = digest(program.derived(self._tenet(system, command, "tell", *files).split()))
            self._atoms = self._clingo(clingo, program.facts)
            digests[CLINGO] = digest(self._atoms)
            if with_nemo and not peer.failure:
                self._bench.say(NEMO)
                peer.run("-m", nemo.__name__, *nemo.write(program, self._folder))
                digests[NEMO] = digest(nemo.read(program, self._folder))
        self._failures = {system: command.failure for system, command in ours.items()}
        self._report({**ours, CLINGO: clingo, **({NEMO: peer} if with_nemo else {})})

    def _new_clingo(self) -> Command:
        return processes.clingo(self._folder, self._bench.patience)

    def _answers(self) -> list[str]:
        asked = str(self._program.asked)
        return [atom for atom in self._atoms if atom == asked or atom.startswith(f"{asked[:-1]},")]

    def _example(self) -> str:
        return min(self._answers() or self._atoms, default="nothing")

    def _read(self, arguments: list[str], read: Callable[[str], list[str]], expected: list[str]) -> None:
        """Against the same command on a ledger that holds one of the answers and nothing else."""
        commands, digests = self._commands(_NOTHING_FOUND), self._bench.result.digests
        commands[ONE_FACT] = Command(self._folder, self._bench.patience, successes=(0, _NOTHING_FOUND))
        self._tenet(ONE_FACT, Command(self._folder, self._bench.patience), "tell", self._example())
        for _ in range(self._bench.repeats):
            for system, command in commands.items():
                text = self._tenet(system, command, *arguments)
                if not (text or command.failure):
                    command.failure = "printed nothing"
                if system != ONE_FACT and not command.failure:
                    digests[system] = digest(read(text))
        digests[CLINGO] = digest(expected)
        self._report(commands)

    def query(self) -> None:
        asked, variables = self._program.asked, self._program.variables

        def read(text: str) -> list[str]:
            rows = json.loads(text, parse_float=str)
            return [str(Fact(asked.name, (*asked.args, *(row[name] for name in variables)))) for row in rows]

        self._read(["query", self._program.query, "--json"], read, self._answers())

    def why(self) -> None:
        self._read(["why", self._example()], lambda text: text.split()[:1], [self._example()])

    def tell_one(self) -> None:
        """Each repeat tells another fact. The changes that are printed must lead to clingo's atoms."""
        program, digests = self._program, self._bench.result.digests
        inserts = [new for old, new in program.changes if new and not old][: self._bench.repeats]
        ours, clingo = self._commands(), self._new_clingo()
        believed = {system: set(self._atoms) for system in ours}
        for told, new in enumerate(inserts, 1):
            for system, command in ours.items():
                lines = self._tenet(system, command, "tell", new).splitlines()
                added, removed = (program.derived(line[2:] for line in lines if line[:1] == sign) for sign in "+-")
                believed[system] = believed[system].difference(removed).union(added)
                digests[system] = digest(believed[system])
            digests[CLINGO] = digest(self._clingo(clingo, [*program.facts, *inserts[:told]]))
        self._report({**ours, CLINGO: clingo})


def measure(bench: Bench, parts: Collection[str]) -> None:
    session = _Session(bench)
    # The other parts need the ledger that `tell` leaves.
    session.tell(bench.repeats if TELL in parts else 1, TELL in parts and bench.settings.nemo)
    later = {QUERY: session.query, LARGE_QUERY: session.query, WHY: session.why, TELL_ONE: session.tell_one}
    for part, run in later.items():
        if part in parts:
            bench.turn_to(part)
            run()
    if TELL not in parts and not bench.results[0].broken:
        del bench.results[0]
