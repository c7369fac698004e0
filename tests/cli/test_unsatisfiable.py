"""`solve` gives its verdict first, and looks for the cause afterwards."""

import json
from pathlib import Path

import pytest

from engine.explain import refusals


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_the_verdict_is_printed_once_before_the_search_for_blame(tenet, capsys, monkeypatch, options):
    Path("p.lp").write_text("{ a }. :- a. :- not a.")
    find, seen = refusals.find_conflict, []

    def watched(world):
        seen.append((capsys.readouterr().out, world.workspace.limits.blame_seconds))
        return find(world)

    monkeypatch.setattr(refusals, "find_conflict", watched)
    status, out, err = tenet("solve", "p.lp", "--blame-timeout", "30", *options)
    ((before, seconds),) = seen
    assert json.loads(before)["status"] == "unsatisfiable" if options else before == "% unsatisfiable\n"
    assert (status, out, seconds) == (1, "", 30) and "no answer set meets this constraint" in err


def test_the_search_can_be_skipped_but_its_time_cannot_be_negative(tenet):
    Path("p.lp").write_text("{ a }. :- a. :- not a.")
    status, out, err = tenet("solve", "p.lp", "--blame-timeout", "0")
    assert (status, out) == (1, "% unsatisfiable\n") and "this constraint" not in err
    assert tenet("solve", "p.lp", "--blame-timeout", "-1")[0] == 2
