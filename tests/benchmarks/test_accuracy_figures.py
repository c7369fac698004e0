"""Scoring, intervals and tables, against figures worked out by hand."""

from fractions import Fraction
from xml.etree import ElementTree

import pytest

from benchmarks.accuracy.outcomes import Judged, Outcome
from benchmarks.accuracy.report import Results
from benchmarks.accuracy.scoring import as_answer, is_near, is_right, last_answer
from benchmarks.accuracy.statistics import bootstrap, curve, paired


@pytest.mark.parametrize(
    ("text", "finqa", "answer"),
    [
        ("3 + 4 = 7, so she pays $1,250.50.", False, 1250.5),
        ("It falls to -$4", False, -4),
        ("Answer: 18 dollars for 3 days", False, 18),
        ("So it is \\boxed{1{,}200}.", False, 1200),
        ("Answer: 35% over 2 years", True, 0.35),
        ("pages 10-12", False, 12),
        ("Answer: 35%", False, 35),
        ("Answer: 35%", True, 0.35),
        ("Answer: .5", True, 0.5),
        ("Answer: Yes, since 5 > 3.", True, "yes"),
        ("There is no change in 2024: 0", True, 0),
        ("I cannot tell.", False, None),
        pytest.param("9" * 5000, False, None, id="huge"),
    ],
)
def test_the_last_answer_of_a_text(text, finqa, answer):
    assert last_answer(text, finqa=finqa) == answer


def test_execution_accuracy_has_five_decimals():
    assert is_right(as_answer(Fraction(1, 7)), 0.14286) and is_right(18, 18.0) and is_right("no", "no")
    assert not is_right(0.1429, 0.14286) and is_near(0.1429, 0.14286)
    assert not is_near(14.286, 0.14286) and not is_right(None, None) and not is_right("yes", 1)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), Fraction(10**400, 3), "maybe", [1]])
def test_what_json_cannot_hold_is_no_answer(value):
    assert as_answer(value) is None


def test_the_interval_agrees_with_the_normal_approximation():
    # 1.96 * sqrt(0.25 / 400) = 0.049
    assert bootstrap([0, 1] * 200) == pytest.approx((0.5, 0.451, 0.549), abs=0.006)
    assert bootstrap([]) is None


def test_pairing_shows_a_gain_that_separate_intervals_hide():
    theirs, ours = [True] * 100 + [False] * 100, [True] * 110 + [False] * 90
    assert bootstrap(ours).low < bootstrap(theirs).high
    assert paired(ours, theirs).mean == 0.05 and paired(ours, theirs).low > 0
    assert paired(ours, ours) == (0, 0, 0)


def test_items_of_equal_confidence_enter_the_curve_together():
    assert curve([((1,), True), ((3,), True), ((1,), False), ((0,), False)]) == [(0.25, 1), (0.75, 2 / 3), (1, 0.5)]


@pytest.fixture
def results():
    judged = [Judged(1, [], False), Judged(1, ["no_source"], False), Judged(9, ["no_source", "cycle"], False)]
    ours = [Outcome(1, True, 2, judged), Outcome(2, True, 1), Outcome(3), Outcome(9, True, 1)]
    theirs = [Outcome(1, True), Outcome(9), Outcome(), Outcome(4)]
    outcomes = {"gated-vote": dict(enumerate(ours)), "majority": dict(enumerate(theirs))}
    return Results(outcomes, {0: 1, 1: 2, 2: 3, 3: 4}, finqa=False)


def test_the_tables(results):
    rows = [
        [cell.split(" (")[0].strip() for cell in line.split("|")[1:-1]] for line in results.as_markdown().split("\n")
    ]
    assert ["gated-vote", "all 4", "75.0%", "75.0%", "66.7%"] in rows
    assert ["gated-vote", "even 2", "100.0%", "50.0%", "100.0%"] in rows
    assert ["gated-vote", "odd 2", "50.0%", "100.0%", "50.0%"] in rows
    assert ["gated-vote", "majority", "all 4", "+25.0", "2", "1"] in rows
    assert ["refused by no_source", "50.0%", "100.0%", "50.0%", "100.0%", "-", "-"] in rows
    assert ["refused by cycle", "0.0%", "100.0%", "0.0%", "100.0%", "-", "-"] in rows


def test_the_plot_has_a_line_for_each_arm(results):
    lines = ElementTree.fromstring(results.as_svg("a < b")).findall("{*}polyline")
    assert [len(line.get("points").split()) for line in lines] == [3, 3]
