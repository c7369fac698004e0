"""Empty cells, absent keys, and what else stands for no value."""

from pathlib import Path

import pytest

from engine.limits import Limits
from engine.tables import TableOptions, infer_relations


def test_an_empty_cell_among_undeclared_numbers_or_dates_is_missing(load):
    text = "name,age,left,note\nann,34,2024-01-02,hi\nbo,,,\n"
    assert load(text) == ['t(ann,34,"2024-01-02",hi)', 't(bo,null,null,"")']
    [relation] = infer_relations(Path("t.csv"), TableOptions(), Limits())
    assert [f"{name}: {kind}" for name, kind in relation.columns] == [
        "name: id",
        "age: int?",
        "left: date?",
        "note: id",
    ]


def test_an_absent_key_is_missing_and_the_word_null_is_not(load):
    rows = '[{"a": 1, "b": "null", "c": 2.5}, {"a": 2, "c": null}, {"a": 3, "b": "x", "c": NaN}]'
    assert load(rows, name="t.json") == ['t(1,"null",2.5)', "t(2,null,null)", "t(3,x,null)"]
    assert load("who\nann\nnull\n") == ["t(ann)", "t(null)"]
    assert not infer_relations(Path("t.csv"), TableOptions(), Limits())[0].columns[0].type.optional


@pytest.mark.parametrize(
    ("kind", "cell", "term"),
    [
        *((kind, "", "null") for kind in ("int?", "number?", "text?", "id?", "date?", "datetime?", "bool?", "a|b?")),
        *(("number?", cell, "null") for cell in ("NA", "n/a", "NaN", "NULL", "None", "#N/A", "\\N")),
        *(("text?", cell, f'"{cell}"') for cell in ("Null", "null", "NA", "None")),
        ("id?", "NA", '"NA"'),
        ("none|some?", "None", "none"),
    ],
)
def test_a_cell_of_an_optional_column(load, kind, cell, term):
    assert load(f"k,v\n1,{cell}\n", f"t k:int v:{kind}") == [f"t(1,{term})"]


def test_a_dash_may_mean_zero_until_the_option_says_otherwise(load, refusal):
    text = "k,v\na,5\nb,-\n"
    assert "--missing" in refusal(text, "t k:id v:int?")
    assert "--missing -" in refusal(text)
    assert load(text, "t k:id v:int?", missing="-") == load(text, missing=["-"]) == ["t(a,5)", "t(b,null)"]


def test_a_required_column_says_how_to_make_it_optional(refusal):
    assert "`int?`" in refusal("k,v\na,\n", "t k:id v:int")
    assert "`text?`" in refusal('[{"k": "a", "v": "x"}, {"k": "b"}]', "t k:id v:text", name="t.json")


def test_an_optional_column_that_a_file_lacks(load, warned):
    assert load('[{"k": "a"}]', "t k:id age:int?", name="t.json") == ["t(a,null)"]
    assert not warned()
    assert load("k,aeg\na,3\n", "t k:id age:int?") == ["t(a,null)"]
    assert "no column `age`, so it is missing in every row" in warned()
    assert "did you mean `aeg`?" in warned()


def test_text_among_numbers_is_refused_at_its_place(refusal):
    assert refusal("dose\n3\n<0.5\n12\nTBD\n").startswith("t.csv:3:1: error: row 3, column `dose`: `<0.5` stands among")
    assert "`4a` stands among numbers" in refusal("dose\n3.5\n4a\n12\n")


def test_ids_that_are_partly_numbers_load_with_a_warning(load, warned):
    assert load("zip\n01234\n12345\n") == ['t("01234")', "t(12345)"]
    assert not warned()
    assert load("ticket\n17\n18\nA7\n") == ["t(17)", "t(18)", 't("A7")']
    assert "row 4, column `ticket`: `A7` is text" in warned()


def test_ids_that_pandas_wrote_as_floats_are_integers(load, warned):
    assert load("k,boss\n1,\n2,1.0\n", "t k:id boss:id?") == ["t(1,null)", "t(2,1)"]
    assert load("v\n1.0\n1.1\n", "t v:id") == ['t("1.0")', 't("1.1")']
    assert not warned()
    assert load("v\n1.0\n2\n", "t v:id") == ['t("1.0")', "t(2)"]
    assert "which is not the id 1" in warned()


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2024-03-25 14:30", "2024-03-25T14:30:00"),
        ("25.03.2024 9:05:01.5", "2024-03-25T09:05:01.500000"),
        ("3/25/2024 12:05 AM", "2024-03-25T00:05:00"),
        ("2024-03-25T14:30:00+02:00", "2024-03-25T12:30:00+00:00"),
        ("2024-03-25", "2024-03-25T00:00:00"),
    ],
)
def test_datetime_spellings(load, cell, moment):
    assert load(f"v\n{cell}\n", "t v:datetime") == [f't("{moment}")']


def test_a_bad_or_ambiguous_datetime_is_refused(refusal):
    assert "not a date and time" in refusal("v\n2024-03-25 25:00\n", "t v:datetime")
    assert "--dates dmy for 2024-02-01T10:00:00" in refusal("v\n01/02/2024 10:00\n", "t v:datetime")
