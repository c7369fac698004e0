"""Rules that a model proposes: screened, checked, tried on a fork, tested, and taken back."""

import json
import re
from pathlib import Path

import pytest

from engine import ExternalError, Graph, InputError, ScriptedModel
from engine.cli.app import run
from engine.errors import Source
from engine.graph.screening import screen
from engine.reasoning.learning import learnt_rules, propose_rules, undo_rules

RULES = "#relation age(person: id, years: int) key(person).\n:- adult(P), age(P, A), A < 5.\n"
TESTS = 'test "of age" { given age(ann, 18), age(bo, 17). expect adult(ann), not adult(bo). }'
GOOD = "adult(P) :- age(P, A), A >= 18."


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("people.lp").write_text(RULES)
    Path("people.test").write_text(TESTS)


def people(*replies):
    model = ScriptedModel(lambda prompt: replies)
    graph = Graph("people.db", model=model)
    graph.load("people.lp")
    graph.tell("age(cy, 40). age(di, 3).")
    return graph, model


def test_each_stage_refuses_and_only_the_last_attempt_changes_the_branch():
    replies = {
        '#include "people.lp".': "screen",
        "adult(P) :- age(Q, A).": "check",
        "adult(P) :- age(P, _).": "fork",
        "adult(P) :- age(P, A), A >= 16.": "tests",
        f"{GOOD} rich(P) :- age(P, 99).": "coverage",
        f"Here:\n```prolog\n{GOOD}\n```\nDone.": None,
    }
    graph, model = people(*replies)
    with graph:
        before = graph.revision
        proposal = propose_rules(graph, "Adults are 18 or older.", "people.test", attempts=9)
        assert [attempt.stage for attempt in proposal.attempts] == list(replies.values())
        assert "cannot include a file" in model.prompts[1]
        assert not re.search(r"\bbo\b", model.prompts[0])
        assert [change.revision for change in graph.log(2)] == [proposal.change.revision, before]
        assert list(map(str, graph.atoms())) == ["adult(cy)", "age(cy,40)", "age(di,3)"]
        assert learnt_rules(graph) == {"rules-1": GOOD + "\n"}
        graph.tell("age(ed, 50)")
        assert list(map(str, undo_rules(graph, "rules-1").removed)) == ["adult(cy)", "adult(ed)"]
        assert graph.holds("age(ed, 50)")
        assert graph.verify()


def test_a_runaway_is_stopped_and_nothing_is_kept():
    graph, _ = people(f"{GOOD} n(A) :- age(_, A). n(A + 1) :- n(A).")
    with graph:
        before = graph.revision
        proposal = propose_rules(graph, "Count.", "people.test", attempts=1, seconds=3)
        assert not proposal.kept
        assert "limit" in proposal.attempts[0].reason
        assert (graph.revision, learnt_rules(graph)) == (before, {})


def test_no_call_is_made_on_a_proposal_s_word():
    graph, model = people(GOOD)
    with graph:
        graph.load_text("mood(P, M) :- adult(P), &text.of[P](T), &llm.bool[T](M).")
        proposal = propose_rules(graph, "Adults.", "people.test", attempts=1)
        assert (proposal.attempts[0].stage, len(model.prompts)) == ("fork", 1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('a :- b. #include "secret.lp".', "include"),
        ("a(X) :- b(X), &mail.send[X]().", "built-in"),
        ("a(@mail.send(X)) :- b(X).", "built-in"),
        ("a(Y) :- b(X), &llm.text[X](Y).", "built-in"),
        ('#concept a(Y) { #concept c(Y) { ask Y: bool from "Well?". } }', "built-in"),
        ("due(X) :- b(X).", "cannot derive due/1"),
        ("{ late(X) : b(X) } :- c.", "cannot derive late/1"),
        ("age(ann, 99).", "fact"),
        ("#const limit = 1.", "directive"),
        ("#show a/1.", "directive"),
        (":~ a(X). [X]", "directive"),
        ("#relation b(x: id) key().", "relation"),
        ('a :- b.\n%@call 1 {"name": "llm.bool", "inputs": [], "rows": []}', "recorded"),
        ("#script (python)\npass\n#end.", "script"),
        ("% nothing", "no rule"),
        pytest.param("a :- b. " * 3000, "at most", id="long"),
    ],
)
def test_the_screen_refuses(text, words):
    rules = {"mail.lp": "due(X) :- late(X). sent(X) :- due(X), &mail.send[X]()."}
    assert screen(Source("proposal", "a(@math.abs(X)) :- due(X). { c(X) : late(X) } :- d."), rules)
    with pytest.raises(InputError, match=words):
        screen(Source("proposal", text), rules)


def test_missing_tests_are_found_before_the_model_is_asked():
    graph, model = people(GOOD)
    with graph, pytest.raises(InputError, match="no file"):
        propose_rules(graph, "Adults.", "other.test")
    assert model.prompts == []


def test_the_commands_build_on_earlier_rules_list_them_and_undo_them(monkeypatch, capsys):
    people()[0].close()
    model = ScriptedModel(lambda prompt: "votes(P) :- adult(P)." if "Adults vote" in prompt else GOOD)
    monkeypatch.setattr("engine.cli.options.read_models", lambda *_: {"default": model})
    propose = ["learn", "propose", "--db", "people.db", "--tests", ".", "--attempts", "1"]
    assert run([*propose, "Adults vote."]) == 1
    assert run([*propose, "Adults.", "--name", "adults"]) == 0
    assert "+ adult(cy)" in capsys.readouterr().out
    Path("people.test").write_text(TESTS.replace("expect", "expect votes(ann),"))
    assert run([*propose, "Adults vote.", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["change"]["added"] == ["votes(cy)"]
    assert run(["learn", "undo", "adults", "--db", "people.db"]) == 0
    assert "- votes(cy)" in capsys.readouterr().out
    assert run(["learn", "list", "--db", "people.db"]) == 0
    assert capsys.readouterr().out == "% rules-1\nvotes(P) :- adult(P).\n"
    assert run(["learn", "undo", "adults", "--db", "people.db"]) == 2


def test_a_failed_call_costs_an_attempt_and_only_failed_calls_are_an_error():
    graph, _ = people(None, GOOD)
    with graph:
        with pytest.raises(ExternalError):
            propose_rules(graph, "Adults.", "people.test", attempts=1)
        assert [each.stage for each in propose_rules(graph, "Adults.", "people.test").attempts] == ["reply", None]
