import pytest

from engine.errors import ExternalError

ANSWERS = [
    ("geo.distance", ["0", "0", "0", "180"], "20015.114"),
    ("geo.distance", ["0", "179.5", "0", "-179.5"], "111.195"),
    ("geo.distance", ["59.9", "10.7", "59.9", "10.7"], "0"),
    ("math.round", ["2.5"], "3"),
    ("math.round", ["-2.5"], "-3"),
    ("math.round", ["2.675", "2"], "2.68"),
    ("math.round", ["1250", "-2"], "1300"),
    ("math.floor", ["-1r3"], "-1"),
    ("math.ceil", ["1r3"], "1"),
    ("math.abs", ["-3000000000"], "3000000000"),
    ("math.min", ["0.3", "1r3"], "0.3"),
    ("math.max", ["0.3", "1r3"], "1r3"),
    ("math.sqrt", ["2"], "1.4142135623731"),
    ("math.sqrt", ["1r9"], "1r3"),
    ("math.log", ["2"], "0.693147180559945"),
    ("math.log", ["8", "2"], "3"),
    ("math.log", ["1." + "0" * 59 + "1"], "0." + "0" * 59 + "1"),
    ("math.exp", ["1"], "2.71828182845905"),
    ("math.pow", ["1.05", "2"], "1.1025"),
    ("math.pow", ["3", "-1"], "1r3"),
    ("math.pow", ["27", "1r3"], "3"),
    ("math.pow", ["0", "0.5"], "0"),
    ("math.pow", ["-1", "1" + "0" * 30], "1"),
    ("text.concat", ['"n="', "2.5", "kg"], '"n=2.5kg"'),
    ("text.of", ["oslo"], '"oslo"'),
    ("text.lower", ['"ÅS"'], '"ås"'),
    ("text.upper", ['"ås"'], '"ÅS"'),
    ("text.trim", ['" a "'], '"a"'),
    ("text.length", ['"å\\n"'], "2"),
    ("text.contains", ['"abc"', '"."'], "false"),
    ("text.starts_with", ['"abc"', '"ab"'], "true"),
    ("text.ends_with", ['"abc"', '"ab"'], "false"),
    ("text.slice", ['"abcd"', "1", "-1"], '"bc"'),
    ("text.replace", ['"a.b"', '"."', '"\\""'], '"a\\"b"'),
    ("text.to_number", ['"$1,200.50"'], "1200.5"),
    ("text.to_number", ['"many"'], None),
    ("text.to_number", ['"1.200,50"'], "1200.5"),
    ("text.to_number", ['"(300)"'], "-300"),
    ("text.to_number", ['"12%"'], "0.12"),
    ("text.to_number", ['"3/4"'], "0.75"),
    ("text.to_number", ['"1,200"'], "1200"),
    ("text.to_number", ['"1,200"', '","'], "1.2"),
    ("text.to_number", ['"1,5"', '"."'], None),
    ("text.to_number", ['"1e99999"'], None),
    ("text.format_number", ["1200.5", "2", '","'], '"1,200.50"'),
    ("text.format_number", ["-1234567.895", "2", '"."', '","'], '"-1.234.567,90"'),
    ("text.format_number", ["-0.001", "2"], '"0.00"'),
    ("text.format_number", ["2r3", "0"], '"1"'),
    ("regex.matches", ['"ze2 9xx"', '"(?i)^(ZE|HS)[0-9]"'], "true"),
    pytest.param("regex.matches", [f'"{"a" * 10**4}!"', '"^(a+)+$"'], "false", id="no backtracking"),
    ("regex.extract", ['"ref é-17, é-18"', '"é-([0-9]+)"'], '"17"'),
    ("regex.extract", ['"ref A-17"', '"A-([0-9]+)"', "0"], '"A-17"'),
    ("regex.extract", ['"none"', '"[0-9]+"'], None),
    ("regex.replace", ['"555-1234 é"', '"([0-9]+)-([0-9]+)"', r'"\\2/\\1"'], '"1234/555 é"'),
    ("regex.replace", ['"ab"', '"$"', '"!"'], '"ab!"'),
    ("date.parse", ['"25.03.2024"'], '"2024-03-25"'),
    ("date.parse", ['"03/04/2024"'], None),
    ("date.parse", ['"03/04/2024"', "mdy"], '"2024-03-04"'),
    ("date.parse", ['"25/03/24"'], None),
    ("date.parse", ['"25/03/24"', "dmy"], '"2024-03-25"'),
    ("date.parse", ['"2024-03-25 10:30"'], None),
    ("datetime.make", ['"2024-03-25"', "9", "30"], '"2024-03-25T09:30:00"'),
    ("datetime.make", ['"2024-03-25"', "24"], None),
    ("datetime.parse", ['"25.03.2024 9:30 pm"'], '"2024-03-25T21:30:00"'),
    ("datetime.parse", ['"2024-03-25T00:30+02:00"'], '"2024-03-24T22:30:00+00:00"'),
    ("datetime.parse", ['"03/04/2024 9:30"'], None),
    ("datetime.parse", ['"2024-03-25 25:00"'], None),
    ("datetime.date", ['"2024-03-25T09:30:00"'], '"2024-03-25"'),
    ("datetime.hour", ['"2024-03-25T09:30:00"'], "9"),
    ("datetime.minute", ['"2024-03-25T09:30:00"'], "30"),
    ("datetime.second", ['"2024-03-25T09:30:01.500000"'], "1.5"),
    ("datetime.add_seconds", ['"2024-02-28T23:30:00+00:00"', "3600"], '"2024-02-29T00:30:00+00:00"'),
    ("datetime.seconds_between", ['"2024-03-25T09:30:00"', '"2024-03-25T09:00:00"'], "-1800"),
    ("datetime.to_seconds", ['"1970-01-02T00:00:00"'], "86400"),
    ("datetime.from_seconds", ["86400.25"], '"1970-01-02T00:00:00.250000+00:00"'),
    ("text.to_id", ['"São Paulo"'], "sao_paulo"),
    ("text.to_id", ['"3M"'], None),
    ("text.answer", [r'"Answer: 3\nNo, wait.\n**Final answer:** $1,200.\nDone."'], '"$1,200"'),
    ("text.answer", ['"So the answer is 2.5. That is all."'], '"2.5"'),
    ("text.answer", ['"The answer is St. Louis."'], '"St. Louis"'),
    ("text.answer", [r'"The answer is $\\boxed{7}$."'], '"7"'),
    ("text.answer", [r'"Answer:\nrain falls\nand stops"'], r'"rain falls\nand stops"'),
    ("text.answer", [r'"6 * 7\n#### 42"'], '"42"'),
    ("text.answer", ['"Paris."'], '"Paris"'),
    ("text.answer", ['"It could be 3 or 4."'], None),
    ("text.answer", ['"Answer:"'], None),
    ("text.normal", ['"$1,200.50"'], '"1200.5"'),
    ("text.normal", ["1200.5"], '"1200.5"'),
    ("text.normal", ['" **New  York.**"'], '"new york"'),
    ("text.normal", ['"5 km"'], '"5 km"'),
    ("date.make", ["2024", "2", "29"], '"2024-02-29"'),
    ("date.make", ["2025", "2", "29"], None),
    ("date.parse", ['"5 March 2025"'], '"2025-03-05"'),
    ("date.year", ['"2025-03-09"'], "2025"),
    ("date.month", ['"2025-03-09"'], "3"),
    ("date.day", ['"2025-03-09"'], "9"),
    ("date.weekday", ['"2025-03-09"'], "7"),
    ("date.add_days", ['"2024-03-01"', "-1"], '"2024-02-29"'),
    ("date.add_months", ['"2024-01-31"', "1"], '"2024-02-29"'),
    ("date.add_months", ['"2024-01-31"', "-2"], '"2023-11-30"'),
    ("date.days_between", ['"2025-01-01"', '"2024-01-01"'], "-366"),
    ("date.years_between", ['"2007-06-02"', '"2025-06-01"'], "17"),
    ("date.years_between", ['"2025-06-02"', '"2007-06-02"'], "-18"),
    ("date.to_days", ['"1970-01-02"'], "1"),
    ("date.from_days", ["-1"], '"1969-12-31"'),
]


@pytest.mark.parametrize(("name", "inputs", "answer"), ANSWERS)
def test_answer(bench, name, inputs, answer):
    assert bench.rows(name, *inputs) == ([] if answer is None else [(answer,)])


@pytest.mark.parametrize("text", [r'"Here you are.\n1. Tea\n2) tea.\n- ***\n* Cake"', r'"Two things:\nTea\n\nCake"'])
def test_items_are_distinct_and_lose_their_bullets(bench, text):
    assert bench.rows("text.items", text) == [("1", '"Tea"'), ("2", '"Cake"')]


def test_all_matches_are_numbered(bench):
    assert bench.rows("regex.find_all", '"7 of 12, or 7"', '"[0-9]+"') == [("0", '"7"'), ("1", '"12"'), ("2", '"7"')]


def test_split_keeps_positions_and_repeated_parts(bench):
    assert bench.rows("text.split", '"a,b,a"', '","') == [("0", '"a"'), ("1", '"b"'), ("2", '"a"')]


@pytest.mark.parametrize(
    ("name", "inputs", "message"),
    [
        ("geo.distance", ["91", "0", "0", "0"], "latitude"),
        ("math.sqrt", ["-1"], "no square root"),
        ("math.log", ["0"], "above zero"),
        ("math.log", ["2", "1"], "base"),
        ("math.exp", ["1000000000"], "4000 digits"),
        ("math.exp", ["-1000000000"], "4000 digits"),
        ("math.pow", ["9", "1000000000000"], "4000 digits"),
        ("math.pow", ["0", "-1"], "negative power"),
        ("math.pow", ["-8", "0.5"], "whole powers"),
        ("math.round", ["1", "1000000000"], "places"),
        pytest.param("text.replace", [f'"{"a" * 10**5}"', '"a"', f'"{"b" * 10**5}"'], "characters", id="long"),
        ("regex.matches", ['"a"', '"(a"'], r"RE2's syntax: missing \)"),
        ("regex.extract", ['"a"', '"a"', "1"], "no group 1"),
        pytest.param("regex.matches", [f'"{"a" * 10**6}"', '"(.a?){900}b"'], "too long", id="much work"),
        ("datetime.seconds_between", ['"2024-03-25T09:30:00"', '"2024-03-25T09:00:00+00:00"'], "has a zone"),
        ("date.add_days", ['"9999-12-31"', "1"], "out of range"),
        ("date.year", ['"2025-02-30"'], "not of type date"),
    ],
)
def test_an_undefined_or_huge_result_is_an_error(bench, name, inputs, message):
    with pytest.raises(ExternalError, match=f"&{name}.*{message}"):
        bench.rows(name, *inputs)
