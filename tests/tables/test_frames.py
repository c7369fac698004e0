"""Rows from Python's tables, and results back into them."""

import collections
import dataclasses
import datetime
import enum
import json
import sqlite3
import uuid
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pydantic
import pytest

from engine import Atom, Graph
from engine.errors import InputError

RULES = """
    #relation person(id: id, age: int?, rent: number?, born: date?, note: text?) key(id).
    #relation pay(n: row, who: id, amount: int).
    #relation event(state: enum(open, on_hold), at: datetime?, day: date?, ref: id).
    adult(P) :- person(id: P, age: A), A >= 18.
"""
ROWS = [
    {"Note": "Null", "id": "ann", "age": 34, "rent": 0.1, "born": datetime.date(1990, 1, 2), "other": 1},
    {"Note": None, "id": "B-2", "age": None, "rent": None, "born": None, "other": 2},
]
FACTS = ["adult(ann)", 'person(ann,34,0.1,"1990-01-02","Null")', 'person("B-2",null,null,null,null)']


@pytest.fixture
def graph():
    with Graph() as graph:
        graph.load_text(RULES)
        yield graph


def facts(graph):
    return list(map(str, graph.atoms()))


def cursor():
    db = sqlite3.connect(":memory:")
    return db.execute(
        "SELECT 'ann' id, 34 age, 0.1 rent, '1990-01-02' born, 'Null' note "
        "UNION ALL SELECT 'B-2', NULL, NULL, NULL, NULL"
    )


def objects(kind):
    return (kind(**row) for row in ROWS)


TABLES = {
    "dicts": lambda: ROWS,
    "absent keys": lambda: [ROWS[0], {"id": "B-2"}],
    "pandas": lambda: pd.DataFrame(ROWS),
    "pandas, other types": lambda: (
        pd.DataFrame(ROWS).astype({"age": "Int64", "rent": "float32", "born": "datetime64[ns]"}).set_index("id")
    ),
    "polars": lambda: pl.DataFrame(ROWS).cast({"rent": pl.Float32}),
    "lazy polars": lambda: pl.LazyFrame(ROWS),
    "arrow": lambda: pa.Table.from_pylist(ROWS),
    "arrow batch": lambda: pa.RecordBatch.from_pylist(ROWS),
    "cursor": cursor,
    "dataclasses": lambda: objects(dataclasses.make_dataclass("Person", list(ROWS[0]))),
    "pydantic": lambda: objects(pydantic.create_model("Person", **dict.fromkeys(ROWS[0], (object, None)))),
    "named tuples": lambda: objects(collections.namedtuple("Person", ROWS[0])),
    "tuples": lambda: [("ann", 34, Decimal("0.10"), "2 Jan 1990", "Null"), ("B-2", None, float("nan"), pd.NaT, pd.NA)],
}


@pytest.mark.parametrize("table", TABLES)
def test_each_kind_of_table_gives_the_same_facts(graph, table):
    assert not graph.tell_rows("person", TABLES[table]()).warnings
    assert facts(graph) == FACTS


@pytest.mark.parametrize("table", ["pandas", "polars", "lazy polars", "arrow", "cursor", "dicts"])
def test_tell_points_to_tell_rows(graph, table):
    with pytest.raises(InputError, match="tell_rows"):
        graph.tell(TABLES[table]())
    assert not facts(graph)


def test_a_source_replaces_its_rows_of_that_relation_by_difference(graph):
    with graph.transaction():
        graph.tell_rows("pay", [("ann", 5)], source="crm")
        graph.tell_rows("person", ROWS, source="crm")
    change = graph.tell_rows("person", [ROWS[0], {"id": "cy"}], source="crm")
    assert list(map(str, [*change.retracted, *change.told])) == [FACTS[2], "person(cy,null,null,null,null)"]
    graph.tell_rows("person", [], source="crm")
    assert facts(graph) == ["pay(1,ann,5)"]


def test_without_a_source_rows_add_up_and_keys_supersede(graph):
    for age in (1, 2):
        graph.tell_rows("pay", [{"who": "ann", "amount": 5}] * 2)
        graph.tell_rows("person", [{"id": "bo", "age": age}])
    assert facts(graph) == [*(f"pay({n},ann,5)" for n in (1, 2, 3, 4)), "person(bo,2,null,null,null)"]


def test_rows_name_the_columns_of_an_undeclared_predicate(graph, tmp_path):
    graph.tell_rows("pet", pd.DataFrame({"Name": ["Rex", "Tom"], "age": [3, None]}))
    graph.tell_rows("pet", [{"age": 9, "name": "Bo"}])
    graph.tell_rows("pet", [{"name": "Al"}])
    assert graph.query("pet(name: N, age: A), A > 5") == [{"N": "Bo", "A": 9}]
    assert graph.export(tmp_path / "pet.csv", "pet")[0].read_text() == "name,age\nAl,\nBo,9\nRex,3\nTom,\n"
    with pytest.raises(InputError, match="no column `kind`"):
        graph.tell_rows("pet", [{"name": "Cy", "kind": "cat"}])


def test_a_source_may_change_its_columns(graph):
    graph.tell_rows("a", [{"x": 1}], source="feed")
    graph.tell_rows("b", [{"x": 1}], source="feed")
    assert graph.tell_rows("a", [{"x": 1}], source="feed").revision is None
    graph.tell_rows("a", [{"y": 2, "x": 3}], source="feed")
    assert graph.query("a(x: A), b(x: B)") == [{"A": 3, "B": 1}]
    graph.unload("feed")
    assert not facts(graph)


def test_text_stays_text(graph):
    texts = ["f(1)", "42", " a", 'a"). evil("', "", "1.0", "#N/A"]
    graph.tell_rows("pay", [(text, 1) for text in texts])
    graph.tell_rows("word", [{"w": text} for text in [*texts, "ann"]])
    assert [row["W"] for row in graph.query("pay(N,W,_)")] == texts
    assert [atom.args[0] for atom in graph.atoms() if atom.name == "word"] == sorted([*texts, "ann"])
    assert graph.holds('word("ann")')


@pytest.mark.parametrize(
    ("relation", "rows", "cause"),
    [
        ("person", [{"id": "a", "age": 1}, {"id": "b", "age": 1.5}], "row 2, column `age`: `1.5` is not a whole"),
        ("person", [{"id": None}], "row 1, column `id`: the value is missing"),
        ("person", [{"id": "a", "rent": float("inf")}], "cannot be a term"),
        ("person", [{"id": "a", "note": ["x"]}], "cannot be a term"),
        ("person", [{"id": "a", "age": 1}, {"id": "a", "age": 2}], "has the same key"),
        ("pay", [{"who": "a", "amuont": 1}], "did you mean `amuont`?"),
        ("pay", [("a",)], "give who, amount"),
        ("pay", ["ab"], "row 1 is a str"),
        ("pay", {"who": "a"}, "not a collection of rows"),
        ("pay", pd.DataFrame([[1, 2]], columns=["who", "who"]), "rename all but one"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_rows_change_nothing(graph, relation, rows, cause):
    with pytest.raises(InputError) as caught:
        graph.tell_rows(relation, rows)
    assert cause in str(caught.value)
    assert not facts(graph)


def test_scalars_of_other_libraries(graph):
    state, ref = enum.Enum("State", "OPEN ON_HOLD").ON_HOLD, uuid.UUID(int=1)
    row = (state, pd.Timestamp("2024-01-02 10:00", tz="Europe/Oslo"), np.datetime64("2024-01-02T00", "ns"), ref)
    expected = f'event(on_hold,"2024-01-02T09:00:00+00:00","2024-01-02","{ref}")'
    assert graph.parse(Atom("event", *row)) == graph.tell_rows("event", [row]).told == graph.parse(expected)
    gaps = Atom("event", np.str_("open"), pd.NaT, pd.NA, np.int64(7))
    assert graph.parse(gaps) == graph.parse("event(open,null,null,7)")
    plain = Atom(
        "p", np.int8(3), np.float32(0.1), np.bool_(True), np.datetime64("2024-01-02"), enum.Enum("E", {"A": "x"}).A
    )
    assert str(plain) == 'p(3,0.1,true,"2024-01-02","x")'
    for gap in (pd.NaT, pd.NA, np.float32("nan"), np.datetime64("NaT", "s"), None):
        with pytest.raises(InputError, match="optional column"):
            graph.tell(Atom("p", gap))


def test_a_result_as_frames_and_as_json(graph):
    graph.tell_rows("person", ROWS)
    graph.tell("v(1, 12345678901234567.89, a, 1r3). v(2, 3, f(1), 12345678901234567890123).")
    rows = graph.query("v(K,N,T,R), person(ann,_,_,Born,_)")
    day, third = datetime.date(1990, 1, 2), Decimal("0." + "3" * 28)
    first = {"K": 1, "N": Decimal("12345678901234567.89"), "T": "a", "R": third, "Born": day}
    assert rows.to_dicts()[0] == rows.to_pandas().to_dict("records")[0] == first
    assert json.loads(rows.to_json(), parse_float=Decimal)[0] == first | {"Born": "1990-01-02"}
    frame = rows.to_polars()
    assert frame.dtypes == [pl.Int64, pl.Decimal(38, 2), pl.String, pl.Decimal(38, 15), pl.Date]
    assert frame.row(1) == (2, 3, "f(1)", 12345678901234567890123, day)
    nothing = graph.query("v(K,N,_,_), K > 5")
    assert list(nothing.to_pandas().columns) == nothing.to_polars().columns == ["K", "N"]


def test_a_graph_exports_rows_with_missing_values_too(graph, tmp_path):
    graph.tell_rows("person", ROWS)
    for patterns in (["person"], ["person/5"], ["person(_,_,_,_,_)"], ["person(P,_,_,_,_)"]):
        [path] = graph.export(tmp_path / "person.csv", *patterns)
        assert path.read_text() == "id,age,rent,born,note\nann,34,0.1,1990-01-02,Null\nB-2,,,,\n"
    graph.export(tmp_path / "all.xlsx")
    assert openpyxl.load_workbook(tmp_path / "all.xlsx").sheetnames == ["adult", "person"]
    with pytest.raises(InputError, match="adult"):
        graph.export(tmp_path / "a.csv", "adutl(P)")
