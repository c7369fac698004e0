import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bridges.api import Refusal, Session, operations
from engine import EngineError, Graph, Limits, ScriptedModel, reasoning

RULES = """
#relation age(person: id, years: int) key(person) open.
adult(P) :- age(P, A), A >= 18.
:- drives(P), not adult(P).
"""
NAMED = {operation.name: operation for operation in operations()}


def call(session, operation, /, **arguments):
    try:
        return NAMED[operation].call(session, arguments).model_dump(mode="json")
    except EngineError as error:
        return Refusal.of(error).model_dump(mode="json")


@pytest.fixture
def session():
    with Session() as session:
        call(session, "load", text=RULES, name="rules")
        yield session


def test_beliefs_follow_their_premises_and_are_explained(session):
    assert call(session, "tell", facts="age(ann, 42)")["added"] == ["adult(ann)", "age(ann,42)"]
    assert call(session, "query", pattern="adult(P)")["rows"] == [{"P": "ann"}]
    assert [step["kind"] for step in call(session, "why", atom="adult(ann)")["steps"]][:2] == ["derived", "told"]
    assert call(session, "what_if", tell=["age(ann, 7)"])["removed"] == ["adult(ann)", "age(ann,42)"]
    assert call(session, "retract", facts=["age(ann, 42)"])["revision"] == 3
    assert "age(ann" in call(session, "why_not", atom="adult(ann)")["text"]
    assert "revision 3" in call(session, "why_fell", atom="adult(ann)")["text"]
    assert call(session, "repairs", atom="adult(ann)")["repairs"][0]["tell"] == ["age(ann,18)"]
    assert call(session, "query", at=2)["atoms"] == ["adult(ann)", "age(ann,42)"]


def test_history_and_branches(session):
    assert call(session, "fork", name="trial") == {"branch": "trial", "revision": 1}
    call(session, "tell", facts="age(bo, 30)", branch="trial")
    assert call(session, "merge", other="trial", preview=True)["revision"] is None
    assert call(session, "branches")["branches"] == {"main": 1, "trial": 2}
    assert call(session, "merge", other="trial")["added"] == ["adult(bo)", "age(bo,30)"]
    assert call(session, "rollback", revision=1)["removed"] == ["adult(bo)", "age(bo,30)"]
    assert call(session, "diff")["retracted"] == call(session, "diff", new=3)["told"] == ["age(bo,30)"]
    log = call(session, "log", limit=1, offset=1)
    assert ([each["revision"] for each in log["revisions"]], log["more"]) == ([3], True)


def test_refusals_are_structured(session):
    refused = call(session, "tell", facts=["age(bo, 15)", "drives(bo)"])
    assert (refused["type"], refused["location"]["line"]) == ("constraint", 4)
    assert "drives(bo)" in refused["explanation"]
    assert call(session, "tell", facts="owner(Alice)")["location"]["column"] == 7
    assert call(session, "tell", fact="a")["param"] == "facts"
    assert call(session, "tell", facts=3)["param"] == "facts"
    assert "no branch" in call(session, "query", branch="nowhere")["message"]
    assert session.head() == 1


def test_lists_are_bounded_and_numbers_exact(session):
    told = call(session, "tell", facts="n(1..500)", limit=2)
    assert (told["added"], told["totals"]["added"]) == (["n(1)", "n(2)"], 500)
    found = call(session, "query", pattern="n(X)", limit=2, offset=498)
    assert (found["rows"], found["total"]) == ([{"X": 499}, {"X": 500}], 500)
    call(session, "tell", facts=f"v(2.50, 1r3, {10**30 + 1}, 0.12345678901234567890123, (0.1, a))")
    assert call(session, "query", pattern="v(A, B, C, D, E)")["rows"] == [
        {"A": 2.5, "B": "1r3", "C": 10**30 + 1, "D": "0.12345678901234567890123", "E": [0.1, "a"]}
    ]


@pytest.mark.parametrize("form", ['#include "{}".', '\ufeff#include "{}".', '#program other. #include %* *% "{}".'])
def test_no_request_reads_a_file(session, tmp_path, form):
    (private := tmp_path / "private.lp").write_text("private(1).")
    text = form.format(private.as_posix())
    assert call(session, "load", text=text)["message"] == "a request cannot name a file"
    assert call(session, "tell", facts=text)["type"] == "input"
    assert call(session, "query")["atoms"] == []


def test_no_request_runs_a_script_or_forges_a_recorded_call(session):
    assert call(session, "load", text="#script (python)\nprint(1)\n#end.")["type"] == "input"
    assert call(session, "load", text="a.", allow_scripts=True)["param"] == "allow_scripts"
    assert "record of calls" in call(session, "load", text='%@call 1 {"name": "llm.text"}')["message"]


def test_concurrent_writers_lose_nothing(session):
    with ThreadPoolExecutor(16) as threads:
        made = list(threads.map(lambda n: call(session, "tell", facts=f"age(p{n}, 20)")["revision"], range(100)))
    assert sorted(made) == list(range(2, 102))
    with Graph(session.path) as graph:
        assert len(graph.query("adult(P)")) == 100


def test_a_slow_call_blocks_neither_readers_nor_writers():
    asked, answer = threading.Event(), threading.Event()
    model = ScriptedModel(lambda prompt: asked.set() or (answer.wait(60) and "done"))
    with Session(models={"default": model}) as session, ThreadPoolExecutor(1) as thread:
        call(session, "load", text="said(T) :- topic(P), &llm.text[P](T).")
        slow = thread.submit(call, session, "tell", facts='topic("slow")')
        assert asked.wait(60)
        assert call(session, "tell", facts="quick")["revision"] == 2
        assert call(session, "query")["atoms"] == ["quick"]
        assert not slow.done()
        answer.set()
        assert slow.result()["added"] == ['said("done")', 'topic("slow")']


def test_a_graph_that_was_opened_beside_slow_work_is_closed_once_it_is_spare(session, monkeypatch):
    with session.reading() as first, session.reading() as second:
        assert first is not second
    assert second.holds("a") is False
    monkeypatch.setattr("bridges.api.pool._SPARE_SECONDS", 1e-9)
    with session.reading() as again:
        assert again is first
    with pytest.raises(EngineError, match="closed"):
        second.holds("a")


def test_a_runaway_rule_is_refused_and_changes_nothing():
    with Session(limits=Limits(seconds=0.5)) as session:
        assert call(session, "load", text="day(0). day(N+1) :- day(N).")["type"] == "limit"
        assert call(session, "tell", facts="a")["added"] == ["a"]


def test_a_scratch_branch_is_empty_and_a_temporary_ledger_goes(session):
    with session.scratch() as graph:
        assert graph.atoms() == [] and graph.relations == {}
        graph.tell("a")
    assert (session.head(), session.newest()) == (1, 2)
    session.close()
    assert not session.path.parent.exists()


def test_a_text_cannot_take_the_place_of_the_plan_or_of_told_facts(session):
    call(session, "tell", facts="age(ann, 42)")
    call(session, "plan_add", steps=[{"id": "ship"}])
    for name in ("plan", "told"):
        assert "of its own" in call(session, "load", text="phase(1).", name=name)["message"]
    assert call(session, "plan_show")["total"] == call(session, "query", pattern="adult(P)")["total"] == 1


def test_every_source_that_a_host_tells_under_is_protected():
    folders = [Path(reasoning.__file__).parents[1] / name for name in ("reasoning", "packs", "runs", "tools")]
    hosts = "".join(path.read_text(encoding="utf-8") for folder in folders for path in folder.rglob("*.py"))
    assert {*re.findall(r'(?:source=|SOURCE = )"([a-z-]+)"', hosts), "told"} == reasoning.OWN_SOURCES


def test_a_query_of_a_misspelt_predicate_warns(session):
    assert [each["hint"] for each in call(session, "query", pattern="adlut(P)")["warnings"]] == [
        "did you mean `adult`?"
    ]
    assert call(session, "query", pattern="adult(P)")["warnings"] == []
