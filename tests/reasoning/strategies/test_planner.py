import json
import random
import threading
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path

import pytest

from engine import Completion, ExternalError, Graph, InputError, Question, ScriptedModel
from engine.reasoning.numeric.documents import Document
from engine.reasoning.numeric.quantities import extract, in_text
from engine.reasoning.strategies.planner import Piece, Planner
from engine.reasoning.strategies.planner.formulas import formula_in_words, read_formula
from engine.resources import resource
from engine.testing import run_tests

Start = Callable[..., tuple[Planner, ScriptedModel]]


@pytest.fixture
def start() -> Iterator[Start]:
    """Opens a planner with the inputs a = 12 and b = 8, whose model replies by the first key in the prompt."""
    graphs = []

    def opened(replies: object = None, path: Path | None = None) -> tuple[Planner, ScriptedModel]:
        def reply(prompt: str) -> object:
            found = next(value for key, value in replies.items() if key in prompt)
            if isinstance(found, Exception):
                raise found
            return found

        model = ScriptedModel(replies if callable(replies) else reply)
        graphs.append(Graph(path, model=model))
        planner = Planner(graphs[-1])
        planner.give("a", 12, "sales now")
        planner.give("b", 8)
        return planner, model

    yield opened
    for graph in graphs:
        graph.close()


def values(planner: Planner) -> dict[str, object]:
    return {name: state.value for name, state in planner.states().items() if state.status == "done"}


def sum_of_listed_names(prompt: str) -> str:
    return " + ".join(line.split()[1] for line in prompt.splitlines() if line.startswith("- "))


def test_the_packs_own_tests_pass() -> None:
    report = run_tests(resource("rules/planner"))
    assert report.errors == [failure for result in report.results for failure in result.failures] == []
    assert len(report.results) == 6


def test_formulas_are_exact(start: Start) -> None:
    planner, _ = start()
    expected = {
        "a / 36 + .1": Fraction(13, 30),
        "-a ^ 2 + b * 25%": -142,
        "(b - a) ** 3": -64,
        "(a + 4) ^ 0.5": 4,
        "b ^ -1": Fraction(1, 8),
        "a * 3000000000 * b": 288_000_000_000,
        "average(a, b, 1) - min(a, b) + max(a, b) + sum(a)": 23,
        "a / 10 > 1.19": True,
        "a < b": False,
    }
    planner.add(Piece(f"p{n}", formula=text) for n, text in enumerate(expected))
    assert values(planner) == {f"p{n}": value for n, value in enumerate(expected.values())}


@pytest.mark.parametrize(
    ("plan", "reason"),
    [
        ("x(y): One.\ny(x): Two.\nz(y): Three.", "x is in a cycle of needs; y is in a cycle of needs$"),
        ("x = x + 1", "x is in a cycle"),
        ("x(c): One.", "x needs c, which nothing gives"),
        ("a = b + 1", "a is the name of both"),
        ("x(a) growth", "growth, which takes 2 inputs"),
        ("x(a) guess", "guess, which is not in the stock"),
        ("x = a\nx = b", "2 pieces are called x"),
        ("x = a +", "is not a formula"),
        ("x = exec(a)", "no function `exec`"),
        ("x(a: One.", "line 2 is neither"),
        ("Main = a", "cannot be a name"),
        ("x = " + "-" * 500 + "a", "nest at most"),
    ],
    ids=lambda text: text[:24],
)
def test_a_flawed_plan_is_refused_whole_before_any_call(start: Start, plan: str, reason: str) -> None:
    planner, model = start()
    with pytest.raises(InputError) as refusal:
        planner.add("fine(a): Say hello.\n" + plan)
    assert refusal.match(reason)
    assert planner.run() == {} and model.prompts == []


def test_a_piece_sees_only_its_own_instruction_and_inputs(start: Start) -> None:
    planner, model = start({"Count": "3", "Judge": "yes", "Write": "All is well."})
    planner.add("n(a) number: Count.\nok(n, b) bool: Judge.\nnote(ok): Write.")
    planner.run()
    assert model.prompts == ["Count.\n- a (sales now): 12", "Judge.\n- n: 3\n- b: 8", "Write.\n- ok: true"]
    assert values(planner) == {"n": 3, "ok": True, "note": "All is well."}


def test_independent_pieces_are_asked_at_the_same_time() -> None:
    class Meeting(ScriptedModel):
        concurrency = 3
        barrier = threading.Barrier(3, timeout=60)

        def complete(self, question: Question, /) -> Completion:
            self.barrier.wait()
            return Completion("1")

    with Graph(model=Meeting({})) as graph:
        planner = Planner(graph)
        planner.add("x() number: One.\ny() number: Two.\nz() number: Three.\ntotal = x + y + z")
        assert planner.run()["total"].value == 3


def test_a_failed_call_blocks_its_dependants_and_no_others(start: Start) -> None:
    replies = {"Break": RuntimeError("the server is down"), "": "Done."}
    planner, model = start(replies)
    planner.add("bad(a): Break.\ngood(a): Work.\nnext(bad): Go on.\nlast(next, good): End.")
    states = planner.run()
    assert (states["bad"].status, states["good"].status, states["last"].status) == ("failed", "done", "blocked")
    assert states["last"].reason == "bad failed: RuntimeError: the server is down"
    assert {prompt.split(".")[0] for prompt in model.prompts} == {"Break", "Work"}
    del replies["Break"]
    assert planner.run()["bad"].status == "failed"
    assert planner.run(retries=1)["last"].value == "Done."


def test_each_retry_after_a_failed_call_draws_a_new_sample(start: Start) -> None:
    planner, _ = start({"": [None, None, "Done."]})
    planner.add("x(a): Work.")
    assert planner.run(retries=2)["x"].value == "Done."
    assert planner.graph.query("piece_sent(x, _, Sample)") == [{"Sample": 2}]


def test_a_correction_does_not_send_a_failed_request_again(start: Start) -> None:
    planner, model = start({"": RuntimeError("down")})
    planner.give("n", 1)
    planner.add("x(n): Work.")
    planner.run()
    planner.correct("n", 2)
    planner.report("x", "By hand.")
    planner.correct("n", 1)
    assert (planner.states()["x"].status, len(model.prompts)) == ("ready", 1)


def test_a_missing_model_is_an_error_and_fails_no_piece() -> None:
    with Graph() as graph:
        planner = Planner(graph)
        planner.add("x(): Hello.")
        with pytest.raises(ExternalError, match="no model is named"):
            planner.run()
        assert planner.states()["x"].status == "ready"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("a / (a - 12)", "divide(12, 0) has no value"),
        ("(0 - a) ^ 0.5", "power(-12, 0.5) has no value"),
        ("a + b", "the formula uses b, which is none of its inputs"),
        ("a + word", "word is not a number"),
        ("I would add them", "the reply is unreadable: `I would add them` is not a formula: see character 3"),
    ],
)
def test_a_bad_formula_fails_its_piece_and_another_sample_may_mend_it(start: Start, reply: str, reason: str) -> None:
    planner, _ = start({"": [reply, "```\nx = a * 2\n```"]})
    planner.give("word", "twelve")
    planner.add("x(a, word) calculation: Double it.\ny = x + 1")
    states = planner.run()
    assert (states["x"].reason, states["y"].reason) == (reason, f"x failed: {reason}")
    assert planner.run(retries=1)["y"].value == 25


def test_a_corrected_cell_recomputes_only_what_used_it_without_a_call(start: Start) -> None:
    planner, model = start(sum_of_listed_names)
    planner.give_all(extract(Document.from_text("| in thousands | 2025 |\n|-|-|\n| North | 4 |\n| South | 6 |")))
    planner.add("both(t1_r2_c2, t1_r3_c2) calculation: Add.\nhalf = both / 2\nother(a, b) calculation: Add.")
    assert planner.run()["half"].value == 5000
    change = planner.correct("t1_r3_c2", 7000)
    assert {atom.args for atom in change.added if atom.name == "product"} == {
        ("t1_r3_c2", 7000),
        ("both", 11000),
        ("half", 5500),
    }
    assert not any("other" in str(atom) for atom in [*change.added, *change.removed])
    planner.run()
    assert len(model.prompts) == 2


def test_a_piece_that_saw_a_corrected_value_is_asked_again_on_the_next_run(start: Start) -> None:
    planner, model = start({": 12": "Twelve.", ": 13": "Thirteen."})
    planner.add("word(a): Spell.")
    planner.run()
    planner.correct("a", 13)
    assert (planner.states()["word"].status, len(model.prompts)) == ("ready", 1)
    assert planner.run()["word"].value == "Thirteen."
    planner.correct("a", 12)
    assert (planner.run()["word"].value, len(model.prompts)) == ("Twelve.", 2)


def test_a_withdrawal_reopens_what_used_it_and_says_why(start: Start) -> None:
    planner, model = start({"": "Fine."})
    planner.add("rise(a, b) growth\nnote(rise): Comment.\ntwice = b * 2")
    before = planner.run()
    planner.withdraw("a", "under audit")
    after = planner.run()
    assert values(planner) == {"twice": 16}
    assert {state.reason for state in after.values()} == {"", "a was withdrawn: under audit"}
    assert "input_withdrawn" in str(planner.graph.why_fell("product(rise, 0.5)"))
    planner.correct("a", 12)
    assert (planner.states(), len(model.prompts)) == (before, 1)


def test_a_model_writes_a_plan_that_opens_another(start: Start) -> None:
    planner, model = start(
        {
            "Task: Review": "Here it is:\n1. rise(a, b) growth\n2. deeper(rise) plan: Scale it.\n3. out = deeper + 1",
            "Task: Scale": "out = rise * 100",
        }
    )
    planner.add(Piece("task", "Review the year.", ["a", "b"], method="plan"))
    states = planner.run()
    assert " ".join(states) == "task.rise.change task.rise.rate task.rise task.deeper.out task.deeper task.out task"
    assert states["task"].value == 51
    planner.correct("b", 6)
    assert (planner.run()["task"].value, len(model.prompts)) == (101, 2)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [("x(y): One.\ny(x): Two.", "cycle"), ("x(b): Peek.\ny(): Two.", "x needs b"), ("No idea.", "unreadable")],
)
def test_no_piece_of_a_models_flawed_plan_is_asked(start: Start, reply: str, reason: str) -> None:
    planner, model = start({"": [reply, "z = a + 1"]})
    planner.add("task(a) plan: Do it.\nafter = task * 2")
    states = planner.run()
    assert states["task"].status == "failed" and reason in states["after"].reason and len(model.prompts) == 1
    assert planner.run(retries=1)["after"].value == 26


def test_sub_plans_cannot_open_for_ever(start: Start) -> None:
    planner, model = start({"": "again(a) plan: Think more."})
    planner.add("task(a) plan: Think.")
    assert "too deep" in planner.run()["task"].reason and len(model.prompts) <= 4
    planner.define("loop", ["x"], "inner(x) loop")
    with pytest.raises(InputError, match="too deep"):
        planner.add("endless(a) loop")


def test_the_host_defines_a_method_and_replaces_a_piece(start: Start) -> None:
    planner, _ = start()
    planner.define("share", ["part", "whole"], "rate = part / whole")
    planner.add([Piece("x", needs=["a"], parts=[Piece("y", formula="a + 1"), Piece("z", formula="y * 2")])])
    planner.add("after = x + 1")
    assert values(planner)["after"] == 27
    planner.add("x(b, a) share")
    assert values(planner) == {"x.rate": Fraction(2, 3), "x": Fraction(2, 3), "after": Fraction(5, 3)}


def test_a_hosts_report_holds_while_the_inputs_do(start: Start) -> None:
    planner, _ = start()
    planner.add("rate(a) host: Look it up.\nx = rate * b")
    assert planner.run()["rate"].status == "ready"
    planner.report("rate", 1.5)
    assert values(planner)["x"] == 12
    planner.correct("a", 1)
    assert [state.status for state in planner.states().values()] == ["ready", "waiting"]
    planner.fail("rate", "no such rate")
    assert planner.states()["x"].reason == "rate failed: no such rate"
    with pytest.raises(InputError, match="x is no piece for a model or the caller"):
        planner.report("x", 1)
    with pytest.raises(InputError, match="no input called c"):
        planner.correct("c", 1)


def test_an_answer_that_the_host_rejects_is_drawn_anew(start: Start) -> None:
    planner, _ = start({"": ["Rude.", "Polite."]})
    planner.add("letter(a): Write.")
    planner.run()
    planner.fail("letter", "too rude")
    assert values(planner) == {}
    assert planner.run(retries=1)["letter"].value == "Polite."


def test_a_new_planner_takes_up_an_interrupted_run(start: Start, tmp_path: Path) -> None:
    def interrupted(prompt: str) -> str:
        if "Second" in prompt:
            raise KeyboardInterrupt
        return "1"

    planner, _ = start(interrupted, tmp_path / "plan.db")
    planner.add("x(a) number: First.\ny(x) number: Second.")
    with pytest.raises(KeyboardInterrupt):
        planner.run()
    planner.graph.close()
    planner, model = start({"": "2"}, tmp_path / "plan.db")
    assert planner.run()["y"].value == 2 and model.prompts == ["Second.\n- x: 1"]
    assert Planner(planner.graph.fork()).states() == planner.states()


def test_the_largest_prompt_stays_flat_from_5_to_200_steps(start: Start) -> None:
    largest = {}
    for steps in (5, 20, 200):
        planner, model = start(sum_of_listed_names)
        chance, truth, pieces = random.Random(steps), {"s000": 1, "s001": 2}, []
        for name, value in truth.items():
            planner.give(name, value)
        for step in range(2, steps + 2):
            *earlier, last = truth
            needs = [last, chance.choice(earlier)]
            truth[f"s{step:03}"] = sum(truth[need] for need in needs)
            pieces.append(Piece(f"s{step:03}", "Add them.", needs, method="calculation"))
        planner.add(pieces)
        assert {name: state.value for name, state in planner.run().items()} == dict(list(truth.items())[2:])
        assert len(model.prompts) == steps
        largest[steps] = max(map(len, model.prompts))
    assert largest[5] == largest[20] == largest[200]


def solution(answer, **steps):
    listed = [{"name": name.rstrip("_"), "formula": formula} for name, formula in steps.items()]
    return json.dumps({"steps": listed, "answer_formula": answer})


def posed(
    start, reply, problem="A shop has 1,200 pens and sells 20% of them at $4 each, less a fee of $35.", working="So."
):
    planner, model = start({"named formulas": reply, "": working})
    planner.give_all(numbers := in_text(problem))
    planner.add(Piece("take", problem, [each.id for each in numbers], method="formulas"))
    return planner, model, planner.run()


@pytest.mark.parametrize(
    "reply",
    [
        solution("sold * 4 - fee", sold="1,200 * 20 / 100", fee="35"),
        solution("takings - 35", sold="1200 * 0.2", takings="240 * 4"),
        solution("total", unknown="2x + y", total="1200 * 20%", total_="total * 4", total__="total - 35"),
    ],
    ids=["as written", "a copied result", "a false start and a name given again"],
)
def test_each_number_of_a_models_formulas_follows_its_source_with_no_call(start, reply):
    planner, model, states = posed(start, reply)
    assert states["take"].value == 925 and not planner.graph.query("piece_untraced(_, _)")
    planner.correct("s1_n1", 1000)
    planner.correct("s1_n2", Fraction(1, 2))
    assert (planner.run()["take"].value, len(model.prompts)) == (1965, 2)
    planner.withdraw("s1_n4", "waived")
    assert planner.states()["take"].reason == "s1_n4 was withdrawn: waived"


@pytest.mark.parametrize(
    ("problem", "reply", "value", "reason"),
    [
        ("Ann has 6 pens and Bo has 6.", solution("ann + bo", ann="6", bo="6"), 12, "may or may not be"),
        ("For 1 year, $50 earns 10%.", solution("grown", grown="50 * (1 + 0.1)"), 55, "may or may not be"),
        ("She has 8 bags of 9.", solution("half", half="72 / 2 + 8"), 44, "72 in its formula has no source"),
        ("Take 50% off $80.", solution("price", price="80 * 0.5"), 40, "may or may not be"),
        ("Buy 1 pad at $9, and 3 pens at $4.", solution("cost", cost="3 * 4 + 9"), 21, "no formula has the corrected"),
        ("Ann is 7. How many days are 3 weeks?", solution("days", days="3 * 7"), 21, "may or may not be"),
    ],
)
def test_a_number_that_may_not_follow_a_correction_fails_its_piece(start, problem, reply, value, reason):
    planner, _, states = posed(start, reply, problem)
    assert states["take"].value == value
    planner.correct("s1_n1", 13)
    state = planner.states()["take"]
    assert state.value is None and reason in state.reason


def test_formulas_stand_where_the_working_has_slipped_in_its_arithmetic(start):
    working = "1200 * 0.2 = 250\n250 / 2 = 125\nAnswer: 125"
    _, _, states = posed(start, solution("half", sold="1200 * 0.2", half="sold / 2"), working=[working])
    assert states["take"].value == 120


def test_formulas_that_do_not_come_to_the_workings_answer_are_drawn_again(start):
    planner, _, states = posed(start, solution("sold", sold="1200 * 0.2"), working=["Answer: 250", "Answer: 240 pens"])
    assert states["take"].value is None and "its formulas give 240, and its working 250" in states["take"].reason
    assert planner.run(retries=1)["take"].value == 240


def test_a_plan_in_a_record_has_formulas_and_questions(start):
    pieces = [("How many legs?", "legs", "number", ""), ("In all?", "all", "formula", "ceil(a * legs / 5)")]
    plan = {
        "idea": "",
        "pieces": [dict(zip(("task", "name", "method", "uses"), piece, strict=True)) for piece in pieces],
    }
    planner, _ = start({"Break the task": json.dumps(plan), "legs": "8"})
    planner.add("task(a) plan: Count.")
    assert planner.run()["task"].value == 20


@pytest.mark.parametrize(
    "text",
    ["a * (1 + rate) ^ years", "(a ^ b) ^ c", "a ^ b ^ c", "a - (b - c) / (d * e)", "a + b > c", "round(a / 3, 2)"],
)
def test_a_formula_is_shown_as_it_can_be_typed(text):
    assert formula_in_words(read_formula(text)) == text
