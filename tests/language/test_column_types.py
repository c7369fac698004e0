import datetime

import pytest

from engine import Atom, Graph, InputError


def test_an_optional_column_is_none_in_python():
    with Graph() as g:
        g.load_text("#relation person(id: id, age: int?, rank: enum(low, high)?). person(ann, null, low).")
        g.tell(Atom("person", "bo", float("nan"), None))
        assert [str(atom) for atom in g.atoms()] == ["person(ann,null,low)", "person(bo,null,null)"]


def test_a_datetime_has_one_spelling():
    with Graph() as g:
        g.load_text("#relation seen(row: row, at: datetime).")
        g.tell(Atom("seen", 1, datetime.datetime.fromisoformat("2025-01-31T11:30+02:00")))
        assert g.holds('seen(1,"2025-01-31T09:30:00+00:00")')
        assert list(g.query("seen(_, T)")) == [{"T": datetime.datetime(2025, 1, 31, 9, 30, tzinfo=datetime.UTC)}]
        with pytest.raises(InputError, match="is of type datetime"):
            g.tell('seen(2,"2025-01-31 09:30")')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#relation p(a: int). p(null).", "is of type int, and null is not"),
        ("#relation p(a: row?).", "every row has a number"),
        ("#relation p(a: enum(null, low)?).", "is the missing value"),
    ],
)
def test_what_cannot_be_missing(text, message):
    with Graph() as g, pytest.raises(InputError, match=message):
        g.load_text(text)
