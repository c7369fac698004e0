"""The official client against the real process, over both transports."""

import contextlib
import json
import re
import subprocess
import sys
import threading

import pytest

from tests.real_model import real_model

pytest.importorskip("mcp")

import anyio
import httpx
import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from bridges import mcp_server
from bridges.api import Session
from bridges.server import Policy
from engine import ScriptedModel
from tests.cli.support import COMMAND, ENVIRONMENT

NAMES = """tell retract query why why_not what_if ask hint propose state_recall plan_sync critique self_consistency zoom
log diff rollback load plan_add plan_complete"""
EXAMPLE = "\n".join(line for line in mcp_server.INSTRUCTIONS.split("\n") if line.startswith("  "))
"""An agent has nothing but the instructions, so the tests work from their rules."""
REPORT = "| Year | Revenue |\n|---|---|\n| 2023 | 120 |\n| 2024 | 150 |"
TOKEN = "a-secret-for-this-test"


def stdio(*args):
    return StdioServerParameters(command=sys.executable, args=[*COMMAND[1:], "mcp", *args], env=ENVIRONMENT)


@contextlib.contextmanager
def http(*args):
    command = [*COMMAND, "mcp", "--port", "0", *args]
    with subprocess.Popen(
        command, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            yield re.search(r"http://\S+", server.stderr.readline())[0]
        finally:
            server.terminate()
            out, err = server.communicate()
    assert (server.returncode, out) == (0, "") and "Traceback" not in err


@pytest.fixture(scope="module")
def url():
    with http("--token", TOKEN, "--max-body-mb", "1") as address:
        yield address


def talk(server, conversation, **options):
    async def main():
        async with Client(server, **options) as client:

            async def call(name, /, refused=False, **arguments):
                result = await client.call_tool(name, arguments)
                assert result.is_error == refused, result.structured_content
                assert json.loads(result.content[0].text) == result.structured_content
                return result.structured_content["error"] if refused else result.structured_content

            await conversation(client, call)

    anyio.run(main)


async def from_an_empty_ledger(client, call):
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert tools.keys() >= set(NAMES.split()) and "has no model" in client.instructions
    assert (await call("state_recall"))["beliefs"] == []
    await call("load", text=EXAMPLE, name="services")
    await call("tell", facts=["port(db, 5432)", "port(web, 8080)"])
    assert (await call("hint", pattern="tier(db, Level)"))["options"] == ["tier(db,free)", "tier(db,paid)"]

    verdict = await call("propose", facts="port(cache, 80)")
    assert verdict["status"] == "refused" and "80 needs root" in verdict["failures"][0]["reason"]
    assert (await call("propose", **verdict["options"][0]))["admitted"]
    assert (await call("propose", facts="port(mail, 25)", force=True))["status"] == "untrusted"
    assert (await call("query", pattern="exposed(mail)"))["rows"] == []

    steps = [{"id": "scan", "rests_on": ["exposed(db)"]}, {"id": "report", "title": "Write up", "after": ["scan"]}]
    assert (await call("plan_add", steps=steps))["ready"] == ["scan"]
    assert "waits for step scan" in (await call("plan_complete", refused=True, step="report"))["message"]
    await call("plan_complete", step="scan")
    done = (await call("plan_complete", step="report"))["revision"]
    assert [delta["op"] for delta in (await call("plan_sync"))["deltas"]] == ["create", "complete"] * 2
    zoomed = await call("zoom", target="port(db, 5432)", depth=3)
    assert [each["id"] for each in zoomed["supports"]] == ["exposed(db)", "unprivileged(db)", "scan", "report"]

    await call("tell", facts="firewalled(db)")
    first, second = (await call("plan_sync"))["deltas"]
    assert (first["op"], second["op"]) == ("reopen", "reopen") and "firewalled(db)" in first["reason"]
    recalled = await call("state_recall")
    assert len(recalled["open_steps"]) == 2 and recalled["untrusted"][0].startswith("port(mail,25)")
    assert recalled["recent"][0]["added"] == ["firewalled(db)"]

    reads = {
        "why": {"atom": "exposed(web)"},
        "why_not": {"atom": "exposed(db)"},
        "what_if": {"retract": "firewalled(db)"},
        "hint": {"pattern": "port(db, N)"},
        "zoom": {"target": "report"},
        "ask": {"question": "What was the change in revenue from 2023 to 2024?", "document": REPORT},
        **{name: {} for name in ("query", "log", "diff", "state_recall", "plan_show")},
    }
    heads = await call("branches")
    results = {name: await call(name, **arguments) for name, arguments in reads.items()}
    assert all(tools[name].annotations.read_only_hint for name in reads) and await call("branches") == heads
    assert not any(tools[name].annotations.read_only_hint for name in ("tell", "propose", "plan_sync", "critique"))
    assert results["ask"]["answer"] == 30

    assert (await call("tell", refused=True, facts="port(x, 8080)"))["type"] == "constraint"
    assert (await call("tell", refused=True, facts="port(", llm="x"))["param"] == "llm"
    assert "name a file" in (await call("load", refused=True, text='#include "other.lp".'))["message"]
    assert "#script" in str(await call("load", refused=True, text="#script (python)\npass\n#end."))
    assert "--llm" in (await call("critique", refused=True, task="1 + 1?", answer="2"))["hint"]
    with pytest.raises(MCPError, match="no tool"):
        await client.call_tool("nothing", {})
    await call("retract", facts="port(web, 8080)")
    await call("rollback", revision=done)


def test_an_agent_works_over_stdio_and_goes_on_after_a_restart(tmp_path):
    async def later(client, call):
        assert [delta["op"] for delta in (await call("plan_sync"))["deltas"]] == ["complete"] * 2
        assert (await call("plan_sync"))["deltas"] == []
        assert (await call("tell", refused=True, facts="a" * 2**21))["type"] == "limit"

    talk(stdio("--db", str(tmp_path / "a.db")), from_an_empty_ledger)
    talk(stdio("--db", str(tmp_path / "a.db"), "--max-body-mb", "1"), later, mode="legacy")


def with_token(url):
    return streamable_http_client(
        url, http_client=httpx2.AsyncClient(headers={"authorization": f"Bearer {TOKEN}"}, timeout=200)
    )


def test_an_agent_works_over_http(url):
    async def older(client, call):
        assert "--db" in client.instructions and (await call("plan_show"))["total"] == 2

    talk(with_token(url), from_an_empty_ledger)
    talk(with_token(url), older, mode="legacy")


@pytest.mark.parametrize(
    ("headers", "size", "status"),
    [
        ({"authorization": "Bearer wrong"}, 2, 401),
        ({"host": "other.example"}, 2, 403),
        ({"origin": "http://other.example"}, 2, 403),
        ({}, 2**20 + 1, 413),
    ],
)
def test_http_is_behind_the_guard(url, headers, size, status):
    sent = {"authorization": f"Bearer {TOKEN}"} | headers
    assert httpx.post(url, content=b" " * size, headers=sent, trust_env=False).status_code == status


def test_only_the_protocol_goes_to_standard_output(tmp_path):
    (tmp_path / "a.lp").write_text("rate(5/0). ok.")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "query", "arguments": {}}},
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "mcp", str(tmp_path / "a.lp")], env=ENVIRONMENT, text=True, **pipes) as server:
        server.stdin.write("".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages))
        server.stdin.flush()
        replies = [json.loads(server.stdout.readline()) for _ in range(2)]
        rest, err = server.communicate()
    assert replies[1]["result"]["structuredContent"]["atoms"] == ["ok"]
    assert (server.returncode, rest) == (0, "") and "warning" in err


def test_a_slow_model_blocks_no_other_call_and_the_queue_is_bounded():
    asked, release = threading.Semaphore(0), threading.Event()

    def reply(_):
        asked.release()
        release.wait(100)
        return "Answer: 4"

    async def conversation(client, call):
        answers = []

        async def vote(task):
            answers.append((await call("self_consistency", task=task, paths=1, margin=1))["answer"])

        async with anyio.create_task_group() as group:
            try:
                group.start_soon(vote, "2 + 2?")
                assert await anyio.to_thread.run_sync(asked.acquire, True, 100)
                assert (await call("tell", facts="a"))["added"] == ["a"]
                group.start_soon(vote, "1 + 3?")
                await anyio.to_thread.run_sync(asked.acquire, True, 2)
                assert (await call("query", refused=True))["type"] == "busy"
            finally:
                release.set()
        assert answers == ["4", "4"]

    with Session(models={"default": ScriptedModel(reply)}) as session:
        talk(mcp_server.create_server(session, Policy(queue=2)), conversation)


def test_the_real_model_answers_over_stdio_and_replays_over_http(tmp_path):
    weights = real_model()
    runs, db = [], str(tmp_path / "a.db")

    async def conversation(client, call):
        await call("rollback", revision=0)
        await call("load", text=EXAMPLE, name="services")
        vote = await call("self_consistency", task="What is 2 + 2?", paths=2, margin=1)
        review = await call("critique", task="What is 2 + 2?", answer="4")
        thought = await call("think", task="Choose the paid tier for db.", pattern="tier(db, Level)", rounds=2)
        trace = await call("query", pattern="model_text(_, Text)", branch=vote["branch"])
        runs.append((vote, review, thought, trace["rows"]))

    talk(stdio("--db", db, "--llm", weights, "--max-tokens", "48"), conversation)
    with http("--db", db, "--replay", "--token", TOKEN) as address:
        talk(with_token(address), conversation)
    (vote, review, thought, texts), again = runs
    assert vote["calls"]["live"] >= 1 and review["calls"]["live"] >= 1 and texts and thought["attempts"][0]["reply"]
    assert (vote["answer"], review["answer"], texts) == (again[0]["answer"], again[1]["answer"], again[3])
    assert thought["fact"] == again[2]["fact"] and again[0]["calls"] == {"live": 0, "recorded": vote["calls"]["live"]}


def test_a_pack_is_served_and_a_guessed_argument_is_put_right():
    async def conversation(client, call):
        assert any("planner" in source for source in (await call("state_recall"))["sources"])
        assert "tell, retract" in (await call("what_if", refused=True, facts=["a"]))["hint"]

    talk(stdio("--pack", "planner"), conversation)
