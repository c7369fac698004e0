from benchmarks.council.recall import measure
from benchmarks.council.year import simulate


def test_a_short_simulated_year():
    year = simulate(0, 12)
    assert year.graded == 60 and year.weighted_brier < year.equal_brier
    assert year.attempts > 0 and year.cited_as_authority == 0


def test_recall_finds_its_deliberations(tmp_path):
    (cost,) = measure(tmp_path, [60], 5)
    assert (cost.size, cost.found) == (60, 1)
