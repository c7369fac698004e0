"""A data file's header names its columns, with no `#relation`."""

from pathlib import Path

import pytest

from engine import Graph, InputError
from engine.graph.checking import check_files
from engine.limits import Limits


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("person.csv").write_text("Name,Age\nann,34\nbo,\ncy,7\n")
    Path("adult.lp").write_text("adult(P) :- person(name: P, age: A), A >= 18.")


def adults(g):
    return [row["P"] for row in g.query("adult(P)")]


@pytest.mark.parametrize("loads", [[("adult.lp", "person.csv")], [("person.csv",), ("adult.lp",)]])
def test_the_names_are_kept_in_the_ledger_and_its_dump(loads):
    for files in loads:
        with Graph("a.db") as g:
            assert "person.csv" not in g.load(*files).rules
    Path("person.csv").unlink()
    with Graph("a.db") as g, Graph() as copy:
        g.tell("person(name: dee)")
        g.tell("person(age: 50, name: eve)")
        copy.load_text(g.dump())
        assert adults(g) == adults(copy) == ["ann", "eve"]
        assert "age is missing" in str(g.why_not("adult(bo)"))
        assert (list(g.rules), dict(g.relations), g.verify()) == (["adult.lp"], {}, len(loads) + 2)


def test_check_reads_the_header():
    assert check_files([Path("adult.lp"), Path("person.csv")], {}, Limits(), {}) == []


def test_a_column_may_be_added_or_moved_but_not_lost():
    with Graph() as g:
        g.load("adult.lp", "person.csv")
        assert not g.load("person.csv")
        assert g.query("person(bo, _Age)") == [{"_Age": None}]
        Path("person.csv").write_text("age,town,name\n34,ayr,ann\n40,,bo\n")
        g.load("person.csv")
        assert adults(g) == ["ann", "bo"]
        Path("person.csv").write_text("name,born\nann,1990\n")
        with pytest.raises(InputError, match="`person` has no column `age`"):
            g.load("person.csv")
        assert adults(g) == ["ann", "bo"]


def test_a_header_gives_no_types_and_refuses_no_fact():
    Path("n.csv").write_text("value\n7\n")
    Path("m.csv").write_text("value\n1.5\n")
    with Graph() as g:
        g.load("n.csv", "m.csv")
        g.load_text("half(X / 2) :- n(X). n(1, 2).")
        g.tell("m(many)")
        assert g.query("half(H)") == [{"H": 3}]


def test_a_relation_takes_precedence():
    with Graph() as g:
        g.load("person.csv")
        g.load_text("#relation person(who: id, years: int?). adult(P) :- person(who: P, years: A), A >= 18.")
        assert adults(g) == ["ann"]


def test_data_loads_without_the_functions_of_the_rules():
    with Graph("a.db") as g:

        @g.external
        def one() -> int:
            return 1

        g.load_text("p(@one()).")
    with Graph("a.db") as g:
        assert g.load("person.csv").warnings == []
