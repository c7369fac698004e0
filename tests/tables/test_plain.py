"""Reading a column at a time gives what reading a cell at a time does."""

import csv
import io
import random

import pytest

from engine.errors import InputError
from engine.tables import columns, plain
from engine.tables.cells import read_cell
from engine.terms.schema import Type

PIECES = [
    *"01790aZéß东 -+.,/()_'\"\\#$€%:\n\t\r\u00a0\uff11\u017f",
    *("000", "12", "2024", "not", "null", "true", "TRUE", "March", "Mon", "sept", "USD", "US$", "N/A", "E+", "r", "f("),
]
CELLS = [
    *("March 5, 2024", "Mon, 25 Mar 2024", "May-5-2024", "USD 5", "USD5", "USD -5", "US$5", "R$ 5", "EUR\u00a05", "a'"),
    *("True", "false", "A-17", "f(1)", "#N/A", "Sept 5th 2024", "mar.5.2024", "Mon 2024-03-25", "CHF.5", "USD\uff11"),
]


@pytest.mark.parametrize("name", ["any", "id", "text", "int", "number"])
def test_a_plain_cell_reads_as_any_other(name):
    rng = random.Random(name)
    cells = sorted({*CELLS, *("".join(rng.choices(PIECES, k=rng.randint(1, 4))) for _ in range(20_000))})
    terms, others = plain.read_plain(cells, Type(name))
    assert len(terms) > 30
    assert len(terms) + len(others) == len(cells)
    for kind in (Type(name), Type(name, optional=True)):
        assert terms == {cell: read_cell(cell, kind) for cell in terms}
    for cell in cells[::4]:
        if found := plain.read_uniform([cell], Type(name)):
            assert found[0] == [terms[cell]]
            assert found[1].name == name or name == "any"


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("declared", [[], ["t a:number b:id"], ["t a:number? b:text"]])
def test_a_table_reads_the_same_without_the_short_cuts(load, monkeypatch, separator, declared):
    def outcome(text):
        try:
            return load(text, *declared)
        except InputError as error:
            return str(error)

    rng = random.Random(1)
    amounts = ["1.50", "2.0", "0.125", "1.234", "1,234", "2,5", "-0.0", "-0.50", "7", "1.200,5", "10.0", ""]
    for _ in range(60):
        stream = io.StringIO()
        some, words = rng.sample(amounts, 2), rng.sample(["a", "Bo", "7", "A b", "", "x\ny"], rng.randint(1, 2))
        rows = [["a", "b"], *([rng.choice(some), rng.choice(words)] for _ in range(3))]
        csv.writer(stream, delimiter=separator).writerows(rows)
        monkeypatch.setattr(columns, "MANY", 1)
        quick = outcome(stream.getvalue())
        with monkeypatch.context() as patch:
            patch.setattr(columns, "MANY", 100)
            assert outcome(stream.getvalue()) == quick
            patch.setattr(plain, "read_plain", lambda cells, kind: ({}, cells))
            patch.setattr(plain, "find_decimals", lambda cells, mark: ([], cells))
            assert outcome(stream.getvalue()) == quick
