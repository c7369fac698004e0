from pathlib import Path

import pytest

from tests.reasoning.strategies.scripts import POOL, TASK, playing


@pytest.fixture(autouse=True)
def scripted(monkeypatch):
    """A SPEC is the name of a scripted model. The one called `down` never replies."""

    def open_models(choices):
        return {role: playing({"": None} if c.spec == "down" else {}, name=c.spec) for role, c in choices.items()}

    monkeypatch.setattr("bridges.models.open_models", open_models)


def test_a_debate_replays_and_follows_a_retraction(tenet):
    Path("pool.txt").write_text("\r\n\r\n".join(POOL), encoding="utf-8-sig")
    command = ["reason", TASK, "--strategy", "debate", "--input-file", "pool=pool.txt", "--db", "a.db"]
    live, replayed = tenet(*command, "--llm", "m", "--json").json, tenet(*command, "--replay", "--json").json
    assert (live["answer"], live["calls"]) == ("Build it", {"live": 17, "recorded": 0})
    assert replayed == {**live, "calls": {"live": 0, "recorded": 17}}

    change = tenet("retract", f'thought({live["run"]}, pool(1), user, "{POOL[0]}")', "--db", "a.db")
    assert f'- reason_answer({live["run"]},"Build it")' in change.lines
    after = tenet(*command, "--replay")
    assert (after.status, after.lines[0]) == (0, "UNDECIDED: the lead is 2 in distinct witnesses, and 3 decides")


def test_a_ledger_with_a_plan_stays_usable_by_the_other_commands(tenet):
    assert tenet("reason", TASK, "--strategy=decomposition", "--llm=m", "--db=a.db", "--run=r").lines[0] == "42"
    assert "boxes" in tenet("why", 'reason_answer(r, "42")', "--db=a.db").out
    correction = (
        r'piece_reported(part(part(run(r), answer), boxes), "How many boxes?\n- task: ' + TASK + '", number(2))'
    )
    assert '+ reason_answer(r,"28")' in tenet("tell", correction, "--db=a.db").lines
    assert tenet("verify", "--db=a.db").status == 0


def test_another_model_gets_a_run_of_its_own_and_one_out_of_reach_is_an_error(tenet):
    first, second = (tenet("reason", TASK, "--llm", spec, "--db=a.db", "--json").json for spec in ("m", "n"))
    assert first["run"] != second["run"] and second["calls"]["live"] == 1
    for options in (["--llm=down"], ["--llm=other", "--replay"]):
        failed = tenet("reason", TASK, "--db=a.db", *options)
        assert (failed.status, failed.out) == (3, "")
    assert tenet("reason", "Another task.", "--db=a.db").status == 3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--strategy", "tree-of-thought"], "tree-of-thoughts"),
        (["--set", "paths"], "has no name"),
        (["--input-file", "pool=none.txt"], "no such file"),
        (["--replay"], "no ledger to replay"),
    ],
)
def test_bad_input(tenet, options, words):
    result = tenet("reason", TASK, "--llm=m", *options)
    assert result.status == 2 and words in result.err


def test_a_missing_model_is_not_blamed_on_a_rule(tenet):
    done = tenet("reason", "6 * 7?")
    assert done.status == 3 and "--llm SPEC" in done.err and "requests.lp" not in done.err
