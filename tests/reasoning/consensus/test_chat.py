"""Turns of a consensus chat, with scripted models."""

import itertools

import pytest

from engine import Completion, ExternalError, Graph, InputError
from engine.reasoning.consensus import Chat
from engine.reasoning.consensus.replaying import Replay
from tests.consensus_scripts import judge, speaker

RULINGS = {
    ("Go ahead", "with yes"): "yes",
    ("Better stay out", "with yes"): "no",
    ("Reply: It was William", "own words"): "William Shakespeare",
    ("Reply: Shakespeare did", "own words"): "Shakespeare",
    ("One answer: shakespeare",): "same",
    ("Text: Tea calms", "Statement: Tea makes"): "contradicts",
    ("Reply: Tea", "topic"): "tea",
    ("Reply: Tea calms", "tone"): "warm",
    ("Reply: Tea makes", "tone"): "harsh",
    ("Reply: Tea makes", "How much"): "full",
    ("One quantity: 5 kilometres", "Another: 5 km"): "same",
    ("Store it below 25", "Statement: Store it below 8"): "contradicts",
    ("Drivers must avoid", "Statement: It is fine for drivers"): "contradicts",
    ('means "Oslo"',): "impossible",
}


class Room:
    """One graph for all tests. Each gets a conversation of its own, and says what the two models reply."""

    def __init__(self):
        self.replies, self.names = {}, itertools.count()
        self.models = {name: speaker(name, lambda prompt, name=name: self.reply(name, prompt)) for name in "ab"}
        self.chat = Chat(models={**self.models, "judge": judge(RULINGS)}, window=2)

    def reply(self, name, prompt):
        return self.replies[name](prompt) if callable(self.replies[name]) else self.replies[name]

    def say(self, text, a="Fine.", b=...):
        self.replies = {"a": a, "b": a if b is ... else b}
        return self.chat.say(text)


@pytest.fixture(scope="module")
def shared():
    room = Room()
    with room.chat:
        yield room


@pytest.fixture
def room(shared):
    shared.chat.conversation = f"talk {next(shared.names)}"
    return shared


def test_safe_against_not_safe_is_a_conflict(room):
    reply = room.say("Describe the drug.", "The drug is safe for children.", "The drug isn't safe for children.")
    assert (reply.integrity, reply.reason_code, reply.agreed) == ("low", "conflict", [])
    assert [(each["subject"], each["values"]) for each in reply.disputed] == [("drug", {"a": "yes", "b": "no"})]
    assert (reply.chosen, reply.chosen_by) == ("a", "name")


def test_the_judge_finds_a_conflict_in_other_words(room):
    reply = room.say("May I swim in the lake?", "Go ahead.", "Better stay out.")
    assert (reply.integrity, reply.disputed[0]["values"], reply.judged) == ("low", {"a": "yes", "b": "no"}, True)


def test_the_judge_finds_agreement_in_other_words(room):
    reply = room.say("Who wrote Hamlet?", "It was William Shakespeare.", "Shakespeare did.")
    assert (reply.integrity, [each["value"] for each in reply.agreed]) == ("high", ["shakespeare"])


def test_divergence_and_the_reason_for_the_choice(room):
    reply = room.say("Describe tea.", "Tea calms you.", "Tea makes you tense and jumpy.")
    assert (reply.integrity, reply.chosen, reply.chosen_by) == ("low", "b", "coverage")
    assert reply.divergence == {"claims": 1, "topic": 0, "tone": 1, "length": 0.5}


def test_worked_answers_go_through_the_gates(room):
    question = "Ann has 3 boxes of 4 pens. How many pens has she?"
    reply = room.say(question, "3 * 4 = 13. Answer: 13", "4 * 3 = 12. Answer: 12")
    assert (reply.integrity, reply.chosen, reply.chosen_by) == ("low", "b", "contradictions")
    assert "wrong_arithmetic" in reply.answers[0]["doubts"]


def test_one_survivor_is_unconfirmed_and_none_is_an_error_that_can_be_retried(room):
    with pytest.raises(ExternalError, match="no model answered"):
        room.say("Is ice cold?", None)
    reply = room.say("Is ice cold?", None, "Yes.")
    assert (reply.turn, reply.integrity, reply.unconfirmed, list(reply.failed)) == (1, "low", True, ["a"])


def test_a_judge_that_agrees_with_everything_makes_no_agreement():
    models = {"a": speaker("a", "Go ahead."), "b": speaker("b", "Better stay out."), "judge": speaker("j", "agrees")}
    with Chat(models=models) as chat:
        reply = chat.say("May I swim in the lake?")
    assert (reply.integrity, reply.reason_code, reply.judged) == ("low", "nothing_agreed", False)


@pytest.mark.parametrize(
    ("answer", "level", "code"), [("Blorp zib wug.", "low", "judge_failed"), ("Yes.", "medium", "wording_only")]
)
def test_a_failed_judge_is_never_agreement(answer, level, code):
    with Chat(models={name: speaker(name, answer) for name in ("a", "b", "judge")}) as chat:
        reply = chat.say("Is ice cold?")
    assert (reply.integrity, reply.reason_code) == (level, code)


def test_nor_is_a_judge_that_fails_after_its_trial():
    models = {"a": speaker("a", "Yes. It melts."), "b": speaker("b", "Yes. Heat leaves it whole.")}
    with Chat(models={**models, "judge": judge({("Statement: It melts",): "?"})}) as chat:
        reply = chat.say("Is ice cold?")
    assert (reply.judged, reply.reason_code) == (True, "wording_only")


def test_a_number_that_is_denied_is_not_the_answer(room):
    reply = room.say("How many legs has a spider?", "A spider has eight legs, not 6.", "A spider has 6 legs.")
    assert (reply.integrity, reply.agreed) == ("low", [])


@pytest.mark.parametrize(
    ("place", "other", "level"),
    [("station", "5 miles.", "low"), ("beach", "5 kilometres.", "high"), ("inn", "5.", "high")],
)
def test_equal_numbers_agree_only_in_one_unit(room, place, other, level):
    assert room.say(f"How far is the {place}?", "5 km.", other).integrity == level


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("How many people live in cities?", "Is it growing?"),
        ("Which river flows through Paris?", "How long is it?"),
        ("Tell me about Japan.", "Why is that?"),
    ],
)
def test_a_follow_up_is_given_no_guessed_meaning(room, first, second):
    room.say(first)
    assert room.say(second).reference["readings"] == []
    prompt = room.models["b"].prompts[-1]
    assert (prompt.endswith(second), first in prompt) == (True, True)


def test_a_user_can_ask_afresh_and_every_turn_replays(tmp_path):
    replies = iter(["Yes.", "No."])
    with Chat(tmp_path / "c.db", models={"a": speaker("a", lambda _: next(replies, "Long."))}) as chat:
        for name, answer in (("first", "Yes."), ("same", "Yes."), ("fresh", "No.")):
            chat.conversation = name
            if name == "fresh":
                chat.draw_afresh()
            assert chat.say("Is ice cold?").answer == Replay(chat.graph, {}, name).say("Is ice cold?").answer == answer
        chat.setting = chat.setting._replace(legacy=True)
        chat.say("Which river flows through Paris?")
        assert chat.say("How long is it?").reference["readings"] == ["Paris"]
        assert Replay(chat.graph, {}, "fresh").say("How long is it?").answer == "Long."


def test_a_pronoun_is_resolved_to_the_newest_turn_of_its_own_conversation(room):
    assert room.say("What is its population?").reason_code == "no_earlier_turn"
    room.say("Tell me about Peru.")
    room.say("Tell me about Japan.")
    reply = room.say("What is its population?")
    assert (reply.integrity, reply.reference) == ("high", {"word": "its", "readings": ["Japan"], "turn": 3})
    assert room.models["b"].prompts[-1].endswith('(Here "its" refers to Japan.)')
    assert "Peru" in room.models["b"].prompts[-1]
    room.say("Thanks!")
    room.say("/state")
    assert room.say("Is it large?").reason_code == "no_referent"


def test_the_user_is_asked_only_if_the_readings_have_different_answers(room):
    room.say("Compare Python and Rust.")
    assert room.say("Is it free?", "Yes.").integrity == "high"
    compiled = lambda prompt: "Yes." if "refers to Rust" in prompt else "No."  # noqa: E731
    reply = room.say("Is it compiled?", compiled)
    assert (reply.integrity, reply.reason_code) == ("clarification_needed", "ambiguous_reference")
    assert reply.answer == 'What do you mean by "it": Python or Rust?'
    assert room.say("I meant Rust.", compiled).answer == "Yes."


def test_the_judge_rules_a_reading_out(room):
    room.say("Compare Oslo and Everest.")
    assert room.say("Can I climb it?").reference["readings"] == ["Everest"]


def test_commands_come_before_categories_and_the_default(room):
    turns = [room.say(text) for text in ("Hello.", "Imagine a poem.", "/coherent", "Hello.", "/reset")]
    assert [(each.moved_by, each.mode) for each in turns] == [
        ("default", "analytical"),
        ("category(invention)", "creative"),
        ("command(coherent)", "coherent"),
        ("default", "coherent"),
        ("command(reset)", "analytical"),
    ]
    assert turns[2].calls == {"live": 0, "recorded": 0}
    for text in ("/nonsense", " ", "a\0b"):
        with pytest.raises(InputError):
            room.say(text)


class Tunable:
    name, concurrency = "tunable", 1

    def __init__(self):
        self.settings, self.seen = {"temperature": 0.8, "max_tokens": 600}, []

    def complete_with(self, question, temperature, max_tokens):
        self.seen.append((temperature, max_tokens, question.prompt.split(".")[0]))
        return Completion("It goes on and", cut_off=True)


def test_the_mode_and_the_complexity_set_the_prompt_and_the_sampling():
    model = Tunable()
    with Chat(models={"only": model}) as chat:
        assert chat.say("Is ice cold?").answer == "It goes on and [\u2026]"
        chat.say("/creative")
        chat.say("Describe ice.")
        chat.say("Imagine " + "a very " * 10 + "cold place.")
    assert model.seen == [
        (0.2, 192, "Be precise, and give your reasons"),
        (1.0, 512, "Be imaginative and warm"),
        (1.0, 600, "Be imaginative and warm"),
    ]


def test_grades_break_a_tie_and_a_replay_gives_each_turn_as_it_was(tmp_path):
    models = {"a": speaker("a", "Yes."), "b": speaker("b", "No."), "c": speaker("c", None)}
    with Chat(tmp_path / "c.db", models=models) as chat:
        first = chat.say("Is ice warm?")
        assert chat.grade("correct")["reputation"] == 0.6667
        assert chat.grade("incorrect")["reputation"] == 0.3333
        with pytest.raises(InputError, match="c gave no answer"):
            chat.grade("correct", "c")
        second = chat.say("Is it hot?")
    assert (first.chosen, second.chosen, second.chosen_by) == ("a", "b", "record")
    with Graph(tmp_path / "c.db", read_only=True) as ledger:
        replay = Replay(ledger, {}, "default")
        for text, was in (("Is ice warm?", first), ("Is it hot?", second)):
            again = replay.say(text)
            assert again.calls["live"] == 0
            assert again.to_dict() | {"calls": was.calls, "revision": was.revision} == was.to_dict()
        with pytest.raises(ExternalError, match="no recorded answer"):
            replay.say("Is fire hot?")
        assert ledger.verify() == ledger.revision


@pytest.fixture(scope="module")
def unjudged():
    room = Room()
    room.chat.close()
    with Chat(models=room.models, window=1) as room.chat:
        yield room


@pytest.mark.parametrize(
    ("question", "a", "b", "code"),
    [
        ("Is the bridge safe?", "It is safe.", "The bridge is not safe.", "conflict"),
        ("Is the bridge safe?", "It's perfectly safe.", "The bridge is safe, because it is new.", "wording_only"),
        ("Describe the drug.", "The drug is quite safe, since it is mild.", "I don't think it's safe.", "conflict"),
        ("Describe the drug.", "It is safe. Ann makes it. Shops sell it.", "Not safe. Ann makes it.", "conflict"),
        ("Describe the drug.", "The drug is safe for adults.", "It is not safe for children.", "nothing_agreed"),
        ("Why is the sky blue?", "It is blue because of air.", "It is blue because of the sea.", "nothing_agreed"),
        ("How many live in Peru?", "34 million.", "Some 34 thousand people.", "conflict"),
        ("How many live in Chile?", "19.5 million.", "About 19,500,000 people.", "wording_only"),
    ],
)
def test_with_no_judge_the_wording_is_compared(unjudged, question, a, b, code):
    reply = unjudged.say(question, a, b)
    assert (reply.judged, reply.reason_code) == (False, code)


@pytest.mark.parametrize(
    ("rulings", "code"),
    [
        ({("own words",): "none", ("How much",): "none", ("Statement: I",): "agrees"}, "no_answer"),
        ({("own words",): "blah"}, "nothing_agreed"),
    ],
)
def test_replies_that_give_no_answer_do_not_agree_on_one(rulings, code):
    models = {"a": speaker("a", "I don't know."), "b": speaker("b", "I cannot help with that.")}
    with Chat(models={**models, "judge": judge(rulings)}) as chat:
        reply = chat.say("What is the capital of Peru?")
    assert (reply.integrity, reply.reason_code) == ("low", code)


def test_a_short_unit_with_an_s_is_another_unit(room):
    assert room.say("How long is the pulse?", "5 m.", "5 ms.").integrity == "low"


@pytest.mark.parametrize(
    ("one", "other", "level"), [("mW", "MW", "low"), ("Mb", "MB", "low"), ("mL", "ml", "high"), ("KG", "kg", "high")]
)
def test_the_case_of_a_unit_counts_where_it_is_its_meaning(room, one, other, level):
    assert room.say(f"How much is there, in {one}?", f"5 {one}.", f"5 {other}.").integrity == level


@pytest.mark.parametrize(
    ("one", "other", "level"),
    [
        ("Store it below 8 degrees.", "Store it below 25 degrees.", "low"),
        ("It is fine for drivers.", "Drivers must avoid it.", "low"),
        ("Store it in the dark.", "Store it in a dark place.", "high"),
    ],
)
def test_a_contradiction_late_in_two_long_answers_is_found(room, one, other, level):
    start = "It is a syrup. It soothes a cough. It tastes of cherry. " + "".join(f"Lot {n} is red. " for n in range(9))
    assert room.say(f"Describe the drug. {one}", start + one, start + other).integrity == level
