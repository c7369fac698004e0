import json
from fractions import Fraction
from pathlib import Path

import openpyxl
import pytest

from engine import InputError
from engine.reasoning.numeric.documents import Document, read_document
from engine.reasoning.numeric.quantities import extract

EXPECTED = [("Café", 2025, Fraction("1250.5")), ("Costs", 2025, -300)]


def measures(document: Document) -> list[tuple[object, ...]]:
    return [(given.row, given.period, given.amount) for given in extract(document) if not given.is_label]


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.csv", 'Item,2025\nCafé,"1,250.50"\nCosts,(300)\n', "utf-8-sig"),
        ("a.CSV", "Accounts\r\n\r\nItem;2025\r\nCafé;1.250,50\r\nCosts;-300\r\n", "cp1252"),
        ("a.tsv", "\t2025\nCafé\t1250.5\nCosts\t300-\n", "utf-16"),
        ("a.md", "| Item | 2025 |\n|---|--:|\n| **Café** | 1,250.5[^1] |\n| Costs | *(300)* |\n", "utf-8"),
        ("a.md", "| Item | 2025 |\n|---|--:|\n| Café | 1250,5 |\n| Costs | -300 |\n", "utf-8"),
        ("a.txt", "\t2025\nCafé\t1,250.5\nCosts\t-300\n", "utf-8"),
        ("a.json", '{"table": [["", 2025], ["Café", 1250.5], ["Costs", "$ -300 ( 300 )"]]}', "utf-8"),
        ("a.json", '[{"item": "Café", "2025": 1250.5}, {"item": "Costs", "2025": -300}]', "utf-8"),
        ("a.txt", "Accounts\r\nItem     2025\r\n      -------\r\nCafé  $  1,250.5\r\nCosts    (300)\r\n", "utf-8"),
    ],
    ids=range(9),
)
def test_one_table_in_many_forms(tmp_path: Path, name: str, text: str, encoding: str) -> None:
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert measures(read_document(tmp_path / name)) == EXPECTED


def test_prose_with_two_spaces_after_a_stop_is_no_table() -> None:
    document = Document.from_text("Sales rose.  They were 12\nin May.  In June they were 15\nand rising.")
    assert (len(document.sentences), document.tables) == (3, ())


def test_a_remark_below_a_table_is_prose(tmp_path: Path) -> None:
    (tmp_path / "a.csv").write_text("Item,2025\nCosts,300\n,\nWe had 31 shops in 2024.,\n")
    document = read_document(tmp_path / "a.csv")
    assert document.sentences == ("We had 31 shops in 2024.",)
    assert measures(document)[:2] == [("Costs", 2025, 300), ("", 2024, 31)]


def test_each_sheet_of_a_workbook_is_a_table(tmp_path: Path) -> None:
    book = openpyxl.Workbook()
    for row in (["Item", 2025], ["Café", 1250.5], ["Costs", -300]):
        book.active.append(row)
    other = book.create_sheet("Staff 2024")
    other["B3"], other["C3"] = "Office", 9
    book.create_sheet("Empty")
    book.save(path := tmp_path / "a.xlsx")
    assert measures(read_document(path)) == [*EXPECTED, ("Office", 2024, 9)]
    assert [given.id for given in extract(read_document(path, sheet="staff 2024"))] == ["t1_r3_c3"]
    other["C4"] = "=C3*2"
    book.save(path)
    with pytest.raises(InputError, match="row 4: the formula has no saved value"):
        read_document(path)


def test_markdown_loses_its_markup_and_keeps_its_numbers() -> None:
    document = Document.from_text(
        "# Results\n\nDr. Lee sold **4.5** tons\nin the U.S. Midwest. See [this](http://example.org/7).\n\n"
        "1. A box is 5*3*2.\n- In thousands:\n\n| a | b |\n|-|-|\n| c | 1 |\n"
    )
    assert document.sentences == (
        "Results",
        "Dr. Lee sold 4.5 tons in the U.S. Midwest.",
        "See this.",
        "A box is 5*3*2.",
        "In thousands:",
    )
    assert [given.amount for given in extract(document)] == [1000, Fraction(9, 2), 5, 3, 2]


def test_finqas_spelt_punctuation_is_no_number() -> None:
    page = {
        "pre_text": ["the firm 2019s 201cplan 201d began in 2019 ."],
        "table": [["", "2014", "2013"], ["fees", "$ 2014", "7"], ["tax", "2014", "2013"], ["rent", "3", "4"]],
        "post_text": ["."],
    }
    document = Document.from_finqa(page)
    assert [given.value for given in extract(document)] == [2014, 2013, 7, 3, 4, 2019]
    assert len(document.sentences) == 2


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "item;cost\ntea;1.234\n", "row 2: `1.234` can be 1.234 or 1234"),
        ("a.csv", "item;cost\ntea;1.5\ncake;2,5\n", "row 3: `1.5` has a decimal point, but `2,5` a decimal comma"),
        ("a.txt", "Sales rose 3,5 %.", "`3,5 %` seems to have a decimal comma"),
        ("a.csv", ",\n", "is empty"),
        ("a.pdf", "x", "not a kind of document"),
        ("a.json", '{"table": [1,]}', "this is not JSON"),
        ("a.json", '{"table": [1]}', "each row of `table` must be a list"),
        ("a.json", '{"rows": []}', "a page is an object with"),
        ("a.json", json.dumps([{"pre_text": ["a"]}, {"pre_text": ["b"]}]), "holds 2 pages"),
    ],
    ids=range(9),
)
def test_a_file_that_is_unclear_is_refused_with_the_cause(tmp_path: Path, name: str, text: str, message: str) -> None:
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_document(tmp_path / name)


def test_the_decimal_option_settles_a_file(tmp_path: Path) -> None:
    (path := tmp_path / "a.txt").write_text("Sales rose 3,5 % to 1.200.", encoding="utf-8")
    assert [given.value for given in extract(read_document(path, decimal=","))] == [Fraction(7, 2), 1200]
