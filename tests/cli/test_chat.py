"""`tenet chat`."""

import io
import json
import subprocess
import time
from pathlib import Path

from engine import Graph
from engine.ledger import Ledger
from tests.cli.support import COMMAND, ENVIRONMENT, opening_commands
from tests.consensus_scripts import judge, speaker
from tests.real_model import real_model


def test_piped_turns_are_kept_verified_and_replayed(tenet, server, monkeypatch):
    def piped(*options):
        monkeypatch.setattr("sys.stdin", io.StringIO("\ufeff/creative\r\n\nIs ice cold?\n/quit\nIgnored\n"))
        run = tenet("chat", "--db", "c.db", "--conversation", "ice", "--json", *options)
        assert run.status == 0, run.err
        return list(map(json.loads, run.lines))

    _, live = piped("--llm", server.spec, "--llm", f"{server.spec}2")
    assert (live["mode"], live["turn"]) == ("creative", 2)
    assert [each["model"] for each in live["answers"]] == ["default", "model2"]
    calls = server.calls
    _, again = piped("--replay")
    assert (again["answers"], again["calls"]["live"], server.calls) == (live["answers"], 0, calls)
    assert tenet("verify", "--db", "c.db").status == 0
    graded = tenet("chat", "/grade correct model2 2", "--db", "c.db", "--conversation", "ice", "--json").json
    assert (graded["model"], graded["reputation"]) == ("model2", 0.6667)

    other = tenet("chat", "Is it cold?", "--db", "c.db", "--llm", server.spec)
    assert other.lines[0] == 'What do you mean by "it"?'
    assert "(no_earlier_turn)" in other.lines[1]


def test_the_opening_example_of_the_page(tenet, monkeypatch):
    models = {"a": speaker("a", "Yes."), "b": speaker("b", "No."), "judge": judge()}
    monkeypatch.setattr("bridges.models.open_models", lambda choices: {name: models[name] for name in choices})
    monkeypatch.setattr("sys.stdin", io.StringIO("Is the bridge safe?\n"))
    (run,) = (tenet(*command) for command in opening_commands("how-to/ask-several-models.md"))
    assert run.status == 0, run.err
    assert "integrity low (conflict)" in run.lines[1]


def test_what_is_missing_is_named(tenet):
    run = tenet("chat", "Hello", "--db", "c.db")
    assert (run.status, "--llm" in run.err, Path("c.db").exists()) == (3, True, False)
    Path("tenet.toml").write_text('[consensus]\nwindow = "ten"\n')
    assert "[consensus] is not valid" in tenet("chat", "Hello").err


def _model_calls():
    with Ledger(Path("c.db"), create=False) as ledger:
        return [call for call in ledger.calls() if call.model]


def test_a_chat_on_the_real_model_survives_a_kill_and_replays(tenet):
    weights = real_model()
    Path("tenet.toml").write_text(
        "[models]\n"
        f"cool = {{ spec = '{weights}', temperature = 0.4, max_tokens = 48 }}\n"
        f"warm = {{ spec = '{weights}', temperature = 1.2, max_tokens = 48 }}\n"
    )
    Graph("c.db").close()
    command = ["chat", "What is the capital of France?", "--db", "c.db", "--json"]
    with subprocess.Popen([*COMMAND, *command], env=ENVIRONMENT, stdout=subprocess.PIPE) as process:
        while process.poll() is None and not _model_calls():
            time.sleep(0.05)
        process.kill()
        assert not process.stdout.read()
    kept = len(_model_calls())

    resumed = tenet(*command).json
    assert (resumed["turn"], len(resumed["answers"])) == (1, 2)
    assert len(_model_calls()) - kept == resumed["calls"]["live"]
    assert resumed["calls"]["recorded"] >= kept >= 1
    replayed = tenet(*command, "--replay").json
    assert (replayed["answers"], replayed["calls"]["live"]) == (resumed["answers"], 0)
    assert tenet("verify", "--db", "c.db").status == 0
