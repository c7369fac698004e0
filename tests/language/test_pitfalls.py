"""What a newcomer writes or saves, and would get a wrong result from in silence."""

import openpyxl
import pytest

from engine import InputError

COSTS = "#relation cost(item: id, amount: number). "


def hints(change):
    return [warning.hint for warning in change.warnings]


@pytest.mark.parametrize(
    ("rule", "hint"),
    [
        ("pay(P) :- cost(_, A), P = min(A, 50).", "for its value, write `@math.min(A, 50)`"),
        ("pay(A * (80/100)) :- cost(_, A).", "for the fraction, write `80.0/100`"),
        ("all(T) :- T = #sum { A : cost(_, A) }.", "add what tells the rows apart: `#sum { A, Id : ... }`"),
        ("pay(P) :- cost(_, A), P = @math.min(A, 50).", None),
        ("bound(min(A, 50)) :- cost(_, A).", None),
        ("pay(A * 80/100, 7/2, 80.0/100) :- cost(_, A).", None),
        ("#concept pay(P) { require cost(_, A). let P = A * (80/100). }", None),
        ("all(T) :- T = #sum { A, I : cost(I, A) }.", None),
        ("each(I, T) :- cost(I, _), T = #sum { A : cost(I, A) }.", None),
    ],
)
def test_a_valid_rule_that_is_likely_a_slip_gets_a_warning(g, rule, hint):
    assert hints(g.load_text(COSTS + rule)) == ([hint] if hint else [])


@pytest.mark.parametrize(("cell", "warned"), [("Air travel", True), ("air_travel", False), ("Hotel", False)])
def test_a_name_that_a_data_file_spells_as_text_gets_a_warning(g, tmp_path, cell, warned):
    (data := tmp_path / "cost.csv").write_text(f"item,amount\n{cell},5\n")
    g.load_text(COSTS + "flown :- cost(air_travel, _).")
    assert [hint.startswith('write "Air travel"') for hint in hints(g.load(data))] == [True] * warned


@pytest.mark.parametrize(
    ("fact", "hint"),
    [
        ("due(12/11/2025)", "write a date as a string"),
        ("due(2025-12-11)", "write a date as a string"),
        ("uses(auth-service)", '"auth-service"'),
        ("valid(C-003)", '"C-003"'),
    ],
)
def test_text_that_reads_as_arithmetic_is_refused(g, fact, hint):
    with pytest.raises(InputError) as raised:
        g.tell(fact)
    assert hint in raised.value.hint


def test_a_percent_sign_is_named(g):
    with pytest.raises(InputError, match="starts a comment"):
        g.load_text("pay(P) :- cost(A), P = A * 80%.")


def test_a_copy_under_a_new_name_warns_that_the_old_file_stays(g, tmp_path):
    g.load_text(COSTS)
    found = []
    for name, items in (("march.csv", "abc"), ("april.csv", "def"), ("march v2.csv", "ab")):
        (data := tmp_path / name).write_text("item,amount\n" + "".join(f"{item},1\n" for item in items))
        found.append([hint.endswith("march.csv") for hint in hints(g.load(data, relation="cost"))])
    assert found == [[], [], [True]]


def test_a_sheet_with_the_columns_of_an_empty_relation_is_named(g, tmp_path):
    book = openpyxl.Workbook()
    for title, header in (("Cost", ["item", "amount"]), ("Limits 2025", ["item", "most"]), ("Notes", ["note"])):
        book.create_sheet(title).append(header)
    book.save(tmp_path / "book.xlsx")
    g.load_text(COSTS + "#relation limit(item: id, most: number).")
    assert hints(g.load(tmp_path / "book.xlsx")) == ["to read it, call it `limit`"]
