"""Every strategy on a real model, with tiny budgets, and then from the record alone."""

import json
import os

import pytest

from engine.cli import app
from tests.real_model import real_model

TASK = "Is the sky blue? Reply in one short sentence."
SMALL = {
    "analogical": [],
    "chain-of-thought": [],
    "cross-check": ["--set=rounds=1"],
    "debate": ["--set=points=1", "--input=viewpoints=yes", "--input=viewpoints=no", "--input=pool=The sky is blue."],
    "decomposition": ["--set=attempts=1"],
    "least-to-most": ["--set=height=1"],
    "mcts": ["--set=iterations=1", "--set=depth=1"],
    "meta-router": ["--set=calls=3", "--set=paths=2"],
    "react": ["--set=steps=2"],
    "refinement": ["--set=rounds=1"],
    "reflexion": ["--set=attempts=1"],
    "self-consistency": ["--set=paths=2"],
    "socratic": ["--set=questions=1"],
    "tree-of-thoughts": ["--set=branching=2", "--set=depth=1"],
}


@pytest.mark.parametrize("strategy", SMALL)
def test_a_live_run_replays_identically_at_no_call(strategy, tmp_path, monkeypatch, capsys):
    weights = real_model()
    weights = os.path.realpath(weights)
    monkeypatch.chdir(tmp_path)

    def reason(*more):
        status = app.run(["reason", TASK, "--strategy", strategy, *SMALL[strategy], "--db=a.db", "--json", *more])
        out, err = capsys.readouterr()
        assert (status, err) == (0, "")
        result = json.loads(out)
        return result, result.pop("calls")

    live, calls = reason("--llm", weights, "--max-tokens=96")
    replayed, replayed_calls = reason("--replay")
    assert replayed == live
    assert replayed_calls == {"live": 0, "recorded": calls["live"]}
    assert calls["live"] > 0, live
