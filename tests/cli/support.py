"""Ways to run the command line, and the files that several tests share."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

COMMAND = [sys.executable, "-m", "engine"]
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])}

FOREST = """\
#relation level(node: int, value: number) key(node) open.
valid(X) :- level(X,V), V > 0.
valid(X) :- parent(X,P), valid(P).
:- level(X,V), V > 100.
level(7,3). parent(8,7). parent(9,8).
"""
ASKING = 'q("Is ice cold?").\na(A) :- q(Q), &llm.bool[Q](A).\n#show a/1.\n'
ENDLESS = "day(0).\nday(N+1) :- day(N).\n"
# A first answer set is immediate, and the proof that 13 of 14 pigeons is the best takes hours.
PIGEONS = """\
{ in(P,1..13) } 1 :- P = 1..14.
:- in(P,H), in(Q,H), P < Q.
#minimize { 1,P : P = 1..14, not in(P,_) }.
"""


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self) -> Any:
        return json.loads(self.out)

    @property
    def lines(self) -> list[str]:
        return self.out.splitlines()


def write(name: str, text: str) -> str:
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return name


def process(*args: str, stdin: str = "", **variables: str) -> Run:
    done = subprocess.run(
        [*COMMAND, *args], input=stdin, capture_output=True, encoding="utf-8", env=ENVIRONMENT | variables
    )
    assert "Traceback" not in done.stderr
    return Run(done.returncode, done.stdout, done.stderr)


def start(*args: str, **options: Any) -> subprocess.Popen[bytes]:
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": ENVIRONMENT}
    return subprocess.Popen([*COMMAND, *args], **(streams | options))


def opening_commands(page):
    """The arguments of each command in a docs page's first block of commands, which needs a model."""
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    block = text.split("```sh\n")[1].split("```")[0]
    return [shlex.split(line)[1:] for line in block.splitlines()]
