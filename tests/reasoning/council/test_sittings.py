"""Deliberations with models."""

import dataclasses
import subprocess
import sys
import time

import pytest
from council_scripts import BENCH, SHIP, Bench

from engine import ExternalError, Graph, InputError, LimitError, Limits
from engine.reasoning.council import Council, Matter
from tests.real_model import real_model


def test_fourteen_seats_deliberate_and_replay_on_a_later_day_with_no_model(tmp_path):
    model, other = Bench({("scout", "not known"): RuntimeError("no route")}), Bench(name="other")
    matter = Matter(SHIP.question, facts=SHIP.facts, profile="Runs a bakery.")
    with Graph(tmp_path / "a.db", model={"default": model, "skeptic": other}) as graph:
        first = Council(graph).ask(matter)
    assert (first.verdict, first.quorum, len(first.seats)) == ("yes", 8, 14)
    assert first.calls.live <= 100
    assert [(seat.seat, seat.stance) for seat in first.seats if not seat.present] == [("scout", None)]
    assert [(each.seat, each.opinion, each.ended) for each in first.dissent] == [
        ("skeptic", "Words of the skeptic.", "open")
    ]
    assert all("You are the skeptic" in prompt for prompt in other.prompts)
    assert not any("You are the skeptic" in prompt for prompt in model.prompts)
    shared = {prompt.partition("You are the ")[0] for prompt in model.prompts + other.prompts}
    assert len(shared) == 2 and all("Runs a bakery." in text for text in shared)
    (debate,) = (text for text in shared if "Words of the analyst" in text)
    assert "skeptic: no. Objects to yes" in debate and "scout" not in debate

    with Graph(tmp_path / "a.db", replay=True) as graph:
        council = Council(graph)
        council.tick("2100-01-01")
        again = council.ask(matter, replay=True)
        assert (again.id, again.claims, again.seats, again.calls.live) == (first.id, first.claims, first.seats, 0)
        assert again.calls.recorded == first.calls.live
        with pytest.raises(ExternalError, match="no deliberation on this matter"):
            council.ask(SHIP, replay=True)


@pytest.fixture(scope="module")
def sat():
    model = Bench()
    with Graph(model=model) as graph:
        yield model, Council(graph)


def ask(sat, says, question, waive=None, **changes):
    model, council = sat
    model.says = says
    return council.ask(dataclasses.replace(SHIP, question=question, **changes), waive=waive, by="owner")


def test_failed_seats_break_the_quorum(sat):
    held = ask(sat, {("skeptic", ""): OSError("down"), ("forecaster", "take now"): "perhaps"}, "Alpha?")
    assert (held.verdict, held.reason) == ("UNDECIDED", "too few seats were present")
    assert [each.seats for each in held.positions] == [[], ["analyst"]]
    assert [each.seat for each in held.forecasts] == ["analyst"]


def test_a_conceded_objection_defeats_the_majority(sat):
    held = ask(sat, {("analyst", "answers this objection"): "none"}, "Beta?", options=["Go left", "Go right"])
    assert (held.verdict, held.leading, held.objections[0].defeats) == ("UNDECIDED", "go_left", True)


def test_an_open_question_with_nothing_to_cite_stands_only_on_a_waiver(sat):
    named = '{"kind_of_answer": "a colour", "possible_answers": ["Red", "Green", "Blue"]}'
    held = ask(sat, {("analyst", "possible answers"): named}, "Which gamma?", {"evidence": "No time."}, facts=())
    assert {each.id for each in held.positions} == {"red", "green", "blue"}
    assert (held.verdict, held.breaches[0].waived, held.waivers[0].by) == ("red", True, "owner")
    with pytest.raises(InputError, match="no article 'taste'"):
        ask(sat, {}, "Delta?", {"taste": "None."})


def test_an_interrupted_sitting_resumes_without_repeating_a_call(tmp_path):
    model = Bench()
    with Graph(tmp_path / "a.db", model=model, limits=Limits(calls=10)) as graph, pytest.raises(LimitError):
        Council(graph).ask(SHIP)
    with Graph(tmp_path / "a.db", model=model) as graph:
        assert Council(graph).deliberation("d1").status == "sitting"
        held = Council(graph).ask(SHIP)
    assert (held.id, held.verdict) == ("d1", "yes") and held.calls.recorded > 0
    assert len(model.prompts) == len(set(model.prompts))


def test_the_real_model_deliberates_through_a_kill_and_replays(tmp_path):
    weights = real_model()
    db, bench = tmp_path / "a.db", ",".join(seat.name for seat in BENCH)
    command = [sys.executable, "-m", "engine", "council", "ask", SHIP.question, "--fact", SHIP.facts[0]]
    command += ["--option", "yes", "--option", "no", "--bench", bench, "--db", str(db)]
    live = [*command, "--llm", weights, "--max-tokens", "96"]
    Graph(db).close()

    def made():
        with Graph(db) as graph:
            return [call.request for call in graph.calls() if call.model]

    with subprocess.Popen(live, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and len(made()) < 4:
            time.sleep(0.2)
        process.kill()
    before = len(made())
    assert process.returncode != 0 and before >= 4
    resumed = subprocess.run(live, capture_output=True, text=True, check=True).stdout
    calls = made()
    assert f"calls: {len(calls) - before} live, {before} recorded" in resumed and len(calls) == len(set(calls))
    replayed = subprocess.run([*command, "--replay"], capture_output=True, text=True, check=True).stdout
    assert replayed.splitlines()[:-1] == resumed.splitlines()[:-1] and "calls: 0 live" in replayed
    with Graph(db) as graph:
        assert graph.verify() and any(seat.present for seat in Council(graph).deliberation("d1").seats)
