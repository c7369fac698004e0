"""The studio's routes, without a browser."""

import base64
import codecs
import os
import random
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from starlette.testclient import TestClient

from bridges.api import Session
from bridges.models.chat import Piece
from bridges.server import Policy
from bridges.server.chat import record
from bridges.studio import create_studio
from engine import Graph, ScriptedModel

ROOT = Path(__file__).parents[3]
MAIN = '#include "lib.lp".\nage(ann, 42).\nadult(P) :- age(P, A), limit(L), A >= L.\n'


@pytest.fixture
def studio(tmp_path, monkeypatch):
    """project/main.lp, which includes project/lib.lp, from another working folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "project").mkdir()
    (tmp_path / "project/lib.lp").write_text("limit(18).\n")
    (file := Path("project/main.lp")).write_text(MAIN)
    model = ScriptedModel(lambda _: "7")
    with Session("beliefs.db", models={"default": model}) as session:
        client = TestClient(create_studio(session, files=[file]), base_url="http://127.0.0.1")
        with session.writing() as graph:
            graph.load(file)

        def call(operation, /, **arguments):
            return client.post(f"/api/{operation}", json=arguments).json()

        def save(text, name="project/main.lp"):
            return call("studio_save", name=name, text=text, version=call("studio_source", name=name)["version"])

        yield SimpleNamespace(call=call, save=save, file=file, session=session, model=model)


def test_a_saved_file_keeps_its_includes_its_encoding_and_its_line_endings(studio):
    studio.file.write_bytes(codecs.BOM_UTF8 + MAIN.replace("\n", "\r\n").encode())
    assert studio.call("studio_source", name="project/main.lp")["text"] == MAIN
    saved = studio.save(edited := MAIN.replace("42", "12"))
    assert saved["change"]["removed"] == ["adult(ann)", "age(ann,42)"]
    assert studio.file.read_bytes() == codecs.BOM_UTF8 + edited.replace("\n", "\r\n").encode()
    assert sorted(path.name for path in Path("project").iterdir()) == ["lib.lp", "main.lp"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('#include "../other.lp".', "cannot name a file"),
        ("%@choice 1 []", "cannot add to the record"),
        (":- adult(ann).", "constraint"),
        ("p(X) :- not q(X).", "unsafe"),
    ],
)
def test_a_refused_save_changes_neither_the_file_nor_the_ledger(studio, line, words):
    Path("other.lp").write_text("secret.")
    assert words in str(studio.save(MAIN + line)["error"])
    assert (studio.file.read_text(), studio.session.head()) == (MAIN, 1)


def test_a_save_keeps_corrections(studio):
    studio.call("retract", facts="age(ann,42)")
    assert studio.save(f"{MAIN}more.")["change"]["added"] == ["more"]


def test_an_edit_on_disk_before_or_during_a_save_is_kept(studio):
    version = studio.call("studio_source", name="project/main.lp")["version"]
    studio.file.write_text(f"{MAIN}theirs.")
    assert studio.call("studio_save", name="project/main.lp", text="mine.", version=version)["error"]["code"] == "stale"
    assert studio.session.head() == 1

    studio.session.models["default"]._script = lambda _: studio.file.write_text("during.")
    assert studio.save('#concept n(N) { ask N: int from "How many?". }')["error"]["code"] == "stale"
    assert studio.file.read_text() == "during."


def test_only_the_named_files_are_read_or_written(studio):
    Path("other.lp").write_text("secret.")
    assert studio.call("studio_source", name="other.lp")["text"] == ""
    assert studio.save("mine.", "other.lp")["change"]["added"] == ["mine"]
    assert Path("other.lp").read_text() == "secret."
    assert "only read here" in studio.save("limit(1).", "project/lib.lp")["error"]["message"]
    (problem,) = studio.call("studio_check", name="new", text='#include "other.lp".')["problems"]
    assert problem["message"] == "a request cannot name a file"


def test_a_text_in_the_ledger_is_opened_with_its_facts(studio):
    studio.call("load", text="#const n = 2.\nsize(n).\nb(X) :- a(X). a(1).", name="mine")
    text = studio.call("studio_source", name="mine")["text"]
    assert text.split() == ["#const", "n", "=", "2.", "size(n).", "b(X)", ":-", "a(X).", "a(1)."]
    change = studio.save(text.replace("n = 2", "n = 3"), "mine")["change"]
    assert (change["added"], change["removed"]) == (["size(3)"], ["size(2)"])


def test_a_file_is_marked_when_the_branch_has_other_rules(studio):
    assert studio.save(f"{MAIN}old(P) :- age(P, 99).")["source"]["loaded"]
    studio.call("rollback", revision=1)
    assert not studio.call("studio_source", name="project/main.lp")["loaded"]


def test_a_check_knows_the_other_sources_and_the_told_facts(studio):
    studio.call("tell", facts="likes(ann, tea)")
    text = f"{MAIN}fan(P) :- likes(P, _), adlt(P).\n"
    (problem,) = studio.call("studio_check", name="project/main.lp", text=text)["problems"]
    assert (problem["severity"], problem["hint"]) == ("warning", "did you mean `adult`?")
    assert [problem["location"][part] for part in ("line", "column", "length")] == [4, 24, 7]


def test_the_tables_equal_the_beliefs_after_any_changes(studio):
    chance = random.Random(1)
    values = ["1", "10", "-2", "2.5", "a", '"a"', '"b,c"', "f(1)", "(1,2)"]
    with Graph(studio.session.path) as graph:
        graph.load_text("q(X) :- p(X, _).")
        for step in range(30):
            facts = [f"p({chance.choice(values)},{chance.choice(values)})" for _ in range(6)]
            facts += [f"p({n},0)" for n in range(2100)] * (step in (10, 21))
            (graph.retract if step % 3 == 0 else graph.tell)(facts)
            if step % 2 == 0:
                listed = studio.call("studio_beliefs", limit=10_000)["beliefs"]
                assert [belief["atom"] for belief in listed] == list(map(str, graph.atoms()))


def test_beliefs_are_searched_filtered_and_paged(studio):
    studio.call("tell", facts='age(anna, 3). age(bo, 30). note("Ann, again")')
    found = studio.call("studio_beliefs", search="ANN", origin="told", limit=2, offset=1)
    assert (found["total"], [each["arguments"] for each in found["beliefs"]]) == (3, [["anna", "3"], ['"Ann, again"']])
    assert studio.call("studio_overview")["predicates"][0] == {"signature": "adult/1", "count": 2, "columns": ["P"]}
    assert studio.call("studio_query", pattern="note(T)")["rows"] == [['"Ann, again"']]


def test_a_revision_in_pages_is_what_diff_gives(studio):
    studio.call("tell", facts="age(ann, 5). age(1..3, 20)")
    whole, first, second = (
        studio.call("studio_revision", revision=2, limit=n, offset=o) for n, o in [(50, 0), (4, 0), (4, 4)]
    )
    diff, (outline, _) = studio.call("diff", new=2), studio.call("studio_log")["revisions"]
    assert all(whole[name] == diff[name] for name in ("told", "retracted", "added", "removed", "totals"))
    assert sorted(first["added"] + second["added"]) == sorted(diff["added"])
    assert outline["totals"] == {"told": 4, "retracted": 0, "added": 7, "removed": 0}


def test_a_neighbourhood_is_bounded(studio):
    studio.call("tell", facts="age(1..50, 20)")
    drawn = studio.call("studio_neighbours", atom="limit(18)", depth=1)
    assert [node["text"] for node in drawn["nodes"]] == ["limit(18)", *(f"adult({n})" for n in range(1, 9)), "43 more"]
    assert {edge["premise"] for edge in drawn["edges"]} == {0}


def test_dependencies_tell_negation_aggregates_and_calls_apart(studio):
    studio.call("load", text="r(N) :- a(X), not b(X), #count { Y : c(Y) } > 1, &math.ceil[X](N).\n{ s }.", name="mine")
    found = studio.call("studio_dependencies")
    (rule,) = (rule for rule in found["rules"] if rule["derives"] == ["r/1"])
    assert rule["reads"] == {"a/1": "positive", "b/1": "negative", "c/1": "aggregate", "&math.ceil": "positive"}
    assert found["searched"] == ["s/0"]


def test_calls_show_their_gate_and_whether_they_were_live(studio):
    studio.call("load", text='#concept n(N) { ask N: int from "How many?". }')
    body = {"messages": [{"role": "user", "content": "Ann has 3 pens and buys 4. How many pens has she?"}]}
    reply = [Piece({"content": "3 + 4 = 8\nAnswer: 8"}), Piece({}, "stop")]
    record.keep(studio.session, [record.as_call(studio.model, body, reply, 0.5, False)])
    chat, typed = studio.call("studio_calls")["calls"]
    assert [typed[name] for name in ("prompt", "answer", "live", "in_use")] == ["How many?", "7", True, True]
    assert (typed["gate"]["result"], chat["gate"]["result"], chat["in_use"]) == ("passed", "refused", False)
    assert "wrong_arithmetic" in chat["gate"]["detail"]

    later = TestClient(create_studio(studio.session), base_url="http://127.0.0.1")
    assert [call["live"] for call in later.get("/api/studio_calls?search=pens").json()["calls"]] == [False]


def test_the_page_needs_no_token_but_its_data_does(studio):
    client = TestClient(create_studio(studio.session, Policy(token="s3cret")), base_url="http://127.0.0.1")
    assert "default-src 'none'; script-src 'self';" in client.get("/").headers["content-security-policy"]
    assert "cytoscape" in client.get("/static/vendor/LICENSES.txt").text
    assert client.get("/api/studio_sources").status_code == 401
    assert client.get("/", headers={"host": "other.example"}).status_code == 403


def test_the_command_serves_its_files_and_their_recorded_calls(tmp_path):
    command = [sys.executable, "-m", "engine", "studio", ROOT / "rules/examples/clinical.lp", "--port", "0"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TENET_")}
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment | {"PYTHONPATH": str(ROOT)}, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            line = process.stderr.readline()
            assert line.startswith("the studio is at http://127.0.0.1:"), line
            with httpx.Client(base_url=line.split()[-1], timeout=120, trust_env=False) as http:
                assert "<title>Tenet studio</title>" in http.get("/").text
                assert [call["live"] for call in http.get("/api/studio_calls").json()["calls"]] == [False] * 6
                assert [each["kind"] for each in http.get("/api/studio_sources").json()["sources"]] == ["file"]
        finally:
            process.terminate()
    assert process.returncode == 0


def sent(name, content=b"a,b\n1,2\n"):
    return {"file": {"name": name, "content": base64.b64encode(content).decode()}, "reading": {}}


def test_an_uploads_name_is_a_label_and_its_size_is_bounded(studio, tmp_path):
    (tmp_path / "pairs.csv").write_text("a,b\n7,8\n")
    assert studio.call("studio_load_data", **sent("pairs.csv"))["loaded"] == "pairs/2"
    assert [(each["atom"], each["sources"]) for each in studio.call("studio_beliefs", search="pairs")["beliefs"]] == [
        ("pairs(1,2)", ["pairs.csv"])
    ]
    assert (tmp_path / "pairs.csv").read_text() == "a,b\n7,8\n"
    for name in ("../pairs.csv", "a\\b.csv", "rules.lp", "beliefs.db"):
        assert studio.call("studio_load_data", **sent(name))["error"]["type"] == "input"
    refusal = studio.call("studio_try_data", **sent("pairs.csv", b"a,b\n1,2\n3,4,5\n"))["error"]
    assert refusal["location"]["file"] == "pairs.csv"
    assert studio.call("studio_try_data", **sent("x.csv"), declaration='#include "project/lib.lp".')["error"]
    assert studio.call("studio_load_data", **sent("big.csv", b"1" * 2**22))["error"]["type"] == "limit"


def test_a_corrected_cell_keeps_its_type_and_never_swallows_another_row(studio):
    rules = '#relation p(id: int, name: text, sum: number?) key(id). p(1,"a",1). p(2,"b",2). q(a,"b c").'
    studio.call("load", text=rules, name="rows")

    def correct(atom, column, cell):
        result = studio.call("studio_correct", atom=atom, column=column, cell=cell)
        return result["error"]["message"] if "error" in result else result["added"] + result["removed"]

    assert correct('p(1,"a",1)', 0, "2") == 'that would make it the same row as p(2,"b",2)'
    assert correct('p(1,"a",1)', 2, "1,200") == "`1,200` can be 1.2 or 1200"
    assert correct('p(1,"a",1)', 2, "") == ['p(1,"a",null)', 'p(1,"a",1)']
    assert correct('p(1,"a",1)', 2, "5") == 'p(1,"a",1) is no longer told'
    assert correct('p(2,"b",2)', 1, 'x"). y("') == ['p(2,"x\\"). y(\\"",2)', 'p(2,"b",2)']
    assert correct('q(a,"b c")', 1, "7") == ["q(a,7)", 'q(a,"b c")']


def test_completion_reads_no_file_that_a_draft_names(studio, tmp_path):
    (tmp_path / "other.lp").write_text("unloaded(1).")
    text = '#include "other.lp".\nx :- '
    labels = [each["label"] for each in studio.call("studio_complete", name="t", text=text, offset=99)["options"]]
    assert "adult" in labels
    assert "unloaded" not in labels


def test_a_merge_joins_two_saved_texts_as_they_were_written(studio):
    studio.call("fork", name="trial")
    name = "project/main.lp"
    version = studio.call("studio_source", name=name, branch="trial")["version"]
    studio.call("studio_save", name=name, text=f"{MAIN}day(1..5). % Days.\n", version=version, branch="trial")
    studio.save(MAIN.replace("42).", "43). % Older."))
    assert studio.call("studio_merge", other="trial", choices={})["conflicts"] == []
    expected = MAIN.replace("42).", "43). % Older.") + "day(1..5). % Days.\n"
    assert studio.call("studio_source", name=name)["branch_text"] == expected


def test_a_line_that_loses_a_conflict_takes_its_facts_along(studio):
    studio.call("load", text="#const n = 1.\nsize(n).\n", name="t")
    studio.call("fork", name="trial")
    for branch, step in [("main", 1), ("trial", 2)]:
        studio.call("load", text=f"#const n = 1.\nsize(n + {step}).\n", name="t", branch=branch)
    (conflict,) = studio.call("studio_merge", other="trial", choices={})["conflicts"]
    change = studio.call("studio_merge", other="trial", choices={conflict["id"]: "theirs"})["change"]
    assert (change["added"], change["removed"]) == (["size(3)"], ["size(2)"])


def test_the_calls_behind_a_documents_answer_are_recorded(studio):
    document = "| item | 2024 | 2023 |\n|---|---|---|\n| a | 5 | 4 |\n| b | 7 | 9 |"
    studio.call("studio_ask", question="How much was it?", document=document)
    assert "- a | 2024: 5 | 2023: 4" in studio.call("studio_calls")["calls"][0]["prompt"]
