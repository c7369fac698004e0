"""The programs of the update benchmark at a tiny scale. Nothing here depends on how long anything takes."""

import importlib.util
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from benchmarks import cpu
from benchmarks.__main__ import app
from benchmarks.remote import Remote
from benchmarks.updates import ranges
from benchmarks.updates.facts import after
from benchmarks.updates.figures import MEMORY, Figures, Result, Row
from benchmarks.updates.processes import CLINGO, Command
from benchmarks.updates.programs import PROGRAMS, make, size_of
from benchmarks.updates.systems import nemo
from benchmarks.updates.systems.asp import FromScratch
from benchmarks.updates.systems.tenet import Running

HAS_NEMO = bool(importlib.util.find_spec("nmo_python"))


def solved(program, facts, folder):
    (path := folder / "plain.lp").write_text(program.plain(facts), encoding="utf-8")
    clingo = FromScratch()
    clingo.solve(path)
    return sorted(map(program.restate, clingo.named(list(program.rules.derived))))


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_has_its_size_and_follows_its_seed(name):
    program = make(name, 0.01)
    assert program == make(name, 0.01) != make(name, 0.01, seed=2)
    assert len(set(program.facts)) == size_of(name, 0.01)
    assert program.changes[0].old is None and program.batch
    state = set(program.facts)
    for old, new in [*program.changes, *program.batch]:
        assert new not in state and (old is None or old in state)
        state = state - {old} | ({new} if new else set())


@pytest.mark.parametrize("name", PROGRAMS)
def test_tenet_and_nemo_derive_what_clingo_does(name, tmp_path):
    program, tenet = make(name, 0.01 if name == "caseload" else 0.001), Running()
    tenet.start(tmp_path / "t.db", program.files(tmp_path), "nothing")
    first = solved(program, program.facts, tmp_path)
    assert first and sorted(tenet.named(list(program.rules.derived))) == first
    tenet.change(program.batch)
    last = solved(program, after(program.facts, program.batch), tmp_path)
    assert sorted(tenet.named(list(program.rules.derived))) == last != first
    if not nemo.inability(program):
        nemo.main(*nemo.write(program, tmp_path))
        assert sorted(nemo.read(program, tmp_path)) == first


def test_every_target_gets_a_checked_ratio(tmp_path):
    options = "--only programs,closure --scale 0 --repeats 1 --markdown --json"
    run = CliRunner().invoke(app, ["updates", *options.split(), str(tmp_path / "f.json")])
    assert run.exit_code == 0, run.output
    figures = Figures.model_validate_json((tmp_path / "f.json").read_bytes())
    parts = [result.row.part for result in figures.results]
    assert parts == ["tell", "query", "why", "tell-one", "changes", "batch", "rule"]
    for result in figures.results:
        assert result.checked and not result.disagrees and not result.digests["Tenet"].startswith("0 atoms")
    assert ("Nemo" in figures.results[0].digests) == HAS_NEMO
    last_table = run.stdout.rpartition("### ")[2]
    for work in ("tell all", "bound query", "why", "tell one", "slowest change", "median change", "added rule"):
        assert [line for line in last_table.splitlines() if line.startswith(f"| {work} |") and "| closure |" in line]


def test_the_range_names_the_worst_program_and_counts_no_wrong_answer():
    figures = Figures()
    for name, seconds, megabytes, answer in (("near", 2, 400, "a"), ("rank", 8, 200, "a"), ("chain", 1, 1, "b")):
        result = Result(row=Row("tell", name, 1), digests={"Tenet": answer, CLINGO: "a"})
        for system, time, peak in (("Tenet", cpu.Time(seconds, 3), megabytes), (CLINGO, cpu.Time(1, 2), 100)):
            result.add_times("tell", system, [time])
            result.add(MEMORY, system, [peak], unit="MB")
        figures.put(result)
    assert [row[2:] for row in ranges.ranges(figures)] == [
        ["2", "2x to 8x", "rank", "1.5x", "missed on rank; chain: results differ"],
        ["2", "1.5x to 3x", "near", "", "chain: results differ"],
    ]


def test_cpu_time_includes_a_living_child():
    spin = "import time\nwhile input():\n    while time.process_time() < 0.3: pass\n    print(flush=True)"
    with subprocess.Popen([sys.executable, "-c", spin], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        taken = cpu.clocked(lambda: (child.stdin.write(b"go\n"), child.stdin.flush(), child.stdout.readline()))
        child.stdin.write(b"\n")
    assert taken.cpu > 0.15


def test_another_checkout_runs_its_own_engine(tmp_path):
    (tmp_path / "engine").mkdir()
    (tmp_path / "engine/__init__.py").write_text("class Graph:\n    def name(self): return 'other'")
    (tmp_path / "engine/__main__.py").write_text("print('other')")
    assert Command(tmp_path, 60, tmp_path).run("-m", "engine") == "other\n"
    with Remote("engine:Graph", 60, tmp_path) as remote:
        assert remote.call("name") == "other"
