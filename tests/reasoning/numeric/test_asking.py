import dataclasses
import json
from fractions import Fraction

import numpy as np
import pytest

from engine import InputError, ScriptedModel
from engine.reasoning.numeric.answering.asking import Asker
from engine.reasoning.numeric.answering.library import TemplateLibrary
from engine.reasoning.numeric.documents import Document, Table
from engine.reasoning.numeric.ranking.bindings import Proposal
from engine.reasoning.numeric.ranking.operands import Case
from engine.reasoning.numeric.templates import Template
from engine.resources import resource
from engine.testing import run_tests

ROWS = (
    ("(in millions)", "2024", "2023", "2022"),
    ("Kettle sales", "$ 460", "$ 400", "$ 370"),
    ("Toaster sales", "230", "245", "210"),
    ("Repairs", "110", "95", "0"),
    ("Total revenue", "$ 800", "$ 740", "$ 580"),
    ("Currency effect", "(12)", "7", "(3)"),
    ("Gross margin", "31.5%", "29.0%", "28.2%"),
)
TEXT = ("Rent expense was $18 million and $15 million in 2024 and 2023, respectively.",)
REPORT = Document(TEXT, (Table(ROWS),))
GROWTH = "What was the percentage change in annual kettle sales from 2023 to 2024?"
"""No label has "annual", so it goes to the rankers."""


@pytest.fixture(scope="module")
def asker():
    with Asker() as shared:
        yield shared


def never_sure():
    stock = TemplateLibrary.load()
    return dataclasses.replace(stock, rankers=dataclasses.replace(stock.rankers, threshold=None))


@pytest.mark.parametrize("pack", ["stock", "forge"])
def test_the_packs_own_tests_pass(pack):
    report = run_tests(resource("rules") / pack)
    assert report.results and report.passed


def test_every_operand_points_to_its_cell(asker):
    answer = asker.ask(GROWTH, REPORT)
    assert (answer.value, answer.decided) == (Fraction(3, 20), True)
    assert [operand.given.cell for operand in answer.derivation.operands] == [(0, 1, 1), (0, 1, 2)]
    assert [str(step) for step in answer.derivation.steps] == ["460 - 400 = 60", "60 / 400 = 0.15"]


def test_an_operand_from_prose_points_to_its_sentence(asker):
    answer = asker.ask("What was the percentage change in rent expense from 2023 to 2024?", REPORT)
    assert answer.value == Fraction(1, 5)
    assert [operand.source[:10] for operand in answer.derivation.operands] == ["sentence 1"] * 2


def test_an_answer_follows_the_document_and_not_what_was_asked_before(asker):
    first = asker.ask(GROWTH, REPORT)
    assert asker.ask(GROWTH, REPORT) == first
    corrected = Document(TEXT, (Table((ROWS[0], ("Kettle sales", "$ 500", "$ 400", "$ 370"), *ROWS[2:])),))
    assert asker.ask(GROWTH, corrected).value == Fraction(1, 4)
    assert asker.ask(GROWTH, REPORT) == first


def test_a_question_on_something_else_is_undecided(asker):
    answer = asker.ask("What was the percentage change in pension liabilities from 2023 to 2024?", REPORT)
    assert not answer.decided
    assert str(answer).startswith("UNDECIDED: the labels and sentences that the best derivation uses do not say")


@pytest.mark.parametrize(
    ("asked", "why"),
    [
        ("total costs from 2023 to 2024", '"costs"'),
        ("kettle prices from 2023 to 2024", '"prices"'),
        ("kettle sales in Germany from 2023 to 2024", '"germany"'),
        ("kettle repairs from 2023 to 2024", "do not say"),
        ("annual kettle sales from 2024 to 2023", "from the question's first year"),
    ],
)
def test_a_near_miss_is_undecided(asker, asked, why):
    answer = asker.ask(f"What was the percentage change in {asked}?", REPORT)
    assert (answer.decided, why in answer.reason) == (False, True)


def test_another_years_numbers_do_not_stand_in_for_a_year_that_is_missing(asker):
    answer = asker.ask("What was the percentage change in kettle sales from 2024 to 2025?", REPORT)
    assert not answer.decided and answer.reason.startswith("the document does not mention 2025,")


def test_a_heading_may_write_its_date_with_points(asker):
    answer = asker.ask(GROWTH, Document((), (Table((("", "31.12.2024", "31.12.2023", "31.12.2022"), *ROWS[1:])),)))
    assert answer.decided and [operand.given.period for operand in answer.derivation.operands] == [2024, 2023]


def test_a_quotient_is_also_printed_as_the_percentage_that_was_asked_for(asker):
    assert str(asker.ask(GROWTH, REPORT)).startswith("0.15 (15%, confidence")
    assert "%" not in str(asker.ask("What is the ratio of repairs to toaster sales in 2024?", REPORT))


def test_a_document_without_numbers_says_so(asker):
    answer = asker.ask("What was the change in revenue?", Document(("It went well.",), ()))
    assert (answer.value, answer.decided, answer.confidence) == (None, False, 0)
    assert "holds a number" in answer.reason


@pytest.mark.parametrize("question", [" ", "why " * 1000], ids=["empty", "long"])
def test_an_empty_or_endless_question_is_refused(asker, question):
    with pytest.raises(InputError, match="between 1 and"):
        asker.ask(question, REPORT)


@pytest.mark.parametrize("document", [REPORT, Document(("It fell from 7% to -2%.",), ())], ids=["report", "short"])
@pytest.mark.parametrize(
    "question",
    [
        "What was the average gross margin from 2022 to 2024?",
        "What is the total currency effect in 2022, 2023 and 2024?",
        "Were repairs greater than toaster sales in 2022?",
        "What is the highest total revenue?",
    ],
)
def test_training_computes_the_results_that_the_rules_derive(asker, question, document):
    answer = asker.ask(question, document)
    for derivation in (answer.derivation, *answer.alternatives):
        result = Template.read(derivation.shape).run([Fraction(operand.value) for operand in derivation.operands])
        assert derivation.value == (("no", "yes")[result] if isinstance(result, bool) else result)


def test_a_model_is_not_asked_when_the_ranker_is_confident():
    model = ScriptedModel(lambda prompt: "y")
    with Asker(model=model) as asker:
        assert asker.ask(GROWTH, REPORT).decided
    assert model.prompts == []


def answering(formula, prose="I cannot say."):
    plan = {"working": "So.", "steps": [{"name": "result", "formula": formula}], "answer_formula": "result"}
    return ScriptedModel(lambda prompt: json.dumps(plan) if "Lines:" in prompt else prose)


@pytest.mark.parametrize(
    ("model", "decided", "calls"),
    [
        (answering("(460 - 400) / 400 * 100"), True, 1),
        (answering("460 / 400", "Answer: 15%"), True, 2),
        (answering("(400 - 460) / 400"), False, 2),
        (answering("0.15"), False, 2),
    ],
)
def test_the_model_and_the_ranker_decide_together_and_it_is_asked_no_more_than_it_takes(model, decided, calls):
    with Asker(never_sure(), model) as asker:
        answer = asker.ask(GROWTH, REPORT)
    assert (answer.value, len(model.prompts)) == (Fraction(3, 20), calls) and decided == answer.decided
    assert "- Kettle sales | 2024: $ 460" in model.prompts[0]


def test_a_model_sees_the_relevant_rows_and_not_the_page():
    rows = (("", "2024", "2023"), *((f"Item {name}", str(n), str(n + 7)) for n, name in enumerate("abcdefghijkl", 10)))
    page = Document((), (Table((*rows, ("Kettle sales", "460", "400"))),))
    with Asker(never_sure(), model := answering("460 - 400")) as asker:
        asker.ask(GROWTH, page)
    assert all("Kettle sales |" in prompt and prompt.count("- Item") <= 4 for prompt in model.prompts)


def test_a_formula_that_the_library_lacks_can_be_the_best_guess_with_its_sources():
    page = Document.from_text(
        "A kettle weighs 3.5 kg. A crate holds 24 kettles, and weighs 6 kg empty. A van has 11 crates."
    )
    with Asker(model=answering("(3.5 * 24 + 6) * 11", "Answer: 990 kg")) as asker:
        answer = asker.ask("What do the crates in a van weigh?", page)
    assert (answer.value, answer.decided, answer.derivation.shape) == (990, False, "(a * b + c) * d")
    assert [operand.given.sentence for operand in answer.derivation.operands] == [0, 1, 1, 2]


def test_the_gates_hold_for_an_answer_that_the_model_agrees_with():
    with Asker(model=answering("(460 - 400) / 400", "Answer: 15%")) as asker:
        answer = asker.ask("What was the percentage change in kettle sales in Germany from 2023 to 2024?", REPORT)
    assert not answer.decided and "germany" in answer.reason


def test_the_best_guess_outlasts_a_model_that_gives_no_answer():
    with Asker(never_sure(), ScriptedModel({})) as asker:
        answers = [asker.ask(GROWTH, REPORT) for _ in range(2)]
    assert [(answer.decided, answer.value) for answer in answers] == [(False, Fraction(3, 20))] * 2
    assert "the model gave no answer" in answers[0].reason


def test_a_date_in_doubt_does_not_hide_that_the_model_gave_no_answer():
    rows = (("Date", "Sales"), ("01/02/2024", "41"), ("01/03/2024", "45"))
    with Asker(never_sure(), ScriptedModel({})) as asker:
        reason = asker.ask("What were sales in March 2024?", Document((), (Table(rows),))).reason
    assert "the model gave no answer" in reason and "its day or its month first" in reason


def test_bindings_stay_within_reach_and_none_repeats_another():
    case = Case("What now?", Document((), (Table((("", "a", "b"), ("Margin", "30%", "-10"), ("Other", "5", ""))),)))
    shapes = [Template.read(text) for text in ("a / b", "a + b", "average(row)")]
    proposal = Proposal(case, shapes, np.array([0.4, 0.3, 0.3]), np.array([3.0, 2.0, 1.0]))
    found = {}
    for shape, ranks, reading in proposal.bindings():
        found.setdefault(str(shapes[shape]), {}).setdefault(ranks, []).append(reading)
    assert sorted(found["a / b"]) == [(1, 2), (1, 3), (2, 1), (2, 3), (3, 1), (3, 2)]
    assert found["a + b"] == {
        (1, 2): ["written", "percent", "unsigned"],
        (1, 3): ["written", "percent"],
        (2, 3): ["written", "unsigned"],
    }
    assert found["average(row)"] == {(1,): ["written", "percent"]}
