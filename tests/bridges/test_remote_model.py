"""The OpenAI-compatible back end, against a scripted server on loopback."""

import asyncio
import json
import socket
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bridges import open_model
from bridges.models.chat import Piece, joined
from bridges.models.thoughts import Thoughts
from engine import Graph
from engine.errors import ExternalError
from engine.externals.model import Completion, Question
from engine.externals.unusable import failure_in
from engine.reasoning.consensus import Chat
from engine.reasoning.consensus.replaying import Replay
from engine.terms.replies import read_reply
from engine.terms.schema import Type

pytest.importorskip("openai")

QUESTION = Question(prompt="How many?", answer=Type("int"))


def completion(text="4", finish="stop", **message):
    choice = {"message": {"content": text, **message}, "finish_reason": finish}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 2}}


def failure(status, message, **fields):
    return status, {"error": {"message": message, **fields}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.headers.append(self.headers)
        self.server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if not self.server.replies:
            self.server.closing.wait()
            return
        status, body = self.server.replies.pop(0)
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies, server.headers, server.bodies, server.closing = [], [], [], threading.Event()
        server.model = open_model(f"http://127.0.0.1:{server.server_port}/v1#org/m:4b")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


def test_a_request_carries_the_schema_and_the_sample(server):
    server.replies = [completion(), completion("Lo", "length")]
    assert server.model.complete(QUESTION) == Completion("4", 7, 2)
    assert server.model.complete(Question(prompt="Hi", answer=Type("text"), sample=3)).cut_off
    typed, free = server.bodies
    assert (typed["temperature"], typed["response_format"]["json_schema"]["schema"]) == (0, QUESTION.schema)
    messages = [{"role": "user", "content": "Hi"}]
    assert free == {"model": "org/m:4b", "messages": messages, "seed": 3, "temperature": 0.8, "max_tokens": 2048}


def test_what_is_meant_for_openai_goes_to_no_other_host(server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "TENET_API_KEY_OTHER"):
        monkeypatch.setenv(name, "secret")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: secret\nauthorization: Bearer secret")
    server.replies = [completion()]
    server.model.complete(QUESTION)
    assert "secret" not in str(server.headers[0])
    assert "Authorization" not in server.headers[0]


@pytest.mark.parametrize("status", [400, 401])
def test_a_hosts_own_key_is_sent_and_never_shown(server, monkeypatch, status):
    key = "sk-" + "secret"
    monkeypatch.setenv("TENET_API_KEY_127_0_0_1", key)
    server.replies = [failure(status, f"bad key {key}")]
    with pytest.raises(ExternalError, match=f"HTTP {status}") as raised:
        server.model.complete(QUESTION)
    assert server.headers[0].get_all("Authorization") == [f"Bearer {key}"]
    assert key not in "".join(traceback.format_exception(raised.value))


def test_a_busy_server_is_asked_again(server):
    server.replies = [failure(429, "slow down"), failure(503, "loading"), completion()]
    assert server.model.complete(QUESTION).text == "4"


def test_parameters_that_a_model_refuses_are_dropped_for_good(server):
    server.replies = [
        failure(400, "no", param="max_tokens", code="unsupported_parameter"),
        failure(400, "no", param="temperature", code="unsupported_value"),
        completion(),
        completion(),
    ]
    for _ in range(2):
        server.model.complete(QUESTION)
    assert set(server.bodies[3]) == {"model", "messages", "seed", "max_completion_tokens", "response_format"}


GEMINI = 'Invalid JSON payload received. Unknown name "seed": Cannot find field.'
DEEPSEEK = failure(400, "This response_format type is unavailable now", param=None, code="invalid_request_error")
FRAGMENT = {"message": {"content": "4"}, "finish_reason": "error", "error": {"code": 502, "message": "Provider left"}}


@pytest.mark.parametrize(
    ("refusals", "dropped", "form"),
    [
        ([(400, [{"error": {"code": 400, "message": GEMINI, "status": "INVALID_ARGUMENT"}}])], "seed", "json_schema"),
        ([failure(400, "`temperature` is deprecated for this model.", param=None)], "temperature", "json_schema"),
        ([DEEPSEEK], None, "json_object"),
        ([DEEPSEEK, DEEPSEEK], "response_format", None),
    ],
)
def test_what_an_error_names_is_dropped_or_downgraded_for_good(server, refusals, dropped, form):
    server.replies = [*refusals, completion(), completion()]
    assert [server.model.complete(QUESTION).text for _ in range(2)] == ["4", "4"]
    first, *_, second, last = server.bodies
    assert (second, first.keys() - last.keys()) == (last, {dropped} - {None})
    assert last.get("response_format", {}).get("type") == form


def test_a_parameter_returns_if_dropping_it_did_not_help(server):
    server.replies = [failure(400, GEMINI), failure(400, "temperature must be at most 1"), completion()]
    with pytest.raises(ExternalError, match="at most 1"):
        server.model.complete(QUESTION)
    server.model.complete(QUESTION)
    assert server.bodies[0] == server.bodies[2]


def test_an_error_in_a_200_is_retried_and_the_record_has_the_failure_and_no_fragment(server, monkeypatch):
    monkeypatch.setattr("bridges.models.remote._PAUSES", (0, 0))
    server.replies = [(200, {"choices": [FRAGMENT]})] * 4 + [completion("42")]
    with Graph(model=server.model) as graph:
        with pytest.raises(ExternalError, match="reported an error: Provider left"):
            graph.load_text('n(N) :- &llm.int["How many?"](N).')
        ((call, why),) = map(failure_in, graph.calls(notes=True))
        assert (graph.calls(), call.name, "Provider left" in why) == ([], "llm.int", True)
        graph.load_text('n(N) :- &llm.int["How many?"](N).')
        assert graph.holds("n(42)")


@pytest.mark.parametrize(
    "reply",
    [
        completion("<think>Is it Rome?</think>\n\nOslo"),
        completion("Is it Rome?\n</think>\n\nOslo"),
        completion("Oslo", reasoning="Is it Rome?"),
        completion([{"type": "thinking", "thinking": [{"text": "Rome?"}]}, {"type": "text", "text": "Oslo"}]),
    ],
)
def test_reasoning_is_no_part_of_the_answer(server, reply):
    server.replies = [reply]
    assert read_reply(server.model.complete(QUESTION).text, Type("text")) == "Oslo"


@pytest.mark.parametrize("size", [1, 2, 5, 100])
@pytest.mark.parametrize(
    ("text", "thought", "answer"),
    [
        (" <think>Rome?</think>\n\nOslo", "Rome?", "Oslo"),
        ("Rome?\n</think>\n\nOslo", "Rome?\n", "Oslo"),
        ("<think>Rome, or", "Rome, or", None),
        ("<b>Oslo</b>", None, "<b>Oslo</b>"),
        ("It ends with `</think>`, the </think> tag.", None, "It ends with `</think>`, the </think> tag."),
    ],
)
def test_reasoning_is_set_apart_however_a_stream_is_cut(text, thought, answer, size):
    async def source():
        for start in range(0, len(text), size):
            yield Piece({"content": text[start : start + size]})
        yield Piece({}, "stop")

    async def twice():
        thoughts = Thoughts()
        return [joined([piece async for piece in thoughts.apart(source(), streaming=True)]) for _ in range(2)]

    with ThreadPoolExecutor(1) as thread:  # Another test's browser may hold this thread's loop.
        first, second = thread.submit(asyncio.run, twice()).result()
    assert (second.get("reasoning_content"), second.get("content")) == (thought, answer)
    assert first == ({"content": text} if text.startswith("Rome") else second)


def test_thinking_is_sent_in_the_forms_that_the_server_takes(server):
    model = open_model(f"http://127.0.0.1:{server.server_port}/v1#m", thinking=False)
    server.replies = [failure(400, "Unrecognized request argument supplied: chat_template_kwargs"), completion()]
    model.complete(QUESTION)
    sent = [(body["reasoning_effort"], body.get("chat_template_kwargs")) for body in server.bodies]
    assert (sent, model.settings["thinking"]) == ([("none", {"enable_thinking": False}), ("none", None)], False)


@pytest.mark.parametrize(("chosen", "budgets"), [(None, [192, 2048, 2048]), (4000, [4000, 4000])])
def test_a_reasoning_model_in_a_chat_gets_room_to_answer(server, tmp_path, chosen, budgets):
    models = {"m": open_model(f"http://127.0.0.1:{server.server_port}/v1#m", max_tokens=chosen)}
    server.replies = [completion("Ye", "length", reasoning="Hm")] * (not chosen) + [completion("Yes.")] * 2
    with Chat(tmp_path / "c.db", models=models) as chat:
        assert [chat.say(text).answer for text in ("Is ice cold?", "Is fire hot?")] == ["Yes.", "Yes."]
        assert Replay(chat.graph, models, "default").say("Is ice cold?").answer == "Yes."
    assert [body["max_tokens"] for body in server.bodies] == budgets


def test_a_turn_that_was_recorded_within_the_rules_budget_replays_with_a_chosen_one(server, tmp_path):
    models = {"m": open_model(f"http://127.0.0.1:{server.server_port}/v1#m", max_tokens=4000)}
    server.replies = [completion("Yes.")]
    with Chat(tmp_path / "c.db", models=models) as chat:
        chat.setting = chat.setting._replace(legacy=True)
        chat.say("Is ice cold?")
        assert Replay(chat.graph, models, "default").say("Is ice cold?").answer == "Yes."
    assert [body["max_tokens"] for body in server.bodies] == [192]


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([failure(200, "No credit", code=402)], "reported an error: No credit"),
        ([failure(429, "slow down")] * 3, "HTTP 429: slow down"),
        ([(500, "out of memory")] * 3, "HTTP 500: out of memory"),
        ([failure(401, "who?")], "set TENET_API_KEY_127_0_0_1"),
        ([failure(404, "no such model")], "check the URL and the model's name"),
        ([failure(400, "maximum context length is 8 tokens")], "does not fit the context"),
        ([completion(None, refusal="I cannot")], "refused to answer: I cannot"),
        ([(200, "<html>")], "no chat completion"),
        ([(200, {"choices": []})], "no chat completion"),
        ([(200, {})], "no chat completion"),
    ],
)
def test_a_failure_is_explained(server, replies, message):
    server.replies = list(replies)
    with pytest.raises(ExternalError, match=message):
        server.model.complete(QUESTION)
    assert len(server.bodies) == len(replies)


def test_a_silent_server_times_out(server):
    with pytest.raises(ExternalError, match="no answer in time"):
        server.model.complete(Question(prompt="?", answer=Type("text"), seconds=0.2))


def test_a_server_that_is_not_listening_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        model = open_model(f"http://127.0.0.1:{unused.getsockname()[1]}/v1#m")
        with pytest.raises(ExternalError, match=r"m@127\.0\.0\.1"):
            model.complete(Question(prompt="?", answer=Type("text"), seconds=0.4))
