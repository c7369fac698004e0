"""Tools and stop sequences for a model that only continues text."""

import pytest

from bridges.models.chat import joined
from bridges.models.local_chat import deltas, plain_messages, until_stop

TOOLS = {"tools": [{"type": "function", "function": {"name": "weather"}}]}
CALL = '{"name": "weather", "arguments": {"city": "Oslo"}}'


@pytest.mark.parametrize(
    ("texts", "passed"),
    [(["a E", "N", "D b"], ["a "]), (["a E", "Nx"], ["a ", "ENx"]), (["a", "EN"], ["a", "EN"]), (["END"], [])],
)
def test_a_stop_sequence_is_found_across_tokens(texts, passed):
    assert list(until_stop(texts, ["END"])) == passed


@pytest.mark.parametrize(("text", "count"), [(CALL, 1), (f" <tool_call>\n{CALL}\n</tool_call>" * 2, 2)])
def test_a_reply_that_is_a_call_becomes_one(text, count):
    message = joined(deltas(text, TOOLS))
    assert list(message) == ["tool_calls"]
    functions = [call["function"] for call in message["tool_calls"]]
    assert functions == [{"name": "weather", "arguments": '{"city": "Oslo"}'}] * count


@pytest.mark.parametrize("text", [CALL.replace("weather", "other"), CALL[:-1], f"{CALL} or not", "<b>", "Rain."])
def test_any_other_reply_stays_text(text):
    assert joined(deltas(text, TOOLS)) == {"content": text}


def test_text_is_not_held_back_and_a_forbidden_call_is_text():
    assert [piece.delta["content"] for piece in deltas(["It ", "rains"], TOOLS)] == ["It ", "rains"]
    assert joined(deltas(CALL, {**TOOLS, "tool_choice": "none"})) == {"content": CALL}


def test_a_conversation_with_tools_becomes_alternating_text():
    call = {"function": {"name": "weather", "arguments": '{"city": "Oslo"}'}}
    messages = [
        {"role": "user", "content": [{"type": "text", "text": "Wet?"}]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "content": "rain"},
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": "So?"},
    ]
    system, *turns = plain_messages({"messages": messages, **TOOLS})
    assert system["content"].startswith('Be brief.\n\nYou have these tools:\n{"name": "weather"}')
    assert [tuple(turn.values()) for turn in turns] == [
        ("user", "Wet?"),
        ("assistant", CALL),
        ("user", "The tool returned:\nrain\n\nSo?"),
    ]
