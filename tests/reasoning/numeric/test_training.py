import json
import sqlite3
from contextlib import closing
from fractions import Fraction

import numpy as np
import pytest

from engine import InputError
from engine.reasoning.numeric.adapters.base import Method
from engine.reasoning.numeric.adapters.finqa import FinQA
from engine.reasoning.numeric.adapters.gsm8k import GSM8K
from engine.reasoning.numeric.adapters.sql import TextToSQL
from engine.reasoning.numeric.answering.asking import Asker
from engine.reasoning.numeric.answering.library import TemplateLibrary
from engine.reasoning.numeric.documents import Document
from engine.reasoning.numeric.ranking.models import Forest
from engine.reasoning.numeric.templates import Template
from engine.reasoning.numeric.training import fitting, train_library
from engine.reasoning.numeric.training.admission import certify
from tests.invented_data import GOODS, invented_page, page


def saved(path, records):
    path.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    return path


def methods(adapter, tmp_path, records):
    return list(adapter.methods(adapter.read(saved(tmp_path / "items.jsonl", records))))


def test_two_ways_to_write_one_function_are_one_shape(tmp_path):
    usual = page("q", "subtract(150, 120), divide(#0, 120)", 0.25)
    other = page("q", "divide(150, 120), subtract(#0, const_1)", 0.25)
    assert methods(FinQA(), tmp_path, [other, usual, usual]) == [Method("(a - b) / b", (150, 120))] * 3


def test_finqa_rows_and_unusable_programs(tmp_path):
    programs = ["table_average(lamps, none)", "add(150, 77)", "exp(150, 30)", "subtract(30, 30)", "add(#4, 30)"]
    row, *others = methods(FinQA(), tmp_path, [page("q", program, 1) for program in programs])
    assert (row.shape, sorted(row.operands)) == ("average(row)", [120, 150])
    assert list(map(str, others)) == [
        "an operand with no source",
        "an operation that templates lack",
        "an operand that makes no difference",
        "a program that cannot be read",
    ]


def test_gsm8k_marks_are_chained_through_their_results(tmp_path):
    record = {"question": "Ida has 7 boxes of 6 eggs and drops 5.", "answer": "<<7*6=42>>42\n<<42-5=37>>37\n#### 37"}
    assert methods(GSM8K(), tmp_path, [record]) == [Method("a * b - c", (7, 6, 5))]


def test_admission_refuses_by_name(tmp_path):
    records = [page(f"q{n}", "subtract(150, 120)", 30) for n in range(3)]
    records += [page(f"q{n}", "add(150, 120)", 270 if n < 3 else 1) for n in range(7)]
    records += [page(f"q{n}", "multiply(30, const_1)", 30) for n in range(3)]
    records += [page("the same", "divide(150, 30)", 5)] * 3
    records += [page(f"q{n}", "multiply(2, 2.0)", 4, [("", "x"), ("y", "2")]) for n in range(3)]
    items = FinQA().read(saved(tmp_path / "items.jsonl", records))
    refusals = {trial.shape: trial.refusals for trial in certify(FinQA(), items, list(FinQA().methods(items)), 3)}
    assert refusals["a - b"] == []
    assert refusals["a + b"] == ["fails_the_oracle"]
    assert refusals["a / b"] == ["too_few_items"]
    assert refusals["a * a"] == ["corruption_passes"]


@pytest.mark.parametrize(
    "text", ["a.b", "f(a)", "a ** b", "a + c", "1 + 2", "a", "(a > b) + c", "a +", "-" * 999 + "a"]
)
def test_a_shape_is_only_a_formula(text):
    with pytest.raises(InputError):
        Template.read(text)


def test_corruptions_compute_something_else():
    assert set(map(str, Template.read("a + b").corruptions())) == {"a - b", "a * b", "a / b"}
    assert Template.read("(a + b) / c").interchangeable == ((0, 1),)


def test_a_forged_stock_answers_an_unseen_page(tmp_path):
    pytest.importorskip("lightgbm")
    stock = train_library(FinQA(), saved(tmp_path / "items.jsonl", map(invented_page, range(160))), folds=2)
    assert set(stock.shapes) == {"a - b", "a / b"}
    assert stock.dossier["counts"] == {"items": 160, "covered": 160, "mined": 2, "admitted": 2}
    assert stock.dossier["controls"]["corrupted_runs"] > stock.dossier["controls"]["corrupted_passed"] == 0
    (tmp_path / "own.stock").write_text(stock.text(), encoding="utf-8")
    unseen = invented_page(1001)
    with Asker(tmp_path / "own.stock") as asker:
        assert asker.stock.sha256 == stock.sha256
        answer = asker.ask(unseen["qa"]["question"], Document.from_finqa(unseen))
    assert float(answer.value) == pytest.approx(unseen["qa"]["exe_ans"])
    assert "how far did" not in stock.text()


def test_too_few_items_for_rankers_are_refused(tmp_path):
    pytest.importorskip("lightgbm")
    with pytest.raises(InputError, match="too few items"):
        train_library(FinQA(), saved(tmp_path / "items.jsonl", map(invented_page, range(8))))


def test_stored_trees_score_as_lightgbm_does():
    pytest.importorskip("lightgbm")
    matrix = np.random.default_rng(0).integers(-9, 9, (600, 4)).astype(np.float32)
    booster = fitting.fit_trees(matrix, matrix[:, 0] * matrix[:, 1] > 3, 50, objective="binary")
    scores = fitting.as_forest(booster, list("wxyz")).scores(matrix)
    assert scores == pytest.approx(booster.predict(matrix, raw_score=True), abs=0.01)


def test_a_tree_with_a_cycle_is_refused():
    with pytest.raises(ValueError, match="points outside"):
        Forest(["x"], [{"feature": [0], "threshold": [0], "left": [0], "right": [-1], "leaf": [1]}])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-99], "cut short"),
        (lambda text: text.replace('"a / b"', '"b / a"'), "SHA-256 does not match"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "version 2"),
        (lambda text: "[]", "is no template library"),
    ],
)
def test_a_damaged_stock_is_refused_by_name(tmp_path, damage, message):
    (tmp_path / "bad.stock").write_text(damage(TemplateLibrary.load().text()), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        TemplateLibrary.load(tmp_path / "bad.stock")


def test_the_shipped_stock_has_a_dossier_and_a_threshold():
    stock = TemplateLibrary.load()
    assert stock.dossier["data"]["file"] == "train.json"
    assert list(stock.dossier["shapes"]) == list(stock.shapes)
    assert Fraction(1, 2) <= stock.rankers.threshold < 1


@pytest.fixture
def shop(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection, connection:
        connection.execute("create table goods(name, price)")
        connection.executemany("insert into goods values (?, ?)", zip(GOODS, range(10, 70, 10), strict=True))
    return tmp_path / "shop.db"


def test_sql_shapes_are_certified_against_the_database(shop, tmp_path):
    pytest.importorskip("autograd")
    queries = {f"What do {name} cost?": f"SELECT price FROM goods WHERE name = '{name}';" for name in GOODS}
    queries |= {f"How many are above {n}?": f"select COUNT(*) from goods where price>{n}" for n in (5, 15, 25, 45)}
    queries |= {f"Any {n}?": f"select name from goods where price > {n} or price > 0" for n in (1, 2, 3)}
    queries |= {"Clear it": "delete from goods", "Free ones?": "select name from goods where price = 0"}
    path = saved(tmp_path / "items.jsonl", ({"question": q, "query": query} for q, query in queries.items()))
    stock = train_library(TextToSQL(shop), path)
    assert stock.shapes == ("select price from goods where name = ?", "select count ( * ) from goods where price > ?")
    assert stock.dossier["refused_shapes"] == {"corruption_passes": 1}
    assert sum(stock.dossier["unusable_items"].values()) == 2
    assert stock.propose("How many are above 33?")[0][0] == stock.shapes[1]
    with pytest.raises(InputError, match="no rankers"):
        Asker(stock)


def test_the_sql_oracle_only_reads_and_stops(shop, tmp_path):
    before, oracle = shop.read_bytes(), TextToSQL(shop, seconds=0.5)
    endless = "with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n"
    other = tmp_path / "other.db"
    for query in (
        "drop table goods",
        f"attach '{other}' as o",
        f"vacuum into '{other}'",
        "select 1; select 2",
        endless,
    ):
        assert oracle.run(query) is None
    assert shop.read_bytes() == before and not other.exists()
