"""`python -m engine solve`, as a real process."""

import json
import os
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from tests.cli.support import ASKING, COMMAND, ENDLESS, ENVIRONMENT, FOREST, PIGEONS, process, start, write

NO_CALLS = {"live": 0, "recorded": 0}
BOTH_PATHS = pytest.mark.parametrize("path", [(), ("--db", "beliefs.db")], ids=["direct", "graph"])


def solve(text, *args):
    return process("solve", write("rules.lp", text), "--json", *args)


@BOTH_PATHS
def test_json_is_one_object_with_the_shown_atoms(path):
    run = solve('b("x y"). a(1). -c. hidden. #show a/1. #show b/1. #show -c/0.', "--models", "0", *path)
    models = [["-c", "a(1)", 'b("x y")']]
    assert (run.status, run.err) == (0, "")
    assert run.json == {"status": "satisfiable", "models": models, "costs": [], "exhausted": True, "calls": NO_CALLS}


@BOTH_PATHS
def test_all_models_with_a_constant(path):
    run = solve("#const n = 1. { a(1..n) }.", "--models", "0", "-c", "n=2", *path)
    assert sorted(run.json["models"]) == [[], ["a(1)"], ["a(1)", "a(2)"], ["a(2)"]]


def test_one_model_of_several_is_not_exhausted():
    result = solve("{ a; b }.").json
    assert (len(result["models"]), result["exhausted"]) == (1, False)


def test_costs_are_exact():
    run = solve("a. { b }. :~ a. [1r3@3] :~ a. [0.1@2] :~ a. [90000000000000000001@1] :~ b. [1@0]")
    result = json.loads(run.out, parse_float=Decimal)
    assert (result["status"], result["costs"]) == ("optimum", ["1r3", Decimal("0.1"), 90000000000000000001, 0])


@BOTH_PATHS
def test_a_time_out_prints_the_best_so_far(path):
    run = solve(PIGEONS, "--timeout", "3", *path)
    assert (run.status, run.json["status"], run.json["exhausted"]) == (3, "satisfiable", False)
    assert len(run.json["models"][0]) == 14 - run.json["costs"][0]
    assert "time limit of 3 s" in run.err


def test_a_time_out_ends_a_call_that_hangs(server):
    server.hangs = True
    run = solve(ASKING, "--llm", server.spec, "--timeout", "2")
    assert (run.status, run.json["status"]) == (3, "unknown")
    assert "time limit of 2 s" in run.err


def test_a_ledger_replays_its_calls(server):
    missing = solve(ASKING, "--db", "beliefs.db", "--replay")
    assert (missing.status, missing.json["status"]) == (3, "unknown")
    assert missing.err.startswith("rules.lp:2:")
    live = solve(ASKING, "--db", "beliefs.db", "--llm", server.spec).json
    replayed = solve(ASKING, "--db", "beliefs.db", "--replay").json
    assert live["models"] == replayed["models"] == [["a(true)"]]
    assert (live["calls"], replayed["calls"]) == ({"live": 1, "recorded": 0}, {"live": 0, "recorded": 1})
    assert server.calls == 1


def test_large_integers_and_decimals_are_exact():
    run = solve(
        "revenue(3000000000). cost(50000*50000). loss :- revenue(R), R < 0. price(2.50). big :- price(X), X > 100."
    )
    assert run.json["models"] == [["cost(2500000000)", "price(2.5)", "revenue(3000000000)"]]


def test_an_include_is_found_beside_its_file():
    write("lib.lp", "wrong.")
    write("d/lib.lp", "right.")
    assert process("solve", write("d/main.lp", '#include "lib.lp".')).lines == ["right", "% satisfiable"]


def test_a_byte_order_mark_is_accepted():
    assert solve("\ufeffa.").json["models"] == [["a"]]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("city(zürich).", "1:"),
        ("a.\nsay(\u201chi\u201d).", "2:5:"),
        ("flies(X) :- not penguin(X).", "1:7:"),
        ("owner(Alice).", "1:7:"),
        ("a(X) :- &nowhere[1](X).", "1:9:"),
        ("a(@f(1)).", "1:3:"),
    ],
)
def test_bad_input_is_located_and_has_a_hint(text, place):
    run = solve(text)
    first, line, carets, hint = run.err.splitlines()
    assert (run.status, run.out) == (2, "")
    assert first.startswith(f"rules.lp:{place}")
    assert (line.strip(), set(carets.strip()), hint[:7]) == (text.splitlines()[-1], {"^"}, "  hint:")


def test_endless_grounding_stops_and_is_named():
    run = solve(ENDLESS, "--timeout", "2")
    assert (run.status, run.json["status"], run.json["models"]) == (3, "unknown", [])
    assert run.err.startswith("rules.lp:2:1: error:")
    assert "day/1" in run.err


def test_the_memory_limit_names_its_flag():
    run = solve(ENDLESS, "--memory", "60")
    assert (run.status, run.json["status"]) == (3, "unknown")
    assert "--memory" in run.err


def test_a_division_that_kills_clingo_is_exact():
    assert "q(2147483648)" in solve("n(-2147483647-1). d(-1). q(N/D) :- n(N), d(D).").json["models"][0]


def test_an_unsatisfiable_program_names_the_constraint_and_the_facts():
    run = solve("age(bo,15). drives(bo).\n:- drives(P), age(P,A), A < 18.")
    assert run.status == 1
    assert run.json == {"status": "unsatisfiable", "models": [], "costs": [], "exhausted": True, "calls": NO_CALLS}
    assert run.err.startswith("rules.lp:2:1: error:")
    assert "age(bo,15)" in run.err


def test_strings_come_out_as_utf8_in_any_locale():
    write("rules.lp", 's("ü\t\\"日本\\"").')
    run = process("solve", "rules.lp", LC_ALL="C", PYTHONIOENCODING="ascii", PYTHONUTF8="0")
    assert run.lines[0] == 's("ü\t\\"日本\\"")'


def test_a_nul_is_refused():
    run = solve('s("a\0b").')
    assert (run.status, "U+0000" in run.err) == (2, True)


def test_an_undefined_fact_is_a_located_warning():
    run = solve("a.\nrate(5/0).")
    assert (run.status, run.json["models"]) == (0, [["a"]])
    assert run.err.startswith("rules.lp:2:")
    assert ": warning: " in run.err


def test_a_truncated_ledger_is_refused_and_left_alone():
    solve(FOREST, "--db", "beliefs.db")
    damaged = Path("beliefs.db").read_bytes()[:5000]
    Path("beliefs.db").write_bytes(damaged)
    run = solve(FOREST, "--db", "beliefs.db")
    assert (run.status, run.out, "beliefs.db" in run.err) == (2, "", True)
    assert Path("beliefs.db").read_bytes() == damaged


@pytest.mark.skipif(os.name == "nt", reason="needs /dev/stdin")
def test_rules_from_a_pipe_are_read_once():
    assert "valid(9)" in process("solve", "/dev/stdin", stdin=FOREST).lines


@pytest.mark.parametrize("args", [("solve",), ("solve", "--json"), ("query",), ("compile",)])
def test_a_closed_pipe_is_quiet(args):
    with start(*args, write("rules.lp", "a(1).")) as child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 141)


def imported_by(*args):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *args]
    report = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


def test_help_imports_no_extra():
    imported = imported_by("--help")
    assert "typer" in imported
    extras = "llama_cpp huggingface_hub openai fastapi uvicorn pydantic mcp dask distributed onnxruntime lightgbm scipy"
    assert not imported & {*extras.split(), "pyDatalog"}


@pytest.mark.parametrize("flags", [(), ("--json", "--models", "0", "--timeout", "60")])
def test_the_direct_path_imports_nothing_heavy(flags):
    imported = imported_by("solve", write("rules.lp", "a."), *flags)
    assert "engine.beliefs.direct" in imported
    assert not imported & {"rich", "typer", "pydantic", "sqlite3", "clingo", "engine.graph"}
