"""The official client against the real process and a real model. `tests/make_test_model.py` writes one."""

import json
import os

import openai
import pytest

from engine import Graph
from tests.real_model import real_model

CAPITAL = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "What is the capital of France?"}]
CITY = {"type": "object", "properties": {"city": {"enum": ["Paris", "Rome"]}}, "required": ["city"]}


@pytest.fixture(scope="module")
def served(serving):
    weights = real_model()
    with serving("--llm", os.path.abspath(weights)) as served:  # noqa: PTH100
        yield served


def create(served, **options):
    usual = {"model": "tenet", "messages": CAPITAL, "temperature": 0, "max_tokens": 24}
    return served.client.chat.completions.create(**usual | options)


def test_a_stream_has_the_tokens_of_the_whole_reply(served):
    whole = create(served)
    *chunks, counted = create(served, stream=True, stream_options={"include_usage": True}, user="another request")
    texts = [chunk.choices[0].delta.content for chunk in chunks if chunk.choices[0].delta.content]
    assert "Paris" in "".join(texts) == whole.choices[0].message.content
    assert len(texts) == counted.usage.completion_tokens == whole.usage.completion_tokens > 1
    assert [each.tenet["served_from"] for each in (whole, chunks[-1], create(served))] == ["model", "model", "record"]
    assert served.http.get("/health").json()["status"] == "green"


def test_a_limit_and_a_stop_sequence_end_the_reply(served):
    short, stopped = create(served, max_tokens=2), create(served, stop=["Paris"]).choices[0]
    assert (short.choices[0].finish_reason, short.usage.completion_tokens) == ("length", 2)
    assert stopped.message.content == create(served).choices[0].message.content.partition("Paris")[0]


def test_a_format_and_a_required_tool_hold_the_model(served):
    reply = create(served, response_format={"type": "json_schema", "json_schema": {"name": "city", "schema": CITY}})
    assert json.loads(reply.choices[0].message.content)["city"] in ("Paris", "Rome")
    parameters = {"$defs": {"city": CITY}, "$ref": "#/$defs/city"}
    tools = [{"type": "function", "function": {"name": "visit", "parameters": parameters}}]
    choice = create(served, tools=tools, tool_choice="required", max_tokens=48).choices[0]
    function = choice.message.tool_calls[0].function
    assert (choice.finish_reason, function.name, list(json.loads(function.arguments))) == (
        "tool_calls",
        "visit",
        ["city"],
    )


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "nonsense"},
        {"type": "string", "maxLength": 10**9},
        {"$ref": "#/$defs/a", "$defs": {"a": {"anyOf": [{"$ref": "#/$defs/a"}, {"type": "null"}]}}},
    ],
)
def test_a_schema_without_a_grammar_is_refused(served, schema):
    with pytest.raises(openai.BadRequestError, match="JSON schema"):
        create(served, response_format={"type": "json_schema", "json_schema": {"name": "s", "schema": schema}})


def test_a_prompt_past_the_context_is_refused(served):
    with pytest.raises(openai.BadRequestError) as caught:
        create(served, messages=[{"role": "user", "content": "word " * 20_000}], stream=True)
    assert caught.value.code == "context_length_exceeded"


def test_a_client_that_leaves_frees_the_model_and_records_nothing(served):
    endless = {"type": "array", "items": {"const": "on"}, "minItems": 600}
    form = {"type": "json_schema", "json_schema": {"name": "s", "schema": endless}}
    with create(served, response_format=form, max_tokens=2000, stream=True) as stream:
        assert next(chunk for chunk in stream if chunk.choices[0].delta.content)
    assert create(served, max_tokens=3).tenet["calls"] == 1
    with Graph(served.db, read_only=True) as graph:
        assert not [call for call in graph.calls() if "minItems" in call.inputs[0]]
