import json
from fractions import Fraction

import openpyxl
import pytest

from engine import Graph, InputError

RULES = """#relation hours(who: id, n: int) key(who).
#relation pay(who: id, amount: number) key(who).
#const rate = 10.
pay(W, N * rate) :- hours(W, N), N < 5.
rich(W) :- pay(W, A), A > 25.
"""


@pytest.fixture
def g(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.lp").write_text(RULES)
    (tmp_path / "hours.csv").write_text("who,n\na,1\nb,2\nc,4\n")
    with Graph("t.db") as graph:
        graph.load("rules.lp", "hours.csv")
        yield graph


def test_rows_are_paired_by_key_with_counts_and_totals(g):
    impact = g.what_if(["hours(b,3)", "hours(c,9)", "hours(d,2)"]).impact("pay", "rich")
    assert json.loads(impact.to_json()) == [
        {
            "relation": "pay/2",
            "key": ["who"],
            "columns": ["who", "old_amount", "new_amount", "amount_difference"],
            "rows": [["b", 20, 30, 10], ["c", 40, None, -40], ["d", None, 20, 20]],
            "kinds": ["changed", "removed", "added"],
            "counts": {"changed": 1, "added": 1, "removed": 1},
            "totals": {"amount": {"old": 60, "new": 50, "difference": -10}},
        },
        {
            "relation": "rich/1",
            "key": None,
            "columns": ["arg1", "change"],
            "rows": [["b", "added"], ["c", "removed"]],
            "kinds": ["added", "removed"],
            "counts": {"changed": 0, "added": 1, "removed": 1},
            "totals": {},
        },
    ]
    assert str(impact[0]) == "pay: 1 changed, 1 added, 1 removed; their amount 60 -> 50 (-10)"


def test_a_constant_is_tried_exactly_and_nothing_is_committed(g):
    (pay,) = g.what_if(constants={"rate": "10.1"}).impact("pay")
    assert pay.totals["amount"] == (70, Fraction("70.7"), Fraction("0.7"))
    assert (g.revision, g.holds("pay(a,10)")) == (1, True)
    assert [(w.message, w.hint) for w in g.what_if(constants={"rat": 1}).warnings] == [
        ("no rule uses the constant `rat`", "did you mean `rate`?")
    ]


def test_a_file_takes_the_place_of_a_source(g, tmp_path):
    (tmp_path / "v2.lp").write_text(RULES.replace("N < 5", "N < 4"))
    (tmp_path / "next week.csv").write_text("who,n\na,1\nb,3\nc,4\n")
    assert g.what_if(load="v2.lp", source="rules.lp").impact("pay")[0].table()[1] == [["c", 40, None, -40]]
    assert g.what_if(load="next week.csv", source="hours.csv").impact("pay")[0].table()[1] == [["b", 20, 30, 10]]
    with pytest.raises(InputError, match="add --as FILE"):
        g.what_if(load="v2.lp")
    (tmp_path / "v3.lp").write_text("rich(W) :- pay(W, A), A > 35.")
    assert "--as rules.lp" in g.what_if(load="v3.lp").warnings[0].hint
    for load, source in [("v2.lp", "v1.lp"), ("v2.lp", "hours.csv"), ((), "rules.lp")]:
        with pytest.raises(InputError, match=source):
            g.what_if(load=load, source=source)


def test_every_kind_of_change_knows_the_keys_of_its_time(g):
    with g.transaction() as made:
        g.tell("hours(b,3)")
    g.unload("rules.lp")
    for change in (made, g.diff(1, 2), g.log()[1]):
        assert change.impact("pay")[0].table()[1] == [["b", 20, 30, 10]]
    assert g.rollback(1).impact("pay")[0].totals == {"amount": (0, 70, 70)}


def test_a_missing_value_is_told_from_a_missing_row(g):
    g.load_text(
        "#relation age(change: id, years: int?) key(change). age(a, null). #relation top(n: int) key(). top(1)."
    )
    age, top, up = g.what_if(["age(a,3)", "age(b,null)", "top(3)", "up"]).impact()
    assert age.to_dict()["columns"] == ["change", "old_years", "new_years", "years_difference", "change_"]
    assert age.table()[1] == [["a", None, 3, 3, "changed"], ["b", None, None, 0, "added"]]
    assert (top.table()[1], up.table()[1]) == ([[1, 3, 2]], [["added"]])


def test_a_misspelt_relation_is_refused_and_an_untouched_one_is_empty(g):
    change = g.what_if("hours(a,2)")
    assert str(change.impact("rich")) == "rich: no change"
    with pytest.raises(InputError, match="did you mean `pay`"):
        change.impact("pays")


def test_the_workbook_has_a_summary_and_real_numbers(g):
    g.what_if("hours(c,9)", constants={"rate": "10.5"}).impact("pay", "hours").export("impact.xlsx")
    book = openpyxl.load_workbook("impact.xlsx")
    assert book.sheetnames == ["summary", "pay", "hours"]
    assert list(book["summary"].values)[1] == ("pay", 2, 0, 1, "amount", 70, 31.5, -38.5)
    assert list(book["pay"].values)[1:] == [("a", 10, 10.5, 0.5), ("b", 20, 21, 1), ("c", 40, None, -40)]
