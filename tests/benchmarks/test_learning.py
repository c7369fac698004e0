"""The two simulations of learning, at a small size."""

import json

from typer.testing import CliRunner

from benchmarks.__main__ import app
from benchmarks.learning.drift import Drift


def test_after_a_told_drift_methods_give_no_stale_answer_where_a_kept_cache_does():
    arms = Drift(orders=50, repeats=0.5, slips=0, audits=0).run(seed=1, told=True)
    assert arms["no reuse"] == {"calls": 50, "correct": 50, "stale": 0}
    assert arms["methods"]["stale"] == arms["exact cache, flushed"]["stale"] == 0 < arms["exact cache"]["stale"]
    assert arms["methods"]["calls"] < arms["exact cache"]["calls"]


def test_the_lattice_confirms_fewer_false_edges_and_a_seed_repeats():
    command = ["lattice", "--extractions", "150", "--kinds", "25", "--audits", "3", "--seeds", "1", "--json"]
    first, second = (json.loads(CliRunner().invoke(app, command).output) for _ in range(2))
    assert first == second
    (arms,) = first["runs"]["Edges admitted"]
    assert arms["lattice: confirmed"]["false"] < arms["verified once"]["false"] < arms["admit everything"]["false"]
    assert arms["lattice: confirmed"]["true"] > 0
