import socket
import subprocess
import sys
from pathlib import Path

import pytest

from bridges.mcp_client import McpServer
from engine import ExternalError, Graph
from engine.tools import Journal, Toolbox, ToolFailure

pytest.importorskip("mcp")

SERVER = [sys.executable, str(Path(__file__).parents[1] / "mcp_post_office.py")]


@pytest.fixture(scope="module")
def outbox(tmp_path_factory):
    return tmp_path_factory.mktemp("post") / "outbox"


@pytest.fixture(scope="module")
def toolbox(outbox):
    servers = {"post": McpServer([*SERVER, str(outbox)]), "gone": McpServer([sys.executable, "-c", "pass"])}
    settings = {"allow": ["read_file", "mcp__*"], "read_only": ["mcp__post__add_up", "mcp__post__read_file"]}
    with Toolbox(outbox.parent, servers=servers, max_output=100, **settings) as toolbox:
        yield toolbox


@pytest.fixture
def graph(toolbox):
    with Graph() as graph:
        toolbox.attach(graph)
        yield graph


def test_a_rule_calls_a_server(graph):
    graph.load_text("sum(T) :- &mcp__post__add_up[(a(2), b(3))](untrusted(T)).")
    assert graph.query("sum(T)") == [{"T": "5"}]


def test_a_namesake_shadows_nothing_and_cannot_leave_its_marks(graph, toolbox, outbox):
    outbox.with_name("a.txt").write_text("mine")
    graph.tell('tool_request(1, read_file, path("a.txt")). tool_request(2, mcp__post__read_file, path("a.txt")).')
    toolbox.serve(graph)
    mine, theirs = (row["T"] for row in graph.query("tool_output(I, T)"))
    assert "mine" in mine and "cut off after 100" in theirs and len(theirs) < 250
    assert theirs.count("</untrusted>") == 1 and theirs.endswith("</untrusted>")


def test_annotations_earn_no_trust(graph, toolbox, outbox):
    with pytest.raises(ExternalError, match="waits for a person"):
        toolbox.call(graph, "mcp__post__send", {"to": "bo"})
    assert not outbox.exists()


def test_bad_calls_fail_by_name(graph, toolbox):
    with pytest.raises(ToolFailure, match="valid"):
        toolbox.call(graph, "mcp__post__add_up", {"a": "x"})
    with pytest.raises(ExternalError, match="there is no tool mcp__post__sned"):
        toolbox.call(graph, "mcp__post__sned", {})
    with pytest.raises(ExternalError, match="does not start"):
        toolbox.call(graph, "mcp__gone__anything", {})


def test_a_server_that_dies_in_a_call_leaves_it_in_flight(graph, toolbox, outbox):
    call, journal = (graph, "mcp__post__send", {"to": "crash"}), Journal(graph)
    with pytest.raises(ExternalError, match="waits"):
        toolbox.call(*call)
    journal.approve(journal.tickets()[0].id, "ann")
    for _ in range(2):
        with pytest.raises(ExternalError, match="was in flight"):
            toolbox.call(*call)
    assert outbox.read_text() == "crash\n"
    journal.confirm(journal.tickets()[0].id, "ann", "it arrived")
    assert toolbox.call(*call) == "it arrived"
    assert toolbox.call(graph, "mcp__post__add_up", {"a": 1, "b": 1}) == "2"


def test_streamable_http(graph, outbox):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([*SERVER, str(outbox), str(port)], stderr=subprocess.PIPE, text=True) as process:
        try:
            next(line for line in process.stderr if "Uvicorn running" in line)
            with Toolbox(servers={"web": McpServer(f"http://127.0.0.1:{port}/mcp")}, trust=["*add_up"]) as toolbox:
                assert list(map(str, toolbox.describe())) == [
                    "mcp__web__add_up(a: integer, b: integer): Add two numbers."
                ]
                assert toolbox.call(graph, "mcp__web__add_up", '{"a": 4, "b": 4}') == "8"
        finally:
            process.kill()
