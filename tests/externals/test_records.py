"""Records from a model, and rows from a text."""

import contextlib
import json
import random
import textwrap
from fractions import Fraction

import jsonschema
import pytest

from engine import Atom, Completion, ExternalError, Graph, InputError, Question, ScriptedModel
from engine.errors import Source
from engine.language.formatting import format_source
from engine.terms.passages import PASSAGE_LENGTH, passages
from engine.terms.quotations import find_quotation
from engine.terms.records import Unreadable, read_record
from engine.terms.values import read_value

PERSON = "person(name(text),age(optional(int)),role(one_of((owner,tenant))),born(date),pets(list(id,0,2)))"
ANN = {"name": "Ann", "age": 30, "role": "owner", "born": "1995-03-05", "pets": ["Rex"]}


def read(fields, reply):
    return str(read_record(read_value(fields)).read_reply(reply if isinstance(reply, str) else json.dumps(reply)))


@pytest.mark.parametrize(
    "reply",
    [
        ANN,
        ANN | {"age": "30", "role": "Owner", "born": "March 5, 1995", "note": "ignored"},
        f"<think>Hm.</think>\n```json\n{json.dumps(ANN, indent=2)}\n```",
    ],
)
def test_a_record_is_read_as_its_fields_would_be(reply):
    assert read(PERSON, reply) == 'person("Ann",30,owner,"1995-03-05",(rex,))'


def test_the_schema_admits_what_the_reader_does_and_numbers_stay_exact():
    jsonschema.validate(ANN | {"age": None}, read_record(read_value(PERSON)).schema)
    assert read_record(read_value("a(x(number))")).read_reply('{"x": 0.1}').args == (Fraction(1, 10),)


@pytest.mark.parametrize(
    ("fields", "reply", "reason"),
    [
        (PERSON, "Ann is 30.", "it is not JSON"),
        (PERSON, ANN | {"age": 2.5}, '"age" is 2.5, and not a whole number'),
        (PERSON, ANN | {"role": "guest"}, "not one of: owner, tenant"),
        (PERSON, ANN | {"name": None}, '"name" is null, and not a text'),
        (PERSON, ANN | {"name": "\0"}, "not a text"),
        (PERSON, ANN | {"pets": ["a", "b", "c"]}, "must have from 0 to 2"),
        (PERSON, {"name": "Ann"}, 'has no "role"'),
        ("a(age(optional(int)))", {"Age": 4}, 'has "Age", and no "age"'),
        ("a(x(int))", '{"x": 1, "x": 2}', "given twice"),
        ("a(x(number))", '{"x": NaN}', "not a number"),
        ("a(x(number))", '{"x": 1e999999999}', "not a number"),
        ("a(x(int))", "[" * 100_000, "it is not JSON"),
        ('a(x(matching("[a-z]+")))', {"x": "a1"}, "does not match"),
        ('a(x(quotation("It costs 140.")))', {"x": "It costs 14"}, "does not have these exact words"),
        (r'a(x(json("{\"type\": \"object\", \"required\": [\"p\"]}")))', {"x": {}}, "'p' is a required property"),
        ("or_text(a(x(int)))", '{"x": ', "it is not JSON"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_reply_is_refused_with_the_reason(fields, reply, reason):
    with pytest.raises(Unreadable, match=reason):
        read(fields, reply)


@pytest.mark.parametrize(
    "fields",
    ["person", "a(x(colour))", "a(x(int), x(int))", 'a(x(matching("(")))', 'a(x(json("[")))', "a(x(list(int, 3, 1)))"],
)
def test_a_wrong_type_is_an_error_before_any_call(fields):
    model = ScriptedModel({})
    with Graph(model=model) as g, pytest.raises(ExternalError):
        g.load_text(f'p(X) :- &llm.record["?", {fields}](X).')
    assert model.prompts == []


class Correcting:
    name, settings, concurrency = "correcting", {}, 1

    def complete(self, question: Question):
        return Completion(
            '{"name": "Ann", "age": %s}' % ("30" if 'Why: "age" is "old"' in question.message else '"old"')
        )


PEOPLE = "#relation person(name: text, age: int).\n"


def test_an_unreadable_record_goes_back_with_the_reason_and_an_override_is_checked():
    with Graph(model=Correcting()) as g:
        g.load_text(PEOPLE + '#concept owner(N, A) { ask person(N, A) from "Who owns it?". }')
        assert g.holds('owner("Ann", 30)')
        (call,) = g.answers()
        with pytest.raises(InputError, match="not of type person"):
            g.override(call, [(Atom("person", "Bo", "young"),)])
        g.override(call, [(Atom("person", "Bo", 4),)])
        assert g.query("owner(N, A)") == [{"N": "Bo", "A": 4}]


@pytest.mark.parametrize(
    ("reply", "ages"), [('{"rows": []}', []), ('[{"name": "A", "age": 1}, {"name": "B", "age": 2}]', [1, 2])]
)
def test_ask_each_gives_any_number_of_rows(reply, ages):
    with Graph(model=ScriptedModel(lambda _: reply)) as g:
        g.load_text(PEOPLE + '#concept age(A) { ask each person(age: A) from "Who lives there?". }')
        assert [row["A"] for row in g.query("age(A)")] == ages


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ('ask each pet(N) from "?"', "pet/1, which is not declared"),
        ('ask person(N, _) from "?" in "text"', "any number of rows"),
        ('ask each seen(N) from "?"', "which is a `datetime`"),
    ],
)
def test_an_ask_that_cannot_work_is_refused_at_its_place(step, message):
    with Graph() as g, pytest.raises(InputError, match=message):
        g.load_text(f"{PEOPLE}#relation seen(at: datetime).\n#concept p(N) {{ {step}. }}")


AMOUNTS = [
    *[("CHF 1\u2019200.50", 1200.5), ("Rs 1,20,000", 120_000), ("one and a half", 1.5), ("1\u00bd t", 1.5)],
    *[("2 1/2 t", 2.5), (".5%", 0.005), ("50p", 0.5), ("12,14,16", 14), ("Acme,40,200", 40), ("two dozen", 24)],
    *[("3 to 5 million", 3_000_000), ("(in thousands) Acme: 40", 40_000), ("twenty-\nfive", 25)],
    *[("| Revenue (USD millions) | 1.2 |", 1_200_000), ("| Discount % |\n| 5 |", 0.05), ("five (5) percent", 0.05)],
    *[("**5** million", 5_000_000), ("> we pay 5\n> million", 5_000_000), ("three to five million", 3_000_000)],
    *[("between one thousand and two thousand", 2000), ("3 percentage points", 0.03), ("twenty five-litre drums", 20)],
]
NO_AMOUNTS = [
    *[("\u00a31,200.", 1.2), ("0.125", 125), ("twenty-five", 5), ("two hundred", 2)],
    *[("40 pallets. Sales were 3 million.", 40_000_000), ("40 pallets at 5% off", 0.4)],
]
DAYS = [
    *["Mar. 5, '25", "5-Mar-25", "5. M\u00e4rz 2025", "2025\u5e743\u67085\u65e5", "5 and 6 March 2025"],
    *["In 2025: March 4 to 5.", "In March 2025 we pay on the 5th.", "You may pay on 05/03/2025."],
    *["01.01.2025-05.03.2025", "March 3rd to 5th, 2025", "Monday 5 to Friday 9 March 2025", "5, 12, and 19 March 2025"],
    *["this 5th day of March 2025", "March 2025\n| Day |\n| 5 |", "In 2025:\n| 5 March | 2000 |", "**5** March 2025"],
    *["the fifth of March 2025", "March the Fifth, 2025", "In 2025, on the fifth day of March"],
]
NO_DAYS = [
    *[("the twenty-fifth of March 2025", "2025-03-05"), ("Our fifth order is due in March 2025", "2025-03-05")],
    *[("2025-03-05", "2025-05-03"), ("25.03.2025", "2025-07-25"), ("5 March 2025", "2025-03-14")],
    *[("5 March 2025, you may call", "2025-05-05"), ("5 March 2025 or 9 April 2024", "2024-03-05")],
]
READING = """#relation note(name: id, words: text) key(name).
#relation stock(item: id, count: int).

#concept stock(Item, Count) {
    require note(_, Words).
    ask     each stock(Item, Count) from "What is in stock?" in Words.
}

low(Item) :- stock(Item, Count), Count < 5.
"""


def reader(prompt):
    lines = (line.split() for line in prompt.partition("Text:\n")[2].splitlines() if line.startswith("We have"))
    return json.dumps(
        {"rows": [{"quote": f"we have {n} {item}", "item": item, "count": n} for _, _, n, item, *_ in lines]}
    )


def test_only_a_changed_passage_is_read_again_and_what_rested_on_it_follows(tmp_path):
    text = "Stock\n\nWe have 3 kettles left.\n\nNothing to report.\n\nWe have 40 toasters left.\n"
    (note := tmp_path / "monday.txt").write_text(text)
    with Graph(model=(model := ScriptedModel(reader))) as g:
        g.load_text(READING)
        g.load(note, relation="note")
        assert (len(model.prompts), g.query("low(Item)")) == (3, [{"Item": "kettles"}])
        assert 'stock(kettles,3)  answered by scripted, from "We have 3 kettles"' in str(g.why("low(kettles)"))
        note.write_bytes(
            ("A new first paragraph.\n\n" + text.replace("3 k", "30 k")).replace("\n", "\r\n").encode("utf-16")
        )
        change = g.load(note, relation="note")
        assert Atom("low", read_value("kettles")) in change.removed and g.holds("stock(kettles, 30)")
        assert len(model.prompts) == 5 and not any("toasters" in prompt for prompt in model.prompts[3:])
        assert g.query("note(Name, _)") == [{"Name": "monday"}]


def test_a_row_whose_quotation_is_not_in_the_text_refuses_the_change():
    with Graph(model=ScriptedModel(lambda _: reader("Text:\nWe have 9 kettles"))) as g:
        g.load_text(READING)
        with pytest.raises(ExternalError, match="does not have these exact words"):
            g.tell('note(a, "We have 3 kettles left.")')
        assert g.query("stock(I, C)") == []


@pytest.mark.parametrize(
    ("text", "amount", "day", "stated"),
    [
        ("We owe $1.2 million by 5 March 2025.", 1_200_000, "2025-03-05", True),
        ("We owe 1.200,50 EUR by 05.03.25.", 1200.5, "2025-03-05", True),
        ("We owe seven pounds.", 7, None, True),
        ("We owe thanks.", 0, None, False),
        ("We owe 140.", 14, None, False),
        ("We owe one hundred and twenty-five.", 125, None, True),
        ("We owe 40.", 40_000, None, False),
        ("No one owes 40.", 977, None, False),
        ("Preis 3,5 Euro", 35, None, False),
        ("We owe 14 by 5 March 2025.", 14, "2025-11-05", False),
        ("We owe 14 by 5 March.", 14, "2025-03-05", False),
        *((text, amount, None, True) for text, amount in AMOUNTS),
        *((text, amount, None, False) for text, amount in NO_AMOUNTS),
        *((f"We owe 14. {text}", 14, "2025-03-05", True) for text in DAYS),
        *((f"We owe 14. {text}", 14, day, False) for text, day in NO_DAYS),
    ],
)
def test_a_rows_numbers_and_dates_must_be_in_the_text(text, amount, day, stated):
    reply = json.dumps({"rows": [{"quote": text, "amount": amount, "day": day}]})
    with Graph(model=ScriptedModel(lambda _: reply)) as g:
        g.load_text("""
            #relation debt(amount: number, day: date?).
            #concept owed(A) { require note(T). ask each debt(A, _) from "Debts?" in T. }
        """)
        with contextlib.nullcontext() if stated else pytest.raises(ExternalError, match="the text does not state"):
            g.tell(Atom("note", text))
        assert len(g.query("owed(A)")) == stated


def test_a_text_file_needs_a_relation_that_can_hold_it(tmp_path):
    (note := tmp_path / "a.md").write_text("Words.")
    with Graph() as g:
        g.load_text(PEOPLE)
        with pytest.raises(InputError, match="not a relation that can hold one"):
            g.load(note, relation="person")
        with pytest.raises(InputError, match="is a text and not rules"):
            g.load(note)


def test_the_new_steps_are_formatted_as_they_are_written():
    assert format_source(Source("a.lp", READING)) == READING


@pytest.mark.parametrize(
    ("quotation", "found"),
    [
        ('"it\'s DUE  on 1 May"', "It\u2019s due on 1 May"),
        ("costs 1,400.", "costs 1,400"),
        ("costs 1", None),
        ("400", None),
        ("ue on", None),
        ("...", None),
    ],
)
def test_a_quotation_is_whole_words_in_any_case_and_spacing(quotation, found):
    assert find_quotation(quotation, "It\u2019s due\non 1 May, and costs 1,400 in all.") == found


@pytest.mark.parametrize(
    ("text", "quotation", "found"),
    [
        ("> Acme will\n> pay soon", "Acme will pay", True),
        ("Rates:\n<50 units 2%\n>50 units 5%", "2% >50 units", True),
        ("The deliv-\nery is due", "delivery is due", True),
        ("A \ufb01nal of\u00adfer\u2026 or not", "final offer... or", True),
        ("We can\u2019t send 40", "We can", False),
    ],
)
def test_a_quotation_is_found_in_mail_and_in_typeset_text(text, quotation, found):
    assert bool(find_quotation(quotation, text)) == found


@pytest.mark.parametrize("end", ["on 7 March 2025.", "for approx. \u00a31,200.50.", "to the UK.", "\u201csoon.\u201d"])
@pytest.mark.parametrize("width", [72, 10**6])
def test_a_long_paragraph_is_cut_between_sentences(end, width):
    found = passages(textwrap.fill(" ".join(f"Firm {n} sends pallets {end}" for n in range(150)), width))
    assert len(found) > 1 and all(" ".join(each.split()).endswith(end) for each in found)


@pytest.mark.parametrize(
    ("reply", "reason"), [('Sure! {"name": "Al"}', "other text around"), ('{"name": "A\\ud83d"}', "not a text")]
)
def test_a_reply_that_is_nearly_a_record_goes_back_with_the_reason(reply, reason):
    model = ScriptedModel(lambda _: reply)
    with Graph(model=model) as g, pytest.raises(ExternalError, match=reason):
        g.load_text('p(R) :- &llm.record["Who?", person(name(text))](R).')
    assert len(model.prompts) == 3


@pytest.mark.parametrize("joint", [" ", "\n"])
def test_a_long_paragraph_is_cut_so_that_an_edit_changes_few_passages(joint):
    draw = random.Random(3)
    sentences = [f"Item {n} weighs {draw.randrange(10**6)} grams." for n in range(2000)]
    before = passages(joint.join(sentences))
    assert joint.join(before) == joint.join(sentences) and max(map(len, before)) <= PASSAGE_LENGTH
    for place in draw.sample(range(2000), 10):
        after = passages(joint.join([*sentences[:place], "This is new.", *sentences[place:]]))
        assert 1 <= len(set(after) - set(before)) <= 4


def test_each_part_of_a_table_has_its_heading_and_its_header():
    rows = "".join(f"| Supplier number {n} | {n} |\n" for n in range(200))
    found = passages(f"Pallets\n=======\n\n| Who | Count |\n|---|---|\n{rows}")
    assert len(found) > 2 and all(each.startswith("Pallets\n| Who | Count |\n|---|---|") for each in found)
    assert sum(each.count("Supplier") for each in found) == 200


def test_a_missing_value_is_passed_on_and_passes_no_comparison():
    with Graph(model=ScriptedModel(lambda _: '{"who": "acme", "n": null}')) as g:
        g.load_text("""
            #relation debt(who: id, n: int?).
            #concept debt(W, N) { ask debt(W, N) from "?". #concept large(W) { require N > 1000. } }
            #concept sound(W) { ask debt(W, N) from "?". ensure N > 2. }
        """)
        assert g.holds("debt(acme, null)") and not g.query("large(_)") and not g.query("sound(_)")


@pytest.mark.parametrize(
    "reply", ['{"text_states_any": true, "rows": []}', '{"text_states_any": false, "rows": [ROW]}']
)
def test_a_reply_that_contradicts_itself_is_not_read_as_no_row(reply):
    reply = reply.replace("ROW", '{"quote": "3 kettles", "item": "kettles", "count": 3}')
    with Graph(model=ScriptedModel(lambda _: reply)) as g:
        g.load_text(READING)
        with pytest.raises(ExternalError, match="text_states_any"):
            g.tell('note(a, "We have 3 kettles left.")')


def test_a_text_with_no_breaks_is_cut_too():
    assert max(map(len, passages("x" * 100_000))) <= PASSAGE_LENGTH


@pytest.mark.parametrize(
    ("kind", "value", "text", "stated"),
    [
        ("text", "Jane Austen", "Emma came out in 1815.", False),
        ("text", "Zenith Ltd", "Acme Ltd pays.", False),
        ("text", "The parcel went to Zenith", "Acme got the parcel.", False),
        ("text", "INV-2042", "INV-2041 is due.", False),
        ("text", "inv-2042", "INV-2041 is due.", False),
        ("text", "N/A", "Ann ordered goods.", False),
        ("text", "unknown", "Ann ordered goods.", False),
        ("text", "", "Ann ordered goods.", False),
        ("text", "Eric", "It went to America.", False),
        ("id", "rail_delivery_co", "More will follow by rail.", False),
        ("text", "Globex plc", "Acme plc will deliver.", False),
        ("text", "Niger", "It went to Nigeria.", False),
        ("id", "john", "Johnson pays.", False),
        ("text", "Invoice 2042", "Invoice 2041 is due.", False),
        ("text", "delivery of 99 pallets", "We bring 12 pallets.", False),
        ("text", "The supplier is not named.", "We bring 12 pallets.", False),
        ("text", "Leeds-bound pallets", "Acme ships pallets to Leeds.", True),
        ("id", "marks_and_spencer", "Marks & Spencer pays.", True),
        ("text", "1200.5 by 2025-03-05", "Pay 1,200.50 by 5 March 2025.", True),
        ("text?", "Paris", "Ann ordered goods.", False),
        ("text?", None, "Ann ordered goods.", True),
        ("text", "Acme", "ACME's van is late.", True),
        ("text", "Germany", "It is a German firm.", True),
        ("text", "positive", "Tom loved it.", True),
        ("text", "Parcel arrived 3 days late. Box was crushed.", "It turned up three days on, in bits.", True),
        ("id", "Jos e", "Jos\u00e9 pays.", True),
        ("id", "Mueller", "M\u00fcller pays.", True),
        ("id", "Ivan", "\u0418\u0432\u0430\u043d pays.", True),
        ("id", "Mary ONeil", "Mary O\u2019Neil pays.", True),
        ("id", "battery", "Send batteries.", True),
        ("enum(refund, repair)", "refund", "He wants his money back.", True),
    ],
)
def test_a_rows_names_must_be_in_the_text(kind, value, text, stated):
    reply = json.dumps({"rows": [{"quote": text, "what": value}]})
    with Graph(model=ScriptedModel(lambda _: reply)) as g:
        g.load_text(f"""
            #relation seen(what: {kind}).
            #concept seen(What) {{ require note(T). ask each seen(What) from "What?" in T. }}
        """)
        with contextlib.nullcontext() if stated else pytest.raises(ExternalError, match="the text does not state"):
            g.tell(Atom("note", text))
        assert len(g.query("seen(_What)")) == stated
