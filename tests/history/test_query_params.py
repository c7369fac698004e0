import datetime
from decimal import Decimal

import pytest

from engine import Atom, Id, InputError

ODD = 'x"), visit(P,_,_,_), y("'


@pytest.fixture
def g(g):
    g.load_text("#relation visit(who: id, town: text, day: date, fee: number?). likes(ann, tea).")
    g.tell([Atom("visit", "ann", "Ayr", "2025-01-02", 2.5), Atom("visit", "bo", ODD, "2025-03-04", None)])
    return g


@pytest.mark.parametrize(
    ("pattern", "params", "expected"),
    [
        ("visit(P, H, _, _)", {"H": "Ayr"}, [{"P": "ann"}]),
        ("visit(who: P, town: H)", {"H": ODD}, [{"P": "bo"}]),
        ("visit(who: P, town: H)", {"P": "ann"}, [{"H": "Ayr"}]),
        (
            "visit(who: P, day: D), D > Since, D < Until",
            {"Since": datetime.date(2025, 2, 1), "Until": "2025-01-01"},
            [],
        ),
        ("visit(who: P, day: D)", {"D": datetime.date(2025, 3, 4)}, [{"P": "bo"}]),
        ("visit(who: P, fee: F)", {"F": Decimal("2.50")}, [{"P": "ann"}]),
        ("visit(who: P, fee: F)", {"F": None}, [{"P": "bo"}]),
        ("N = #count { P : visit(who: P, town: H) }", {"H": "Ayr"}, [{"N": 1}]),
        ("likes(P, What)", {"P": Id("ann"), "What": Id("tea")}, [{}]),
    ],
)
def test_values_stand_in_for_variables(g, pattern, params, expected):
    assert g.query(pattern, params=params) == expected


def test_an_unknown_variable_is_refused(g):
    with pytest.raises(InputError, match="no variable 'h'"):
        g.query("visit(P, H, _, _)", params={"h": "Ayr"})


def test_rows_name_the_columns_of_an_undeclared_relation(g):
    g.tell_rows("desk", [{"who": "ann", "floor": 2}])
    assert g.query("desk(floor: F)") == [{"F": 2}]
