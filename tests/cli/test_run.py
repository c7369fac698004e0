"""`run`, `items`, `tools` and `approvals`, with real kills."""

import json
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.cli.model_server import model_server
from tests.cli.support import process, start, write

POST_OFFICE = Path(__file__).parents[1] / "mcp_post_office.py"


@pytest.fixture
def echo():
    """A model that answers `q7` with 7, and hangs the first time that it is asked `hangs_on`."""
    state = SimpleNamespace(asked=[], hangs_on=None, hanging=threading.Event())

    def answer(prompt):
        state.asked.append(word := prompt.split()[0])
        if word == state.hangs_on and not state.hanging.is_set():
            state.hanging.set()
            return None
        return int(word[1:])

    with model_server(answer) as url:
        state.spec = f"{url}#echo"
        yield state


def kill_when(condition, *args):
    with start(*args) as running:
        try:
            while not condition():
                assert running.poll() is None, running.stderr.read()
                time.sleep(0.02)
        finally:
            running.kill()


def test_a_killed_run_resumes_without_repeating_a_recorded_call(tenet, echo):
    write("map.lp", '#concept v(B) { require n(N). ask A: int from "q{N}". ask B: int from "r{A}". }')
    write("fold.lp", "total(S) :- S = #sum { V, I : item_result(I, v(V)) }.")
    write("n.csv", "n\n1\n2\n3\n4\n")
    command = "run", "map.lp", "n.csv", "--fold", "fold.lp", "--db", "a.db", "--llm", echo.spec, "--json"
    echo.hangs_on = "r3"
    kill_when(echo.hanging.is_set, *command)
    done = tenet(*command)
    assert (done.status, done.json["fold"], done.json["calls"]["live"]) == (0, ["total(10)"], 3)
    assert echo.asked == ["q1", "r1", "q2", "r2", "q3", "r3", "r3", "q4", "r4"]
    assert tenet("verify", "--db", "a.db").status == 0
    assert '&llm.int["q3",default,0] = (3) by' in tenet("items", "audit", "3", "--db", "a.db").out


def test_an_effect_in_flight_is_reported_and_not_repeated(tenet):
    pytest.importorskip("mcp")
    command = json.dumps([sys.executable, str(POST_OFFICE), "outbox"])
    write("tenet.toml", f'[tools]\ntrust = ["mcp__post__send"]\n[tools.servers.post]\ncommand = {command}\n')
    write("map.lp", "sent(T) :- person(P), &mcp__post__send[to(P)](untrusted(T)).")
    write("person.csv", "name\nann\nbo\ncy\n")
    write("hold", "bo")
    outbox, command = Path(write("outbox", "")), ("run", "map.lp", "person.csv", "--db", "a.db", "--json")
    kill_when(lambda: "bo" in outbox.read_text(), *command)
    Path("hold").unlink()

    resumed = tenet(*command)
    assert resumed.status == 1 and [item["status"] for item in resumed.json["items"]] == ["done", "interrupted", "done"]
    (ticket,) = tenet("approvals", "list", "--db", "a.db", "--json").json
    assert (ticket["status"], ticket["arguments"]) == ("in flight", {"to": "bo"})
    assert ticket["ticket"] in resumed.json["items"][1]["reason"]
    assert tenet("approvals", "confirm", ticket["ticket"], "--output", "it came", "--db", "a.db").status == 0
    assert tenet(*command).json["items"][1]["results"] == ['sent("it came")']
    assert outbox.read_text() == "ann\nbo\ncy\n"


def test_a_users_own_rules_wait_for_approval(tenet):
    write("save.lp", 'saved :- &tool.write_file["out/a.txt", "Hello"](_).')
    command = "solve", "save.lp", "--db", "a.db", "--workspace", ".", "--allow", "write_file"
    assert tenet("check", "save.lp").status == 0
    assert "not allowed" in tenet(*command[:-2]).err
    waiting = tenet(*command)
    (ticket,) = (each["ticket"] for each in tenet("approvals", "list", "--db", "a.db", "--json").json)
    assert waiting.status == 3 and f"tenet approvals approve {ticket} --db" in waiting.err
    tenet("approvals", "deny", ticket, "--db", "a.db")
    assert "a person denied" in tenet(*command).err and not Path("out").exists()
    tenet("approvals", "approve", ticket, "--db", "a.db", "--author", "ann")
    assert tenet(*command).lines[0] == "saved" and Path("out/a.txt").read_text() == "Hello"
    assert "approved by ann" in tenet("approvals", "list", "--all", "--db", "a.db").out
    assert tenet("approvals", "approve", ticket, "--db", "a.db").status == 2
    assert tenet("query", "saved", "--db", "a.db").lines == ["true"]


def test_the_plainest_solve_reads_tenet_toml():
    write("tenet.toml", '[tools]\nworkspace = "files"\nallow = ["read_file"]')
    write("files/a.txt", "Hello")
    assert process("solve", write("a.lp", 'a(T) :- &tool.read_file["a.txt"](T).')).lines[0] == 'a(untrusted("Hello"))'


def test_export(tenet):
    write("n.csv", "n\n5\n6\n")
    assert tenet("run", write("a.lp", "twice(2*N) :- n(N)."), "n.csv", "--export", "twice.csv").status == 0
    assert Path("twice.csv").read_text(encoding="utf-8-sig").splitlines()[1:] == ["1,10", "2,12"]


@pytest.mark.parametrize(
    ("config", "args", "message"),
    [
        ("", "run a.lp", "which file is the batch"),
        ("", "run n.csv", "needs rule files"),
        ("", "run a.lp missing.csv", "no such file"),
        ("", "run a.lp n.csv --escalate large", "--llm large=SPEC"),
        ("", "run a.lp n.csv --backoff inf", "back-off"),
        ("", "run a.lp n.csv --fold bad.lp", "bad.lp:1"),
        ("", "run a.lp n.csv --export n.csv", "overwrite"),
        ("", "run a.lp n.csv --workers 2", "--cluster local"),
        ("", "tools --workspace missing", "not a folder"),
        ("", "tools --mcp post", "NAME=COMMAND"),
        ("", "tools --mcp a__b=x", "cannot name a server"),
        ("", "approvals list --db missing.db", "does not exist"),
        ("[tools]\ndenny = ['*']", "tools", "unknown field `denny`"),
        ("[tools]\nallow = '*'", "tools", "expected `array`, got `str`"),
        ("[tools.servers.a]", "tools", "either `command` or `url`"),
    ],
)
def test_bad_input(tenet, config, args, message):
    for name, text in {"tenet.toml": config, "a.lp": "a :- n(_).", "bad.lp": "a :-", "n.csv": "n\n1\n"}.items():
        write(name, text)
    refused = tenet(*args.split())
    assert refused.status == 2 and message in refused.err


def test_forks(tenet):
    tenet("tell", write("a.lp", "twice(2*N) :- n(N). :- n(0)."), "--db", "a.db")
    files = write("one.lp", "n(1). extra :- n(1)."), write("zero.lp", "n(0)."), write("n.csv", "n\n2\n")
    done = tenet("forks", *files, "--db", "a.db", "--merge", "--json")
    assert done.status == 1 and done.json["n"]["added"] == ["n(2)", "twice(4)"] and "error" in done.json["zero"]
    assert tenet("query", "twice(X), extra", "--db", "a.db").lines == ["X=2", "X=4"]
    assert "zero" not in tenet("branches", "--db", "a.db").out and tenet("verify", "--db", "a.db").status == 0


def test_rules_that_miss_the_batch_get_a_warning(tenet):
    write("map.lp", "late(N) :- ticket(N).")
    write("export.csv", "n\n1\n")
    assert "no fact or rule gives `ticket/1`" in tenet("run", "map.lp", "export.csv").err
    assert tenet("run", "map.lp", "export.csv", "--relation", "ticket").err == ""


def test_an_impossible_export_is_refused_before_the_work(tenet):
    write("map.lp", "late(N) :- n(N).")
    write("n.csv", "n\n1\n")
    done = tenet("run", "map.lp", "n.csv", "--export", "out.pdf")
    assert (done.status, done.out) == (2, "") and "cannot export" in done.err
