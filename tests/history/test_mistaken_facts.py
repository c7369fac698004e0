"""What is given in place of facts, and would pass for them."""

import pytest

from engine import Graph, InputError


@pytest.mark.parametrize("name", ["v2.lp", "pay.csv", "data/pay.xlsx", "pay.2024.json"])
def test_the_name_of_a_file_is_not_two_facts(name):
    with Graph() as g:
        for change in (g.tell, g.retract, g.what_if, lambda fact: g.tell(["a", fact])):
            with pytest.raises(InputError, match="is the name of a file"):
                change(name)
        assert g.revision == 0


def test_facts_that_resemble_a_file_are_told():
    with Graph() as g:
        g.tell(["a.b", "rules. lp", 'file("pay.csv")', "c.csv."])
        assert sorted(map(str, g.atoms())) == ["a", "b", "c", "csv", 'file("pay.csv")', "lp", "rules"]


def test_the_keys_of_a_row_are_not_facts():
    with Graph() as g:
        with pytest.raises(InputError, match="holds values by name") as raised:
            g.tell({"id": "ann", "age": 34})
        assert "tell_rows" in raised.value.hint
        g.tell(dict.fromkeys(["p(1)", "q"]))
        assert sorted(map(str, g.atoms())) == ["p(1)", "q"]


def test_a_blank_in_a_fact_points_to_the_key():
    with Graph() as g:
        g.load_text("#relation person(id: id, age: int) key(id). person(ann, 34).")
        with pytest.raises(InputError, match="cannot have the variable `_`") as raised:
            g.retract("person(ann, _)")
        assert "`person(id: ann)`" in raised.value.hint
        g.retract("person(id: ann)")
        assert g.atoms() == []


def test_the_hint_for_unquoted_text_does_not_offer_the_result_of_arithmetic():
    with Graph() as g:
        g.load_text("#relation phone(number: text).")
        with pytest.raises(InputError) as raised:
            g.tell("phone(555-1234)")
        assert raised.value.hint == "write text in double quotes; without them it is read as a number, or as arithmetic"
