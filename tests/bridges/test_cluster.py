"""A real scheduler with two worker processes."""

import functools
import os
import signal
from collections import Counter
from pathlib import Path

import httpx
import psutil
import pytest

pytest.importorskip("distributed")

from typer.testing import CliRunner

from benchmarks.__main__ import app as benchmarks
from bridges.cluster import Cluster
from engine import Graph, InputError, ScriptedModel
from engine.cli import app
from engine.graph.pools import OneProcess, map_forks
from engine.runs import Items, Schedule, read_job, run_batch
from engine.tools import Toolbox
from tests.benchmarks.test_accuracy_runs import PROBLEMS
from tests.invented_data import invented_page
from tests.reasoning.numeric.test_training import saved

RULES = """
#concept value(B) {
    require n(N), &text.of[N](Name), &tool.write_file[Name, "x"](_).
    ask A: int from "q{N}".
    ask B: int from "r{A}".
}
:- value(5).
#show value/1.
"""


def open_models(folder):
    """A model that logs each use, and kills its process at `r7` if it finds the file `kill`."""

    def log(line):
        with (folder / "log").open("a") as stream:
            stream.write(f"{os.getpid()} {line}\n")

    def reply(prompt):
        log(prompt)
        if prompt == "r7" and (folder / "kill").exists():
            (folder / "kill").unlink()
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return None if prompt == "q9" else prompt[1:]

    log("opened")
    return {"default": ScriptedModel(reply), "large": ScriptedModel(lambda prompt: "50", name="large")}


@pytest.fixture(scope="module")
def cluster():
    with Cluster("local", workers=2) as cluster:
        yield cluster


@pytest.fixture
def address(cluster):
    cluster.client.wait_for_workers(2)
    return cluster.client.scheduler.address


def run(folder, pool=None):
    """All that a run leaves behind, but for times."""
    (folder / "files").mkdir()
    (folder / "map.lp").write_text(RULES)
    (folder / "fold.lp").write_text("total(S) :- S = #sum { V, I : item_result(I, value(V)) }.")
    (folder / "n.csv").write_text("n\n" + "".join(f"{n}\n" for n in range(1, 17)))
    job, rows = read_job([folder / "map.lp"], folder / "n.csv")
    schedule = Schedule(retries=1, backoff=0, escalate=["large"])
    with Graph(folder / "run.db", model=open_models(folder)) as graph, Toolbox(folder / "files", trust=["*"]) as tools:
        report = run_batch(graph, job, rows, fold=[folder / "fold.lp"], schedule=schedule, pool=pool, toolbox=tools)
        audits = Items(graph).audit()
        assert graph.verify()
        return {
            "fold": report.fold,
            "beliefs": [str(atom).replace(folder.name, "") for atom in graph.atoms()],
            "calls": {(call.request, call.rows, call.model) for call in graph.calls()},
            "effects": [[event["what"] for ticket in each["tools"] for event in ticket["events"]] for each in audits],
        }


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return run(tmp_path_factory.mktemp("alone"))


def logged(folder):
    lines = (line.split() for line in (folder / "log").read_text().splitlines())
    return [(int(pid), word) for pid, word in lines if int(pid) != os.getpid()]


def test_a_local_cluster_listens_on_the_loopback_alone(cluster):
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [each for process in processes for each in process.net_connections() if each.status == "LISTEN"]
    assert sockets and {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    port = cluster.client.cluster.scheduler.http_server.port
    for path in ("status", "json/counts.json", "info/main/workers.html"):
        assert httpx.get(f"http://127.0.0.1:{port}/{path}", trust_env=False).status_code == 404


def test_results_equal_those_of_one_process(address, alone, tmp_path):
    with Cluster(address, models=functools.partial(open_models, tmp_path)) as pool:
        assert run(tmp_path, pool) == alone
    assert alone["fold"] == ["total(222)"] and alone["effects"] == [["started", "done"]] * 16
    opened = [pid for pid, word in logged(tmp_path) if word == "opened"]
    assert len(opened) == len(set(opened)) == 2


def test_also_when_a_worker_is_killed_midway(address, alone, tmp_path):
    (tmp_path / "kill").touch()
    with Cluster(address, models=functools.partial(open_models, tmp_path)) as pool:
        assert run(tmp_path, pool) == alone
    asked = Counter(word for _, word in logged(tmp_path) if word != "opened")
    assert {word for word, count in asked.items() if count > 1} == {"r7", "q9"}  # Cut off, and failed: never recorded.
    assert len({pid for pid, word in logged(tmp_path) if word == "r7"}) == 2


def test_forks_come_back_as_branches(address, tmp_path):
    def work(fork, number):
        fork.tell(f"n({number})")
        fork.retract(f"todo({number})")
        return fork.query("value(V)")

    models = functools.partial(open_models, tmp_path)
    with Cluster(address, models=models) as cluster:
        for pool in (OneProcess(models()), cluster):
            with Graph() as graph:
                graph.load_text('todo(1..3). #concept value(A) { require n(N). ask A: int from "q{N}". }')
                assert map_forks(graph, work, {"a": 1, "b": 2}, pool) == {"a": [{"V": 1}], "b": [{"V": 2}]}
                graph.merge("a")
                graph.merge("b")
                assert list(map(str, graph.atoms())) == ["n(1)", "n(2)", "todo(3)", "value(1)", "value(2)"]
                assert sum(bool(call.model) for call in graph.calls()) == 2 and graph.verify()


def test_the_command_takes_an_address(address, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a.plan").write_text("twice = 2 * n")
    Path("a.lp").write_text('#concept a(A) { require rows(N). ask A: int from "{N}". }')
    Path("rows.csv").write_text("n\n1\n2\n")
    assert app.run(["run", "a.plan", "rows.csv", "--cluster", address]) == 0
    assert "product(twice,4)" in capsys.readouterr().out
    assert app.run(["run", "a.lp", "rows.csv", "--cluster", address]) == 3
    assert "no model is named" in capsys.readouterr().err


def test_a_bad_address_is_refused():
    with pytest.raises(InputError, match="no Dask scheduler"):
        Cluster("nonsense://")


def test_a_stock_forged_on_the_cluster_is_the_same(address, tmp_path):
    pytest.importorskip("lightgbm")
    data = str(saved(tmp_path / "items.jsonl", map(invented_page, range(60))))
    for name, options in (("alone", []), ("spread", ["--cluster", address])):
        assert app.run(["forge", "finqa", data, "--folds", "2", "--out", str(tmp_path / name), *options]) == 0
    assert (tmp_path / "alone").read_bytes() == (tmp_path / "spread").read_bytes()


def test_the_harness_gives_the_same_answers_and_keeps_the_replies(address, tmp_path, monkeypatch):
    def script():
        return ScriptedModel(lambda prompt: ["13 * 17 = 221\nA: 221"] * 2)

    def predictions(*options):
        line = "gsm8k --data items.jsonl --llm scripted --arm gated-vote --samples 2 --cache . --predictions out.jsonl"
        done = CliRunner().invoke(benchmarks, [*line.split(), *options], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return Path("out.jsonl").read_text()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("benchmarks.accuracy.command.open_model", lambda spec, max_tokens: script())
    monkeypatch.setattr("bridges.models.open_models", lambda choices: {"default": script()})
    saved(tmp_path / "items.jsonl", PROBLEMS)
    spread = predictions("--cluster", address)
    assert spread == predictions("--replay") and '"answer": 221' in spread
