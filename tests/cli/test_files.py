"""The commands that work on files, with no ledger."""

import os
from pathlib import Path

import pytest

from engine.cli import quick
from engine.cli.options import read_models, texts_and_files
from engine.externals.model import ScriptedModel
from tests.cli.support import ASKING, FOREST, write


def test_piped_atoms_are_sorted_by_value(tenet):
    run = tenet("solve", write("rules.lp", 'b(10;9;-1;2.5;a;"s"). a. #show b/1. #show a/0. #show "x(y" : a. #show 3.'))
    assert run.lines == ["3", '"x(y"', "a", "b(-1)", "b(2.5)", "b(9)", "b(10)", "b(a)", 'b("s")', "% satisfiable"]


def test_several_answer_sets_are_numbered(tenet):
    run = tenet("solve", write("rules.lp", "a ; b."), "--models", "0")
    assert run.lines[::2] == ["% answer 1", "% answer 2", "% satisfiable; no more answer sets"]
    assert sorted(run.lines[1::2]) == ["a", "b"]


def test_stats_name_each_rule(tenet):
    stats = tenet("solve", write("rules.lp", "n(1..3).\nm(X) :- n(X).\n{ c }."), "--stats", "--json").json["stats"]
    assert [(rule["location"], rule["instances"], rule["incremental"]) for rule in stats] == [
        ("rules.lp:2:1", 3, True),
        ("rules.lp:3:1", 1, False),
    ]


def test_data_options_and_export(tenet):
    write("rules.lp", "#relation level(node: int, value: number). #show level/2.")
    write("q1.csv", "value;node\n1.234;1\n")
    assert "--decimal" in tenet("solve", "rules.lp", "q1.csv", "--relation", "level").err
    run = tenet("solve", "rules.lp", "q1.csv", "--relation", "level", "--decimal", ",", "--export", "level.csv")
    assert run.lines == ["level(1,1234)", "% satisfiable"]
    assert Path("level.csv").read_text() == "node,value\n1,1234\n"


def test_saved_answers_run_without_a_model(tenet, monkeypatch):
    model = ScriptedModel({"Is ice cold?": "Yes."})
    monkeypatch.setattr("bridges.models.open_model", lambda spec: model)
    write("rules.lp", ASKING + "r(R) :- &math.round[2.5,0](R).")
    for _ in range(2):
        assert tenet("solve", "rules.lp", "--llm", "m.gguf", "--save-answers", "answers.lp").status == 0
    comment, call = Path("answers.lp").read_text().splitlines()
    assert (comment, call[:9]) == (f"% Answers of {model.name}", "%@call 1 ")
    result = tenet("solve", write("again.lp", '#include "answers.lp".\n' + ASKING), "--json").json
    assert (result["models"], result["calls"]) == ([["a(true)"]], {"live": 0, "recorded": 1})


def test_roles_are_told_from_specs_that_hold_an_equals_sign(monkeypatch):
    monkeypatch.setattr("bridges.models.open_model", lambda spec: [spec])
    models = read_models(["http://host/v1#a=b", "judge=runs/lr=3.gguf", "critic=runs/lr=3.gguf"])
    assert models == {"default": ["http://host/v1#a=b"], "judge": ["runs/lr=3.gguf"], "critic": ["runs/lr=3.gguf"]}
    assert models["judge"] is models["critic"]
    assert read_models([write("lr=3.gguf", "")]) == {"default": ["lr=3.gguf"]}


def test_facts_are_told_from_files():
    write("rain", "")
    facts, files = ["rain", "p(2.5).", 'f("a.lp")', "r(1/2)"], ["orders (1).csv", "missing.lp", "./rain"]
    assert texts_and_files([*facts, *files]) == (facts, list(map(Path, files)))


@pytest.mark.parametrize(
    ("args", "flag"),
    [
        (("asking.lp", "--max-calls", "0", "--llm", "m.gguf"), "--max-calls"),
        (("big.lp", "--max-file-mb", "1"), "--max-file-mb"),
    ],
)
def test_a_limit_names_its_flag(tenet, monkeypatch, args, flag):
    monkeypatch.setattr("bridges.models.open_model", lambda spec: ScriptedModel({}))
    write("asking.lp", ASKING)
    write("big.lp", " " * 2**21)
    run = tenet("solve", *args, "--json")
    assert (run.status, run.json["status"], flag in run.err) == (3, "unknown", True)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("solve missing.lp", "no such file"),
        ("solve .", "is a folder"),
        ("solve rules.lp -c n", "NAME=VALUE"),
        ("solve rules.lp -c n=1 -c n=2", "twice"),
        ("solve rules.lp -c n=(", "error"),
        ("solve rules.lp --models -1", "--models"),
        ("solve rules.lp --timeout 0", "--timeout"),
        ("solve rules.lp --timeout nan", "--timeout"),
        ("solve rules.lp --llm gpt", "names no model"),
        ("solve rules.lp --branch other", "--db"),
        ("solve rules.lp --save-answers rules.lp", "overwrite"),
        ("solve rules.lp level.csv --export level.csv", "overwrite"),
        ("solve rules.lp level.csv --export .", "overwrite"),
        ("solve rules.lp --models 99999999999999999999", "--models"),
        pytest.param(f"retract a --db {'x' * 300}", "xxx", id="long name"),
        ("solve rules.lp --watch --stats", "--watch"),
        ("compile level.csv", "data file"),
        ("query valid(X)", "nothing to read"),
        ("query valid(X) rules.lp --at 1", "need a ledger"),
        ("query valid(X) rules.lp --db beliefs.db", "cannot be combined"),
        ("query valid(X) level(X,V) rules.lp", "one pattern"),
        ("query rules.lp --brave", "need a pattern"),
        ("query valid( rules.lp", "<query>:1:"),
        ("why rules.lp valid(9)", "comes first"),
        ("why valid(X) rules.lp", "variable"),
        ("what-if rules.lp", "--tell"),
        ("repairs rules.lp", "name one atom"),
        ("solv", "No such command"),
    ],
)
def test_a_mistake_is_bad_input(tenet, line, words):
    write("rules.lp", FOREST)
    write("level.csv", "node,value\n1,2\n")
    run = tenet(*line.split())
    assert (run.status, run.out) == (2, "")
    assert words in run.err
    assert sorted(path.name for path in Path().iterdir()) == ["level.csv", "rules.lp"]


@pytest.mark.skipif(os.name == "nt", reason="makes a symbolic link")
@pytest.mark.parametrize("command", ["solve", "check"])
def test_a_loop_of_links_is_bad_input(tenet, command):
    Path("loop.lp").symlink_to("loop.lp")
    run = tenet(command, "loop.lp")
    assert (run.status, "loop.lp cannot be read" in run.err) == (2, True)


def test_the_quick_path_prints_what_typer_does(tenet, capsys):
    write("rules.lp", "#const n = 1. { a(1..n) }.")
    for line in ("rules.lp", "--json rules.lp -n 0 -c n=2", "rules.lp --models 2 --const n=3 --timeout 90"):
        args = ["solve", *line.split()]
        assert (quick.run(quick.read(args)), *capsys.readouterr()) == tenet(*args)


@pytest.mark.parametrize("line", ["", "a.lp --help", "a.lp -n", "a.lp -n x", "a.lp --timeout 0", "*.lp", "-- a.lp"])
def test_the_quick_path_leaves_the_rest_to_typer(line):
    assert quick.read(["solve", *line.split()]) is None


def test_check_runs_nothing(tenet):
    run = tenet("check", write("rules.lp", ASKING + "day(0). day(N+1) :- day(N)."))
    assert run == (0, "% 0 errors, 0 warnings\n", "")


def test_check_locates_bad_facts_in_rules_and_data(tenet):
    write("rules.lp", FOREST + "level(a,1).\nlevel(7,4).\n")
    run = tenet("check", "rules.lp", write("level.csv", "node,value\n1,high\n"), "--json")
    found = [(one["file"], one["line"]) for one in run.json["diagnostics"] if one["file"] == "rules.lp"]
    assert (run.status, run.json["ok"], found) == (2, False, [("rules.lp", 6), ("rules.lp", 7)])
    assert "high" in run.out


def test_check_reports_each_file_that_does_not_parse(tenet):
    run = tenet("check", write("a.lp", "a(."), write("b.lp", "b)."))
    assert [line[:7] for line in run.err.splitlines() if ": error: " in line] == ["a.lp:1:", "b.lp:1:"]


def test_check_has_clingo_read_the_program(tenet):
    run = tenet("check", write("rules.lp", "a.\n#theory t { }. #theory t { }."))
    assert (run.status, run.err[:11]) == (2, "rules.lp:2:")


def test_strict_fails_on_a_warning(tenet):
    write("rules.lp", "parent(a,b). child(Y) :- parnet(_,Y).")
    lenient, strict = tenet("check", "rules.lp"), tenet("check", "rules.lp", "--strict")
    assert (lenient.status, strict.status, strict.out) == (0, 2, "% 0 errors, 1 warning\n")
    assert "`parent" in strict.err


def test_compile(tenet):
    write("rules.lp", "#const n = 1. a(n). #concept b(X) { require a(X). } c(X) :- a(X), b(X).")
    assert {"a(2).", "b(X) :- a(X)."} <= set(tenet("compile", "rules.lp", "-c", "n=2").lines)
    assert "% Stratum 1" in tenet("compile", "rules.lp", "--incremental", "--json").json["program"]


def test_query_forms(tenet):
    write("rules.lp", 'age(ann,30). age("Bo, Jr.",2.5).')
    assert tenet("query", "age(P,A)", "rules.lp").lines == ["P=ann A=30", 'P="Bo, Jr." A=2.5']
    assert tenet("query", "age(P,A)", "rules.lp", "--csv").lines == ["P,A", "ann,30", '"Bo, Jr.",2.5']
    assert tenet("query", "age(P,A), A < 18", "rules.lp", "--json").json == [{"P": "Bo, Jr.", "A": 2.5}]
    assert tenet("query", "age(ann,31)", "rules.lp").lines == ["false"]
    assert tenet("query", "rules.lp", "--json").json == ["age(ann,30)", 'age("Bo, Jr.",2.5)']


def test_cautious_and_brave(tenet):
    write("rules.lp", "p(1). p(2) ; p(3).")
    assert tenet("query", "p(X)", "rules.lp", "--cautious").lines == ["X=1"]
    assert tenet("query", "p(X)", "rules.lp", "--brave").lines == ["X=1", "X=2", "X=3"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("level(7,_)", "node,value\n7,3\n"),
        ("pair(f(X,_))", 'arg1\n"f(1,2)"\n'),
        ("level(X,V), parent(C,X)", "X,V,C\n7,3,8\n"),
    ],
)
def test_query_exports_whole_facts_or_bindings(tenet, pattern, expected):
    tenet("query", pattern, write("rules.lp", FOREST + "pair(f(1,2)). pair(g)."), "--export", "out.csv")
    assert Path("out.csv").read_text() == expected


def test_why_takes_a_pattern_an_extent_and_words(tenet):
    rules = write("rules.lp", 'a(1..3). b(X) :- a(X). c(S) :- S = #sum{ X : b(X) }. #sentence c(S) "In all {S}".')
    assert tenet("why", "c(_)", rules, "--words", "--members", "1", "--depth", "5").lines == [
        "In all 6",
        "├─ b(3)  (folded)",
        "└─ and 2 more  with a sum of 3",
    ]


def test_why_in_each_format(tenet):
    why = ("why", "valid(9)", write("rules.lp", FOREST))
    assert "level(7,3)" in tenet(*why).out
    assert tenet(*why, "--json").json.keys() == tenet(*why, "--format", "json").json.keys()
    assert tenet(*why, "--format", "dot").out.startswith("digraph")
    assert tenet(*why, "--format", "mermaid").out.startswith("flowchart")
    assert "level(1," in tenet("why-not", "valid(1)", "rules.lp").out


def test_what_if_on_files(tenet):
    write("rules.lp", FOREST)
    assert tenet("what-if", "rules.lp", "--retract", "parent(9,8)").lines == ["- parent(9,8)", "- valid(9)"]
    assert tenet("what-if", "rules.lp", "--tell", "level(7,101)").status == 1


def test_repairs(tenet):
    write("rules.lp", "#relation banned(who: id) open. person(bo). banned(bo). ok(P) :- person(P), not banned(P).")
    assert tenet("repairs", "ok(bo)", "rules.lp").lines == ["retract banned(bo)"]
    assert tenet("repairs", "ok(bo)", "rules.lp", "--json").json == [{"tell": [], "retract": ["banned(bo)"]}]
    assert tenet("repairs", "ok(al)", "rules.lp", "--json")[:2] == (1, "[]\n")
