from pathlib import Path

import openpyxl
import pytest

from engine.cli import output
from tests.cli.support import write

RULES = """#relation hours(who: id, n: int) key(who).
#relation pay(who: id, amount: number) key(who).
#const rate = 10.
pay(W, N * rate) :- hours(W, N), N < 5.
"""
HEADER = "who,old_amount,new_amount,amount_difference"
DB = ("--db", "t.db")


@pytest.fixture(autouse=True)
def ledger(in_empty_folder, tenet):
    tenet("tell", write("rules.lp", RULES), write("hours.csv", "who,n\na,1\nb,2\n"), *DB)
    write("v2.lp", RULES.replace("N < 5", "N < 2"))


def test_what_if_tries_rules_constants_and_data_and_commits_nothing(tenet):
    def rows(*args):
        return tenet("what-if", *DB, *args, "--relation", "pay", "--csv").lines

    assert rows("--load", "v2.lp", "--as", "rules.lp") == [HEADER, "b,20,,-20"]
    assert rows("-c", "rate=15") == [HEADER, "a,10,15,5", "b,20,30,10"]
    assert rows("-c", "rate=10") == [HEADER]
    assert rows("--load", write("new.csv", "a;1\nb;3\n"), "--no-header", "--as", "hours.csv") == [HEADER, "b,20,30,10"]
    assert len(tenet("log", *DB).lines) == 1


def test_what_if_on_files(tenet):
    assert tenet("what-if", "rules.lp", "hours.csv", "-c", "rate=15", "--csv").lines[2] == "b,20,30,10"
    write("jan.csv", "who,n\na,1\n")
    run = tenet("what-if", "rules.lp", "jan.csv", "--relation", "hours", "-c", "rate=7", "--retract", "hours(a,1)")
    assert run.lines == ["- hours(a,1)", "- pay(a,7)"]


def test_diff_pairs_rows_in_every_format(tenet):
    tenet("tell", "hours(b,3)", *DB)
    pay = ("diff", *DB, "--relation", "pay")
    assert tenet(*pay, "--csv").lines == [HEADER, "b,20,30,10"]
    assert tenet(*pay).lines[1:] == ["b\t20\t30\t10", "% pay: 1 changed; their amount 20 -> 30 (+10)"]
    assert tenet(*pay, "--json").json["impact"][0]["rows"] == [["b", 20, 30, 10]]
    assert len(tenet("diff", *DB, "--export", "out.xlsx").lines) == 2
    assert openpyxl.load_workbook("out.xlsx").sheetnames == ["summary", "hours", "pay"]
    assert "--relation NAME" in tenet("diff", *DB, "--csv").err


def test_a_terminal_gets_tables_for_keyed_relations(tenet, monkeypatch):
    monkeypatch.setattr(output, "on_terminal", lambda stream=None: stream is None)
    run = tenet("what-if", *DB, "-c", "rate=15", "--tell", "up")
    assert (run.lines[0], run.lines[-1]) == ("+ up", "% pay: 2 changed; their amount 30 -> 45 (+15)")
    assert "amount_difference" in run.out and "pay(a" not in run.out


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (["--tell", "v2.lp"], "--load v2.lp"),
        (["v2.lp"], "--load v2.lp"),
        (["--load", "v2.lp"], "--as FILE"),
        (["--load", "v2.lp", "--as", "v1.lp"], "the sources are: hours.csv, rules.lp"),
        (["-c", "rate=1", "--relation", "pays"], "did you mean `pay`?"),
        (["--load", "hours.csv", "--export", "hours.csv"], "overwrite"),
    ],
)
def test_slips_are_refused_with_the_way_out(tenet, args, expected):
    run = tenet("what-if", *DB, *args)
    assert (run.status, run.out) == (2, "")
    assert expected in run.err


def test_a_fork_replaces_a_file_or_says_that_it_does_not(tenet):
    assert tenet("forks", "v2.lp", "--as", "rules.lp", *DB).lines == ["% v2", "- pay(b,20)"]
    assert "add --as rules.lp" in tenet("forks", write("v3.lp", "pay(W, 0) :- hours(W, 9)."), *DB).err


@pytest.mark.parametrize("command", ["tell", "solve"])
def test_corrections_are_kept_or_reset(tenet, command):
    tenet("tell", write("up.lp", "up."), *DB)
    tenet("retract", "up", "hours(a,1)", *DB)
    tenet(command, "up.lp", "hours.csv", "--keep-corrections", *DB)
    assert tenet("query", *DB).lines == ["hours(b,2)", "pay(b,20)"]
    assert "puts back up, which was retracted" in tenet(command, "up.lp", "hours.csv", *DB).err
    assert "hours(a,1)" in tenet(command, "hours.csv", "--reset", *DB).out


def test_a_servers_start_changes_nothing(tenet):
    from engine.cli.options import Running
    from engine.cli.sessions import open_session

    tenet("tell", write("rules.lp", RULES + "up."), *DB)
    tenet("rollback", "1", *DB)
    tenet("retract", "hours(a,1)", *DB)
    with open_session(Path("t.db"), "main", Running(), [Path("rules.lp"), Path("hours.csv")], None):
        assert len(tenet("log", *DB).lines) == 4


@pytest.mark.parametrize("args", [["solve", "town.csv"], ["solve", "town.csv", "--db", "u.db"], ["query", "town.csv"]])
def test_an_export_has_the_names_of_the_header(tenet, args):
    write("town.csv", "name,size\nayr,3\nely,\n")
    tenet(*args, "--export", "out.csv")
    assert Path("out.csv").read_text() == Path("town.csv").read_text()
