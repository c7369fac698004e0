"""The real `tenet serve` process, and a scripted OpenAI-compatible server for it to call. Both are on loopback."""

import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import httpx
import openai
import pytest

ROOT = Path(__file__).parents[3]
USAGE = {"prompt_tokens": 7, "completion_tokens": 2, "total_tokens": 9}


class Handler(BaseHTTPRequestHandler):
    """A reply in the script is text, a message, an HTTP status, or a function that is given this handler."""

    def do_GET(self):
        self.send(200, {"data": []})

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(self.body)
        reply = self.server.script.pop(0) if self.server.script else f"reply {len(self.server.bodies)}"
        if callable(reply):
            reply(self)
        elif isinstance(reply, int):
            self.send(reply, {"error": {"message": "scripted failure"}})
        else:
            self.reply(reply)

    def send(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), "Retry-After": 7}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def reply(self, reply):
        message = {"content": reply} if isinstance(reply, str) else reply
        finish = "tool_calls" if "tool_calls" in message else "stop"
        if not self.body.get("stream"):
            return self.send(200, {"choices": [{"message": message, "finish_reason": finish}], "usage": USAGE})
        self.open_stream(message)
        self.close_stream(finish)

    def open_stream(self, delta):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.event({"choices": [{"delta": delta}]})

    def close_stream(self, finish="stop"):
        self.event({"choices": [{"delta": {}, "finish_reason": finish}]})
        self.event({"choices": [], "usage": USAGE})
        self.wfile.write(b"data: [DONE]\n\n")

    def event(self, data):
        self.wfile.write(f"data: {json.dumps(data)}\n\n".encode())

    def await_hang_up(self):
        self.server.waiting.put(True)
        with contextlib.suppress(ConnectionError):
            self.rfile.read(1)
        self.server.hung_up.put(True)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def upstream_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def upstream(upstream_server):
    vars(upstream_server).update(script=[], bodies=[], waiting=queue.Queue(), hung_up=queue.Queue())
    return upstream_server


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    @contextlib.contextmanager
    def start(*options):
        folder = tmp_path_factory.mktemp("serve")
        environment = {name: value for name, value in os.environ.items() if name not in ("TENET_TOKEN", "TENET_CONFIG")}
        command = [sys.executable, "-m", "engine", "serve", "--port", "0", "--db", "served.db", *options]
        with subprocess.Popen(
            command, cwd=folder, env=environment | {"PYTHONPATH": str(ROOT)}, stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                line = process.stderr.readline()
                assert line.startswith("serving on http://127.0.0.1:"), line + process.stderr.read()
                url = line.split()[-1]
                with (
                    httpx.Client(base_url=url, timeout=120, trust_env=False) as http,
                    openai.OpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0) as client,
                ):
                    yield SimpleNamespace(url=url, http=http, client=client, db=folder / "served.db")
            finally:
                process.terminate()
                log = process.stderr.read()
        assert (process.returncode, "Traceback" in log) == (0, False), log

    return start
