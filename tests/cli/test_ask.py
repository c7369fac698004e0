import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from engine.reasoning.numeric.answering.library import TemplateLibrary
from tests.cli.support import write

SALES = ",2024,2023\nKettle sales,460,400\nToaster sales,230,245\nTotal revenue,690,645\n"
GROWTH = "What was the percentage change in kettle sales from 2023 to 2024?"


def test_ask_prints_the_derivation_as_json(tenet):
    run = tenet("ask", GROWTH, "--document", write("sales.csv", SALES), "--json")
    assert (run.status, run.json["answer"], run.json["decided"]) == (0, 0.15, True)
    assert [operand["id"] for operand in run.json["derivation"]["operands"]] == ["t1_r2_c2", "t1_r2_c3"]


def test_ask_says_why_it_is_undecided(tenet):
    run = tenet("ask", "What was the revenue?", "--document", write("note.txt", "It went well."))
    assert (run.status, run.lines) == (0, ["UNDECIDED: neither the document nor the question holds a number"])


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["ask", GROWTH, "--document", "absent.csv"], "absent.csv"),
        (["ask", GROWTH, "--document", "sales.csv", "--stock", "sales.csv"], "is no template library"),
        (["forge", "finqa", "sales.csv", "--out", "x.stock"], "neither a JSON list nor JSON lines"),
        (["forge", "finqa", "items.jsonl", "--out", "x.stock"], "is this the right adapter?"),
        (["forge", "gsm8k", "items.jsonl", "--out", "x.stock"], "no template was admitted"),
        (["forge", "gsm8k", "items.jsonl", "--out", "items.jsonl"], "could overwrite the input"),
        (["forge", "gsm8k", "items.jsonl", "--out", "absent/x.stock"], "cannot be written"),
        (["forge", "sql", "items.jsonl", "--out", "x.stock"], "--database"),
        (["forge", "sql", "items.jsonl", "--out", "x.stock", "--database", "sales.csv"], "no SQLite database"),
    ],
)
def test_bad_input_is_named(tenet, args, message):
    write("sales.csv", SALES)
    write("items.jsonl", json.dumps({"question": "What are 3 and 4?", "answer": "<<3+4=7>>\n#### 7"}))
    run = tenet(*args)
    assert run.status == 2
    assert message in run.err
    assert not Path("x.stock").exists()


def test_forge_writes_a_stock_and_prints_its_dossier(tenet):
    pytest.importorskip("scipy")
    with closing(sqlite3.connect("shop.db")) as connection, connection:
        connection.execute("create table goods as select 1 as price union select 2 union select 3 union select 4")
    items = [{"question": f"Above {n}?", "query": f"select price from goods where price > {n}"} for n in (1, 2, 3)]
    run = tenet("forge", "sql", write("q.json", json.dumps(items)), "--database", "shop.db", "-o", "s.stock", "--json")
    assert run.json["shapes"] == {"select price from goods where price > ?": "3 of 3"}
    assert run.json["sha256"] == TemplateLibrary.load("s.stock").sha256
