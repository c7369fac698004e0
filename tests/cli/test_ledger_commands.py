"""The commands that work on a ledger."""

from pathlib import Path

import pytest

from engine import Graph
from engine.externals.model import ScriptedModel
from engine.ledger.opening import discard_if_unused
from tests.cli.support import ASKING, FOREST, write

FALLEN = ["- level(7,3)", "- valid(7)", "- valid(8)", "- valid(9)", "+ level(7,0)"]


@pytest.fixture
def db(tenet):
    """Run a command on a ledger whose first revision holds the forest."""

    def run(command, *args):
        return tenet(command, "--db", "beliefs.db", *args)

    assert run("tell", write("rules.lp", FOREST)).lines[-1] == "% revision 1"
    return run


@pytest.fixture
def model(monkeypatch):
    replies = iter(["Yes.", "No."])
    scripted = ScriptedModel(lambda prompt: next(replies))
    monkeypatch.setattr("bridges.models.open_model", lambda spec: scripted)
    return scripted


def test_tell_prints_the_change_and_the_log_keeps_it(db):
    assert db("tell", "level(7,0)", "--author", "ann", "-m", "new\nreading").lines == [*FALLEN, "% revision 2"]
    assert db("tell", "level(7,0)").lines == ["% no change"]
    number, _, *rest = db("log", "-n", "1").out.rstrip().split("\t")
    assert (number, rest) == ("2", ["ann", "told 1, retracted 1, beliefs +1 -4", "new reading"])
    assert [(entry["revision"], list(entry["rules"])) for entry in db("log", "--json").json] == [
        (2, []),
        (1, ["rules.lp"]),
    ]


def test_facts_and_files_make_one_revision(db):
    change = db("tell", write("level.csv", "node,value\n1,2\n"), "parent(2,1)", "--json").json
    assert (change["revision"], change["told"]) == (2, ["level(1,2)", "parent(2,1)"])
    assert change["added"] == ["level(1,2)", "parent(2,1)", "valid(1)", "valid(2)"]


def test_a_refused_change_leaves_no_revision(db):
    run = db("tell", "parent(10,9)", "level(7,101)")
    assert (run.status, run.out, run.err[:13]) == (1, "", "rules.lp:4:1:")
    assert db("branches", "--json").json == {"main": 1}


def test_retract_and_unload(db):
    db("tell", "level(1,1)", "--source", "sensor")
    assert db("retract", "parent(9,8)").lines == ["- parent(9,8)", "- valid(9)", "% revision 3"]
    assert "was not told" in db("retract", "valid(8)").err
    assert db("unload", "sensor").lines == ["- level(1,1)", "- valid(1)", "% revision 4"]
    db("unload", "rules.lp")
    assert db("query").out == ""


def test_diff_has_rules_told_facts_and_derived_beliefs(db):
    db("tell", write("rules.lp", FOREST.replace("V > 0", "V > 5")), "parent(1,2)")
    lines = db("diff").lines
    assert {"% rules of rules.lp", "+valid(X) :- level(X,V), V > 5."} <= set(lines)
    assert lines[-6:] == ["% told facts", "+ parent(1,2)", "% derived beliefs", *FALLEN[1:4]]
    assert db("diff", "2", "1", "--json").json["added"] == ["valid(7)", "valid(8)", "valid(9)"]


def test_the_past_can_be_read_explained_and_restored(db):
    db("tell", "level(7,0)")
    assert (db("query", "valid(9)").out, db("query", "valid(9)", "--at", "1").out) == ("false\n", "true\n")
    assert "level(7,3)" in db("why-fell", "valid(9)").out
    assert db("rollback", "1").lines[-2:] == ["+ valid(9)", "% revision 3"]
    assert db("rollback", "9").status == db("rollback", "9" * 5000).status == 2


def test_fork_and_merge(db):
    assert db("fork", "trial").lines == ["% branch trial starts at revision 1"]
    db("tell", "level(7,0)", "parent(1,2)", "--branch", "trial")
    assert db("merge", "trial", "--only", "level", "--preview").lines == FALLEN
    assert db("branches").lines == ["main\t1", "trial\t2"]
    assert db("merge", "trial").lines == [*FALLEN, "+ parent(1,2)", "% revision 3"]


def test_a_merge_conflict_is_refused(db):
    db("tell", "level(7,4)")
    db("fork", "trial", "--at", "1")
    db("tell", "level(7,5)", "--branch", "trial")
    run = db("merge", "trial", "--json")
    assert (run.status, run.json) == (1, {"conflicts": ["one key has two values: level(7,4) and level(7,5)"]})


@pytest.mark.parametrize(
    "line",
    [
        *("query", "log", "diff", "branches", "answers", "dump", "dump --history", "verify", "what-if --tell a"),
        *("why a", "why-not a", "why-fell a", "repairs a", "retract a", "unload a", "rollback 0", "fork a"),
        *("merge a", "merge a --preview", "ask-again 1", "override 1 a"),
    ],
)
def test_only_tell_and_solve_create_a_ledger(tenet, line):
    run = tenet(*line.split(), "--db", "missing.db")
    assert (run.status, "missing.db does not exist" in run.err, list(Path().iterdir())) == (2, True, [])


def test_reading_writes_nothing_even_when_it_calls(db, model):
    db("tell", write("asking.lp", "a(A) :- q(Q), &llm.bool[Q](A)."))
    before = Path("beliefs.db").read_bytes()
    assert "+ a(true)" in db("what-if", "--tell", 'q("Is ice cold?")', "--llm", "m.gguf").lines
    for line in ("query", "log", "diff", "why valid(9)", "dump", "dump --history", "verify", "answers"):
        assert db(*line.split()).status == 0
    assert Path("beliefs.db").read_bytes() == before


def test_an_answer_is_asked_again_and_overridden(db, model):
    request = '&llm.bool["Is ice cold?"]'
    db("tell", write("asking.lp", ASKING), "--llm", "m.gguf")
    assert db("answers").lines == [f"1\t{request}\t(true)\t{model.name}"]
    assert db("ask-again", "1", "--llm", "m.gguf").lines[:2] == ["- a(true)", "+ a(false)"]
    assert db("override", request, "true").lines[:2] == ["- a(false)", "+ a(true)"]
    assert db("override", "1", "--false").lines[0] == "- a(true)"
    assert [(call["number"], call["rows"], call["overridden"]) for call in db("answers", "--json").json] == [
        (1, [], True)
    ]
    assert [db("override", *args).status for args in (("1", "maybe"), ("1",), ("2", "true"))] == [2, 2, 2]


@pytest.mark.parametrize(("kind", "typed", "value"), [("text", "42", '"42"'), ("number", "2.50", "2.5")])
def test_an_override_is_read_by_its_type(db, monkeypatch, kind, typed, value):
    monkeypatch.setattr("bridges.models.open_model", lambda spec: ScriptedModel({"Well?": "1"}))
    db("tell", write("asking.lp", f'a(A) :- &llm.{kind}["Well?"](A).'), "--llm", "m.gguf")
    assert db("override", "1", typed).lines[1] == f"+ a({value})"


@pytest.mark.parametrize(("flags", "revisions"), [((), 1), (("--history",), 2)])
def test_either_dump_is_restored(db, tenet, flags, revisions):
    db("tell", "level(7,0)")
    db("dump", *flags, "-o", "dump.txt")
    assert db("dump", *flags).out == Path("dump.txt").read_text()
    assert tenet("restore", "dump.txt", "--db", "new.db", "--json").json == {"revisions": revisions}
    assert tenet("query", "--db", "new.db").out == db("query").out
    assert "already exists" in db("restore", "dump.txt").err


def test_a_bad_dump_leaves_no_ledger(tenet):
    assert tenet("restore", write("dump.lp", "a(."), "--db", "new.db").status == 2
    assert [path.name for path in Path().iterdir()] == ["dump.lp"]


def test_a_dump_never_replaces_its_ledger(db):
    assert (db("dump", "-o", "beliefs.db").status, db("verify").status) == (2, 0)


def test_signing(db, tenet):
    assert tenet("keygen", "key", "--json").json == {"private": "key", "public": "key.pub"}
    assert db("verify", "--key", "key.pub").status == 2
    assert db("verify", "--sign", "key").lines == ["% verified 1 revision", "% signed revision 1, the head of main"]
    db("tell", "level(7,0)")
    assert db("verify", "--key", "key.pub", "--json").json == {"revisions": 2, "head": 2, "signed": 1}


def test_a_refused_first_tell_leaves_no_file(tenet):
    assert tenet("tell", "a(X", "--db", "new.db").status == 2
    assert list(Path().iterdir()) == []


def test_a_refused_first_tell_keeps_the_calls_that_it_paid_for(tenet, server):
    command = "tell", write("ask.lp", ASKING + ":- a(true)."), "--db", "new.db", "--llm", server.spec
    assert (tenet(*command).status, tenet(*command).status, server.calls) == (1, 1, 1)


def test_an_empty_ledger_that_is_open_is_not_discarded(tenet):
    with Graph("open.db") as graph:
        discard_if_unused(Path("open.db"))
        graph.tell("a(1)")
    discard_if_unused(Path("open.db"))
    assert tenet("query", "--db", "open.db").lines == ["a(1)"]


def test_quiet_prints_only_the_revision_and_the_warnings(tenet):
    run = tenet("tell", write("rules.lp", "n(1..3). rate(5/0)."), "--db", "quiet.db", "--quiet")
    assert run.out == "% revision 1\n" and "warning" in run.err
    assert tenet("retract", "n(1)", "--db", "quiet.db", "-q", "--json").out == '{"revision": 2}\n'
