"""An agent's memory, through the official client: few tools, bounded replies, warnings, and recall by words."""

import json
import re

import pytest

pytest.importorskip("mcp")

from mcp import MCPError

from bridges import mcp_replies, mcp_server, mcp_tools
from bridges.api import Session, operations
from bridges.server import Policy
from engine import InputError
from tests.bridges.test_mcp_server import stdio, talk


def served(conversation, *tools):
    with Session() as session:
        talk(mcp_server.create_server(session, Policy(), tools), conversation)


def size(reply):
    return len(mcp_replies.as_text(reply))


async def pages(call, tool, /, **arguments):
    """Every reply, by doing as `next` says."""
    replies = [await call(tool, **arguments)]
    while advice := replies[-1].get("next"):
        named = {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", advice)}
        following = re.search(r"`(\w+)`", advice)[1]
        replies.append(await call(following, **(arguments if following == tool else {}) | named))
    assert len(replies) > 1 and max(map(size, replies)) <= 16_000
    return replies


def test_the_memory_group_is_small_and_speaks_only_of_its_own_tools():
    async def conversation(client, call):
        listing = await client.list_tools()
        names, text = {tool.name for tool in listing.tools}, json.dumps(listing.model_dump(mode="json", by_alias=True))
        assert len(names) <= 12 and len(text) <= 16_000
        mentioned = set(re.findall(r"`(\w+)`", text + client.instructions))
        assert mentioned & {operation.name for operation in operations()} <= names
        await call("tell", facts="port(db, 5432)", branch=None)
        assert (await call("state_recall"))["beliefs"] == ["port(db,5432)"]
        with pytest.raises(MCPError, match="no tool"):
            await client.call_tool("rollback", {"revision": 0})

    talk(stdio("--tools", "memory"), conversation)


def test_groups_and_tools_add_up_and_every_tool_has_a_group():
    def names(*words):
        return {operation.name for operation in mcp_tools.choose(words)}

    assert names("memory, zoom", "think") == names("memory") | {"zoom", "hint", "think"}
    assert names(*mcp_tools.GROUPS.keys() - {"all"}) == {operation.name for operation in operations()}
    with pytest.raises(InputError, match="did you mean `memory`"):
        names("memroy")


def test_no_large_max_length_is_published_and_the_limits_hold():
    async def conversation(client, call):
        listing = (await client.list_tools()).model_dump_json(by_alias=True)
        assert 0 < max(map(int, re.findall(r'"maxLength":(\d+)', listing))) < 2000
        assert "10000" in (await call("tell", refused=True, facts="a", message="x" * 10_001))["message"]

    served(conversation)


def test_replies_are_bounded_and_next_leads_through_all_of_them():
    async def conversation(client, call):
        rules = "".join(f"step({n + 1}) :- step({n}), not halted({n}).\n" for n in range(120))
        facts = [f'note({n},"{"x" * 100}")' for n in range(300)]
        loaded = await call("load", text=f"{rules}step(0).", name="chain")
        assert size(loaded) <= 16_000 and loaded["totals"]["added"] == 121

        told = await pages(call, "tell", facts=facts)
        assert [atom for reply in told for atom in reply["added"]] == facts
        rows = await pages(call, "query", pattern="note(N, Text)")
        assert [row["N"] for reply in rows for row in reply["rows"]] == list(range(300))

        assert (await call("why", atom="step(120)", depth=1))["total"] == 3
        assert (await call("why", atom="note(_,_)", members=2, words=True))["total"] == 4
        whole, parts = await call("why", atom="step(120)", limit=10_000), await pages(call, "why", atom="step(120)")
        assert await call("why", atom="step(120)", limit=200) == parts[0]
        assert "next" not in whole and [step for part in parts for step in part["steps"]] == whole["steps"]
        assert "\n".join(re.sub(r"\n\.\.\. and \d+ more lines", "", part["text"]) for part in parts) == whole["text"]

    served(conversation)


def test_one_long_text_is_cut_with_a_mark_and_can_be_had_whole():
    async def conversation(client, call):
        text = "x" * 50_000
        assert size(await call("tell", facts=f'note("{text}")')) <= 16_000
        cut = await call("query", pattern="note(T)")
        assert size(cut) <= 16_000 and "more characters" in cut["rows"][0]["T"] and "larger `limit`" in cut["next"]
        assert (await call("query", pattern="note(T)", limit=500))["rows"] == [{"T": text}]
        assert size(await call("tell", refused=True, facts=f'note("{text}" oops)')) <= 16_000
        assert "`query`" in (await call("tell", facts="n(1..300)"))["next"]

    served(conversation, "memory")


def test_rules_are_read_back_and_loading_them_again_changes_no_belief():
    async def conversation(client, call):
        await call("load", text="% Who may vote.\nlimit(18).\nadult(P) :- age(P,A), limit(L), A >= L.", name="law")
        await call("plan_add", steps=[{"id": "count", "rests_on": ["adult(_)"]}])
        everything = await call("rules")
        assert everything["sources"] == ["law"] and everything["lines"][-1].startswith("adult(P) :- age(P,A)")
        again = await call("load", text="\n".join((await call("rules", name="law"))["lines"]), name="law")
        assert (again["added"], again["removed"]) == ([], [])
        assert (await call("rules", at=0))["lines"] == []
        assert "`law`" in (await call("rules", refused=True, name="laws"))["hint"]

    served(conversation, "memory")


def test_a_misspelt_predicate_is_pointed_out_wherever_it_is_written():
    async def conversation(client, call):
        async def hints(tool, /, **arguments):
            return [warning["hint"] for warning in (await call(tool, **arguments))["warnings"]]

        assert await hints("tell", facts=["firewalled(db)", "monitored(db)", "encrypted(db)", "backup(db)"]) == []
        assert await hints("what_if", tell="bakup(web)") == ["did you mean `backup`?"]
        step = {"id": "scan", "rests_on": ["monitord(_)"]}
        assert await hints("plan_add", steps=[step]) == ["did you mean `monitored`?"]
        assert await hints("propose", facts="encripted(web)") == ["did you mean `encrypted`?"]
        assert await hints("tell", facts="firewalled(web, 80)") == ["did you mean `firewalled/1`?"]

        assert await hints("load", text="exposed(S) :- servise(S).") == []
        assert await hints("tell", facts="service(db)") == ["did you mean `servise`?"]
        assert await hints("state_recall") == ["did you mean `service`?"]

    served(conversation)


def test_recall_ranks_by_words():
    async def conversation(client, call):
        async def found(about):
            return (await call("state_recall", about=about))["beliefs"]

        best, other = 'note("Deploys to Production need approval")', 'note("Rules:\\napprovals take a day")'
        await call("tell", facts=[best, other, "deploy_day(monday)", 'note("The café is shut")', "port(db, 5432)"])
        await call("plan_add", steps=[{"id": "ship", "title": "Deploying the shop"}, {"id": "rest"}])
        first, *rest = await found("the deploy approval")
        assert (first, set(rest)) == (best, {other, "deploy_day(monday)"})
        assert await found("CAFE") == ['note("The café is shut")'] and await found("b,54") == ["port(db,5432)"]
        assert await found('"zebra* AND (') == []
        assert [step["id"] for step in (await call("state_recall", about="deploys"))["open_steps"]] == ["ship"]

    served(conversation, "memory")
