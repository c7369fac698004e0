from pathlib import Path

import pytest

MODULE = """
from __future__ import annotations
from fractions import Fraction
from os.path import join

def _private(x): ...

def scale(x: int) -> Fraction:
    return Fraction(x, 2)
"""


@pytest.fixture(autouse=True)
def files(in_empty_folder):
    Path("mine.py").write_text(MODULE)
    Path("r.lp").write_text("n(1..10). total(T) :- T = #sum { @scale(N), N : n(N) }. #show total/1.")


def test_functions_serve_every_command_that_reads_rules(tenet):
    Path("r.test").write_text('test "total" { expect total(27.5). }')
    assert "--functions" in tenet("check", "r.lp").err
    for command in ("check", "compile", "test"):
        assert tenet(command, "r.lp", "--functions", "mine.py").status == 0


def test_an_edit_to_the_module_renews_its_answers(tenet):
    solve = "solve", "r.lp", "--db", "a.db", "--functions", "mine.py"
    assert "total(27.5)" in tenet(*solve).out
    Path("mine.py").write_text(MODULE.replace("x, 2", "x, 4"))
    assert "total(13.75)" in tenet(*solve).out


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def f(:", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("", "no public"),
        ("def f(): ...", "no return"),
    ],
)
def test_a_bad_module_is_named_and_leaves_no_ledger(tenet, text, words):
    Path("mine.py").write_text(text)
    run = tenet("solve", "r.lp", "--db", "a.db", "--functions", "mine.py")
    assert (run.status, words in run.err, Path("a.db").exists()) == (2, True, False)
