"""A server process of the benchmark's own, and a light client for it."""

from __future__ import annotations

import contextlib
import http.client
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from benchmarks.memory import end_family
from engine import Atom, Graph

ITEMS = 1000
_RULES = """
#relation level(item: int, value: int) key(item).
valid(X) :- level(X, V), V > 0.
noted(Client, N) :- note(Client, N).
"""


class Server(NamedTuple):
    pid: int
    port: int
    db: Path


@contextlib.contextmanager
def started(db: Path) -> Iterator[Server]:
    """A server on a new ledger. It is killed, not stopped, so only what it made durable is found afterwards."""
    with Graph(db) as graph:
        graph.load_text(_RULES)
        graph.tell(Atom("level", item, 1) for item in range(ITEMS))
    command = [sys.executable, "-m", "benchmarks.serving.server", str(db)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]) as process:
        try:
            assert process.stdout
            yield Server(process.pid, int(process.stdout.readline()), db)
        finally:
            end_family(process.pid)


class Client:
    """One kept-alive connection. Any status but 200 raises."""

    def __init__(self, server: Server) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=120)

    def close(self) -> None:
        self._connection.close()

    def send(self, path: str, body: object = None) -> bytes:
        if body is None:
            self._connection.request("GET", path)
        else:
            self._connection.request("POST", path, json.dumps(body).encode(), {"Content-Type": "application/json"})
        response = self._connection.getresponse()
        data = response.read()
        if response.status != 200:
            raise http.client.HTTPException(f"{path} answered {response.status}: {data[:200]!r}")
        return data

    def holds(self, atom: str) -> bool:
        return bool(json.loads(self.send(query(atom)))["rows"])

    def tell(self, fact: str) -> Any:
        return json.loads(self.send("/api/tell", {"facts": fact}))["revision"]

    def chat(self, text: str) -> Any:
        request = {"model": "tenet", "messages": [{"role": "user", "content": text}], "temperature": 0}
        return json.loads(self.send("/v1/chat/completions", request))["choices"][0]["message"]["content"]


def query(pattern: str) -> str:
    return f"/api/query?{urlencode({'pattern': pattern})}"
