from fractions import Fraction

import pytest

from engine import Graph, InputError, ScriptedModel
from engine.reasoning.numeric.documents import Document, Table
from engine.reasoning.numeric.gates import GATES, Gates
from engine.reasoning.numeric.gates.feedback import solve_with_model
from engine.reasoning.numeric.gates.voting import GatedVote
from engine.reasoning.numeric.quantities import extract
from engine.resources import resource
from engine.testing import run_tests

MELONS = "A shop has 6 crates of 14 melons, and sells 9. How many are left?"
RIGHT = "6 * 14 = 84\n84 - 9 = 75\nAnswer: 75"
SLIP = "6 * 14 = 74\n74 - 9 = 65\nAnswer: 65"
SHORT = "6 * 14 = 84\nAnswer: 84"
INVENTED = "6 * 14 = 84\n84 - 47 = 37\nAnswer: 37"
REPORT = extract(Document((), (Table((("", "2024", "2023"), ("Sales", "1,200", "960"), ("Tax", "(23)", "17"))),)))


@pytest.fixture(scope="module")
def gates():
    with Gates() as gates:
        yield gates


@pytest.fixture(scope="module")
def vote():
    with GatedVote() as vote:
        yield vote


@pytest.mark.parametrize("pack", ["gates", "gated-vote", "revising"])
def test_the_pack_passes_its_rule_tests(pack):
    report = run_tests(resource(f"rules/{pack}"))
    assert report.results and report.passed


def test_each_operand_has_its_source(gates):
    verdict = gates.judge(MELONS, RIGHT)
    assert (verdict.passed, verdict.answer, verdict.refusals) == (True, 75, {})
    assert [(source.origin, source.step) for source in verdict.steps[1].sources] == [("step", 0), ("given", None)]
    assert [given.value for given in verdict.steps[1].sources[1].givens] == [9]


REFUSED = {
    "no_answer": "I cannot tell.",
    "no_source": INVENTED,
    "wrong_arithmetic": SLIP,
    "cycle": "add(#1, 6), add(#0, 9)",
    "undefined": "subtract(6, 6), divide(9, #0), add(#1, 14)",
    "underived_answer": "6 * 14 = 84\nAnswer: 75",
    "unknown_shape": RIGHT,
    "not_a_count": "14 / 9 = 1.56\nAnswer: 1.56",
}


@pytest.mark.parametrize("gate", GATES)
def test_each_gate_refuses_by_name(gates, gate):
    verdict = gates.judge(MELONS, REFUSED[gate], ["a * b"] if gate == "unknown_shape" else None)
    assert list(verdict.refusals) == [gate] and not verdict.passed
    assert verdict.stands == (gate == "wrong_arithmetic")


def test_a_slip_is_repaired_and_carried_downstream(gates):
    verdict = gates.judge(MELONS, SLIP)
    assert (verdict.stated, verdict.answer) == (65, 75)
    assert [(r.step, r.claimed, r.value, r.carried) for r in verdict.repairs] == [(0, 74, 84, False), (1, 65, 75, True)]
    assert gates.judge(REPORT, "1200 - 960 = 480, and 480 / 960 = 50%. Answer: 50%").answer == 25


@pytest.mark.parametrize(
    "text",
    [
        "14 / 9 = 1.56, so the answer is 2.",
        "6 * 10 minutes = 1 hour. Answer: 1",
        "There are 84 melons, and 84 - 9 = 75.",
        "A wrong aside: 47 + 47 = 90.\n" + RIGHT,
    ],
)
def test_rounding_units_skipped_steps_and_asides_pass(gates, text):
    assert gates.judge(MELONS, text).refusals == {}


@pytest.mark.parametrize(
    ("program", "shape", "answer"),
    [
        ("subtract(1200, 960), divide(#0, 960)", "(a - b) / b", Fraction(1, 4)),
        ("divide(1200, 960), multiply(const_100, #0)", "a / b * 100", 125),
        ("table_average(tax, none)", "average(row)", -3),
        ("greater(1200, 960)", "a > b", "yes"),
    ],
)
def test_a_program_runs_exactly_and_has_one_shape(gates, program, shape, answer):
    verdict = gates.judge(REPORT, program, ["a + b", shape])
    assert (verdict.passed, verdict.answer) == (True, answer)
    assert list(gates.judge(REPORT, program, ["a + b"]).refusals) == ["unknown_shape"]
    assert not gates.judge(REPORT, program, []).passed


def test_questions_in_one_batch_do_not_lend_each_other_givens(gates):
    verdicts = gates.judge_all([("6 crates of 14, less 47.", INVENTED), (MELONS, INVENTED)])
    assert [verdict.passed for verdict in verdicts] == [True, False]


def test_the_refusal_is_a_rule():
    rules = resource("rules/gates/gates.lp").read_text(encoding="utf-8").splitlines()
    with Gates() as gates:
        kept = (line for line in rules if not line.startswith("refused(S, no_source"))
        gates.graph.load_text("\n".join(kept), "rules/gates/gates.lp")
        assert gates.judge(MELONS, INVENTED).passed


def test_bad_input_is_named(gates, vote):
    with pytest.raises(InputError, match="quantities"):
        gates.judge([6, 14], RIGHT)
    with pytest.raises(InputError, match="no formula"):
        gates.judge(MELONS, RIGHT, ["a +"])
    with pytest.raises(InputError, match="not one text"):
        vote.decide(MELONS, RIGHT)


def test_a_sound_solution_outweighs_two_that_leave_a_given_out(vote):
    decision = vote.decide(MELONS, [SHORT, RIGHT, SHORT])
    assert (decision.answer, decision.decided) == (75, False)
    assert "unused_given" in decision.ballots[0].doubts and decision.ballots[1].weight == 1


def test_a_repaired_solution_votes_for_its_repaired_answer(vote):
    decision = vote.decide(MELONS, [RIGHT, SLIP, RIGHT, "I cannot tell."])
    assert (decision.answer, decision.decided) == (75, True)
    assert decision.reason.startswith("3 of 4 solutions give 75")


def test_a_tie_does_not_depend_on_the_order(vote):
    texts = ["Answer: 3", "Answer: 8"]
    decisions = vote.decide_all([(MELONS, texts), (MELONS, texts[::-1]), (MELONS, [])])
    assert [(d.answer, d.decided) for d in decisions] == [(3, False), (3, False), (None, False)]


def test_the_margin_grows_with_the_pool(vote):
    other = "6 * 9 = 54\n54 + 14 = 68\nAnswer: 68"
    assert vote.decide(MELONS, [RIGHT] * 4 + [other] * 2).decided
    assert not vote.decide(MELONS, [RIGHT] * 6 + [other] * 4).decided


def test_a_number_beyond_the_limits_spoils_only_its_own_solution(vote):
    tower = "multiply(1.0000001, 1.0000001)" + "".join(f", multiply(#{n}, #{n})" for n in range(14))
    decision = vote.decide(MELONS, [RIGHT, tower, RIGHT])
    assert (decision.answer, decision.decided, decision.verdicts[1].passed) == (75, True, False)


def test_a_refusal_goes_back_with_its_reason_and_the_options(gates, tmp_path):
    model = ScriptedModel(lambda prompt: RIGHT if "refused" in prompt else INVENTED)
    with Graph(tmp_path / "loop.db", model=model) as graph:
        outcome = solve_with_model(graph, MELONS, gates=gates)
    assert (outcome.answer, outcome.decided, len(model.prompts)) == (75, True, 2)
    assert "47 is neither given" in model.prompts[1] and "given: 6; 14; 9." in model.prompts[1]
    with Graph(tmp_path / "loop.db", replay=True) as graph:
        assert solve_with_model(graph, MELONS, gates=gates) == outcome


@pytest.mark.parametrize(("reply", "calls", "answer", "decided"), [(INVENTED, 3, 37, False), (SLIP, 1, 75, True)])
def test_the_loop_is_bounded_and_a_slip_costs_no_call(gates, reply, calls, answer, decided):
    model = ScriptedModel(lambda prompt: reply)
    with Graph(model=model) as graph:
        outcome = solve_with_model(graph, MELONS, rounds=3, gates=gates)
        with pytest.raises(InputError, match="at least 1"):
            solve_with_model(graph, MELONS, rounds=0)
    assert (len(model.prompts), outcome.answer, outcome.decided) == (calls, answer, decided)


def test_a_failed_round_counts_as_refused_and_loses_no_earlier_answer(gates, tmp_path):
    def reply(prompt):
        if "refused" in prompt:
            raise RuntimeError("the server is down")
        return INVENTED

    model = ScriptedModel(reply)
    with Graph(tmp_path / "loop.db", model=model) as graph:
        outcome = solve_with_model(graph, MELONS, gates=gates)
        assert [row["Sample"] for row in graph.query("model_sent(Id, _, _, _, Sample)")] == [0, 0, 1]
    assert (outcome.answer, outcome.decided, len(model.prompts)) == (37, False, 3)
    assert model.prompts[1] == model.prompts[2] and outcome.reason.endswith("the server is down")
    with Graph(tmp_path / "loop.db", replay=True) as graph:
        assert solve_with_model(graph, MELONS, gates=gates) == outcome


def test_a_solution_may_set_its_thousands_apart_with_spaces(gates):
    verdict = gates.judge("A flat costs $250 000. What do 3 cost?", "$250 000 * 3 = $750 000. Answer: 750 000")
    assert (verdict.answer, verdict.passed) == (750000, True)
