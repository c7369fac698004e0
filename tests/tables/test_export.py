"""Exported results are safe in a spreadsheet, and load back as the same facts."""

import csv
import datetime
import io
import random
from fractions import Fraction
from pathlib import Path

import openpyxl
import pytest

from engine.errors import InputError
from engine.limits import Limits
from engine.tables import TableOptions, read_facts, to_json, write_results, write_rows
from engine.terms.schema import NULL
from engine.terms.values import Atom, Extreme, Id

TEXTS = [
    *("", " ", " a", "a", "b", "Acme", '"Acme"', '"a"', '""', "42", "007", "1,200", "1.5", "(3)", "5%", "TRUE", "n/a"),
    *(
        "=1+1",
        "'=1",
        '="7"',
        "-",
        "-5",
        "@a",
        "\tx",
        "\rx",
        "a\r\nb",
        "a;b\nc;d\ne;f",
        "a|b",
        "a,b",
        "\\r",
        "é",
        "#N/A",
    ),
    *(
        "Total",
        "Source: x",
        "1.0",
        "\\N",
        "total",
        "# note",
        "sep=;",
        "arg1",
        "1/2/2024",
        "2024-01-02",
        "f(1)",
        "#sup",
        "1.2E+11",
        "\ufeff",
        "\x1a",
    ),
]
NUMBERS = [0, 1, -7, 10**30, Fraction(1234, 1000), Fraction(-5, 2), Fraction(-1, 3)]
NAMES = [
    *map(Id, ("a", "b", "total", "true", "arg1", "_x'", "-a")),
    *(Atom("f", 1, "x y\r", Fraction(1, 2)), Atom("-f", Id("a")), (), (1,), (1, 200), Extreme.INF, 3, -3),
]
VALUES = {"text": TEXTS, "number": NUMBERS, "id": TEXTS + NAMES, "any": TEXTS + NUMBERS + NAMES}
VALUES |= {f"{kind}?": VALUES[kind] + [NULL] * len(VALUES[kind]) for kind in ("text", "number", "id")}


def read_back(paths, relations):
    return {fact for path in paths for fact in read_facts(path, relations, TableOptions(), Limits())}


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".json", ".jsonl", ".xlsx"])
def test_random_results_load_back(tmp_path, declare, suffix):
    rng = random.Random(suffix)
    # A workbook rounds a third.
    values = {kind: [v for v in each if suffix != ".xlsx" or v != Fraction(-1, 3)] for kind, each in VALUES.items()}
    for _ in range(60 if suffix == ".xlsx" else 300):
        kinds = rng.choices(list(VALUES), k=rng.randint(1, 3))
        declaration = "t " + " ".join(f"{name}:{kind}" for name, kind in zip("abc", kinds, strict=False))
        relations = declare(declaration) if rng.random() < 0.5 else {}
        atoms = [Atom("t", *(rng.choice(values[kind]) for kind in kinds)) for _ in range(rng.randint(1, 5))]
        assert read_back(write_results(tmp_path / f"t{suffix}", atoms, relations), relations) == set(map(str, atoms))


def test_formulas_stay_text_and_negative_numbers_stay_numbers():
    stream = io.StringIO()
    row = ["=A1", "+1", "-2", "@x", "\ty", "\rz", Atom("-f", 1), Fraction(-1, 3), -2, Fraction(-5, 2)]
    write_rows(stream, "csv", list("abcdefghij"), [row])
    cells = list(csv.reader(io.StringIO(stream.getvalue())))[1]
    assert cells == ["'=A1", "'+1", "'-2", "'@x", "'\ty", "'\rz", "'-f(1)", "'-1r3", "-2", "-2.5"]


def test_json_is_exact():
    value = {"n": [Fraction("12345678901234567.89"), Fraction(1, 3)], "v": [Id("true"), "true", Atom("f", 1), None]}
    assert to_json(value) == '{"n": [12345678901234567.89, "1r3"], "v": [true, "true", "f(1)", null]}'


def test_a_folder_gets_a_file_for_each_relation(tmp_path, declare):
    relations = declare("due who:id on:date")
    atoms = [Atom("due", Id("ann"), "2024-01-02"), Atom("-late", Id("ann"))]
    paths = write_results(tmp_path / "out", atoms, relations)
    assert {path.name: path.read_text() for path in (tmp_path / "out").iterdir()} == {
        "due.csv": "who,on\nann,2024-01-02\n",
        "-late.csv": "arg1\nann\n",
    }
    assert read_back(paths, relations) == set(map(str, atoms))


def test_json_holds_what_a_table_cannot(tmp_path):
    atoms = [Atom("p"), Atom("p", 1), Atom("q", 1, 2)]
    assert read_back(write_results(tmp_path / "all.json", atoms, {}), {}) == {"p", "p(1)", "q(1,2)"}
    for name, cause in (("all.csv", "can hold one relation"), ("all", "share a file name"), ("a.txt", "cannot export")):
        with pytest.raises(InputError, match=cause):
            write_results(tmp_path / name, atoms, {})
    with pytest.raises(InputError, match="has no arguments"):
        write_results(tmp_path / "p.csv", atoms[:1], {})


def test_no_results_leave_a_header(tmp_path, declare):
    [path] = write_results(tmp_path / "t.csv", [], declare("t a:id b:int"))
    assert path.read_text() == "a,b\n"


def test_a_failed_export_leaves_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(path, data):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (tmp_path / "t.csv").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        write_results(tmp_path / "t.csv", [Atom("t", 1)], {})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"t.csv": "old"}


def test_an_empty_text_and_a_missing_value_are_empty_cells(tmp_path, declare):
    atoms = [Atom("t", 1, "", NULL, "n/a"), Atom("t", 2, "Acme", 5, "Bo")]
    for relations in ({}, declare("t arg1:int arg2:text arg3:int? arg4:text")):
        [path] = write_results(tmp_path / "t.csv", atoms, relations)
        assert path.read_text() == "arg1,arg2,arg3,arg4\n1,,,n/a\n2,Acme,5,Bo\n"


def test_a_workbook_has_a_sheet_a_relation_with_real_values_and_no_formula(tmp_path, declare):
    long = "a_name_that_is_longer_than_the_title_of_a_sheet"
    relations = declare("due who:text amount:number? on:date at:datetime ok:bool")
    atoms = [
        Atom("due", "=1+1", Fraction(-5, 2), "2024-01-02", "2024-01-02T10:30:00", True),
        Atom("due", "a\x01_x0041_", NULL, "1850-01-02", "2024-01-02T10:30:00+00:00", False),
        Atom(long, 10**15 + 1),
        Atom(long, 1, 2),
    ]
    paths = write_results(tmp_path / "out.xlsx", atoms, relations)
    book = openpyxl.load_workbook(paths[0])
    assert book.sheetnames == ["due", long[:31], f"{long[:24]} (2)"]
    moment = datetime.datetime(2024, 1, 2, 10, 30)
    assert [cell.value for cell in book["due"][2]] == ["=1+1", -2.5, datetime.datetime(2024, 1, 2), moment, True]
    assert [cell.data_type for cell in book["due"][2]] == list("snddb")
    assert read_back(paths, relations) == set(map(str, atoms))


def test_a_workbook_rounds_a_fraction_and_refuses_a_text_that_it_would_cut(tmp_path):
    assert read_back(write_results(tmp_path / "t.xlsx", [Atom("t", Fraction(1, 3))], {}), {}) == {
        "t(0.333333333333333)"
    }
    assert read_back(write_results(tmp_path / "t.xlsx", [], {}), {}) == set()
    with pytest.raises(InputError, match="32767 characters"):
        write_results(tmp_path / "t.xlsx", [Atom("t", "X" * 40_000)], {})
