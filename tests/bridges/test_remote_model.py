"""The OpenAI-compatible back end, against a scripted server on loopback."""

import json
import socket
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bridges import open_model
from engine.errors import ExternalError
from engine.externals.model import Completion, Question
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


@pytest.mark.parametrize(
    ("replies", "message"),
    [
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
