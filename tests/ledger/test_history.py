import copy
import hashlib
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from engine.errors import InputError, LedgerError
from engine.externals.calls import Request
from engine.ledger import Ledger, StaleError, apply_edits, edits_between, snapshots
from tests.ledger.support import CAPITAL, DISTANCE, change, count_up


def numbers(revisions):
    return [revision.number for revision in revisions]


def test_edits_between_two_states_are_minimal_and_lead_there():
    old = {"a": {"x": 1, "y": "1", "same": 0}, "gone": {"z": 1}, "kept": {"k": ""}}
    new = {"a": {"y": 1, "same": 0, "new": 0}, "come": {"z": ""}, "kept": {"k": ""}}
    edits = edits_between(old, new)
    assert edits == {"a": {"x": None, "y": 1, "new": 0}, "gone": {"z": None}, "come": {"z": ""}}
    apply_edits(old, edits | {"never": {"was": None}})
    assert old == new


def test_a_new_ledger_has_only_the_root(ledger):
    assert (ledger.branches(), ledger.state(0), ledger.next_number(), ledger.verify()) == ({"main": 0}, {}, 1, 0)
    assert list(ledger.history(0)) == list(ledger.all_revisions()) == []
    assert ledger.revision(0).edits == {}


def test_a_revision_reads_back_with_any_text(ledger):
    odd = 'zürich "\\\n\t\0 \udcff 🙂'
    written = change(ledger, {odd: {odd: odd, "big": 10**30, "absent": None}}, message=odd)
    assert ledger.revision(1) == written
    assert written[:4] == (1, 0, None, "main")
    assert datetime.fromisoformat(written.time).utcoffset() == timedelta(0)
    assert ledger.state(1) == {odd: {odd: odd, "big": 10**30}}


def test_the_hash_is_the_documented_one(ledger):
    revision = ledger.commit(
        "main", 0, {"s": {"k": 1}}, ["a"], [], state={"s": {"k": 1}}, author="ü", message="m", time="t"
    )
    text = f'1\n0 {"0" * 64}\n\n["main","t","\\u00fc","m"]\n{{"s":{{"k":1}}}}\n[["a"],[]]'
    assert revision.hash == hashlib.sha256(text.encode()).hexdigest()


@pytest.mark.parametrize("number", [-1, 2, 2**70, "1", None, 1.0])
def test_an_unknown_revision_is_the_callers_mistake(ledger, number):
    count_up(ledger, 1)
    for read in (ledger.revision, ledger.state, ledger.history, lambda at: ledger.create_branch("b", at)):
        with pytest.raises(InputError, match="revisions run from 0 to 1"):
            read(number)


@pytest.mark.parametrize("name", ["", "12", "1_000", "-x", "a b", "a\n", "x" * 201, "main", "\udcff"])
def test_bad_branch_names_are_refused(ledger, name):
    with pytest.raises(InputError):
        ledger.create_branch(name, 0)
    assert ledger.branches() == {"main": 0}


@pytest.mark.parametrize("name", ["mian", "\udcff"])
def test_an_unknown_branch_lists_the_known_ones(ledger, name):
    ledger.create_branch("plan/b-2.0", 0)
    with pytest.raises(InputError, match=r"main, plan/b-2\.0"):
        ledger.head(name)


def test_writing_to_a_fork_leaves_its_parent_alone_after_reopening(path):
    with Ledger(path) as ledger:
        count_up(ledger, 1)
        ledger.create_branch("fork", 1)
        count_up(ledger, 40, "fork")
    with Ledger(path) as ledger:
        assert ledger.branches() == {"fork": 41, "main": 1}
        assert (ledger.state(1), ledger.state(41)) == ({"facts": {"count": 1}}, {"facts": {"count": 41}})


def test_walks_and_a_second_merge(ledger):
    count_up(ledger, 2)
    ledger.create_branch("side", 1)
    count_up(ledger, 2, "side")
    assert ledger.merge_base(2, 4) == 1
    change(ledger, {}, merged=4)
    count_up(ledger, 1, "side")
    assert ledger.merge_base(5, 6) == ledger.merge_base(6, 5) == 4
    assert numbers(ledger.history(5)) == [5, 2, 1]
    assert numbers(ledger.between(1, 6)) == [3, 4, 6]
    assert ledger.between(6, 6) == []
    assert [numbers(half) for half in ledger.path_between(5, 6)] == [[5, 2], [3, 4, 6]]
    for ancestor, number in [(2, 6), (6, 3), (4, 5)]:
        with pytest.raises(InputError, match="does not descend"):
            ledger.between(ancestor, number)


@pytest.mark.parametrize("seed", range(4))
def test_random_histories_agree_with_keeping_every_state(ledger, seed, monkeypatch):
    monkeypatch.setattr(snapshots, "_milestone_span", lambda size: 30_000)
    rng = random.Random(seed)
    states, ancestors, heads = [{}], [{0}], {"main": 0}
    for number in range(1, 300):
        if rng.random() < 0.03:
            heads[f"b{number}"] = rng.choice([rng.randrange(number), *heads.values()])
            ledger.create_branch(f"b{number}", heads[f"b{number}"])
        branch = rng.choice(list(heads))
        merged = rng.randrange(number) if rng.random() < 0.1 else None
        edits = {rng.choice("st"): {rng.choice("abcde"): rng.choice([None, number, "x" * 3000]) for _ in range(3)}}
        states.append(copy.deepcopy(states[heads[branch]]))
        change(ledger, edits, branch, state=states[-1], merged=merged)
        ancestors.append({number} | ancestors[heads[branch]] | ancestors[merged or 0])
        heads[branch] = number
    assert [ledger.state(number) for number in range(300)] == states
    assert ledger.branches() == heads
    for _ in range(100):
        a, b = rng.randrange(300), rng.randrange(300)
        common = ancestors[a] & ancestors[b]
        assert ledger.merge_base(a, b) == max(common)
        best = common.difference(*(ancestors[number] - {number} for number in common))
        assert ledger.merge_bases((a,), (b,)) == tuple(sorted(best, reverse=True))
    assert ledger.verify() == 299


def test_a_stale_commit_writes_nothing(ledger):
    count_up(ledger, 1)
    with pytest.raises(StaleError, match="at revision 1"), ledger.writing():
        ledger.commit("main", 0, {}, [], [], state={}, author="", message="")
    assert ledger.verify() == 1


def test_an_interrupt_at_any_statement_of_a_commit_writes_nothing(ledger, monkeypatch):
    change(ledger, {})
    run = ledger.database.run
    for interrupted in ("INSERT INTO revisions", "INSERT INTO snapshots", "UPDATE branches", "COMMIT"):

        def interrupt(sql, values=(), interrupted=interrupted):
            if sql.startswith(interrupted):
                raise KeyboardInterrupt
            return run(sql, values)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(ledger.database, "run", interrupt)
            change(ledger, {"s": {"k": "x" * 1_000_000}})
        assert (ledger.head("main"), ledger.next_number(), ledger.verify()) == (1, 2, 1)
    assert change(ledger, {}).number == 2


def test_calls_outlive_the_change_that_made_them(ledger):
    second = replace(CAPITAL, reply="\udcff", rows=())
    with pytest.raises(KeyboardInterrupt), ledger.writing():
        ledger.record_calls([CAPITAL, DISTANCE, CAPITAL])
        ledger.record_calls([second, DISTANCE])
        raise KeyboardInterrupt
    assert ledger.find_calls(CAPITAL.request) == [CAPITAL, second]
    assert ledger.find_calls(Request("geo.distance", ("1,2",))) == []
    assert list(ledger.calls()) == [CAPITAL, DISTANCE, second]
    assert ledger.verify() == 0


def test_history_can_be_read_while_committing(ledger):
    count_up(ledger, 3)
    for revision in ledger.history(3):
        change(ledger, revision.edits)
    assert ledger.state(6) == ledger.state(1)


def test_another_thread_can_take_a_turn(ledger):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(count_up, ledger, 2).result()
    assert ledger.head("main") == 2


def test_a_closed_ledger_says_so(ledger):
    ledger.head("main")
    ledger.close()
    for use in (lambda: ledger.head("main"), ledger.verify, ledger.writing().__enter__, ledger.calls):
        with pytest.raises(LedgerError, match="is closed"):
            use()


def test_importing_the_ledger_leaves_cryptography_alone():
    code = "import sys, engine.ledger.archive; print('cryptography' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
