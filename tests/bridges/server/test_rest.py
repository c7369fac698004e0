"""The REST API of the real process, which has no model."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from bridges.api import operations
from engine import Graph
from engine.resources import resource


@pytest.fixture(scope="module")
def served(serving):
    with serving("--timeout", "3", "--max-body-mb", "1") as served:
        rules = "adult(P) :- age(P, A), A >= 18.  :- drives(P), not adult(P)."
        served.http.post("/api/load", json={"text": rules}).raise_for_status()
        yield served


def post(served, operation, /, **arguments):
    return served.http.post(f"/api/{operation}", json=arguments)


def events(lines):
    return (json.loads(line.removeprefix("data: ")) for line in lines if line.startswith("data: "))


def test_why_takes_a_pattern_a_depth_and_words(served):
    post(served, "load", text='a(1). b(X) :- a(X). c(X) :- b(X). #sentence c(X) "{X} is a c".', name="worded")
    steps = served.http.get("/api/why", params={"atom": "c(_)", "depth": 1, "words": True}).json()["steps"]
    assert [(step["text"], step["details"]) for step in steps] == [("1 is a c", {}), ("b(1)", {"folded": True})]
    assert served.http.get("/api/why_not", params={"atom": "c(_)", "depth": 0}).is_client_error


def test_tell_query_why_retract_log_and_diff(served):
    told = post(served, "tell", facts=["age(ann, 42.5)"], message="a birthday").json()
    assert told["added"] == ["adult(ann)", "age(ann,42.5)"]
    assert served.http.get("/api/query", params={"pattern": "age(ann, A)"}).json()["rows"] == [{"A": 42.5}]
    bound = {"pattern": "age(P, A)", "params": '{"A": 42.5}'}
    assert served.http.get("/api/query", params=bound).json()["rows"] == [{"P": "ann"}]
    assert served.http.get("/api/diff", params={"relation": "age"}).json()["impact"][0]["relation"] == "age/2"
    assert served.http.get("/api/why", params={"atom": "adult(ann)"}).json()["steps"][0]["kind"] == "derived"
    assert post(served, "retract", facts="age(ann, 42.5)").json()["removed"] == told["added"]
    assert served.http.get("/api/query", params={"pattern": "age(ann, A)"}).json()["rows"] == []
    assert served.http.get("/api/log?limit=1&offset=1").json()["revisions"] == [told]
    assert served.http.get("/api/diff", params={"old": told["revision"]}).json()["removed"] == told["added"]


def test_a_cached_read_follows_another_process(served):
    assert post(served, "query", pattern="adult(cy)").json()["rows"] == []
    with Graph(served.db) as graph:
        graph.tell("age(cy, 30)")
    assert post(served, "query", pattern="adult(cy)").json()["rows"] == [{}]


@pytest.mark.parametrize(
    ("body", "status", "kind"),
    [
        ('{"facts": "drives(bo)"}', 409, "constraint"),
        ('{"facts": "owner(Alice)"}', 400, "input"),
        ('{"facts": "n(1..2000000000)"}', 422, "limit"),
        ('{"facts": "a(\\"\\ud800\\")"}', 400, "input"),
        ('{"facts": "a", "message": "\\ud800", "branch": "\\ud800"}', 400, "input"),
        ('{"facts": "a", "\\ud800": 1}', 400, "input"),
        ('{"facts": ', 400, "input"),
        pytest.param("[" * 100_000, 400, "input", id="deep"),
        pytest.param(" " * (2**20 + 1), 413, "limit", id="large"),
    ],
)
def test_a_refusal_has_its_status_and_one_form(served, body, status, kind):
    response = served.http.post("/api/tell", content=body, headers={"content-type": "application/json"})
    assert (response.status_code, response.json()["error"]["type"]) == (status, kind)


def test_changes_stream_from_any_process_and_resume(served):
    with served.http.stream("GET", "/api/changes") as stream:
        changes = events(stream.iter_lines())
        first = post(served, "tell", facts="age(di, 20)").json()
        assert next(changes) == first
        with Graph(served.db) as graph:
            graph.fork().tell("elsewhere")
            graph.retract("age(di, 20)")
        second = next(changes)
    assert second["removed"] == ["adult(di)", "age(di,20)"]
    resumed = served.http.get("/api/changes?seconds=0&after=0", headers={"last-event-id": str(first["revision"])})
    assert list(events(resumed.text.splitlines())) == [second]


def test_a_runaway_rule_blocks_no_other_client(served):
    post(served, "load", text="day(0) :- endless.  day(N + 1) :- day(N).")
    with ThreadPoolExecutor(1) as thread:
        runaway, rounds = thread.submit(post, served, "tell", facts="endless"), 0
        while not runaway.done() and rounds < 5:
            rounds += 1
            assert post(served, "tell", facts=f"tick({rounds})").json()["added"] == [f"tick({rounds})"]
            assert post(served, "query", pattern="tick(N)").json()["total"] == rounds
    assert (rounds, runaway.result().status_code) == (5, 422)
    assert post(served, "query", pattern="day(N)").json()["rows"] == []


def test_without_a_model_health_is_yellow_and_the_stock_answers(served):
    health = served.http.get("/health").json()
    assert (health["ok"], health["status"]) == (True, "yellow")
    assert [name for name, check in health["checks"].items() if check["remedy"]] == ["model"]
    report = resource("rules/demo/report.md").read_text(encoding="utf-8")
    messages = [{"role": "user", "content": f"{report}\nWhat is the ratio of cash to borrowings in 2025?"}]
    assert served.client.chat.completions.create(model="tenet", messages=messages).tenet["served_from"] == "stock"
    for model in ("tenet", "tenet/chain-of-thought"):
        with pytest.raises(openai.APIStatusError) as caught:
            served.client.chat.completions.create(model=model, messages=[{"role": "user", "content": "Hello"}])
        assert (caught.value.status_code, caught.value.code) == (424, "no_model")


def test_openapi_describes_every_operation(served):
    paths = served.http.get("/openapi.json").json()["paths"]
    for operation in operations():
        assert paths[f"/api/{operation.name}"]["post"]["description"] == operation.description != ""


def test_schemathesis_finds_no_server_error(served, tmp_path):
    # A stream of changes has no end. It comes last in this file, as it changes the ledger at will.
    options = "--checks not_a_server_error --phases examples,fuzzing --max-examples 8 --seed 1 --no-shrink"
    options += " --exclude-path /api/changes --request-timeout 120 --suppress-health-check all"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{served.url}/openapi.json", *options.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0 and " passed" in done.stdout, done.stdout + done.stderr


def test_a_wrong_guess_is_answered_with_the_right_name(served):
    def hint(response):
        return response.json()["error"]["hint"]

    assert hint(post(served, "tell", fact="a")).startswith("the arguments are: facts (required), source, ")
    assert hint(served.http.get("/api/query?q=a")).startswith("the arguments are: pattern, ")
    assert hint(served.http.get("/why-not")) == "did you mean /api/why_not?"
    assert hint(served.http.post("/chat/completions")) == "did you mean /v1/chat/completions?"
    assert hint(served.http.get("/api/tell")) == "send it as POST"
