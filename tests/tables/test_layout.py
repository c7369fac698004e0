"""Headers, row indexes, equal rows, short rows and notes."""

import pytest


def test_equal_rows_give_a_warning_with_their_numbers(load, warned):
    assert load("who,amount\nann,5\nann,5\nbo,2\nbo,2\n") == ["t(ann,5)", "t(bo,2)"]
    assert "row 3: it gives the same fact as row 2, `t(ann,5)`" in warned()
    assert "row 5 repeats row 4" in warned()


def test_rows_that_differ_only_in_a_column_left_out_give_the_warning(load, warned):
    assert load("who,amount,day\nann,5,mon\nann,5,tue\n", "t who:id amount:int") == ["t(ann,5)"]
    assert "same fact as row 2" in warned()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "who,amount\nann,5\nann,5\n"),
        ("t.csv", "Payments\n\nwho,amount\nann,5\n\nann,5\n"),
        ("t.csv", "ann,5\nann,5\n"),
        ("t.csv", "amount,n,who\n5,1,ann\n5,2,ann\n"),
        ("t.json", '[["ann", 5], ["ann", 5]]'),
        ("t.jsonl", '{"who": "ann", "amount": 5}\n\n{"who": "ann", "amount": 5}'),
    ],
)
def test_a_row_column_keeps_equal_rows_apart(load, warned, name, text):
    assert load(text, "t n:row who:id amount:int", name=name) == ["t(1,ann,5)", "t(2,ann,5)"]
    assert not warned()


@pytest.mark.parametrize("declared", [["t parent:id child:id"], []])
def test_the_option_for_no_header(load, declared):
    assert load("ann,bo\nbo,cy\n", *declared, header=False) == ["t(ann,bo)", "t(bo,cy)"]


def test_names_with_no_header_are_not_lost_in_silence(load, refusal, warned):
    assert "--no-header" in refusal("ann,bo\ncy,di\n", "t parent:id child:id")
    load("ann,bo\nbo,cy\n")
    assert "row 1: read as the header, though `bo` is also a value" in warned()
    assert load("ann\nname\nbo\n", "t name:id") == ["t(bo)"]
    assert "row 1: skipped `ann`, because it is above the header in row 2" in warned()


def test_headings_may_be_years_or_with_the_option_any_numbers(load, refusal):
    assert load("country,1990,1995,2000\nperu,1.5,2,3\n") == ["t(peru,1.5,2,3)"]
    assert load("country,1990\nperu,2\n", "t country:id column_1990:int") == ["t(peru,2)"]
    assert "--header" in refusal("ann,1990,1991\nbo,1980,1981\n")
    assert load("size,10,20\nsmall,1,2\n", header=True) == ["t(small,1,2)"]
    assert load('[["who", "age"], ["ann", 3]]', name="t.json", header=True) == ["t(ann,3)"]


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        (",name,age\n0,ann,34\n1,bo,7\n", ["t(ann,34)", "t(bo,7)"]),
        ('"","name"\n"1","ann"\n"2","bo"\n', ["t(ann)", "t(bo)"]),
        (",town\nann,ayr\nbo,oban\ncy,ayr\n", ["t(ann,ayr)", "t(bo,oban)", "t(cy,ayr)"]),
        (",name,age\n\n3,ann,34\n\n8,bo,7\n", ["t(3,ann,34)", "t(8,bo,7)"]),
        ("name,,age\nann,x,34\n", ["t(ann,x,34)"]),
    ],
)
def test_a_column_without_a_heading_is_kept_unless_it_counts_the_rows(load, text, facts):
    assert load(text) == facts


def test_rows_without_their_last_empty_cells(load, refusal, warned):
    assert load("a,b,c\nx,1,2\ny,3\nz,4\n") == ["t(x,1,2)", "t(y,3,null)", "t(z,4,null)"]
    assert "row 3: it lacks its last cells" in warned()
    assert load("a,b\nx,1\ny\n", "t a:id b:int?") == ["t(x,1)", "t(y,null)"]
    assert "only 2 of the table's 3 cells" in refusal("a,b,c\nx,1,\ny,3\nz,4\n")


@pytest.mark.parametrize("note", ["Source: the census,", "\nFigures are rounded down", "* not yet final"])
def test_a_note_below_the_table_is_skipped_aloud(load, warned, note):
    assert load(f"town,n\nayr,1\noban,2\n{note}\n") == ["t(ayr,1)", "t(oban,2)"]
    assert "as a note below the table" in warned()


def test_a_last_row_with_gaps_is_a_fact(load, warned):
    assert load("town,n\nayr,1\nIsle of Skye,\n") == ["t(ayr,1)", 't("Isle of Skye",null)']
    assert not warned()
    assert len(load("town,n\nayr,1\noban,2\n,3\n")) == 3
    assert "row 4: read as a fact, though it is the sum" in warned()


def test_tsv_without_quoting(load):
    assert load('title\tn\n"Weird Al" Live\t1\n', name="t.tsv") == [r't("\"Weird Al\" Live",1)']


def test_decomposed_letters_join_with_composed_ones(load):
    assert load("a\nMu\u0308ller\n") == load('["Mu\\u0308ller"]', name="t.json") == ['t("Müller")']


def test_many_warnings_are_cut_short(load):
    load("a,b\nx,1\n" * 500)
    assert len(load.warnings) == 51
    assert "later warnings" in load.warnings[-1].message


def test_another_kind_of_table_is_named(refusal):
    assert "save it as .xlsx or .csv" in refusal(b"\xd0\xcf", name="t.xls")
