"""Evidence, grades, reputation and receipts, on contributions that are written as facts."""

import pytest
from council_scripts import BENCH, decide

from engine import InputError
from engine.reasoning.council import Matter
from engine.reasoning.council.council import SHIPPED_CONSTITUTION
from engine.reasoning.council.reputation import beta_interval


def standing(council, seat):
    return next(each for each in council.audit().reputation if each.seat == seat)


def test_a_verdict_follows_a_derived_belief_and_takes_what_rested_on_it_along(council):
    council.graph.load_text("ample(Part) :- stock(Part, N), N > 10.  stock(bolts, 40).")
    first = decide(council, "Enough bolts?", evidence="belief(ample(bolts))", facts=())
    assert [each.reference for each in first.exhibits] == ["belief(ample(bolts))", "belief(stock(bolts,40))"]
    second = decide(council, "Enough bolts for May?", evidence="precedent(d1,yes)")
    assert second.verdict == "yes" and second.exhibits[-1].reference == "precedent(d1,yes)"
    council.graph.retract("stock(bolts, 40)")
    assert {(each.status, each.validity) for each in council.recall("bolts")} == {("withdrawn", "outdated")}
    assert [each.because for each in council.mind().changed[:2]] == ["retracted stock(bolts,40)"] * 2
    assert not council.prove("d1").evidence[0].exists
    council.graph.tell("stock(bolts, 11)")
    assert council.prove("d2").standing == "believed"
    graded = council.grade("d1/analyst", "incorrect", "We ran out.")
    assert graded.withdrawn == ["d1", "d2"]
    assert council.grade("d1/analyst", "correct", "A miscount.").restored == ["d1", "d2"]
    assert standing(council, "analyst").graded == 1
    with pytest.raises(InputError, match="does not believe"):
        council.convene(Matter("Nuts?", evidence=["ample(nuts)"], options=["yes", "no"]))


def test_of_many_beliefs_the_closest_are_offered_and_a_chosen_one_never(council):
    council.graph.load_text('1 { route(rail; air) } 1.  shelf(1..20).  fare("by rail", 2.5).')
    held = decide(council, "Which route has the lower fares?", facts=(), evidence='belief(fare("by rail",2.5))')
    assert held.verdict == "yes" and [each.text for each in held.exhibits] == ['fare("by rail",2.5)']
    with pytest.raises(InputError, match="only in some answer sets"):
        council.convene(Matter("Go?", evidence=["route(_)"], options=["yes", "no"]))


def test_a_disproven_conclusion_comes_only_as_a_warning(council):
    decide(council, "Open a shop in Leeds?")
    decide(council, "Hire a second baker?")
    council.grade("d1", "incorrect", "It closed.")
    council.grade("d2", "correct", "Sales rose.")
    assert council.grade("d1/skeptic", "correct", "It closed.").dissent[0].ended == "vindicated"
    (found,) = council.recall("opening shops")
    assert (found.use, found.validity, found.outcome, found.accuracy) == ("warning", "disproven", "incorrect", 0)
    assert found.calibration == pytest.approx(1 - 0.8**2)
    held = decide(council, "Open a shop in York?", evidence="precedent(d1,yes)")
    assert [each.reference for each in held.exhibits] == ["given(d3,1)"]
    assert held.briefing == {
        "warnings": ['On 2026-01-01, "Open a shop in Leeds?" was answered: yes'],
        "lessons": ['On 2026-01-01, "Hire a second baker?" was answered: yes'],
        "blind_spots": ["The case of skeptic in d1."],
    }
    assert (held.status, [each.article for each in held.breaches]) == ("rejected", ["evidence", "precedent"])
    assert council.audit().disproven_cited == 3


def test_reviews_catch_up_and_wait_on_the_judge(council):
    decide(council, "Repaint?", judge="ops")
    assert council.judgments().waiting_on == {"clock": 3}
    council.tick("2026-01-08")
    council.grade("d1/skeptic", "open", "Too early.")
    assert council.judgments().waiting_on == {"ops": 2, "clock": 1}
    council.tick("2026-04-05")
    assert [(each.state, each.due, each.reviews_due) for each in council.judgments().judgments] == [
        ("due", "2026-01-31", [7, 30, 90]),
        ("due", "2026-01-31", [7, 30, 90]),
        ("due", "2026-01-31", [30, 90]),
    ]
    assert council.audit().longest_overdue_days == 64
    graded = council.consult(lambda forecast: ("correct", "Seen.") if forecast.position == "yes" else None, by="feed")
    assert [each.forecasts[0].grade.by for each in graded] == ["feed", "feed"]
    assert [each.id for each in council.judgments().judgments] == ["d1/skeptic"]
    council.tick("2026-06-30")
    first = council.judgments().judgments[0]
    assert (first.state, first.reviews_due) == ("graded", [180])


def test_reputation_decays_is_lowered_for_a_poor_brier_score_and_turns_a_later_vote(council):
    for _ in range(4):
        d = decide(council, "Rain?").id
        council.grade(f"{d}/skeptic", "correct", "Dry.")
    for d in ("d1", "d2", "d3", "d4"):
        council.grade(f"{d}/analyst", "incorrect", "Dry.")
        council.grade(f"{d}/forecaster", "incorrect", "Dry.")
    brier = (4 * 0.64 + 0.5) / 6
    assert standing(council, "analyst").reputation == pytest.approx(1 / 6 * (1 - brier) / 0.75, abs=1e-4)
    assert standing(council, "skeptic").reputation == pytest.approx(5 / 6, abs=1e-4)
    later = decide(council, "Snow?")
    assert later.verdict == "no" and council.deliberation("d4").leading == "yes"
    assert later.briefing["repeated_errors"][0] == "The analyst has been confident and wrong 4 times."
    council.tick("2026-04-01")
    aged = standing(council, "skeptic")
    assert (aged.graded, aged.effective_sample, aged.skill) == (4, 2, 0.75)
    council.tick("2020-01-01")
    assert standing(council, "skeptic").effective_sample == 4


@pytest.mark.parametrize(("hits", "misses"), [(0, 0), (3.5, 1.2), (400, 90), (0, 60)])
def test_the_interval_is_the_beta_distributions(hits, misses):
    beta = pytest.importorskip("scipy.stats").beta
    assert beta_interval(hits, misses) == pytest.approx(beta.interval(0.95, hits + 1, misses + 1), abs=1e-3)


def test_trust_takes_enough_grades_and_beating_chance(council):
    for number in range(1, 11):
        decide(council, f"Lot {number}?", ("yes", "yes", "yes"))
        assert council.prove("d1/analyst").trust_basis == "unearned"
        council.grade(f"d{number}/analyst", "correct", "Sold.")
        council.grade(f"d{number}/skeptic", "correct", "Sold.")
        council.grade(f"d{number}/forecaster", "correct" if number <= 6 else "incorrect", "Sold.")
    assert [council.prove(claim).trust_basis for claim in ("d1/analyst", "d1/forecaster", "d1")] == [
        "earned",
        "unearned",
        "unearned",
    ]
    council.grade("d7/forecaster", "correct", "Sold after all.")
    assert council.prove("d1").trust_basis == "earned"


def test_a_receipt_is_for_the_very_words(council):
    decide(council, "Is the bridge safe?")
    receipt = council.prove("  is the BRIDGE safe ")
    assert (receipt.standing, [each.seat for each in receipt.asserted_by]) == ("believed", ["analyst", "forecaster"])
    assert [each.falsifier for each in receipt.falsifiers] == ["It goes otherwise."] * 2
    assert [each.seat for each in receipt.dissent] == ["skeptic"] and receipt.record[0].graded == 0
    assert council.prove("The case of skeptic in d1").standing == "minority"
    assert council.prove("council_verdict(d1, yes)").standing == "believed"
    for claim in ("council_verdict(d1,no)", "d1/atlas", "d2", "not", '") :- x', "Is the bridge not safe?"):
        unknown = council.prove(claim)
        assert (unknown.standing, unknown.trust_basis) == ("no_record", "unearned")
    assert unknown.see_also == ["d1"]


def test_a_verdict_that_is_rejected_for_want_of_any_exhibit_says_what_to_supply(council):
    held = decide(council, "Guess?", facts=[])
    assert (held.status, "no exhibit to cite: ask again with statements (--fact" in held.reason) == ("rejected", True)


def test_an_edited_constitution_is_the_one_enforced(council, tmp_path):
    assert decide(council, "Guess?", evidence="given(d9,9)").status == "rejected"
    lines = SHIPPED_CONSTITUTION.read_text().splitlines()
    text = "\n".join(line for line in lines if not line.startswith("council_breach(D, evidence"))
    (tmp_path / "mine.lp").write_text(text)
    council.found(tmp_path / "mine.lp")
    assert decide(council, "Again?").status == council.deliberation("d1").status == "believed"
    (tmp_path / "mine.lp").write_text("council_breach(D, unanimity, Seat) :- council_dissents(D, Seat, _).")
    council.found(tmp_path / "mine.lp")
    assert decide(council, "Once more?").reason == "it breaches the constitution: unanimity"


@pytest.mark.parametrize(
    "fields",
    [{"question": " "}, {"question": "a\0"}, {"facts": ["x" * 4001]}, {"options": ["a", "a"]}, {"quorum": 4}],
)
def test_a_bad_matter_is_refused(fields):
    with pytest.raises(InputError):
        Matter(**{"question": "Why?", "seats": BENCH, **fields})
