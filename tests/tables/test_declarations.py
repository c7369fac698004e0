"""The `#relation` that fits a file."""

from pathlib import Path

import openpyxl
import pytest

from engine import Graph
from engine.cli import app

PEOPLE = """\
Person ID,Name,Age,Rent (£),Born,Seen at,ok,dose,2024,name,role
P-1,Null,34,1.50,01/02/1990,2024-01-02 10:00,true,3,1,x,head
P-2,bo li,NA,2,25/02/1990,2024-01-03 11:30,false,<0.5,2,y,
P-3,José Núñez,7,,,2024-01-04 12:00,true,TBD,3,z,child
"""


@pytest.fixture
def schema(tmp_path, monkeypatch, capsys):
    """What the command prints, and the facts of the file once that is pasted."""
    monkeypatch.chdir(tmp_path)

    def schema(name):
        assert app.run(["check", "--schema", name]) == 0
        with Graph() as graph:
            graph.load_text(text := capsys.readouterr().out)
            graph.load(name)
            return " ".join(text.split()), list(map(str, graph.atoms()))

    return schema


def test_the_printed_relation_loads_a_file_that_is_refused_without_it(schema):
    Path("people.csv").write_text(PEOPLE, encoding="utf-8")
    text, facts = schema("people.csv")
    assert text == (
        "% dose: numbers, but also `<0.5`; if that means no value, pass --missing #relation people( person_id: id, "
        "name: text, age: int?, rent: number?, born: date?, seen_at: datetime, ok: bool, dose: text, "
        "column_2024: int, name_2: id, role: id? ) key(person_id)."
    )
    assert facts[1] == 'people("P-2","bo li",null,2,"1990-02-25","2024-01-03T11:30:00",false,"<0.5",2,y,null)'


def test_equal_rows_get_a_row_column(schema):
    Path("pay.csv").write_text("who,amount\nann,5\nann,5\n")
    text, facts = schema("pay.csv")
    assert text.endswith("#relation pay(who: id, amount: int, row: row).")
    assert facts == ["pay(ann,5,1)", "pay(ann,5,2)"]


def test_each_sheet_gets_a_relation(schema):
    book = openpyxl.Workbook()
    for title, rows in {"Open orders": [["n"], [1]], "Towns": [["name"], ["Ayr"]]}.items():
        list(map(book.create_sheet(title).append, rows))
    book.save("book.xlsx")
    text = "#relation open_orders(n: int). #relation towns(name: text)."
    assert schema("book.xlsx") == (text, ["open_orders(1)", 'towns("Ayr")'])
