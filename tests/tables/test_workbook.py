"""Excel workbooks."""

import datetime
import io
import zipfile

import openpyxl
import pytest
import xlsxwriter

from engine.errors import LimitError
from engine.limits import Limits


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def edited(book, old, new):
    """The workbook's bytes with a change to its XML, for what openpyxl does not write."""
    saved, result = io.BytesIO(), io.BytesIO()
    book.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(result, "w") as target:
        assert old in source.read("xl/worksheets/sheet1.xml")
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return result.getvalue()


def test_cells_give_the_values_that_the_sheet_shows(load):
    row = [0.7 + 0.1, 1.234, datetime.datetime(2024, 1, 2), True, 7, "Acme"]
    book = workbook(Sheet=[["Report"], [], [None, *"abcdef"], [None, *row]])
    book["Sheet"]["F4"].number_format = "000"
    assert load(book, name="t.xlsx") == ['t(0.8,1.234,"2024-01-02",true,"007","Acme")']


def test_a_formula_gives_its_saved_value(load, refusal):
    book = workbook(Sheet=[["a", "b"], ["x", "=1+1"]])
    message = refusal(book, "t a:id b:text", name="t.xlsx")
    assert message.startswith("t.xlsx:2:2: error: sheet `Sheet`, row 2, column `b`: the formula has no saved value")
    assert load(book, "t a:id", name="t.xlsx") == ["t(x)"]
    assert load(edited(book, b"</f>", b"</f><v>2</v>"), name="t.xlsx") == ["t(x,2)"]


def test_a_wrong_recorded_extent_loses_no_rows(load):
    assert load(edited(workbook(Sheet=[["a"], [1], [2]]), b'"A1:A3"', b'"A1:A1"'), name="t.xlsx") == ["t(1)", "t(2)"]


def test_a_cell_merged_downwards_holds_for_each_row(load):
    book = workbook(Sheet=[["region", "n"], ["north", 1], [None, 2]])
    book["Sheet"].merge_cells("A2:A3")
    assert load(book, name="t.xlsx") == ["t(north,1)", "t(north,2)"]


def test_choosing_among_sheets(load, refusal):
    book = workbook(Notes=[["read me"]], People=[["who"], ["ann"]], Cities=[["city"], ["oslo"]])
    assert load(book, "people who:id", "cities city:id", name="t.xlsx") == ["people(ann)", "cities(oslo)"]
    assert load(book, "t city:id", name="t.xlsx") == ["t(oslo)"]
    assert load(book, name="people.xlsx") == ["people(ann)"]
    assert load(book, name="t.xlsx", sheet="cities") == ["t(oslo)"]
    assert "several sheets: `Notes`, `People`, `Cities`" in refusal(book, name="t.xlsx")
    assert "did you mean `Cities`?" in refusal(book, name="t.xlsx", sheet="citis")


def test_two_sheets_with_the_same_columns_are_not_guessed_between(load, refusal):
    book = workbook(Jan=[["a"], [1]], Feb=[["a"], [2]])
    assert "--sheet" in refusal(book, "t a:int", name="t.xlsx")
    book["Jan"].sheet_state = "hidden"
    book.active = 1
    assert load(book, "t a:int", name="t.xlsx") == ["t(2)"]


def test_a_damaged_workbook_is_refused(refusal):
    for content in (b"a,b\n", edited(workbook(Sheet=[["a"]]), b"</sheetData>", b"")):
        assert "t.xlsx cannot be read as an Excel workbook" in refusal(content, name="t.xlsx")


def test_the_limit_holds_for_the_unpacked_size_and_for_gaps(load):
    large = workbook(Sheet=[[f"{row}" + "x" * 30_000] for row in range(40)])
    with pytest.raises(LimitError, match="when unpacked"):
        load(large, name="t.xlsx", limits=Limits(file_mb=1))
    sparse = workbook(Sheet=[{"XFD": 1}] * 40)
    with pytest.raises(LimitError, match="gaps between its cells"):
        load(sparse, name="t.xlsx", limits=Limits(file_mb=1))


def written(fill):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "b"])
        fill(sheet)
    return stream.getvalue()


def test_the_zero_that_xlsxwriter_saves_for_a_formula_is_no_value(load, refusal):
    message = refusal(written(lambda sheet: sheet.write_row(1, 0, [0, "=A2+5"])), name="t.xlsx")
    assert "row 2, column `b`" in message
    assert "not calculated" in message
    given = written(lambda sheet: (sheet.write(1, 0, 0), sheet.write_formula(1, 1, "=A2+5", None, 5)))
    assert load(given, name="t.xlsx") == ["t(0,5)"]


def test_a_zero_that_a_spreadsheet_calculated_is_a_value(load):
    book = workbook(Sheet=[["a"], ["=1-1"]])
    book.calculation.fullCalcOnLoad = None
    assert load(edited(book, b"</f>", b"</f><v>0</v>"), name="t.xlsx") == ["t(0)"]


def test_escapes_in_text_are_decoded_once(load):
    book = written(lambda sheet: sheet.write_row(1, 0, ["one\r\ntwo", "a_x000D_b"]))
    assert load(book, "t a:text b:text", name="t.xlsx") == ['t("one\r\\ntwo","a_x000D_b")']


def test_a_sheet_with_a_table_is_not_ignored_in_silence(load, warned):
    book = workbook(People=[["who"], ["ann"]], Notes=[["read me"]], More=[["a", "b"], [1, 2]])
    assert load(book, "people who:id", name="t.xlsx") == ["people(ann)"]
    assert "the sheet `More` is not read" in warned()
    assert "Notes" not in warned()
