"""Beliefs are read from the ledger file, and no read derives."""

import contextlib
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from engine import Graph, LedgerError, LimitError, Limits
from engine.beliefs.update import Update
from engine.ledger import Ledger, chain, signing
from engine.solver.client import Solver
from engine.view import storage

RULES = """#relation edge(a: int, b: int). #const top = 3.
path(X,Y) :- edge(X,Y). path(X,Z) :- path(X,Y), edge(Y,Z). fan(X,N) :- edge(X,_), N = #count{ Y : path(X,Y) }."""
FIXTURES = Path(__file__).parents[1] / "history" / "fixtures"


@pytest.fixture
def path(tmp_path):
    with Graph(tmp_path / "a.db") as g:
        g.load_text(RULES, "rules")
        g.tell([f"edge({n},{n + 1})" for n in range(100)], source="edges")
        g.fork("side").retract("edge(0,1)")
        g.tell("edge(200,201)")
    return tmp_path / "a.db"


@pytest.fixture
def no_deriving(monkeypatch):
    monkeypatch.setattr(Solver, "start", None)
    monkeypatch.setattr(Update, "run", None)


def sql(path, statement, *values):
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement, values).fetchall()


def test_a_head_is_read_without_its_history_its_rules_or_most_of_its_pages(path, no_deriving, monkeypatch):
    pages, read_part = [], storage.Storage.read_part
    monkeypatch.setattr(storage.Storage, "read_part", lambda *args: pages.append(args) or read_part(*args))
    monkeypatch.setattr(chain, "read_row", None)
    monkeypatch.setattr("engine.history.workspace.program_of", None)
    with Graph(path, read_only=True) as main, Graph(path, branch="side") as side:
        assert (main.holds("path(0,top)"), side.holds("path(0,top)")) == (True, False)
        assert main.query("fan(98,N)") == [{"N": 2}]
        assert len(pages) < 16 < len(sql(path, "SELECT 1 FROM view_pages"))
        assert len(side.query("path(X,50)")) == 49


def test_proofs_the_past_a_diff_and_a_rollback_derive_nothing(path, no_deriving):
    with Graph(path) as g:
        assert [step.text for step in g.why("path(0,2)").children] == ["path(0,1)", "edge(1,2)"]
        assert g.at(1).atoms() == []
        assert len(g.diff("side").added) == 105
        assert len(g.rollback(1).removed) == 5253
        assert len(g.rollback(2).added) == 5250
    with Graph(path) as g:
        assert g.holds("fan(0,100)")


def test_a_state_beyond_the_limits_locks_nobody_out(path):
    with Graph(path, limits=Limits(seconds=1e-6)) as g:
        with pytest.raises(LimitError):
            g.load_text("far(X,Y) :- path(X,Z), path(Z,Y), X < Y.")
        assert g.query("fan(0,N)") == [{"N": 100}]
        g.rollback(2)
        assert len(g.unload("rules").removed) == 5150


def test_a_reader_starts_again_if_another_writer_has_replaced_its_tables(tmp_path):
    with Graph(tmp_path / "a.db") as writer:
        writer.tell(f"n({n})" for n in range(20_000))
        with Graph(tmp_path / "a.db", read_only=True) as reader:
            assert reader.holds("n(0)")
            writer.retract(f"n({n})" for n in range(5000, 20_000))
            assert len(reader.query("n(X)")) == 20_000


def test_what_no_branch_needs_is_deleted(tmp_path):
    with Graph(tmp_path / "a.db", sync="normal") as g:
        for turn in range(6):
            g.load_text("".join(f"n({turn},{n})." for n in range(2000)), "numbers")
        for n in range(300):
            g.tell(f"m({n})")
    assert len(sql(tmp_path / "a.db", "SELECT 1 FROM views")) <= 129
    assert len(sql(tmp_path / "a.db", "SELECT 1 FROM view_pages")) < 40


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE view_pages SET data = CAST(replace(CAST(data AS TEXT), 'path(7,9)', 'path(9,7)') AS BLOB)",
        "DELETE FROM view_pages WHERE number = 3",
        "UPDATE views SET data = replace(data, '201', '202')",
    ],
)
def test_damage_is_named_and_never_read_as_a_belief(path, damage):
    sql(path, damage)
    with Graph(path) as g:
        for read in (g.atoms, g.verify):
            with pytest.raises(LedgerError, match=r"damaged.*stored beliefs"):
                read()


def test_verify_finds_stored_beliefs_that_do_not_follow(path):
    [(hash, parent, data)] = sql(
        path, "SELECT hash, views.parent, data FROM views JOIN revisions ON number = revision WHERE number = 4"
    )
    data = data.replace("path(200,201)", "path(201,200)")
    sql(path, "UPDATE views SET data = ?, seal = ? WHERE revision = 4", data, storage._seal(hash, parent, data))
    with Graph(path) as g, pytest.raises(LedgerError, match="path/2 at revision 4 is not what follows"):
        g.verify()


def test_a_view_of_another_version_is_passed_over_and_replaced(path):
    sql(path, "UPDATE views SET version = 99")
    with Graph(path) as g:
        assert len(g.tell("edge(201,202)").added) == 5
        assert g.verify() == 5


@pytest.fixture
def released(tmp_path):
    return Path(shutil.copy(FIXTURES / "format-1.db", tmp_path / "old.db"))


def test_a_ledger_of_the_first_release_is_read_as_it_is(released, no_deriving):
    before = released.read_bytes()
    with Graph(released) as g, Graph(released, branch="trial", read_only=True) as trial:
        assert g.holds("high(p1)") and trial.atoms()
        assert "level.csv" in str(g.why("urgency(p1,now)"))
    assert released.read_bytes() == before


KILLED = """
import os, sys
from engine import Graph
from engine.ledger.database import Database
run, left = Database.run, [int(sys.argv[2])]
def dying(self, sql, *values):
    left[0] -= sql.startswith(("INSERT", "UPDATE", "CREATE", "COMMIT", "PRAGMA user_version ="))
    return run(self, sql, *values) if left[0] else os._exit(9)
Database.run = dying
with Graph(sys.argv[1], replay=True) as g:
    g.tell("level(p2,3)")
"""


def test_a_kill_during_the_upgrade_loses_nothing(released, believed):
    with Graph(released) as g:
        before = believed(g)
    for statements in (1, 8, 15, 40, 10**6):
        done = subprocess.run([sys.executable, "-c", KILLED, released, str(statements)], cwd=Path(__file__).parents[2])
        upgraded = done.returncode == 0
        assert upgraded == (statements == 10**6)
        assert sql(released, "PRAGMA user_version") == [(1 + upgraded,)]
        with Ledger(released) as ledger:
            assert signing.check(ledger, "main", FIXTURES / "format-1.pub").is_head != upgraded
        with Graph(released, replay=True) as g:
            assert (believed(g.at(39)), g.revision) == (before, 39 + upgraded)
    with Graph(released, replay=True) as g:
        assert g.verify() == 40
