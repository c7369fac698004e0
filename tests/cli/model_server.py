import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


def model_server(answer):
    """The URL of a model on a local port. `answer` maps a prompt to its value, or to None to hang until the end."""

    def reply(request):
        value = answer(request["messages"][-1]["content"])
        return None if value is None else json.dumps({"answer": value})

    return replying_server(reply)


@contextlib.contextmanager
def replying_server(reply):
    """The same, where `reply` maps the whole request to the text."""
    pytest.importorskip("openai")
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if (text := reply(request)) is None:
                over.wait()
                return
            message = {"role": "assistant", "content": text}
            body = json.dumps({"choices": [{"index": 0, "finish_reason": "stop", "message": message}]}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}/v1"
        over.set()
        http.shutdown()
