"""Questions in a table's own words are read off it, and those that differ by a word are not decided."""

import dataclasses
from fractions import Fraction

import pytest

from engine.errors import Source
from engine.reasoning.numeric.answering.asking import Asker
from engine.reasoning.numeric.answering.library import TemplateLibrary
from engine.reasoning.numeric.answering.periods import take_periods, write_day
from engine.reasoning.numeric.documents.files import parse_document
from engine.terms.english import MONTHS as MONTH_NAMES

SHOP = """,2022,2023,2024
Kettle sales,350,400,460
Toaster sales,260,245,230
Total revenue,700,800,900
Gross profit,280,336,405
Gross margin,40%,42%,45%
Employees,10,12,15
"""
QUARTERS = """Sales by product;;;;;
Product;Q1 2024;Q2 2024;Q3 2024;Q4 2024;Total
Coffee;120,5;130,0;110,5;160,0;521,0
Tea;80,0;60,0;75,0;90,0;305,0
Green tea;20,0;25,0;30,0;45,0;120,0
"""
TURN = ",Q4 2023,Q1 2024,Q2 2024,Q2 2023\nSales,5,40,50,7\nProfit,1,-2,3,1\n"
MONTHS = "Month,Orders,Returns\nJan-24,200,10\nFeb-24,250,14\nMar-24,330,12\nMay-24,240,16\n"
SECTIONS = """,2024,2023
Europe,,
Hardware sales,500,400
Asia,,
Hardware sales,180,120
Services,250,200
Total sales,930,720
"""
LONG = "Region,Product,Year,Sales\nNorth,Kettles,2023,10\nNorth,Kettles,2024,15\nSouth,Kettles,2024,7\n"
ACCOUNTS = """,31.12.2024,31.12.2023
Gross sales,1200,1000
Income tax,30,24
Non-current assets,550,500
Unsecured loans,44,40
Total assets,880,800
Debt to equity,2,3
Fees (in thousands),5,4
"""
BUDGET = ",2023 Actual,2024 Budget\nRevenue,500,600\nTravel,40,50\n"
REPORT = """# Annual report

Our 3 warehouses were full. We plan to open in Germany.

| | 2024 | 2023 |
|---|---|---|
| Kettle sales | 460 | 400 |
| Total sales | 1,200 | 1,000 |

Rent was $48 thousand in 2024 and $40 thousand in 2023.
"""
FISCAL = "Sales for financial year 2025\n,Nov,Dec,Jan,Feb\nSales,240,310,70,60\n"
SPLIT = "Item,2023/24,2022/23\nRevenue,900,800\nStaff costs,500,470\n"
BRACKETS = ",2024,2023,2022\nRevenue,50,45,40\nRent,(30),(26),(27)\nProfit,4,-2,1\nOther income,30,-,10\n"
PAYMENTS = "Month,Category,Amount\nJan 2024,Parking,5\nJan 2024,Parking,5\nFeb 2024,Parking,5\n"
PIVOT = "Region,Year,Sales\nNorth,2023,100\n,2024,120\nSouth,2023,70\n,2024,75\n"
FIRSTS = "Month,Orders ($),Number of loans\n2024-01-01,120,4\n2024-02-01,150,5\n"
COSTS = ",2024\nRevenue,\nSoftware,260\nTotal revenue,600\nCost of revenue,\nServices,35\nTotal cost of revenue,275\n"
QUARTERLY = "Q3 results\n,2023,2024\nRevenue,250,280\n"
DAILY = "Date,Sales,Costs\n2024-03-05,41,9\n2024-03-06,45,8\n2024-03-07,52,7\n2024-04-02,60,6\n"
WEEKLY = "Week commencing,Sales\n05/02/2024,41\n12/02/2024,45\n"
ENDED = "{} ended,2024-06-30,2023-06-30\nRevenue,520,470\nProfit,61,52\n"
NUMBERED = "Year,{},Sales\n2023,3,41\n2023,4,45\n2024,1,52\n"
BRANCH = (
    "|A|2024|\n|-|-|\n|Total employees|90|\n|Revenue|12|\n\nOur branch is small.\n\n|B|2024|\n|-|-|\n|Employees|7|\n"
)
LEVEL = "Month,Rent\n" + "".join(f"{year}-{n:02},900\n" for year in (2022, 2023) for n in range(1, 13)) + "2024-01,950"


@pytest.fixture(scope="module")
def ask():
    """With a threshold of nothing, so that the gates alone must stop the rankers."""
    stock = TemplateLibrary.load()
    with Asker(dataclasses.replace(stock, rankers=dataclasses.replace(stock.rankers, threshold=Fraction(0)))) as asker:
        yield lambda text, question: asker.ask(
            question, parse_document(Source("page", text), ".md" if "|" in text else ".csv")
        )


@pytest.mark.parametrize(
    ("text", "question", "value"),
    [
        (SHOP, "What were kettle sales in 2024?", 460),
        (SHOP, "kettle sales 2022", 350),
        (SHOP, "In FY23, how many employees were there?", 12),
        (SHOP, "How much revenue did we make in 2023?", 800),
        (SHOP, "What was the change in toaster sales from 2023 to 2024?", -15),
        (SHOP, "How much did toaster sales fall between 2024 and 2022?", 30),
        (SHOP, "What was the percentage change in kettle sales from 2024 to 2023?", Fraction(-60, 460)),
        (SHOP, "What was the percentage decrease in toaster sales in 2024?", Fraction(15, 245)),
        (SHOP, "What was the growth rate of total revenue in 2024?", Fraction(1, 8)),
        (SHOP, "How much higher were kettle sales in 2024 than in 2022?", 110),
        (SHOP, "By how many percentage points did the gross margin change from 2022 to 2024?", 5),
        (SHOP, "What share of total revenue in 2022 came from kettle sales?", Fraction(1, 2)),
        (SHOP, "What was gross profit in 2024 as a percentage of revenue in 2024?", Fraction(45, 100)),
        (SHOP, "What is the difference between kettle sales and toaster sales in 2024?", 230),
        (SHOP, "What were kettle and toaster sales combined in 2024?", 690),
        (SHOP, "What were total kettle sales for 2022-2024?", 1210),
        (SHOP, "What was the average of kettle sales in 2022 and 2024?", 405),
        (SHOP, "What was the highest number of employees?", 15),
        (QUARTERS, "What were coffee sales in the first quarter of 2024?", Fraction("120.5")),
        (QUARTERS, "What was the change in tea in Q2 compared to Q1?", -20),
        (QUARTERS, "What was the average coffee per quarter in 2024?", Fraction("130.25")),
        (QUARTERS, "What was the average of tea?", Fraction("76.25")),
        (TURN, "What was the percentage change in sales from Q1 to Q2 2024?", Fraction(1, 4)),
        (TURN, "What was the change in sales from Q2 2024 to Q4 2023?", -45),
        (MONTHS, "How much did orders change between January and February?", 50),
        (MONTHS, "How many orders were there in January and February 2024 combined?", 450),
        (MONTHS, "What percentage of orders in Jan 2024 were returns?", Fraction(1, 20)),
        (SECTIONS, "What was the percentage change in hardware sales in Asia from 2023 to 2024?", Fraction(1, 2)),
        (LONG, "What was the change in North kettle sales from 2023 to 2024?", 5),
        (ACCOUNTS, "What were non-current assets in 2023?", 500),
        (FISCAL, "What were total sales from November to February?", 680),
        (FISCAL, "What was the change in sales between December and January?", -240),
        (SPLIT, "What was the growth of revenue in 2023/24?", Fraction(1, 8)),
        (BRACKETS, "What was the change in profit in 2024?", 6),
        (PIVOT, "What were South sales in 2024?", 75),
        (FIRSTS, "How many loans were there in February 2024?", 5),
        (COSTS, "What percentage of total revenue was software in 2024?", Fraction(260, 600)),
        (QUARTERLY, "What was revenue in Q3 2024?", 280),
        (BUDGET, "What was budget revenue in 2024?", 600),
        (DAILY, "What were sales on 2024-03-06?", 45),
        (",31/01/2024,29/02/2024\nCash,900,950\n", "What was cash at 29 February 2024?", 950),
        (DAILY, "What was the change in sales from 5 March 2024 to March 7, 2024?", 11),
        (DAILY, "What were total sales from 2024-03-05 to 2024-03-07?", 138),
        (DAILY, "What was the sum of sales?", 198),
        (WEEKLY, "What were sales for the week commencing 12/02/2024?", 45),
        (ACCOUNTS, "What were non-current assets as of December 31, 2023?", 500),
        (ENDED.format("Quarter"), "What was revenue for the quarter ended 30 June 2024?", 520),
        (ENDED.format("Year"), "What was revenue in 2024?", 520),
        ("Year,Sales\n2023-01-01,310\n2024-01-01,355\n", "How much did sales increase in 2024?", 45),
        (ENDED.format("52 weeks"), "What was revenue in 2024?", 520),
        (NUMBERED.format("Month"), "What were sales in April 2023?", 45),
        (NUMBERED.format("Quarter"), "What was the change in sales from Q4 2023 to Q1 2024?", 7),
    ],
)
def test_cells_that_the_question_names_are_read_off(ask, text, question, value):
    answer = ask(text, question)
    assert (answer.value, answer.decided, answer.reason.startswith("the question names")) == (value, True, True)


@pytest.mark.parametrize(
    ("text", "question"),
    [
        (SHOP, "What were kettle sales in Germany in 2024?"),
        (SHOP, "What was the percentage change in net profit from 2023 to 2024?"),
        (SHOP, "What was the percentage change in kettle returns from 2023 to 2024?"),
        (SHOP, "What was the percentage change in the share of kettle sales from 2023 to 2024?"),
        (SHOP, "What was the percentage change in kettle earnings from 2023 to 2024?"),
        (SHOP, "What percentage of total revenue in 2024 was not kettle sales?"),
        (SHOP, "What percentage of total revenue in Q4 2024 was kettle sales?"),
        (SHOP, "What was the change in kettle sales from H1 2023 to H1 2024?"),
        (SHOP, "What were kettle sales on 5 March 2024?"),
        (SHOP, "What percentage of total revenue was kettle sales?"),
        (SHOP, "What is the sum of kettle sales and gross margin in 2024?"),
        (TURN, "What were sales in Q2?"),
        (TURN, "What was the percentage change in sales from 2023 to 2024?"),
        (TURN, "What was the percentage change in profit from Q1 to Q2 2024?"),
        (MONTHS, "What were total orders from January to May?"),
        (SECTIONS, "What was the percentage change in hardware sales from 2023 to 2024?"),
        (SECTIONS, "What were total sales in Asia in 2024?"),
        (ACCOUNTS, "What was the percentage change in net sales from 2023 to 2024?"),
        (ACCOUNTS, "What was the percentage change in income after tax from 2023 to 2024?"),
        (ACCOUNTS, "What percentage of total assets in 2024 were current assets?"),
        (ACCOUNTS, "What was the percentage change in secured loans from 2023 to 2024?"),
        (ACCOUNTS, "What was the sum of fees and income tax in 2024?"),
        (BUDGET, "What was the percentage change in actual revenue from 2023 to 2024?"),
        (REPORT, "What was the percentage change in total sales in Germany from 2023 to 2024?"),
        (REPORT, "What was the percentage change in warehouse rent from 2023 to 2024?"),
        (LEVEL, "What was the rent?"),
        (SPLIT, "What percentage of revenue was staff costs in FY23?"),
        (BRACKETS, "What was the increase in rent from 2023 to 2024?"),
        (BRACKETS, "What was the highest rent?"),
        (BRACKETS, "What was the percentage decrease in profit from 2023 to 2024?"),
        (BRACKETS, "What was the average other income?"),
        (PAYMENTS, "What was the total for parking in January 2024?"),
        (PIVOT, "What were total North sales?"),
        (COSTS, "What percentage of total revenue was services in 2024?"),
        (QUARTERLY, "What was the revenue growth in 2024?"),
        (BRANCH, "How many employees did the company have in 2024?"),
        (DAILY, "What were sales on 2024-03-08?"),
        (DAILY, "What was the percentage change in sales from March to April 2024?"),
        (DAILY, "What were total sales from 2024-03-05 to 2024-04-02?"),
        (WEEKLY, "What were sales for the week commencing 2 December 2024?"),
        (WEEKLY, "What were sales on 12/02/2024?"),
        ("Date,Balance\n2023-01-01,310\n2024-01-01,355\n", "How much did the balance increase in 2024?"),
        ("Year beginning,01/04/2023,01/04/2024\nRevenue,560,610\n", "What was revenue in 2023?"),
        ("Date,Sales\n2024-03-09,520\n", "What were sales in 2024?"),
        *((ENDED.format(span), "What was revenue in 2024?") for span in ("Quarter", "Half year", "Week")),
        (ENDED.format("Quarter"), "What was the percentage change in revenue from 2023 to 2024?"),
        *(
            (f"{heading},2024,2023\nRevenue,520,470\nProfit,61,52\n", question)
            for heading in ("Quarter ended June 30", "Half year", "Week ending 9 March")
            for question in ("What was revenue in 2024?", "What was the change in revenue from 2023 to 2024?")
        ),
        (ENDED.format("Year"), "What was the percentage change in revenue from 31/03/2023 to 31/03/2024?"),
        (ACCOUNTS, "What was the change in non-current assets from December 1, 2023 to December 15, 2024?"),
        *((NUMBERED.format(part), "What were sales in 2024?") for part in ("Month", "Week no.")),
        ("Month,2023-03-01,2024-03-01\nSales,500,560\n", "What was the percentage change in sales from 2023 to 2024?"),
    ],
)
def test_a_near_miss_is_not_decided_however_sure_the_ranker_is(ask, text, question):
    assert not ask(text, question).decided


@pytest.mark.parametrize(
    ("text", "question"),
    [
        (FISCAL, "What were sales in November 2025?"),
        (QUARTERS, "What was the total tea from Q4 to Q1?"),
        (SHOP, "What was the sum of kettle sales and kettle sales in 2024?"),
        ("Three months ended March 31\n,2023,2024\nSales,10,20\n", "What were sales in 2024?"),
        ("Sales in January\n,2023,2024\nTea,10,20\n", "What was tea in 2024?"),
        ("Date,Item,Sales\n15 March 2024,Tea,10\n20 March 2024,Coffee,20\n", "What were tea sales in 2024?"),
        ("Month,Sales\n2023-01-01,9\n2024-01-01,4\n", "What were sales in 2024?"),
        ("Day,Sales\nMar-23,455\nMar-24,520\n", "What were sales in March 2024?"),
        (",2010-11,2011-12\nSales,9,4\n", "What were sales in November 2010?"),
        (",2024\nInterest on tax,9\n", "What was the tax on interest in 2024?"),
        ("Month,Item,Amount\n" + "".join(f"{m},Tea,5\n" * 4 for m in MONTH_NAMES), "Total tea from April to March?"),
        (BRACKETS, "What was revenue minus rent in 2024?"),
        (FIRSTS, "How many orders were there in January 2024?"),
        (FIRSTS, "What was the amount of loans in January 2024?"),
        (FIRSTS, "What were orders in \u20ac in January 2024?"),
        (QUARTERS, "What was tea in 2024 in total?"),
        (ACCOUNTS, "What was equity to debt in 2024?"),
        (QUARTERS, "What was the total coffee in 2024?"),
        (SHOP, "What were kettle sales in 2024, in millions?"),
        (",2023,2024,Thereafter\nRent,1,2,30\n", "What was the sum of rent?"),
    ],
)
def test_a_doubtful_reading_is_left_to_the_rankers(ask, text, question):
    assert not ask(text, question).reason.startswith("the question names")


def test_a_percentage_keeps_its_sign_and_an_operand_names_its_section(ask):
    assert str(ask(SHOP, "What was the gross margin in 2023?")).startswith("42 (42%, ")
    assert str(ask(SHOP, "What was the change in gross margin from 2023 to 2024?")).startswith("0.03 (3%, ")
    assert '(Services / 2023), under "Asia"' in str(ask(SECTIONS, "What were services in 2023?"))


def by_date(heading, dates):
    rows = (f'"{date}",{orders},9\n' for date, orders in zip(dates.split(";"), (120, 150, 90), strict=True))
    return f"{heading},Orders,Returns\n{''.join(rows)}"


@pytest.mark.parametrize(
    ("heading", "dates"),
    [
        ("Date", "2024/01/01;2024/02/01;2024/03/01"),
        ("Date", "1 Jan 2024;1 Feb 2024;1 Mar 2024"),
        ("Date", "01-Jan-24;01-Feb-24;01-Mar-24"),
        ("Date", "January 1, 2024;February 1, 2024;March 1, 2024"),
        ("Date", "2024-01-01 00:00:00;2024-02-01 00:00:00;2024-03-01 00:00:00"),
        ("Month", "01/01/2024;01/02/2024;01/03/2024"),
        ("Month", "1/1/2024;2/1/2024;3/1/2024"),
        ("Month", "01/2024;02/2024;03/2024"),
        ("Date", "31.01.2024;29.02.2024;31.03.2024"),
        ("Details,Values,\nMonth", "2024-01-01;2024-02-01;2024-03-01"),
    ],
)
def test_months_are_read_off_however_their_dates_are_spelt(ask, heading, dates):
    answer = ask(by_date(heading, dates), "What was the change in orders from February to March 2024?")
    assert (answer.value, answer.decided) == (-60, True)


@pytest.mark.parametrize(
    ("heading", "dates", "ambiguous"),
    [
        ("Date", "01/01/2024;01/02/2024;01/03/2024", True),
        ("Month", "03/01/2024;04/02/2024;05/03/2024", True),
        ("Date", "2024-01-01;2024-04-01;2024-07-01", False),
        ("Month", "2024-01-01;2024-01-15;2024-02-01", False),
        ("Date", "31/01/2024;30/04/2024;31/07/2024", False),
    ],
)
def test_a_day_or_a_quarter_is_not_taken_for_a_month(ask, heading, dates, ambiguous):
    answer = ask(by_date(heading, dates), "How many orders were there in January 2024?")
    assert (answer.decided, "its day or its month first" in answer.reason) == (False, ambiguous)


@pytest.mark.parametrize(("above", "read_off"), [("Values", True), ("Year", True), ("Growth", False)])
def test_a_heading_above_all_columns_must_be_named_if_it_says_something(ask, above, read_off):
    answer = ask(f",{above},\nItem,2023,2024\nTea,10,20\n", "What was tea in 2024?")
    assert (answer.reason.startswith("the question names") and answer.value == 20) == read_off


def test_a_span_of_days_is_whole_however_long():
    first, last = (take_periods(write_day(date))[1][0] for date in ("1980-01-01", "2019-12-31"))
    assert len(first.until(last)) == 14_610
