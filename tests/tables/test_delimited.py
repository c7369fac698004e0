"""CSV and TSV files as people and spreadsheets save them."""

import subprocess
import sys

import pytest

from engine.errors import InputError, LimitError
from engine.limits import Limits
from engine.tables.text import read_text

ORDERS = "t *id:id customer:text amount:number"
CLEAN = "id,customer,amount\na1,Müller,1200.5\na2,Zoë,-300\n"
FACTS = ['t(a1,"Müller",1200.5)', 't(a2,"Zoë",-300)']
VARIANTS = {
    "clean": CLEAN,
    "semicolons": "id;customer;amount\na1;Müller;1.200,50\na2;Zoë;(300)\n",
    "tabs": CLEAN.replace(",", "\t"),
    "sep-line": "sep=|\n" + CLEAN.replace(",", "|"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "spaces": CLEAN.replace(",", " , "),
    "titles": "Orders, first quarter\nExported:,2024-04-01\n\n" + CLEAN,
    "padded-title": "Orders,,\n" + CLEAN,
    "empty-rows": CLEAN.replace("\n", "\n,,\n\n"),
    "trailing-separator": CLEAN.replace("5\n", "5,\n").replace("0\n", "0,\n"),
    "repeated-header": CLEAN.replace("a2", "id,customer,amount\na2"),
    "repeated-row": CLEAN + "a2,Zoë,-300.0\n",
    "totals": CLEAN + "Total,,900.5\n",
    "subtotals": CLEAN.replace("a2", "North Total,,1200.5\na2") + "Subtotal,,-300\nGrand total,,900.5\n",
    "comment": CLEAN + "# checked\n",
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
}


@pytest.mark.parametrize("declared", [[ORDERS], []], ids=["declared", "undeclared"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_gives_the_clean_result(load, variant, declared):
    assert load(VARIANTS[variant], *declared) == FACTS


def test_columns_are_matched_by_name(load):
    assert load("Note,UNIT-PRICE,Order Id\nx,2.5,a\n", "t order_id:id unit_price:number") == ["t(a,2.5)"]


def test_the_header_chooses_among_relations_of_one_name(load):
    assert load("a,b\n1,2\n", "t a:int", "t a:int b:int", "t a:int b:int c:int") == ["t(1,2)"]


def test_a_first_row_that_fits_the_types_is_a_fact(load):
    assert load("ann,3\nbo,4\n", "t who:id age:int") == ["t(ann,3)", "t(bo,4)"]


@pytest.mark.parametrize(
    ("text", "declared", "expected"),
    [
        ("id,customer,amuont\n", [ORDERS], "t.csv:1:13: error: row 1: there is no column `amount`"),
        ("id,customer,amuont\n", [ORDERS], "did you mean `amuont`?"),
        ("id,customer,amount,Amount\n", [ORDERS], "more than one column is `amount`"),
        (CLEAN + "a3,Bo,1,200\n", [ORDERS], "t.csv:4:9: error: row 4: it has 4 cells, but the table has 3"),
        ("a,b,c\nx,1,\ny,1,200,\n", [], "row 3: it has 4 cells"),
        (CLEAN + "a3,5\n", [], "row 4: it has only 2 of the table's 3 cells"),
        (CLEAN + 'a3,"Bo,5\na4,Al,6\n', [], "t.csv:4:1: error: row 4: a quoted cell is not closed"),
        (CLEAN + 'a3,"B\no",x\n', [ORDERS], "t.csv:5:4: error: row 4, column `amount`"),
        (CLEAN + "a1,Bo,5\n", [ORDERS], 'row 4: `t(a1,"Bo",5)` has the same key as `t(a1,"Müller",1200.5)` in row 2'),
        (CLEAN + "Total,,7\n", [], "is not the sum of the rows above"),
        ("ann,3\nbo,4\n", [], "the first row must name the columns"),
        ("amount\n1,5\n2,5\n", [], "the first row must name the columns"),
        ("My team\n\nname\nann\n", [], "can be a title or the name of the only column"),
        ("", [ORDERS], "t.csv is empty"),
    ],
)
def test_a_malformed_table_is_refused(refusal, text, declared, expected):
    assert expected in refusal(text, *declared)


def test_a_company_called_total_is_a_fact(load):
    assert load("firm,sales\nShell,5\nTotal,7\nBP,2\n") == ['t("Shell",5)', 't("Total",7)', 't("BP",2)']
    assert load('firm,sales\nShell,5\n"""Total""",7\n') == ['t("Shell",5)', 't("Total",7)']


def test_the_file_name_gives_the_relation(load, refusal):
    assert load("a\nx\n", name="Open orders.CSV") == ["open_orders(x)"]
    assert load("a\nx\n", "openOrders a:text", name="Open orders.csv") == ['openOrders("x")']
    assert load("a\nx\n", name="2024.csv", relation="sales") == ["sales(x)"]
    assert "--relation" in refusal("a\nx\n", name="2024.csv")
    assert "cannot name a relation" in refusal("a\nx\n", name="__tenet_x.csv")


def test_a_copy_does_not_fill_a_relation_that_nothing_reads(load, refusal):
    assert "--relation orders or --relation orders_1" in refusal("a\nx\n", "orders a:id", name="orders (1).csv")
    assert load("a\nx\n", "orders a:id", name="orders (1).csv", relation="orders_1") == ["orders_1(x)"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["", "n\né", "x\n£5\n", "“a” … ½°\n", "a,1\n" * 100_000 + "é\n"], ids=len)
def test_text_is_decoded_however_little_shows_its_encoding(tmp_path, text, encoding):
    (tmp_path / "t").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "t", Limits()) == text


def test_a_header_may_start_like_a_bitmap(load):
    assert load("BMI,name\n22,Zoë\n") == ['t(22,"Zoë")']


def test_a_named_encoding(load, refusal):
    assert load("city\nŁódź\n".encode("cp1250"), encoding="cp1250") == ['t("Łódź")']
    assert "is not utf-8 text" in refusal(b"a\n\xe9\n", encoding="utf-8")
    assert "no text encoding called 'hex'" in refusal("a\n", encoding="hex")
    assert "--encoding" in refusal(bytes(range(256)))


def test_what_is_no_readable_file_is_refused(tmp_path, load):
    with pytest.raises(InputError, match="no such file"):
        read_text(tmp_path / "missing.csv", Limits())
    with pytest.raises(InputError, match="is a folder"):
        read_text(tmp_path, Limits())
    with pytest.raises(LimitError, match="larger than 1 MB"):
        load("a\n" * 600_000, limits=Limits(file_mb=1))


def test_importing_the_package_loads_no_reader_library():
    code = "import sys, engine.tables; print(sorted({'openpyxl', 'chardet'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "[]"
