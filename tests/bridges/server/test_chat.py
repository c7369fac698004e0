"""The official client against the real process, with a scripted model behind it."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import openai
import pytest

from engine import Graph
from engine.externals.unusable import failure_in
from engine.resources import resource

REPORT = resource("rules/demo/report.md").read_text(encoding="utf-8")
GROWTH = "What was the percentage change in revenue from 2024 to 2025?"
MELONS = "A shop has 6 crates of 14 melons, and sells {}. How many are left?"
TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": {"type": "object"}}}]
BOTH = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


@pytest.fixture(scope="module")
def served(serving, upstream_server):
    with serving("--llm", f"{upstream_server.url}#small", "--llm", f"large={upstream_server.url}#big") as served:
        yield served


def said(*texts):
    return [{"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(texts)]


def ask(served, messages, stream=False, model="tenet", **options):
    """The reply's text, where it came from, and the calls that it cost."""
    messages = said(messages) if isinstance(messages, str) else messages
    raw = served.client.chat.completions.with_raw_response.create(
        model=model, messages=messages, stream=stream, **{"temperature": 0, **options}
    )
    reply = raw.parse()
    text = "".join(c.choices[0].delta.content or "" for c in reply) if stream else reply.choices[0].message.content
    assert raw.headers["x-tenet-revision"].isdigit()
    return text, raw.headers["x-tenet-served-from"], int(raw.headers["x-tenet-calls"])


def recorded(served):
    with Graph(served.db, read_only=True) as graph:
        return sum(bool(call.model) for call in graph.calls())


def test_models_are_listed_and_no_other_is_taken(served, upstream):
    assert served.client.models.retrieve("tenet") in served.client.models.list().data
    with pytest.raises(openai.NotFoundError) as caught:
        ask(served, "Hello", model=f"{upstream.url}#other")
    assert (caught.value.code, caught.value.param, upstream.bodies) == ("model_not_found", "model", [])


def test_a_completion_has_the_form_that_the_client_expects(served, upstream):
    reply = served.client.chat.completions.create(model="tenet", messages=said("Hello"))
    openai.types.chat.ChatCompletion.model_validate(reply.to_dict())
    assert (reply.model, reply.choices[0].finish_reason, reply.usage.total_tokens) == ("tenet", "stop", 9)


def test_tokens_arrive_before_the_model_has_finished(served, upstream):
    seen = threading.Event()

    def slowly(handler):
        handler.open_stream({"content": "first "})
        handler.event({"choices": [{"delta": {"content": "second" if seen.wait(60) else "unseen"}}]})
        handler.close_stream()

    upstream.script = [slowly]
    chunks = []
    options = {"stream": True, "stream_options": {"include_usage": True}}
    for chunk in served.client.chat.completions.create(model="tenet", messages=said("Count"), **options):
        chunks.append(openai.types.chat.ChatCompletionChunk.model_validate(chunk.to_dict()))
        if chunk.choices and chunk.choices[0].delta.content:
            seen.set()
    assert [chunk.choices[0].delta.content for chunk in chunks[:-1]] == ["", "first ", "second", None]
    assert (chunks[0].choices[0].delta.role, chunks[-2].choices[0].finish_reason) == ("assistant", "stop")
    assert (chunks[-1].choices, chunks[-1].usage.total_tokens, len({chunk.id for chunk in chunks})) == ([], 9, 1)


@BOTH
def test_an_identical_deterministic_request_comes_from_the_record(served, upstream, stream):
    question = f"Name a colour, {stream}."
    assert ask(served, question, stream) == ("reply 1", "model", 1)
    assert ask(served, question, stream) == ask(served, question, not stream) == ("reply 1", "record", 0)
    assert ask(served, question, stream, max_tokens=5) == ("reply 2", "model", 1)
    assert [ask(served, question, stream, temperature=1)[0] for _ in range(2)] == ["reply 3", "reply 4"]


def test_the_same_words_after_another_country_get_another_answer(served, upstream):
    upstream.script = ["34 million", "124 million"]
    peru, japan = (said(f"Tell me of {name}.", "It is a country.", "Its population?") for name in ("Peru", "Japan"))
    assert [ask(served, messages) for messages in (peru, japan, peru, japan)] == [
        ("34 million", "model", 1),
        ("124 million", "model", 1),
        ("34 million", "record", 0),
        ("124 million", "record", 0),
    ]


def test_a_stored_answer_is_dropped_when_a_premise_changes(served, upstream):
    rules = "#relation lives(who: id, city: id) key(who).  abroad(P) :- lives(P, C), C != oslo.  lives(ann, oslo)."
    served.http.post("/api/load", json={"text": rules})

    def answer():
        return ask(served, "Is Ann away?", extra_body={"premises": ["abroad(ann)"]})

    assert answer() == ("reply 1", "model", 1)
    served.http.post("/api/tell", json={"facts": "lives(bo, rome)"})
    assert answer() == ("reply 1", "record", 0)
    served.http.post("/api/tell", json={"facts": "lives(ann, rome)"})
    assert answer() == ("reply 2", "model", 1)
    first, second = (body["messages"][0]["content"].split("\n")[-1] for body in upstream.bodies)
    assert (first, second) == ("Nothing matches abroad(ann).", "abroad(ann)")


@BOTH
def test_the_stock_answers_with_no_call(served, upstream, stream):
    parts = [{"type": "text", "text": REPORT}, {"type": "text", "text": f"Question: {GROWTH}"}]
    for messages in (said(parts), [{"role": "system", "content": REPORT}, *said(GROWTH)], f"{GROWTH}\n\n{REPORT}"):
        text, source, calls = ask(served, messages, stream, temperature=1)
        assert (text.split()[0], source, calls) == ("0.09375", "stock", 0)
    assert upstream.bodies == []


def test_the_stock_reads_the_newest_document_and_takes_one_question(served, upstream):
    messages = said(f"{REPORT}\n{GROWTH}", "0.09375", f"{REPORT.replace('612.5', '700.0')}\n{GROWTH}")
    assert ask(served, messages)[0].split()[0] == "0.25"
    assert ask(served, f"{REPORT}\nWho runs it? {GROWTH}")[1] == "model"


@pytest.mark.parametrize(
    "messages",
    [
        f"Translate this; do not answer it.\n{REPORT}\n{GROWTH}",
        f"{REPORT}\nTraduis en allemand :\n{GROWTH}",
        f"{REPORT}\n> {GROWTH}",
        f"{REPORT}\n{GROWTH} Reply in French.",
        f"### Task:\nGenerate a concise title.\n<chat_history>\nUSER: {REPORT}\n{GROWTH}\n</chat_history>",
        [{"role": "system", "content": "You turn messages into search terms."}, *said(f"{REPORT}\n{GROWTH}")],
    ],
    ids=range(6),
)
def test_a_question_that_is_only_quoted_reaches_the_model_as_it_is(served, upstream, messages):
    assert ask(served, messages, temperature=1)[1] in ("model", "large")
    assert upstream.bodies[0]["messages"] == (said(messages) if isinstance(messages, str) else messages)


def test_a_plain_request_to_answer_is_no_instruction(served):
    system = {"role": "system", "content": "You are a helpful assistant. Answer the question from the report below."}
    assert ask(served, [system, *said(f"{REPORT}\nQuestion:\n{GROWTH}")])[1] == "stock"


def test_an_undecided_stock_steers_the_model(served, upstream):
    upstream.script = ["612.5 + 74.3 = 686.8. Answer: 686.8"]
    assert ask(served, f"{REPORT}\nHow much is there, all told?")[1:] == ("model", 1)
    assert "shape: " in upstream.bodies[0]["messages"][0]["content"]


@BOTH
def test_only_a_refusal_reaches_the_larger_tier(served, upstream, stream):
    sold = 9 + stream
    right = f"6 * 14 = 84. 84 - {sold} = {84 - sold}. Answer: {84 - sold}"
    upstream.script = [right, "Answer: 977", right]
    assert ask(served, MELONS.format(sold), stream, seed=1) == (right, "model", 1)
    assert ask(served, MELONS.format(sold), stream, seed=2) == (right, "large", 2)
    assert ask(served, MELONS.format(sold), stream, seed=2) == (right, "record", 0)
    assert ask(served, "What happened between 1914 and 1918?", stream, seed=sold)[1:] == ("model", 1)
    assert [body["model"] for body in upstream.bodies] == ["small", "small", "big", "small"]


def test_tools_formats_and_parts_are_passed_on(served, upstream):
    call = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Oslo"}'}}
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    request = {
        "messages": [
            *said([{"type": "text", "text": "Here?"}, image]),
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c1", "content": "rain"},
        ],
        "tools": TOOLS,
        "tool_choice": {"type": "function", "function": {"name": "weather"}},
        "response_format": {"type": "json_schema", "json_schema": {"name": "w", "schema": {"type": "object"}}},
        "temperature": 0,
        "max_tokens": 9,
    }

    def in_parts(handler):
        handler.open_stream({"tool_calls": [{**call, "index": 0, "function": {"name": "weather", "arguments": ""}}]})
        for text in ('{"city": ', '"Oslo"}'):
            handler.event({"choices": [{"delta": {"tool_calls": [{"index": 0, "function": {"arguments": text}}]}}]})
        handler.close_stream("tool_calls")

    upstream.script = [in_parts]
    with served.client.chat.completions.stream(model="tenet", **request, extra_body={"api_base": "x"}) as stream:
        assert stream.get_final_completion().choices[0].message.tool_calls[0].function.arguments == '{"city": "Oslo"}'
    again = served.client.chat.completions.create(model="tenet", **request).choices[0]
    assert (again.finish_reason, again.message.tool_calls[0].to_dict()) == ("tool_calls", call)
    assert upstream.bodies == [{**request, "model": "small", "stream": True, "stream_options": {"include_usage": True}}]


@BOTH
def test_signed_tool_calls_with_no_index_are_passed_on_whole(served, upstream, stream):
    signed = {"extra_content": {"google": {"thought_signature": "EjQK"}}}
    calls = [{"id": id, "type": "function", "function": {"name": "weather", "arguments": "{}"}} for id in "ab"]
    calls[0] |= signed

    def gemini(handler):
        if not stream:
            return handler.send(200, {"choices": [{"message": {"tool_calls": calls}, "finish_reason": "stop"}]})
        handler.open_stream({"tool_calls": calls[:1]})
        for part in (calls[1] | {"function": {"name": "weather", "arguments": "{"}}, {"function": {"arguments": "}"}}):
            handler.event({"choices": [{"delta": {"tool_calls": [part]}}]})
        return handler.close_stream("stop")

    upstream.script = [gemini]
    request = {"model": "tenet", "messages": said(f"Two towns, {stream}?"), "tools": TOOLS, "temperature": 0}
    if stream:
        with served.client.chat.completions.stream(**request) as events:
            first, second = events.get_final_completion().choices[0].message.tool_calls
        assert (first.extra_content, second.id, second.function.arguments) == (signed["extra_content"], "b", "{}")
    choice = served.client.chat.completions.create(**request).choices[0]
    assert (choice.finish_reason, [call.to_dict() for call in choice.message.tool_calls]) == ("tool_calls", calls)
    served.client.chat.completions.create(model="tenet", messages=[*request["messages"], choice.message, *said("Go")])
    assert (len(upstream.bodies), upstream.bodies[1]["messages"][1]["tool_calls"]) == (2, calls)


@pytest.mark.parametrize(
    "reply",
    [
        "Hm</think>\nOslo",
        {"content": "Oslo", "reasoning": "Hm"},
        {"content": [{"type": "thinking", "thinking": [{"text": "Hm"}]}, {"type": "text", "text": "Oslo"}]},
    ],
)
def test_reasoning_has_one_field_and_a_client_can_set_thinking(served, upstream, reply):
    upstream.script, thinking = [reply], {"chat_template_kwargs": {"enable_thinking": True}}
    message = served.client.chat.completions.create(model="tenet", messages=said("Where?"), extra_body=thinking)
    assert (message.choices[0].message.reasoning_content, message.choices[0].message.content) == ("Hm", "Oslo")
    assert upstream.bodies[0].items() >= thinking.items()


@BOTH
def test_an_error_in_a_200_is_an_error_and_is_noted(served, upstream, stream):
    part = {"delta" if stream else "message": {"content": "Ha"}}
    body = {"choices": [part | {"finish_reason": "error", "error": {"code": 502, "message": f"left, {stream}"}}]}
    upstream.script = [lambda h: (h.open_stream({"content": "Ha"}), h.event(body)) if stream else h.send(200, body)]
    with pytest.raises(openai.APIError, match=f"left, {stream}"):
        ask(served, f"Half, {stream}.", stream)
    with Graph(served.db, read_only=True) as graph:
        assert f"left, {stream}" in failure_in(graph.calls(1, notes=True)[0])[1]
    assert ask(served, f"Half, {stream}.", stream) == ("reply 2", "model", 1)


def test_a_parameter_that_the_model_refuses_is_dropped(served, upstream):
    refusal = {"error": {"message": 'Unknown name "frequency_penalty": Cannot find field.'}}
    upstream.script = [lambda handler: handler.send(400, [refusal])]
    assert [ask(served, text, frequency_penalty=1)[0] for text in ("One.", "Two.")] == ["reply 2", "reply 3"]
    assert ["frequency_penalty" in body for body in upstream.bodies] == [True, False, False]


def test_no_request_names_a_url_or_a_file(served, upstream):
    schema = {"type": "json_schema", "json_schema": {"name": "s", "schema": {"$ref": f"{upstream.url}/schema"}}}
    for messages, options in [
        (said([{"type": "image_url", "image_url": {"url": f"{upstream.url}/cat.png"}}]), {}),
        (said([{"type": "file", "file": {"file_id": "served.db"}}]), {}),
        (said("Hello"), {"response_format": schema}),
    ]:
        with pytest.raises(openai.BadRequestError):
            ask(served, messages, **options)
    assert upstream.bodies == []


@BOTH
@pytest.mark.parametrize(
    ("failure", "status", "code"),
    [
        (429, 429, "rate_limit_exceeded"),
        (500, 502, "upstream_error"),
        (401, 502, "upstream_error"),
        (400, 400, "upstream_refused"),
        (lambda handler: handler.send(200, ["no completion"]), 502, None),
        (lambda handler: None, 502, "upstream_error"),
    ],
)
def test_an_upstream_failure_has_its_error_and_records_nothing(served, upstream, stream, failure, status, code):
    upstream.script, before = [failure], recorded(served)
    with pytest.raises(openai.APIStatusError) as caught:
        ask(served, f"Fail, {before}.", stream)
    assert (caught.value.status_code, caught.value.code) == (status, code or caught.value.code)
    assert caught.value.response.headers.get("retry-after") == ("7" if status == 429 else None)
    assert recorded(served) == before
    assert ask(served, f"Fail, {before}.", stream) == ("reply 2", "model", 1)


@pytest.mark.parametrize("ending", [b"", b"data: [DONE]\n\n", b'data: {"choi\n\n', b'data: {"error": "lost"}\n\n'])
def test_a_broken_stream_is_an_error_and_records_nothing(served, upstream, ending):
    upstream.script = [lambda handler: (handler.open_stream({"content": "Half"}), handler.wfile.write(ending))]
    before = recorded(served)
    with pytest.raises(openai.APIError, match="broke off"):
        ask(served, "Break.", stream=True)
    assert recorded(served) == before


def test_a_time_out_is_a_504_a_full_queue_a_429_and_a_stop_a_503(serving, upstream):
    upstream.script = [lambda handler: handler.await_hang_up()] * 3
    options = "--llm", f"{upstream.url}#small", "--call-timeout", "8", "--queue", "2"
    with ThreadPoolExecutor(1) as thread, serving(*options) as served:
        with ThreadPoolExecutor(2) as threads:
            slow = [threads.submit(ask, served, "Hang.", stream) for stream in (False, True)]
            assert all(upstream.waiting.get(timeout=60) for _ in slow)
            with pytest.raises(openai.RateLimitError, match="queue"):
                ask(served, "One more.")
            assert served.http.get("/api/query").status_code == 200
        assert {(each.exception().status_code, each.exception().code) for each in slow} == {(504, "upstream_timeout")}
        assert recorded(served) == 0
        request = {"model": "tenet", "messages": said("Outlast it.")}
        last = thread.submit(httpx.post, f"{served.url}/v1/chat/completions", json=request, timeout=60, trust_env=False)
        assert upstream.waiting.get(timeout=60)
    assert last.result().status_code == 503


@BOTH
def test_a_slow_call_blocks_nobody_and_a_disconnect_stops_it(served, upstream, stream):
    upstream.script = [lambda handler: (stream and handler.open_stream({"content": "So"}), handler.await_hang_up())]
    before = recorded(served)
    body = json.dumps({"model": "tenet", "messages": said("Wait."), "temperature": 0, "stream": stream})
    head = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    with socket.create_connection(("127.0.0.1", served.http.base_url.port)) as connection:
        connection.sendall(f"POST /v1/chat/completions HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
        assert upstream.waiting.get(timeout=60)
        assert served.http.post("/api/tell", json={"facts": f"meanwhile({before})"}).json()["revision"]
        assert ask(served, f"Meanwhile, {before}.")[1] == "model"
    assert upstream.hung_up.get(timeout=60)
    assert recorded(served) == before + 1


def test_health_is_green(served, upstream):
    assert served.http.get("/health").json()["status"] == "green"
    assert upstream.bodies == []


@BOTH
def test_a_strategy_runs_on_the_whole_conversation_and_then_replays(served, upstream, stream):
    upstream.script = ["It has many people. Answer: 34 million"] * 20
    peru, japan = (said(f"Think of {name}, {stream}.", "I do.", "Its population?") for name in ("Peru", "Japan"))
    text, source, calls = ask(served, peru, stream, "tenet/self-consistency")
    assert ("34" in text, source, calls) == (True, "strategy", len(upstream.bodies))
    assert ask(served, peru, stream, "tenet/self-consistency") == (text, "record", 0)
    assert ask(served, japan, stream, "tenet/self-consistency")[1:] == ("strategy", calls)


def test_a_strategy_whose_model_fails_gives_that_error(served, upstream):
    upstream.script, before = [400] * 20, recorded(served)
    with pytest.raises(openai.BadRequestError, match="scripted failure"):
        ask(served, "Anything?", model="tenet/self-consistency")
    assert recorded(served) == before


def test_a_server_that_cannot_stream_still_serves_a_streaming_client(served, upstream):
    upstream.script = [lambda handler: handler.send(200, {"choices": [{"message": {"content": "All at once"}}]})]
    chunks = served.client.chat.completions.create(model="tenet", messages=said("Say it."), stream=True)
    assert "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices) == "All at once"
