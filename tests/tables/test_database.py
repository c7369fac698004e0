"""SQLite files."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from engine import Graph
from engine.errors import InputError, LimitError
from engine.limits import Limits

SHOP = """
    CREATE TABLE person(id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, height REAL);
    INSERT INTO person(name, height) VALUES ('Ann', 1.7), (NULL, NULL);
    CREATE TABLE "Order ""lines"" "(item, code); INSERT INTO "Order ""lines"" " VALUES ('tea', x'00ff');
    CREATE TABLE nothing_yet(a);
    CREATE VIEW tall AS SELECT id FROM person WHERE height > 1.5;
    CREATE VIRTUAL TABLE search USING fts5(body); INSERT INTO search VALUES ('words');
"""
PEOPLE = ['person(1,"Ann",1.7)', "person(2,null,null)"]


def database(script=SHOP):
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(script)
        return db.serialize()


def test_every_table_loads_and_a_view_if_it_is_declared(load):
    assert load(database(), name="shop.sqlite") == [*PEOPLE, 'order_lines(tea,"0x00ff")']
    facts = load(database(), "tall id:int", "person height:number? id:id", name="shop.db")
    assert facts == ["person(1.7,1)", "person(null,2)", 'order_lines(tea,"0x00ff")', "tall(1)"]


def test_choosing_a_table(load, refusal):
    assert load(database(), name="shop.db", relation="person") == PEOPLE
    assert load(database(), name="shop.db", sheet="tall", relation="big") == ["big(1)"]
    assert "did you mean `person`?" in refusal(database(), name="shop.db", relation="persons")


def test_errors_name_the_table(refusal):
    message = refusal(database(), "person name:text", name="shop.db")
    assert "shop.db: table `person`, row 2, column `name`: the value is missing" in message
    assert "table `person`: there is no column `age`" in refusal(database(), "person age:int", name="shop.db")
    assert "cannot be read as a SQLite database" in refusal("a,b\n" * 100, name="shop.db")
    assert "has no tables" in refusal("", name="shop.db")


def test_a_view_without_end_meets_a_limit(load):
    endless = "CREATE VIEW t AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} AS v FROM n"
    with pytest.raises(LimitError, match="with its views"):
        load(database(endless.format("zeroblob(9999)")), "t v:text", name="t.db", limits=Limits(file_mb=1))
    with pytest.raises(LimitError, match="too long"):
        load(database(endless.format("max(i)")), "t v:int", name="t.db", limits=Limits(seconds=0.05))


def test_a_ledger_is_no_data_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("shop #1.db").write_bytes(database())
    with Graph("ledger.db") as graph:
        graph.load("shop #1.db")
        with pytest.raises(InputError, match="is a ledger") as caught:
            graph.load("ledger.db")
        assert "--db" in caught.value.hint
        assert graph.holds(PEOPLE[0])
