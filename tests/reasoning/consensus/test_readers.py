"""The readers of messages and of answers' wording."""

import pytest

from engine.reasoning.consensus.answers import read_statement
from engine.reasoning.consensus.messages import open_reference, things_in


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Is it safe?", "it"),
        ("Is it safe to drink?", "it"),
        ("Thanks. What's its population?", "its"),
        ("What does this mean?", "this"),
        ("Tell me more about that", "that"),
        ("Is it safe to take ibuprofen with alcohol?", None),
        ("What time is it?", None),
        ("What does it mean if my dog eats grass?", None),
        ("My car won't start. Is it the battery?", None),
        ("Fix this: x = 1", None),
        ("What happened this year?", None),
        ("Why do cats lick their paws?", None),
    ],
)
def test_only_a_pronoun_that_points_outside_the_message_is_open(text, word):
    assert open_reference(text) == word


@pytest.mark.parametrize(
    ("text", "things"),
    [
        ("What is the capital of Peru?", ["the capital of Peru"]),
        ("Is aspirin safe?", ["aspirin"]),
        ("How does photosynthesis work?", ["photosynthesis"]),
        ("I have a cat and a dog.", ["a cat", "a dog"]),
        ("Hello there!", []),
    ],
)
def test_the_things_that_a_message_mentions(text, things):
    assert things_in(text) == things


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("It is safe.", "It\u2019s not safe."),
        ("Yes, the drug is safe.", "No, the drug is unsafe."),
        ("Safe", "Not safe"),
        ("Milk contains nuts.", "Milk doesn't contain nuts."),
        ("The tower is 330 metres tall.", "The tower is 1,083 metres tall."),
        ("The capital of Australia is Sydney.", "Canberra is the capital of Australia."),
        ("There is a risk.", "There is no risk."),
    ],
)
def test_alike_sentences_speak_to_one_point_with_different_values(one, other):
    first, second = read_statement(one), read_statement(other)
    assert first.key == second.key
    assert first.value != second.value
