import pytest

from engine.errors import ExternalError
from engine.externals.calls import Request
from engine.externals.model import Completion, ScriptedModel


class Replying:
    """Gives its completions in turn."""

    name = "replying"
    concurrency = 1

    def __init__(self, *completions):
        self.settings = {}
        self.completions = list(completions)
        self.questions = []
        self.loads = 0

    def load(self):
        self.loads += 1

    def complete(self, question):
        self.questions.append(question)
        return self.completions.pop(0)


def saying(reply, name="scripted"):
    return ScriptedModel(lambda _: reply, name=name)


def test_a_role_has_its_own_model_or_the_default(bench):
    models = {"default": saying("1", "small"), "judge": saying("2", "large")}
    assert [bench.rows("llm.int", '"?"', role, models=models) for role in ("judge", "critic")] == [[("2",)], [("1",)]]


def test_each_sample_is_a_call(bench):
    model = ScriptedModel({"Pick": ["Good.", "bad"]})
    rows = [bench.rows("llm.enum", '"Pick"', "(good,bad)", "default", i, models={"default": model}) for i in "0101"]
    assert (rows, model.prompts) == ([[("good",)], [("bad",)]] * 2, ["Pick"] * 2)


def test_the_model_and_its_settings_are_part_of_the_key(bench):
    warm = saying("3", "a")
    warm.settings = {"temperature": 1}
    models = [saying("1", "a"), saying("2", "b"), warm, saying("4", "a")]
    assert [bench.rows("llm.int", '"?"', models={"default": model})[0][0] for model in models] == list("1231")


def test_with_no_model_the_oldest_recorded_answer_serves(bench):
    with pytest.raises(ExternalError, match="--llm SPEC"):
        bench.rows("llm.int", '"?"')
    for model in (saying("1", "a"), saying("2", "b")):
        bench.rows("llm.int", '"?"', models={"default": model})
    assert bench.rows("llm.int", '"?"') == [("1",)]


def test_replay_with_another_model_says_which_one_answered(bench):
    bench.rows("llm.int", '"?"', models={"default": saying("1", "first")})
    other = Replying()
    with pytest.raises(ExternalError, match="first answered it"):
        bench.rows("llm.int", '"?"', models={"default": other}, replay=True)
    assert (other.loads, other.questions) == (0, [])


def test_a_recorded_answer_loads_no_model(bench):
    model = Replying(Completion("1"))
    for _ in range(2):
        bench.rows("llm.int", '"?"', models={"default": model})
    assert model.loads == 1


def test_an_unreadable_reply_is_retried_with_feedback_and_all_attempts_are_counted(bench):
    model = Replying(Completion("3 or 4", 10, 3), Completion("$1,200", 20, 2))
    assert bench.rows("llm.int", '"How much?"', models={"default": model}) == [("1200",)]
    assert ["3 or 4" in question.message for question in model.questions] == [False, True]
    [call] = bench.calls
    assert (call.model, call.reply, call.prompt_tokens, call.reply_tokens) == ("replying", "$1,200", 30, 5)


def test_retries_are_bounded_and_failure_is_not_false(bench):
    model = saying("perhaps")
    with pytest.raises(ExternalError, match=r'&llm.bool\["\?"\] failed: .*3 attempts.*perhaps'):
        bench.rows("llm.bool", '"?"', models={"default": model})
    assert (len(model.prompts), [call.name for call in bench.calls]) == (3, ["#unusable.llm.bool"])
    with pytest.raises(ExternalError, match="3 attempts"):
        bench.rows("llm.bool", '"?"', models={"default": model})
    assert len(model.prompts) == 6


@pytest.mark.parametrize("name", ["llm.text", "llm.int"])
def test_a_reply_that_was_cut_off_is_refused(bench, name):
    with pytest.raises(ExternalError, match="cut off"):
        bench.rows(name, '"?"', models={"default": Replying(Completion("12", cut_off=True))})


@pytest.mark.parametrize(
    ("name", "inputs", "message"),
    [
        ("llm.enum", ('"?"', "(a,1)"), "tuple of constants"),
        ("llm.enum", ('"?"', "()"), "tuple of constants"),
        ("llm.int", ('"?"', '"Judge"'), "role is not a constant"),
        ("llm.int", ('"?"', "judge", "-1"), "sample index"),
    ],
)
def test_a_malformed_question_is_refused(bench, name, inputs, message):
    with pytest.raises(ExternalError, match=message):
        bench.rows(name, *inputs, models={"default": saying("a")})


def test_an_error_shortens_a_long_prompt(bench):
    request = Request("llm.text", (f'"start {"x" * 10_000} end"',))
    with pytest.raises(ExternalError, match=r"start x+ \.\.\. x+ end.*no reply") as raised:
        bench.caller({"default": ScriptedModel({})}).serve([(request, None)])
    assert len(str(raised.value)) < 250
