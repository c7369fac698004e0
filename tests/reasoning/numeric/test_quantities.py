from fractions import Fraction as F

import pytest

from engine.reasoning.numeric.documents import Document, Table
from engine.reasoning.numeric.quantities import Quantity, extract, in_text

MILLION = 10**6


def table(*rows: str, caption: str = "") -> dict[str, Quantity]:
    document = Document((), (Table(tuple(tuple(row.split("|")) for row in rows), caption),))
    return {given.id.removeprefix("t1_"): given for given in extract(document)}


@pytest.mark.parametrize(
    ("text", "value", "unit", "scale"),
    [
        ("1,234,567.50", F("1234567.5"), "", 1),
        ("1\u202f200", 1200, "", 1),
        ("$250\u2009000", 250000, "$", 1),
        ("$250 000", 250000, "$", 1),
        ("£1 250 300.50", F("1250300.5"), "£", 1),
        ("12 500 €", 12500, "€", 1),
        ("5 650 000", 5650000, "", 1),
        ("12,34,567", 1234567, "", 1),
        ("$.50", F(1, 2), "$", 1),
        ("$5.2 million", F("5.2"), "$", MILLION),
        ("€3bn", 3, "€", 10**9),
        ("$40k", 40, "$", 1000),
        ("USD 7m", 7, "USD", MILLION),
        ("-$4", -4, "$", 1),
        ("\u22127", -7, "", 1),
        ("$(23)", -23, "$", 1),
        ("(2.5)%", F("-2.5"), "%", 1),
        ("($1.5) billion", F("-1.5"), "$", 10**9),
        ("$ -23 ( 23 )", -23, "$", 1),
        ("$ ( 23 ) million", -23, "$", MILLION),
        ("12.5% ( 12.5 % )", F("12.5"), "%", 1),
        ("-4 ( 4 ) % (  % )", -4, "%", 1),
        ("25 basis points", 25, "bp", 1),
        ("2000 shares", 2000, "share", 1),
        ("3/4", F(3, 4), "", 1),
        ("2 1/2 hours", F(5, 2), "hour", 1),
        ("1½", F(3, 2), "", 1),
        ("2 and a half", F(5, 2), "", 1),
        ("Twenty-five percent", 25, "%", 1),
        ("seventeen", 17, "", 1),
        ("a hundred and six", 106, "", 1),
        ("two thousand five hundred", 2500, "", 1),
        ("three million dollars", 3, "$", MILLION),
        ("two-thirds", F(2, 3), "", 1),
        ("one and a half", F(3, 2), "", 1),
        ("twice", 2, "", 1),
    ],
)
def test_a_number_in_prose(text: str, value: F, unit: str, scale: int) -> None:
    passage = f"Nothing here. They noted {text} there."
    (given,) = in_text(passage)
    assert (given.value, given.unit, given.scale) == (value, unit, scale)
    assert given.text == text == passage[slice(*given.span)]
    assert (given.id, given.where, given.is_year) == ("s2_n1", "sentence 2", False)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("pages 10-12", [10, 12]),
        ("16-3-4", [16, 3, 4]),
        ("3 250 ml cans", [3, 250]),
        ("in 2019 300 shops, $5 100% of the time", [2019, 300, 5, 100]),
        ("24 158 $ 24", [24, 158, 24]),
        ("sizes 1,2,3", [1, 2, 3]),
        ("the fee ($23) is due", [23]),
        ("a result of (23) overall", [-23]),
        ("half a dozen", [F(1, 2), 12]),
        ("a third of them, on a third day", [F(1, 3)]),
        ("three quarters and a dime", [3]),
        ("three quarters of it", [F(3, 4)]),
        ("someone often weighs Q3 in the second half", []),
        ("on 12/31/2023, 2024/01/05 or 31.01.2025", [2023, 2024, 2025]),
        ("5/0", [5, 0]),
    ],
)
def test_what_only_looks_like_a_sign_or_a_number(text: str, values: list[F]) -> None:
    assert [given.value for given in in_text(text)] == values


def test_a_range_shares_its_unit_and_scale() -> None:
    amounts = [given.amount for given in in_text("Expect 5-7% more, or $2 to $3 million, or $4 to 6 billion.")]
    assert amounts == [F(5, 100), F(7, 100), 2 * MILLION, 3 * MILLION, 4 * 10**9, 6 * 10**9]


@pytest.mark.parametrize(
    ("text", "periods"),
    [
        ("Sales were $5 in 2024 and $4 in 2023.", [2024, 2023]),
        ("In 2024 and 2023 they were $5 and $4, respectively.", [2024, 2023]),
        ("In 2024 they were $5, compared with $4 in 2023.", [2024, 2023]),
        ("At December 31, 2024 we owed $5. We had $4.", [2024, None]),
    ],
)
def test_the_year_of_an_amount(text: str, periods: list[int | None]) -> None:
    assert [given.period for given in in_text(text) if not given.is_year and not given.is_label] == periods


def test_a_statement_with_a_title_spanning_headers_and_sections() -> None:
    givens = table(
        "($ in millions, except per share)||||",
        "|2025||2024|",
        "|Home|Abroad|Home|Abroad",
        "Income:||||",
        "Sales|1,950|2010|(30) (a)|—",
        "Earnings per share|1.25|#DIV/0!|n/a|",
        "Margin|12.5%|||",
    )
    sales = givens["r5_c3"]
    assert (sales.amount, sales.unit, sales.period, sales.is_year) == (2010 * MILLION, "$", 2025, False)
    assert (sales.cell, sales.where) == ((0, 4, 2), "table 1, row 5, column 3 (Sales / 2025 Abroad)")
    assert (givens["r5_c4"].value, givens["r5_c4"].period) == (-30, 2024)
    assert (givens["r6_c2"].amount, givens["r7_c2"].amount) == (F(5, 4), F(1, 8))
    assert [name for name, given in givens.items() if given.is_label] == ["r2_c2", "r2_c4"]
    assert len(givens) == 7


def test_records_take_their_year_from_a_column() -> None:
    givens = table("id|region|year|units|share (%)", "7|North|2023.0|1950|40", "8|South|2024|2010|60")
    measures = [(g.amount, g.period, g.column) for g in givens.values() if not g.is_label]
    assert measures == [
        (1950, 2023, "units"),
        (F(2, 5), 2023, "share (%)"),
        (2010, 2024, "units"),
        (F(3, 5), 2024, "share (%)"),
    ]


def test_a_table_without_a_header_takes_its_scale_from_the_caption() -> None:
    givens = table("2026|$ 29", "thereafter|50", caption="debt matures as follows ( in thousands ) : .")
    assert [(g.amount, g.row, g.period) for g in givens.values() if not g.is_label] == [
        (29_000, "2026", 2026),
        (50_000, "thereafter", None),
    ]


def test_a_second_table_on_a_sheet_has_its_own_header() -> None:
    givens = table("|item|FY24", "|cash|5", "", "|staff|dec 282023", "|office|9")
    assert [(g.row, g.period) for g in givens.values() if not g.is_label] == [("cash", 2024), ("office", 2023)]


def test_numbers_among_words_in_a_cell() -> None:
    givens = table("plant|size", "notes at 5.5% due 2031|688 mw - boiling water")
    assert {name: (g.text, g.is_label) for name, g in givens.items()} == {
        "r2_c1_n1": ("5.5%", True),
        "r2_c1_n2": ("2031", True),
        "r2_c2_n1": ("688", False),
    }
