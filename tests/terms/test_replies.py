import pytest

from engine.terms.replies import read_reply
from engine.terms.schema import Type
from engine.terms.values import write_value

VIEW = Type("enum", ("good", "very_bad", "okFine"))
INT, NUMBER, BOOL, DATE, ID, TEXT = map(Type, ["int", "number", "bool", "date", "id", "text"])


@pytest.mark.parametrize(
    ("type_", "reply", "value"),
    [
        (INT, " 1,200 ", "1200"),
        (INT, "$5", "5"),
        (INT, "0", "0"),
        (INT, "The answer is **42**.", "42"),
        (INT, '{"answer": 3000000000.0}', "3000000000"),
        (INT, '```json\n{"answer": "1,200"}\n```', "1200"),
        (INT, "<think>2 or 3?</think>\n4", "4"),
        (NUMBER, '{"answer": 0.12345678901234567890123}', "0.12345678901234567890123"),
        (NUMBER, "-$1,200.50", "-1200.5"),
        (NUMBER, "\u22122e-2", "-0.02"),
        (NUMBER, ".5", "0.5"),
        (NUMBER, "1/3", "1r3"),
        (BOOL, "Yes.", "true"),
        (BOOL, '{"answer": false}', "false"),
        (DATE, "Sept. 5th, 2024", '"2024-09-05"'),
        (DATE, '{"answer": "2024-02-29"}', '"2024-02-29"'),
        (ID, "New York", "new_york"),
        (ID, '{"answer": "Rio de Janeiro"}', "rio_de_janeiro"),
        (VIEW, '"Very  Bad".', "very_bad"),
        (VIEW, "OKFINE", "okFine"),
        (TEXT, ' He said "no".\n', '"He said \\"no\\"."'),
    ],
)
def test_a_reply_is_normalised(type_, reply, value):
    assert write_value(read_reply(reply, type_)) == value


@pytest.mark.parametrize(
    ("type_", "replies"),
    [
        (INT, ["2.5", "3 or 4", "3-4", "", "5 million", "true", '{"answer": 1, "answer": 2}', '{"answer": null}']),
        (INT, ['{"answer": [1]}', '{"answer": 1', '{"a":' * 100_000, "9" * 5000, "<think>4"]),
        (NUMBER, ["1,20", "0,500", "1.200,50", "5%", "12 km", "1/0", "1e9999", "1e999999999", "NaN", "-$-5", "(5)"]),
        (BOOL, ["Yes and no", "No idea", "not true", "1"]),
        (DATE, ["03/04/2024", "2025-02-29", "March 2024", "5 Smarch 2024"]),
        (ID, ["I do not know", "not", "Oslo, Rome", "42"]),
        (VIEW, ["not good", "good or very_bad", "goo"]),
        (TEXT, [" \n", "a\0b", "\ud800"]),
    ],
)
def test_an_ambiguous_reply_is_not_guessed_at(type_, replies):
    assert [reply[:40] for reply in replies if read_reply(reply, type_) is not None] == []
