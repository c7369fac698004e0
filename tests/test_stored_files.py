"""What version 0.1 stored opens whole in every later release. Never write this fixture again.

Ledgers, history dumps and `%@` recordings are in history/test_format_1.py.
"""

import json
import zipfile
from contextlib import nullcontext
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks.accuracy.recording import RecordingModel
from engine import Graph, Question, ScriptedModel, bundles
from engine.cli.app import run
from engine.config import ModelChoice, read_config
from engine.ledger import Ledger
from engine.packs import load_pack
from engine.reasoning import strategies
from engine.reasoning.consensus import voices
from engine.reasoning.council import Council, read_seats
from engine.reasoning.council.index import Index
from engine.reasoning.council.settings import read_settings
from engine.reasoning.numeric.answering.asking import Asker
from engine.reasoning.numeric.documents import Document, Table
from engine.runs import Items, read_job, run_batch
from engine.terms.schema import Type
from engine.tools import Journal, Tool, Toolbox

ARCHIVE = Path(__file__).parent / "fixtures" / "stored-by-0.1.zip"


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(tmp_path / "work")
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("TENET_HOME", str(tmp_path / "home"))


def silent(name, **settings):
    """A model that fails if it is asked."""
    model = ScriptedModel({}, name=name)
    model.settings = settings
    return model


def test_a_bundle_with_a_pack_and_a_template_library(g):
    bundles.import_bundle(Path("shop.room"))
    load_pack(g, "shop:fees")
    assert any(name.startswith("pack:fees@0.1.0") for name in g.sources)
    (listed,) = bundles.list_bundles()
    assert listed["sha256"] == "803fa2fc81a9a65d9b916284c4ce100270fe7c1f71696820a8e4c96e8878bf6a"
    rows = (("", "2024", "2023"), ("kettles", "669", "487"), ("toasters", "905", "265"), ("radios", "517", "840"))
    with Asker(Path(listed["path"], "stocks", "shop.stock")) as asker:
        answer = asker.ask("what is the ratio of toasters in 2023 to 2024?", Document((), (Table(rows),)))
    assert (answer.value, answer.confidence) == (Fraction(265, 905), pytest.approx(0.813, abs=1e-3))


def test_the_settings_and_the_seats(capsys):
    assert read_config().models == {
        "default": ModelChoice(str(Path("models/small.gguf"))),
        "judge": ModelChoice("http://localhost:8080/v1#large", 1, 512, 8),
    }
    assert voices.read_settings() == (["default", "judge"], 4)
    seats = read_seats(read_settings().seats)
    assert len(seats) == 14 and "objection" in next(seat for seat in seats if seat.name == "skeptic").owes
    assert run(["tools"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[:3]] == ["allowed", "allowed", "denied"]


def test_a_recall_index_serves_as_it_is(monkeypatch):
    monkeypatch.setattr(Index, "_clear", None)
    with Graph("council.db") as graph, Council(graph, "council.db") as council:
        (found,) = council.recall("price of bread")
    assert (found.id, found.verdict, found.validity, found.dissenters) == ("d1", "yes", "partly valid", ["skeptic"])


def test_a_run_goes_on_from_its_items_and_its_journal():
    sent = []
    post = SimpleNamespace(
        place="the post office",
        tools=lambda: [Tool("send", "Send a letter.", {"type": "object"})],
        call=lambda tool, arguments, seconds: sent.append(arguments) or "sent",
        close=lambda: None,
    )
    with Graph("run.db") as graph, Toolbox(servers={"post": post}, allow=["mcp__post__*"]) as toolbox:
        items, journal = Items(graph), Journal(graph)
        assert [item.status for item in items.all()] == ["done", "waiting", "waiting"]
        assert "cost(5)" in json.dumps(items.audit([1]))
        tea, cake, _ = journal.tickets()
        assert [(event.what, event.by) for event in tea.events][1:] == [
            ("approved", "ann"),
            ("started", ""),
            ("done", ""),
        ]
        journal.approve(cake.id, "bo")
        run_batch(graph, *read_job(["cost.lp"], "order.csv"), toolbox=toolbox)
        assert [item.status for item in items.all()] == ["done", "done", "waiting"]
    assert sent == [{"about": "cake"}]


@pytest.mark.parametrize(("name", "id"), [("ann", "run_b4c59a80"), ("bo", "run_63105170")])
def test_each_models_run_of_a_strategy_replays(name, id):
    with Graph("calls.db", model=silent(name), replay=True) as graph:
        result = strategies.reason(graph, "Who?", "chain-of-thought")
    assert (result.answer, result.run, result.recorded_calls) == (name, id, 1)


def test_a_reply_of_the_accuracy_harness_replays():
    model = RecordingModel(silent("small", max_tokens=64, temperature=0.5), Path("calls.db"), replay=True)
    assert model.complete(Question(prompt="How many?", answer=Type("text"))).text == "42"
    model.close()


def test_a_chat_completion_replays():
    record = pytest.importorskip("bridges.server.chat.record")
    body = {"messages": [{"role": "user", "content": "Hi"}]}
    with Ledger("calls.db") as ledger:
        session = SimpleNamespace(ledger=lambda: nullcontext(ledger))
        first, last = record.find(session, silent("small", max_tokens=64, temperature=0.5), body)
        assert record.find(session, silent("small", max_tokens=65, temperature=0.5), body) is None
    assert (first.delta["content"], last.finish, last.prompt_tokens) == ("Hello", "stop", 3)
