"""Runs a page's commands as they are written, with stand-ins for what a test cannot have.

| The page has | The command gets |
|---|---|
| A model after `--llm` | A scripted one on a local port |
| The usual port of a server | A free one. The server runs until the page ends. |
| A data set | A few invented items under its name |
| A benchmark | Options that make it small |
| `pip install` | A check that its extras exist |
| What builds or tests the checkout | A check that `.ci/run` runs it |
"""

import contextlib
import json
import os
import re
import shlex
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.cli.live import ROOT, Live
from tests.cli.model_server import replying_server
from tests.invented_data import PROBLEMS, SOLUTIONS, invented_page

ENVIRONMENT = {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1", "COLUMNS": "120"}
USUAL_PORTS = ("4747", "4748", "4848", "8786")
SERVERS = {"serve": "4747", "mcp": "4748", "studio": "4848"}
SMALL = {
    "updates": "--sizes 200 --revisions 20 --repeats 1 --only live,forest",
    "gsm8k": "--cache cache",
    "finqa": "--cache cache",
    "consensus": "",
}


def _json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def _solutions(folder):
    return {
        f"{folder}/{name}": _json_lines({"id": id, "text": text} for id, text in enumerate(texts))
        for name, texts in SOLUTIONS.items()
    }


def _props(page):
    match page:
        case "measure-accuracy.md":
            pages = [invented_page(seed) for seed in range(3)]
            return {"dev.json": json.dumps(pages), "test.jsonl": _json_lines(PROBLEMS), **_solutions("solutions")}
        case "accuracy.md":
            return {"gsm8k/test.jsonl": _json_lines(PROBLEMS), **_solutions("gsm8k/recorded")}
        case "work-a-caseload.md":
            return {file.name: file.read_text(encoding="utf-8") for file in ROOT.glob("rules/examples/caseload/*")}
        case "read-facts-from-text.md":
            return {file.name: file.read_text(encoding="utf-8") for file in ROOT.glob("rules/examples/letters/*")}
        case "connect-a-model.md":
            return {"small.gguf": "GGUF"}
        case "answer-numeric-questions.md":
            return {"train.json": json.dumps([invented_page(seed) for seed in range(160)])}
    return {}


def _reply(request):
    if "response_format" not in request:
        return "3 * 14 = 42\nAnswer: 42"
    fields = request["response_format"]["json_schema"]["schema"]["properties"]
    if not (wanted := fields.get("answer")):
        steps = {"working": "", "steps": [{"name": "pens", "formula": "3 * 14"}], "answer_formula": "pens"}
        claim = {"subject": "pens", "property": "count", "number": 42, "unit": "", "denied": False}
        return json.dumps({"rules": "adult(P) :- age(P, A), A >= 18.", **steps, **claim})
    usual = {"boolean": True, "string": "yes"}.get(wanted.get("type"), 42)
    return json.dumps({"answer": wanted.get("enum", [usual])[0]})


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


class Stage(contextlib.ExitStack):
    """In the working folder."""

    def __init__(self, page):
        super().__init__()
        self._ports = {usual: _free_port() for usual in USUAL_PORTS}
        self._url = None
        for name, text in _props(page).items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")

    def addressed(self, text):
        return re.sub(
            rf"(?:127\.0\.0\.1|HOST):({'|'.join(USUAL_PORTS)})", lambda m: f"127.0.0.1:{self._ports[m[1]]}", text
        )

    def run(self, line, typed=""):
        """The exit status and the output; for what keeps running, 0 and its first words."""
        words = shlex.split(self.addressed(line), comments=True)
        words = [found for word in words for found in (sorted(Path().glob(word)) if "/*." in word else [word])]
        words = self._with_scripted_models(list(map(str, words)))
        match words:
            case ["python", "-m", "engine", *rest]:
                return self._tenet(rest, typed)
            case ["tenet", *rest]:
                return self._tenet(rest, typed)
            case ["python", "-m", "benchmarks", name, *rest]:
                return self._finish(["benchmarks", name, *rest, *SMALL[name].split()])
            case ["dask", "scheduler"]:
                where = ["--host", "127.0.0.1", "--port", self._ports["8786"], "--dashboard-address", "127.0.0.1:0"]
                return 0, self._start(["dask", "scheduler", *where]).until("Scheduler at")
            case ["dask", "worker", *rest]:
                where = ["--host", "127.0.0.1", "--no-dashboard", "--nworkers", "1", "--no-nanny"]
                return 0, self._start(["dask", "worker", *rest, *where]).until("Registered to")
            case ["claude", "mcp", "add", "tenet", "--", "tenet", *rest]:
                return self._finish(["engine", *(word.removeprefix("/path/to/") for word in rest)])
            case ["pip", "install", *_, wanted]:
                known = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
                return len(set(re.findall(r"[\w-]+", wanted)) - set(known["optional-dependencies"])), wanted
        if re.search(rf"^ *\(?{re.escape(line.partition('#')[0].strip())}\)?$", (ROOT / ".ci/run").read_text(), re.M):
            return 0, ""
        pytest.fail(f"neither these tests nor .ci/run run `{line}`")

    def watch(self, line):
        return self._start(["engine", *shlex.split(line)[1:]])

    def _with_scripted_models(self, words):
        for place in [place + 1 for place, word in enumerate(words) if word == "--llm"]:
            self._url = self._url or self.enter_context(replying_server(_reply))
            role = re.match(r"(\w+=)?", words[place])[0]
            words[place] = f"{role}{self._url}#scripted-{place}"
        return words

    def _tenet(self, words, typed):
        if words[0] in SERVERS and (words[0] != "mcp" or "--http" in words):
            port = self._ports[SERVERS[words[0]]]
            return 0, self._start(["engine", *words, "--port", port]).until(f"http://127.0.0.1:{port}")
        return self._finish(["engine", *words], typed)

    def _open(self, words):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen([sys.executable, "-m", *words], env=os.environ | ENVIRONMENT, **pipes)

    def _start(self, words):
        process = self._open(words)
        return self.enter_context(Live(process, process.stdout.fileno()))

    def _finish(self, words, typed=""):
        process = self._open(words)
        printed, _ = process.communicate(typed.encode())
        return process.returncode, printed.decode()
