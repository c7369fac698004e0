"""How a cell is read as its column's type."""

import pytest

from engine.errors import InputError
from engine.tables import TableOptions


def column(*cells, separator=","):
    quoted = (cell.replace('"', '""') for cell in cells)
    return f"v{separator}n\n" + "".join(f'"{cell}"{separator}x\n' for cell in quoted)


@pytest.mark.parametrize(
    ("kind", "cell", "term"),
    [
        ("number", "1,200", "1200"),
        ("number", "1,200.50", "1200.5"),
        ("number", "1.200,50", "1200.5"),
        ("number", "1\u202f200,5", "1200.5"),
        ("number", "1'200.5", "1200.5"),
        ("number", "12,34,567", "1234567"),
        ("number", "1.234", "1.234"),
        ("number", "0,125", "0.125"),
        ("number", "(300)", "-300"),
        ("number", "$ (1,300.00)", "-1300"),
        ("number", "-$5", "-5"),
        ("number", "300-", "-300"),
        ("number", "\u2212.5", "-0.5"),
        ("number", "-0.00", "0"),
        ("number", "12,50 €", "12.5"),
        ("number", "12.5%", "0.125"),
        ("number", "1.5E+3", "1500"),
        ("number", "\uff11\uff12", "12"),
        ("number", "2r6", "1r3"),
        ("number", "12345678901234567890.123456789", "12345678901234567890.123456789"),
        ("int", "007", "7"),
        ("int", "100.0", "100"),
        ("bool", "YES", "true"),
        ("bool", "False", "false"),
        ("open|on_hold", "On Hold", "on_hold"),
        ("text", " acme ", '"acme"'),
        ("text", "", '""'),
        ("text", 'say "hi"', r'"say \"hi\""'),
        ("id", '="007"', '"007"'),
        ("any", "1,200", "1200"),
        ("any", "TRUE", "true"),
        ("any", "5 Jan 2024", '"2024-01-05"'),
        ("any", "2024-01-05 10:30", '"2024-01-05 10:30"'),
        ("any", "192.168.100.200", '"192.168.100.200"'),
        ("any", "1.2.24", '"1.2.24"'),
        ("any", "12e3", '"12e3"'),
        ("any", "007", '"007"'),
        ("any", "f(1,a)", "f(1,a)"),
        ("any", "f(X)", '"f(X)"'),
    ],
)
def test_a_cell_is_read_as_its_type(load, kind, cell, term):
    assert load(column(cell), f"t v:{kind}") == [f"t({term})"]


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-25", "2024/3/25", "20240325", "25.03.2024", "3/25/2024", "25-Mar-2024", "25th March 2024"),
        *("March 25, 2024", "Mon, 25 Mar. 2024", "2024-03-25T00:00:00Z", "3/25/2024 12:00:00 AM"),
    ],
)
def test_date_spellings(load, cell):
    assert load(column(cell), "t v:date") == ['t("2024-03-25")']


@pytest.mark.parametrize(
    ("kind", "cell", "cause"),
    [
        ("number", "", "the cell is empty"),
        ("number", "n/a", "`n/a` is not a number"),
        ("number", "1,2,3", "not a number"),
        ("number", "(300", "not a number"),
        ("number", "-(300)", "not a number"),
        ("number", "1e999999999", "at most 4000 digits"),
        ("number", "9" * 5000, "at most 4000 digits"),
        ("int", "2.5", "not a whole number"),
        ("int", "1.000", "can be 1 or 1000"),
        ("date", "2023-02-29", "not a date"),
        ("date", "March 2024", "not a date"),
        ("date", "45376", "not a date"),
        ("date", "2024-03-25 10:30", "has a time of day"),
        ("date", "25/03/24", "a year of two digits"),
        ("date", "01/02/2024", "--dates dmy for 2024-02-01, or --dates mdy for 2024-01-02"),
        ("bool", "maybe", "not true or false"),
        ("open|shipped", "shiped", "did you mean `shipped`?"),
        ("a|b", "A-", "not one of a, b"),
        ("id", "1.23457E+11", "a spreadsheet has rounded"),
        ("text", "#REF!", "spreadsheet error"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_cell_is_reported_with_its_place_and_cause(refusal, kind, cell, cause):
    message = refusal(column(cell), f"t v:{kind}")
    assert message.startswith("t.csv:2:1: error: row 2, column `v`: ")
    assert cause in message


def test_distinct_ids_stay_distinct(load):
    cells = ["acme", "Acme", '"Acme"', "ACME Corp", "A-17", "007", "7", "+7", "1.10", "1.1", "not"]
    terms = ["acme", '"Acme"', r'"\"Acme\""', '"ACME Corp"', '"A-17"', '"007"', "7", '"+7"', '"1.10"', '"1.1"', '"not"']
    assert load(column(*cells), "t v:id") == [f"t({term})" for term in terms]


@pytest.mark.parametrize("separator", [";", "\t"])
def test_the_decimal_mark_needs_evidence_or_the_option(load, refusal, separator):
    alone = column("1.234", separator=separator)
    assert "`1.234` can be 1.234 or 1234" in refusal(alone, "t v:number")
    assert load(alone, "t v:number", decimal=",") == ["t(1234)"]
    assert load(column("1.234", "2,5", separator=separator), "t v:number") == ["t(1234)", "t(2.5)"]
    assert load(column("1.234", "2.5", separator=separator), "t v:number") == ["t(1.234)", "t(2.5)"]


def test_another_column_settles_a_convention(load):
    assert load("a;b;c;d\n1.200;2,5;01/02/2024;13/02/2024\n") == ['t(1200,2.5,"2024-02-01","2024-02-13")']


def test_conflicting_evidence_settles_nothing(refusal):
    assert "written both ways" in refusal(column("13/01/2024", "01/13/2024", "01/02/2024"), "t v:date")
    assert "written both ways" in refusal('a,b\n"2,5",1.234\n')


def test_an_option_is_obeyed_or_contradicted_aloud(load, refusal):
    assert load(column("1/2/24"), "t v:date", dates="mdy") == ['t("2024-01-02")']
    assert "does not fit --dates mdy" in refusal(column("25/03/2024"), "t v:date", dates="mdy")
    with pytest.raises(InputError, match="dmy or mdy"):
        TableOptions(dates="ymd")


def test_two_currencies_do_not_share_a_column(refusal):
    assert "`€7` is in €, but an amount above it is in $" in refusal(column("$5", "6", "€7"), "t v:number")


@pytest.mark.parametrize("gap", ["TBD", "n/a", "NaN", "<0.5", "-", "12 kg", "Pending"])
def test_a_gap_among_undeclared_numbers_is_not_taken_for_text(load, refusal, gap):
    assert "stands among numbers" in refusal(column("5", gap))
    assert load(column("5", gap), "t v:any") == ["t(5)", f't("{gap}")']
