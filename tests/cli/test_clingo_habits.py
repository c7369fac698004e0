"""`tenet solve` beside clingo's own application, on the same files and options."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from engine.ledger import Ledger
from tests.cli.support import PIGEONS, process, write

# `python -m clingo` has a `main` of its own, which skips incmode and a script's `main`, and drops the exit status.
CLINGO = """
import sys, clingo.script
from clingo.application import Application, clingo_main
clingo.script.enable_python()
sys.exit(clingo_main(type("Plain", (Application,), {})(), sys.argv[1:]))
"""

PROGRAMS = {
    "some": "{ a; b }. :- not a, not b. c.",
    "settled": 'a. b(1..2) :- a. -c("x y"). #show b/1. #show -c/1. #show (1,X) : b(X). #show 5.',
    "none": "{ a }. :- a. :- not a.",
    "broken": "a. :- a.",
    "costly": "{ a; b; c } = 2. #minimize { 1,a : a; 1,b : b; 1,c : c; 1@2 : not a; 1@2,x : b }.",
    "ties": "{ p(1..4) } = 2. #minimize { 1,X : p(X), X > 3 }.",
    "projected": "{ p(1..2) }. { q }. #project p(X) : X > 1. #show p/1.",
    "bare": "{ pick(1..2) }. { q }. #project pick(X). #show pick/1.",
    "terms": "{ p(1..3) }. #show. #show some : p(X).",
    "steered": "{ pick(1..2) }. #heuristic pick(X). [1,true]",
    "shifted": "{ pick(1..3) }. #heuristic pick(X+1) : X > 1. [X,true] #heuristic pick(_). [0,init]",
    "walk": """#include <incmode>. p(0).
        #program step(t). { q(t) }. p(t) :- p(t-1), q(t). time(t). half(t/2, -t).
        #program check(t). :- query(t), not p(2).""",
    "short": "#include <incmode>. #const imax = 6. #program check(t). :- query(t), t > 2.",
    "cheapest": """#include <incmode>. at(0,0).
        #program step(k). { go(1..3,k) } = 1. at(X+D,k) :- at(X,k-1), go(D,k). #minimize { D*D,k : go(D,k) }.
        #program check(k). :- query(k), not at(4..6,k), not at(5,k). #show go/2.""",
    "functions": """#script (python)
from clingo import Number, String
def num(x): return [Number(x.number * 2), Number(0)]
def solve(): return String("100% sure")  # %* opens no comment
#end.
        %* #script (lua) *% a(@num(1..2)). b(@solve()). c(X+1) :- X = @num(5), X > 3. d("#script").""",
    "driven": """#const n = 2.
#script (python)
from clingo import Function, Number
class Context:
    def twice(self, x): return Number(2 * x.number)
def main(prg):
    prg.add("extra", [], "e(@twice(n)).")
    prg.ground([("base", []), ("extra", [])], Context())
    for i in range(prg.get_const("n").number):
        prg.ground([("round", [Number(i)])], Context())
        prg.assign_external(Function("on"), i == 1)
        with prg.solve(yield_=True) as handle:
            for model in handle: pass
#end.
        #external on. #program round(i). r(i, @twice(i)) :- on. seen(i). #program never. :- .""",
    "propagated": """#script (python)
class Never:
    def init(self, init):
        for atom in init.theory_atoms: init.add_clause([-init.solver_literal(atom.literal)])
def main(prg):
    prg.register_propagator(Never())
    prg.ground([("base", [])])
    prg.solve()
#end.
        #theory t { e {}; &never/0 : e, body }. a :- &never { }. { b }.""",
}


def oracle(*args):
    done = subprocess.run([sys.executable, "-c", CLINGO, "--outf=2", *args], capture_output=True, text=True)
    return done.returncode, json.loads(done.stdout)


def witnesses(call):
    return sorted((sorted(one["Value"]), one.get("Costs")) for one in call.get("Witnesses", ()))


@pytest.mark.parametrize(
    "line",
    [
        "some",
        "some 0",
        "some -n 2 --configuration=crafty",
        "some 0 -q",
        "some 0 --quiet=1",
        "some 0 -t 2",
        "some -e brave",
        "some --enum-mode=cautious",
        "some 0 --enum-mode=record",
        "settled",
        "settled 0 --configuration=trendy",
        "none",
        "broken",
        "costly",
        "costly 1",
        "costly -q",
        "costly --opt-mode=optN",
        "costly --opt-mode=enum,1,2 0",
        "costly --opt-mode=opt,0,1",
        "costly --opt-mode=ignore 0",
        "ties --opt-mode=optN --opt-strategy=usc",
        "projected 0",
        "projected 0 --project",
        "projected 0 --project=show",
        "bare --project 0",
        "terms --project 0",
        "steered --heuristic=Domain",
        "shifted --heuristic=Domain",
        "walk",
        "walk 0 -c imin=4",
        "walk -c imax=2",
        "short -c 'istop=\"UNSAT\"'",
        "short -c 'istop=\"UNKNOWN\"'",
        "cheapest",
        "functions",
        "driven 0",
        "propagated 0",
    ],
)
def test_the_json_and_the_status_are_clingos(tenet, line):
    name, *options = shlex.split(line)
    write(name, PROGRAMS[name])
    status, expected = oracle(name, *options)
    scripts = ["--allow-scripts"] * ("#end." in PROGRAMS[name])
    run = tenet("solve", name, *options, *scripts, "--outf=2", "--clingo-status")
    found = run.json
    assert (run.status, found["Input"], found["Models"]) == (status, expected["Input"], expected["Models"])
    assert list(map(witnesses, found["Call"])) == list(map(witnesses, expected["Call"]))
    assert found.keys() == expected.keys() - {"Threads", "Winner"} and found["Time"].keys() == expected["Time"].keys()
    # clingo calls a finished enumeration below a bound an optimum, which it is not.
    assert found["Result"] == ("SATISFIABLE" if "enum," in line else expected["Result"])
    assert "propagator" not in run.err


@pytest.mark.parametrize(
    "line",
    [
        "some 0 -q",
        "some -e brave",
        "some -e cautious",
        "settled 0 --project",
        "ties -e cautious",
        "ties --opt-mode=optN",
        "costly --opt-mode=enum,1,2 0",
        "costly --opt-mode=opt,0,1",
        "costly --opt-mode=ignore 0",
        "projected 0 --project",
        "projected 0 --project=show",
        "projected -e brave --project=show",
        "terms 0 --project",
        "steered",
    ],
)
def test_a_ledger_lists_the_same_and_still_verifies(tenet, line):
    name, *options = shlex.split(line)
    write(name, PROGRAMS[name])
    plain, kept = (tenet("solve", name, *options, "--json", *more) for more in ([], ["--db", "x.db"]))
    assert (kept.status, kept.json["status"], kept.json.get("count")) == (
        plain.status,
        plain.json["status"],
        plain.json.get("count"),
    )
    assert sorted(kept.json["models"]) == sorted(plain.json["models"])
    assert tenet("verify", "--db", "x.db").status == 0


def test_a_heuristic_steers_without_an_option_and_a_projection_says_that_it_needs_one(tenet):
    assert tenet("solve", write("a.lp", PROGRAMS["steered"])).lines == ["pick(1)", "pick(2)", "% satisfiable"]
    run = tenet("solve", write("b.lp", PROGRAMS["bare"]), "0", "--json")
    assert len(run.json["models"]) == 8 and "`#project` is not in use" in run.err
    assert "`Y` is unsafe" in tenet("solve", write("c.lp", "{ p(1) }. #heuristic p(X). [Y,true]")).err


def test_a_projection_does_not_narrow_a_query(tenet):
    file = write("a.lp", "{ p(1..2) }. { q(1..2) }. #project p(X).")
    assert tenet("query", "q(X)", file, "--brave").lines == ["X=1", "X=2"]


def test_the_summary_says_what_was_listed(tenet):
    some, costly = write("some.lp", PROGRAMS["some"]), write("costly.lp", PROGRAMS["costly"])
    assert tenet("solve", some, "0", "-q").lines == ["% satisfiable; 3 answer sets; no more answer sets"]
    assert tenet("solve", some, "-e", "cautious").lines == ["c", "% satisfiable; cautious consequences"]
    assert tenet("solve", costly, "-q").lines == ["% optimum; cost 0 2"]
    marks = [line for line in tenet("solve", costly, "0", "--opt-mode=enum,1,2").lines if "cost" in line]
    assert sorted(mark[-8:] for mark in marks) == ["cost 0 2", "cost 1 2"]


def test_a_bound_is_on_the_true_costs(tenet):
    file = write("a.lp", "{ p(1..3) } = 1. #minimize { X*0.25 : p(X) }.")
    found = tenet("solve", file, "0", "--opt-mode=enum,0.6", "--json").json
    assert sorted(zip(found["models"], found["model_costs"], strict=True)) == [(["p(1)"], [0.25]), (["p(2)"], [0.5])]
    run = tenet("solve", file, "--opt-mode=opt,0.2")
    assert run.status == 1 and "no answer set costs at most 0.2" in run.err


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--opt-mode=best", "no mode of optimisation"),
        ("--enum-mode=bold", "clingo does not take `bold` for the option `enum-mode`"),
        ("--heuristic=luck", "`luck`"),
        ("--configuration=nowhere", "`nowhere`"),
        ("-t 0", "`0`"),
        ("--outf=1", "no output format 1"),
        ("--outf=2 --json", "choose one"),
        ("--quiet=7", "no level"),
        ("2 -n 3", "given twice"),
    ],
)
def test_a_bad_option_is_named(tenet, options, said):
    run = tenet("solve", write("a.lp", "{ a }."), *options.split())
    assert (run.status, run.out) == (2, "") and said in run.err


def test_our_statuses_stay_without_the_option(tenet):
    files = [write("a.lp", PROGRAMS["some"]), write("b.lp", PROGRAMS["none"]), write("c.lp", "p(X).")]
    assert [tenet("solve", file, "--outf=2").status for file in files] == [0, 1, 2]
    assert tenet("solve", "c.lp", "--clingo-status").status == oracle("c.lp")[0] == 65


def test_a_time_limit_gives_the_best_so_far(tenet):
    run = tenet("solve", write("a.lp", PIGEONS), "--time-limit=1", "--outf=2", "--clingo-status", "-q1")
    assert (run.status, run.json["TIME LIMIT"], run.json["Models"]["Optimum"]) == (11, 1, "unknown")
    assert run.json["Call"][0]["Witnesses"][0]["Costs"] == run.json["Models"]["Costs"]


def test_standard_input_and_a_pipe_are_read():
    write("lib.lp", "c.")
    assert process("solve", "-", write("b.lp", "b :- a."), stdin='a. #include "lib.lp".').lines[:3] == ["a", "b", "c"]
    assert process("solve", "0", "--json", stdin="{ a }.").json["models"] == [[], ["a"]]
    run = process("solve", "-", stdin="a.\n:- a.")
    assert run.status == 1 and "<stdin>:2:1" in run.err


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/stdin")
def test_a_pipe_by_name_can_be_solved_by_steps():
    assert process("solve", "/dev/stdin", "-q", stdin=PROGRAMS["walk"]).status == 0


def test_a_file_that_is_named_by_a_number_is_still_a_file(tenet):
    assert tenet("solve", write("7", "a.")).lines == ["a", "% satisfiable"]


def test_steps_keep_exact_numbers_relations_includes_and_data(tenet):
    write("rate.csv", "value\n1.5\n")
    write("inner.lp", "sum(X*R,t) :- sum(X,t-1), rate(R). big(t*1000000000*5). { extra(t) }. :~ not extra(t). [0.5,t]")
    text = """#include <incmode>. #relation rate(value: number). #relation big(size: int). sum(2,0).
        #program step(t). #include "inner.lp". once.
        #program check(t). :- query(t), sum(X,t), X < 4. odd(1/(t-1)). #program other. #show sum/2. #show big/1."""
    run = tenet("solve", write("a.lp", text), "rate.csv")
    assert run.lines == [
        "big(5000000000)",
        "big(10000000000)",
        "sum(2,0)",
        "sum(3,1)",
        "sum(4.5,2)",
        "% optimum; cost 0",
    ]
    assert "the part `other` is never used" in run.err and "1/(t-1)" in run.err
    assert tenet("check", "a.lp", "rate.csv").status == 0


@pytest.mark.parametrize(
    ("text", "options", "status", "said"),
    [
        ("", ["--db", "x.db"], 2, "only a one-shot"),
        ("", ["-c", "istop=sat"], 2, "`istop` cannot be `sat`"),
        ('p(A) :- &llm.bool["x"](A).', [], 2, "cannot be called"),
        ("#program check(t). p(@math.sqrt(1-t)). :- query(t).", [], 2, "a.lp:1:42: error: &math.sqrt[-1] failed"),
        ("#program step(t). p(X,t).", [], 2, "a.lp:1:41: error: the variable `X` is unsafe"),
        (":- .", ["-c", "imax=3"], 1, "solve call 3, the last"),
        ("#program check(t). :- query(t).", ["--timeout", "1"], 3, "time limit"),
    ],
)
def test_steps_that_go_wrong_say_why(tenet, text, options, status, said):
    run = tenet("solve", write("a.lp", f"#include <incmode>. {text}"), *options)
    assert run.status == status and said in run.err


def script(code, rules="a."):
    return write("a.lp", f"#script (python)\n{code}\n#end.\n{rules}")


@pytest.mark.parametrize(
    ("code", "rules", "said"),
    [
        ("def f(:", "", "a.lp:2:1: error: the script failed: SyntaxError"),
        ("def f():\n    return 1 / 0", "p(@f()).", "a.lp:3:5: error: the script failed: ZeroDivisionError"),
        ("def f(): return 3", "p(@f()).", "a.lp:4:3: error: `@f` gave 3, which is no clingo.Symbol"),
        ("", "p(@g()).", "a.lp:4:3: error: no script defines the function `g`"),
        ("def main(prg): prg.add('base', [], 'p(')", "a.", "a.lp:2:1: error: the script failed: RuntimeError"),
        ("def main(prg): exit(4)", "", "SystemExit: 4"),
        ("#end. #script (lua)", "", "a script in lua cannot run"),
    ],
)
def test_a_script_that_fails_is_located(tenet, code, rules, said):
    run = tenet("solve", script(code, rules), "--allow-scripts")
    assert (run.status, run.out) == (2, "") and said in run.err


def test_what_a_script_prints_does_not_mix_with_json(tenet):
    write("beside.py", "word = 'hello'")
    file = script("import os, beside\nos.write(1, b'raw')\nif __name__ == '__main__': print(beside.word)")
    assert tenet("solve", file, "--allow-scripts").lines == ["hello", "a", "% satisfiable"]
    run = tenet("solve", file, "--allow-scripts", "--json")
    assert (run.json["models"], run.err) == ([["a"]], "hello\n")


def test_arithmetic_on_a_scripts_values_is_exact(tenet):
    file = script("import clingo\ndef f(): return clingo.Number(50000)", "p(@f() * 50000 + 0.5).")
    assert tenet("solve", file, "--allow-scripts").lines[0] == "p(2500000000.5)"


@pytest.mark.parametrize(
    ("code", "limit", "said"),
    [
        ("while True: pass", ["--timeout", "1"], "time limit"),
        ("import time\nheld = b'x' * 2**28\ntime.sleep(30)", ["--memory", "150"], "memory limit"),
    ],
)
def test_a_script_is_held_to_the_limits(tenet, code, limit, said):
    run = tenet("solve", script(code), "--allow-scripts", *limit)
    assert run.status == 3 and said in run.err


MARKING = "#script (python)\nopen('ran', 'w')\n#end.\na."


@pytest.mark.parametrize(
    "line",
    [
        "solve a.lp",
        "solve outer.lp",
        "solve a.lp --db x.db",
        "solve a.lp --db x.db --allow-scripts",
        "solve a.lp --watch --allow-scripts",
        "solve --pack ./pack",
        "solve --pack ./pack --allow-scripts",
        "tell a.lp --db x.db",
        "query a a.lp",
        "check a.lp",
        "compile a.lp",
    ],
)
def test_no_script_runs_but_in_a_one_shot_solve_with_the_flag(tenet, line):
    write("a.lp", MARKING)
    write("outer.lp", '#include "a.lp".')
    write("pack/rules.lp", MARKING)
    write("pack/pack.toml", 'name = "pack"\nversion = "1.0"\ndescription = "A pack."\nrules = ["rules.lp"]\n')
    run = tenet(*line.split())
    assert run.status == 2 and ("`#script` is refused" in run.err or "cannot be combined" in run.err)
    assert not Path("ran").exists()
    if line == "solve outer.lp":
        assert tenet(*line.split(), "--allow-scripts").status == 0 and Path("ran").exists()


@pytest.mark.parametrize("setting", ["allow_scripts = true", "[solve]\nallow-scripts = true"])
def test_no_setting_allows_scripts(tenet, monkeypatch, setting):
    write("tenet.toml", setting)
    monkeypatch.setenv("TENET_ALLOW_SCRIPTS", "1")
    monkeypatch.setenv("TENET_SOLVE_ALLOW_SCRIPTS", "1")
    assert tenet("solve", write("a.lp", MARKING)).status == 2 and not Path("ran").exists()


def test_a_bundle_with_a_script_is_not_made(tenet):
    write("pack/rules.lp", MARKING)
    write("pack/pack.toml", 'name = "pack"\nversion = "1.0"\n')
    run = tenet("bundle", "export", "shop", "--pack", "./pack")
    assert run.status == 2 and "`#script` is refused" in run.err and not Path("ran").exists()


def test_a_script_that_is_stored_in_a_ledger_does_not_run(tenet):
    rules = json.dumps({"pieces": [[0, 0, MARKING]], "includes": [], "root": True, "base": True})
    with Ledger("x.db", create=True) as ledger, ledger.writing():
        edits = {"rules": {"a.lp": rules}}
        ledger.commit("main", 0, edits, [], [], state=edits, author="", message="")
    for line in (
        "tell b --db x.db",
        "verify --db x.db",
        "solve b.lp --db x.db",
        "solve b.lp --db x.db --allow-scripts",
    ):
        write("b.lp", "b.")
        assert tenet(*line.split()).status == 2 and not Path("ran").exists()


def test_an_unread_theory_atom_is_warned_of_once(tenet):
    text = "#theory t { e {}; &diff/0 : e, {<=}, e, any }.\n&diff { a } <= 3. &diff { b } <= 4."
    for command in ("solve", "check"):
        assert (
            tenet(command, write("a.lp", text)).err.count("warning: no propagator reads the theory atom `&diff`") == 1
        )


@pytest.mark.parametrize(("function", "value"), [("#max", "#inf"), ("#min", "#sup")])
def test_an_empty_extreme_in_a_number_column_is_explained(tenet, function, value):
    text = f"#relation top(value: number). #defined p/1. top(M) :- M = {function} {{ X : p(X) }}."
    run = tenet("solve", write("a.lp", text))
    assert run.status == 2 and f"a `{function}` over no elements is {value}" in run.err
    assert tenet("solve", write("a.lp", f"{text[:-1]}, M != {value}.")).status == 0
