import pytest

from bridges.api import Session
from tests.bridges.api.test_operations import call

RULES = """#relation pay(who: id, amount: number) key(who).
#const rate = 10.
hours(a, 1). hours(b, 2). town(a, "Ayr").
pay(W, N * rate) :- hours(W, N).
"""


@pytest.fixture
def session():
    with Session() as session:
        call(session, "load", text=RULES, name="rules")
        yield session


def test_what_if_and_diff_pair_rows(session):
    (pay,) = call(session, "what_if", constants={"rate": 10.5}, relation=["pay"], limit=1)["impact"]
    assert (pay["rows"], pay["totals"]) == (
        [["a", 10, 10.5, 0.5]],
        {"amount": {"old": 30, "new": 31.5, "difference": 1.5}},
    )
    edited = RULES.replace("N * rate", "N * N * rate")
    tried = call(session, "what_if", text=edited, name="rules", relation=["*"])["impact"]
    assert [each["rows"] for each in tried] == [[["b", 20, 40, 20]]]
    call(session, "load", text=edited, name="rules")
    assert call(session, "diff", relation=["pay"])["impact"] == tried
    assert call(session, "diff")["impact"] == []


def test_what_if_reads_no_file(session):
    assert "cannot name a file" in str(call(session, "what_if", text='#include "rules.lp".'))


def test_a_text_is_loaded_with_its_corrections_or_without(session):
    call(session, "retract", facts="hours(a,1)")
    assert call(session, "load", text=RULES, name="rules", corrections="keep")["revision"] is None
    assert "was retracted" in call(session, "load", text=RULES, name="rules")["warnings"][0]["message"]


def test_a_query_takes_values(session):
    assert call(session, "query", pattern="pay(W, A)", params={"W": "b"})["rows"] == [{"A": 20}]
    assert call(session, "query", pattern="town(W, T)", params={"T": "Ayr"})["rows"] == [{"W": "a"}]
    assert "no variable 'X'" in str(call(session, "query", pattern="pay(W, A)", params={"X": 1}))
