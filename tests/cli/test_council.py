import json
from pathlib import Path

import pytest
from council_scripts import SHIP, Bench

from engine import Graph
from engine.cli.app import run
from tests.cli.support import opening_commands

READING = [["prove", "It is safe."], ["judgments"], ["audit"], ["mind"], ["export"], ["recall", "x"], ["list"]]


@pytest.fixture
def council(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(*args, status=0, as_json=True):
        assert run(["council", *args, "--db", "a.db", *["--json"] * as_json]) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if as_json else out

    return command


@pytest.mark.parametrize("exists", [False, True])
def test_an_empty_ledger_with_no_model(council, exists):
    if exists:
        Graph("a.db").close()
    receipt, judgments, audit, mind, export, *_ = (council(*args) for args in READING)
    assert (receipt["standing"], receipt["trust_basis"]) == ("no_record", "unearned")
    assert judgments["judgments"] == mind["believed"] == [] and audit["deliberations"] == 0
    assert export["files"] == ["council.md"]
    assert all(council(*args, as_json=False) for args in READING)
    assert "no forecast" in council("grade", "d1/analyst", "correct", "--evidence", "x", status=2)
    assert "not a date" in council("audit", "--today", "soon", status=2)
    assert "--llm" in council("ask", "Ship?", status=3)
    assert Path("a.db").exists() == exists
    with Graph("a.db") as graph:
        assert graph.revision == 0


def test_a_deliberation_from_asking_to_grading(council, monkeypatch, capsys):
    model = Bench()
    monkeypatch.setattr("bridges.models.open_models", lambda choices: dict.fromkeys(choices, model))
    assert run(["council", "init"]) == 0 and run(["council", "init"]) == 2
    capsys.readouterr()
    Path("seats.toml").write_text(Path("seats.toml").read_text().replace("seats.forecaster", "seats.augur"))
    Path("me.txt").write_text("Runs a bakery.")
    Path("tenet.toml").write_text('[council]\nseats = "seats.toml"\nconstitution = "constitution.lp"\n')
    ask = ["ask", SHIP.question, "--fact", "Tests pass.", "--bench", "analyst,skeptic,augur", "--profile", "me.txt"]
    assert "seat analyst" in council(*ask, "--llm", "skeptic=m.gguf", status=3)
    asked = council(*ask, "--llm", "m.gguf", "--today", "2026-01-01", "--judge", "ops")
    assert (asked["verdict"], asked["calls"]["live"]) == ("yes", len(model.prompts))
    assert "calls: 0 live" in council(*ask, "--replay", as_json=False)
    assert council("judgments", "--today", "2026-02-01")["waiting_on"] == {"ops": 3}
    assert council("grade", "d1/augur", "incorrect", "--evidence", "Rolled back.", "--by", "ops")["withdrawn"] == ["d1"]
    assert "standing: disproven" in council("prove", SHIP.question, as_json=False)
    assert f"d1: {SHIP.question}" in council("prove", "ship on Friday", as_json=False)
    assert "Rolled back." in Path(council("export", "vault")["folder"], "seat-augur.md").read_text()


def test_a_model_that_only_chats_is_named_as_the_trouble(tenet, monkeypatch):
    model = Bench({("", ""): "Well, that depends."})
    monkeypatch.setattr("bridges.models.open_models", lambda choices: dict.fromkeys(choices, model))
    done = tenet("council", "ask", "Ship?", "--bench", "analyst", "--db", "a.db", "--llm", "m.gguf")
    assert (done.status, "UNDECIDED" in done.lines[0], "no seat gave usable replies" in done.err) == (0, True, True)


def test_the_opening_example_of_the_page(tenet, monkeypatch):
    monkeypatch.setattr("bridges.models.open_models", lambda choices: dict.fromkeys(choices, Bench()))
    asked, listed, graded = (tenet(*command) for command in opening_commands("how-to/convene-a-council.md"))
    assert asked.lines[0].startswith("d1: yes")
    assert any("d1/analyst" in line for line in listed.lines)
    assert graded.lines[0] == "d1/analyst: correct"
