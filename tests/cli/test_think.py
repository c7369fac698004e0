"""The commands of think mode and task memory. The manual runs their plain output."""

from tests.cli.support import write

RULES = "#relation level(v: int) key().\n#concept safe { require level(V). ensure V <= 5 else high. }\n"


def test_the_status_tells_refused_from_forced_and_admitted(tenet):
    tenet("tell", write("a.lp", RULES), "--db", "a.db")
    refused = tenet("propose", "level(9)", "--db", "a.db", "--json")
    assert (refused.status, refused.json["options"][0]["facts"], refused.json["revision"]) == (1, ["level(5)"], None)
    forced = tenet("propose", "level(9)", "--db", "a.db", "--json", "--force")
    assert (forced.status, forced.json["status"]) == (0, "untrusted")
    assert tenet("propose", "level(5)", "a.lp", "--json").json["added"] == ["level(5)", "safe"]
    assert tenet("propose", "level(5)", "a.lp", "--db", "a.db").status == 2
    none = tenet("hint", "level(7..8)", "--db", "a.db")
    assert (none.status, none.out) == (1, "") and "high" in none.err


def test_think_asks_the_named_model(tenet, server):
    run = tenet("think", "Set it.", "level(V)", write("a.lp", RULES), "--llm", server.spec, "--rounds", "2", "--json")
    assert (run.status, run.json["admitted"], len(run.json["attempts"]), server.calls) == (1, False, 2, 2)


def test_a_plan_is_edited_from_the_command_line(tenet):
    def plan(*args):
        return tenet("plan", *args, "--db", "a.db")

    assert plan("add", "check", "--rests-on", "level(_)").status == 0
    assert plan("complete", "check").status == 1 and plan("complete", "chek").status == 2
    tenet("tell", "level(1)", "--db", "a.db")
    plan("complete", "check", "looked fine")
    assert plan("reopen", "check", "wrong tank", "--json").json[0]["reason"] == "wrong tank"
    assert [delta["op"] for delta in tenet("plan-sync", "--db", "a.db", "--json").json["deltas"]] == ["create"]
    assert plan("remove", "check").status == 0 and plan("show", "--json").json == []


def test_an_address_for_other_machines_needs_http_and_a_token(tenet, monkeypatch):
    monkeypatch.delenv("TENET_TOKEN", raising=False)
    assert "--http" in tenet("mcp", "--allow-host", "tenet.example").err
    run = tenet("mcp", "--http", "--host", "0.0.0.0")
    assert run.status == 2 and "needs a token" in run.err
