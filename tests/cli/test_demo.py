from pathlib import Path

import pytest

from engine import Graph
from engine.reasoning import demo as story
from engine.reasoning.strategies.planner import Planner
from tests.cli.support import process, write


def test_the_demo_passes_its_checks_and_keeps_a_ledger(tenet):
    run = process("demo", "--db", "demo.db")
    assert (run.status, run.err) == (0, "")
    assert [line[0] for line in run.lines if line[1:3] == ". "] == list("1234567")
    assert "table 2, row 3, column 3 (Borrowings / 2024)" in run.out and "was killed" in run.out
    with Graph("demo.db", replay=True) as graph:
        assert graph.holds("product(profit, 67500000)")


@pytest.mark.parametrize(
    ("owner", "name", "sabotage", "claim"),
    [
        (story, "STALLED", "a word that never comes", "was killed"),
        (Planner, "withdraw", lambda *arguments: None, "open again"),
    ],
)
def test_a_failed_check_fails_the_demo(tenet, monkeypatch, owner, name, sabotage, claim):
    monkeypatch.setattr(owner, name, sabotage)
    run = tenet("demo")
    assert run.status == 1 and claim in run.err and "Every check passed" not in run.out


def test_the_demo_overwrites_nothing(tenet):
    assert tenet("demo", "--db", write("mine.db", "mine")).status == 2
    assert Path("mine.db").read_text(encoding="utf-8") == "mine"
