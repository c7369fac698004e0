"""The update benchmark at a tiny size. Nothing here depends on how long anything takes."""

import importlib.util
import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from typer.testing import CliRunner

from benchmarks.__main__ import app
from benchmarks.remote import Remote
from benchmarks.updates import report, workloads
from benchmarks.updates.facts import Update, fact
from benchmarks.updates.figures import Figures, Result, Row
from benchmarks.updates.peers import CLIPS, RESOLVE, TENET
from benchmarks.updates.targets import LARGE, MIDDLE, REVISIONS, SMALL, verdicts
from benchmarks.updates.workloads import BACK, CORRECTION, FIRST_TIME, NEW_FACT
from engine import Graph

MULTI_SHOTS = ("clingo multi-shot", "clingo multi-shot, narrow")
OPTIONAL = {"CLIPS": "clips", "pyDatalog": "pyDatalog"}
MISSING = {name for name, module in OPTIONAL.items() if not importlib.util.find_spec(module)}


@pytest.fixture(scope="module")
def saved(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("updates") / "figures.json"
    options = ["--sizes", "200", "--revisions", "50", "--repeats", "1", "--markdown", "--json", str(path)]
    options += ["--only", "oneshot,live,churn,durable,history,query-large"]
    run = subprocess.run(
        [sys.executable, "-m", "benchmarks", "updates", *options],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr + run.stdout
    path.with_suffix(".md").write_text(run.stdout)
    return path


@pytest.fixture
def figures(saved: Path) -> Figures:
    return Figures.model_validate_json(saved.read_bytes())


def test_the_systems_agree(figures: Figures) -> None:
    assert [result.row.part for result in figures.results] == [
        "oneshot",
        *["live"] * 3,
        *["churn"] * 2,
        "durable",
        "history",
        "query-large",
    ]
    for result in figures.results:
        assert result.checked and not result.disagrees, result.digests
        assert not min(result.digests.values()).startswith("0 atoms")


def test_each_job_has_a_figure_or_a_reason(figures: Figures) -> None:
    notes = {
        (result.row.workload, job, system): figure.note
        for result in figures.results
        for job, systems in result.jobs.items()
        for system, figure in systems.items()
        if not figure.samples and system not in MISSING and figure.note != "too brief to sample"
    }
    expected = {(name, NEW_FACT, peer) for name in workloads.WORKLOADS for peer in MULTI_SHOTS}
    expected |= {("reach", job, "CLIPS") for job in (CORRECTION, BACK) if "CLIPS" not in MISSING}
    assert set(notes) == expected
    assert all(note.startswith("cannot: ") for note in notes.values())
    everyone = {"Tenet", "clingo re-solve", *MULTI_SHOTS, *OPTIONAL}
    for result in figures.results:
        if result.row.part == "live":
            assert all(set(systems) == everyone for systems in result.jobs.values())
            assert set(result.digests) == everyone - MISSING


def test_every_target_finds_its_figures(figures: Figures) -> None:
    assert {verdict.outcome for verdict in verdicts(figures)} == {"not run"}
    full = Figures()
    for result in figures.results:
        workload = result.row.workload.replace("after 50", f"after {REVISIONS:,}")
        for size in {SMALL, MIDDLE, LARGE, REVISIONS, REVISIONS // 100}:
            full.put(result.model_copy(update={"row": Row(result.row.part, workload, size)}))
    assert all(verdict.median or verdict.outcome.startswith("not installed") for verdict in verdicts(full))


def test_pieces_join_into_the_same_report(saved: Path, tmp_path: Path) -> None:
    whole, arguments = json.loads(saved.read_text()), ["updates", "--markdown"]
    for number, results in enumerate([whole["results"][:3], whole["results"][2:]]):
        (piece := tmp_path / f"{number}.json").write_text(json.dumps({**whole, "results": results}))
        arguments += ["--show", str(piece)]
    printed = CliRunner().invoke(app, arguments).stdout
    assert printed == saved.with_suffix(".md").read_text()
    assert printed.count("The same result") == len(whole["results"])
    assert "Python 3." in printed and "clingo 5." in printed
    assert "Targets" in CliRunner().invoke(app, ["updates", "--show", str(saved)]).stdout


@pytest.mark.parametrize(
    ("ours", "digests", "outcome"),
    [
        ([1, 1, 1], ("a", "a"), "met"),
        ([2, 2, 2], ("a", "a"), "missed"),
        ([1, 1, 9], ("a", "a"), "missed in the mean"),
        ([1, 1, 1], ("a", "b"), "results differ"),
        ([1, 1, 1], ("a",), "unchecked"),
    ],
)
def test_a_target_needs_speed_and_the_right_result(ours: list[float], digests: tuple[str, ...], outcome: str) -> None:
    result = Result(row=Row("live", "forest", MIDDLE))
    result.digests = dict(zip((TENET.name, RESOLVE.name), digests, strict=False))
    result.add(NEW_FACT, TENET.name, ours)
    result.add(NEW_FACT, RESOLVE.name, [400])
    figures = Figures(results=[result])
    assert [each.outcome for each in verdicts(figures) if each.work == f"forest: {NEW_FACT}"] == [outcome]
    assert ("The results differ" in report.as_markdown(figures)) == result.broken == (outcome == "results differ")


@pytest.mark.parametrize("name", workloads.WORKLOADS)
def test_a_workload_has_its_size_and_follows_its_seed(name: str) -> None:
    make = workloads.WORKLOADS[name]
    assert len(set(make(1000, 1).facts)) == 1000
    assert make(1000, 1) == make(1000, 1) != make(1000, 2)


def test_forest_updates_move_what_they_claim(tmp_path: Path) -> None:
    forest = workloads.forest(200, 1)
    moves = {CORRECTION: (0, 10), BACK: (10, 0), FIRST_TIME: (10, 0), NEW_FACT: (1, 0)}
    with Graph() as graph:
        graph.load(TENET.input(tmp_path, forest))
        for kind, updates in forest.updates.items():
            for update in updates:
                change = graph.tell(str(update.new))
                moved = [sum(atom.name == "valid" for atom in side) for side in (change.added, change.removed)]
                assert tuple(moved) == moves[kind]


@pytest.mark.skipif("CLIPS" in MISSING, reason="clipspy is not installed")
def test_clips_really_keeps_a_cycle_that_lost_its_support(tmp_path: Path) -> None:
    facts = [fact("source", 0), fact("edge", 0, 1), fact("edge", 1, 2), fact("edge", 2, 1)]
    workload, found = workloads.Workload("reach", workloads.REACH, facts, {}), {}
    for peer in (CLIPS, RESOLVE):
        with Remote(peer.target, 60) as remote:
            remote.call("start", peer.input(tmp_path, workload), workload.rules.derived)
            remote.call("apply", [Update(facts[1], None)])
            found[peer.name] = remote.call("digest").split()[0]
    assert found == {CLIPS.name: "3", RESOLVE.name: "1"}


def test_a_peer_that_is_absent_slow_or_broken_is_reported() -> None:
    with Remote("absent_peer:System", 60) as remote:
        assert remote.call("start") is None
        assert remote.failure == "not installed: absent_peer"
    with Remote("threading:Event", 0.05) as remote:
        assert remote.call("wait") is None
        assert remote.failure == "took over 0.05 s"
        assert not psutil.pid_exists(remote.pid)
    with Remote("builtins:dict", 60) as remote:
        assert remote.call("pop", 1) is None
        assert remote.failure == "failed: KeyError: 1"


@pytest.mark.parametrize(
    "options",
    [
        "--only nothing",
        "--only churn,reach",
        "--sizes ten",
        "--sizes 5",
        "--peers x",
        "--checkout absent",
        "--show absent.json",
    ],
)
def test_bad_options_are_refused(options: str) -> None:
    assert CliRunner().invoke(app, ["updates", *options.split()]).exit_code == 2
