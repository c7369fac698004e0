"""JSON and JSON Lines."""

import pytest

PRICES = "t *item:id price:number"
ROWS = '[{"item": "tea", "price": 0.10}, {"price": 12345678901234567.89, "item": "gold"}]'
FACTS = ["t(tea,0.1)", "t(gold,12345678901234567.89)"]


@pytest.mark.parametrize("declared", [[PRICES], []], ids=["declared", "undeclared"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.json", ROWS),
        ("t.json", '[["tea", 1e-1], ["gold", "12345678901234567.89"]]'),
        ("other.json", f'{{"t": {ROWS}}}'),
        ("t.json", f'{{"count": 2, "data": {ROWS}}}'),
        ("t.jsonl", ROWS[1:-1].replace("}, ", "}\r\n\r\n")),
    ],
)
def test_each_shape_gives_exact_facts(load, name, text, declared):
    assert load(text, *declared, name=name) == FACTS


def test_an_object_fills_several_relations(load):
    text = '{"person": ["ann", "Bo"], "edge": [[1, 2]], "raining": [[]], "none": []}'
    assert load(text, name="t.json") == ["person(ann)", 'person("Bo")', "edge(1,2)", "raining"]
    assert load(text, name="t.json", relation="edge") == ["edge(1,2)"]


def test_one_object_is_one_row_and_unused_keys_may_hold_anything(load):
    assert load('{"item": "tea", "price": 2, "tags": [{"a": null}]}', PRICES, name="t.json") == ["t(tea,2)"]


def test_a_first_list_may_name_the_columns(load):
    assert load('[["Price", "Item"], [2, "tea"]]', PRICES, name="t.json") == ["t(tea,2)"]


def test_text_is_kept_as_it_is(load):
    assert load('{"a": " x\u2028", "b": null}', "t a:text b:text", name="t.jsonl") == ['t(" x\u2028","")']


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[{"item": "a", "price": 1, "price": 2}]', "t.json: row 1, column `price`: the key appears twice"),
        ('{"t": [], "t": []}', "the key `t` appears twice"),
        ('[{"item": "a", "price": null}]', "the cell is empty"),
        ('[{"item": "a", "price": NaN}]', "the value is missing"),
        ('[{"item": "a", "price": Infinity}]', "Infinity is not a number"),
        ('[{"item": "a", "price": [1]}]', "a list or an object cannot be a value"),
        ('[{"item": "a", "price": 1}, {"item": "b"}]', "row 2, column `price`: the value is missing"),
        ('[{"item": "a", "prize": 1}]', "did you mean `prize`?"),
        ('[{"item": "\\ud800", "price": 1}]', "U+D800"),
        ('[["a", 1], ["a", 2]]', "row 2: `t(a,2)` has the same key as `t(a,1)` in row 1"),
        ('[["a", 1], ["b"]]', "row 2: it has 1 values, but row 1 has 2"),
        ('[["a", 1], {}]', "row 2: it is an object"),
        ('[["a", 1, 2]]', "give item, price"),
        ('[\n["a" 1]]', "t.json:2:6: error: this is not valid JSON"),
        ("{}\n{}", "JSON Lines"),
        ("7", "holds a single value"),
        ("[" * 101 + "]" * 101, "nest at most 100 deep"),
        ("[" * 100_000, "nest at most 100 deep"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_json_is_refused(refusal, text, expected):
    assert expected in refusal(text, PRICES, name="t.json")


def test_json_lines_errors_give_the_line(refusal):
    assert refusal('["a", 1]\n\n["b", "x"]\n', PRICES, name="t.jsonl").startswith("t.jsonl:3:1: error: row 3")


@pytest.mark.parametrize("declared", [[PRICES], []], ids=["declared", "undeclared"])
@pytest.mark.parametrize(
    "text",
    [
        '{"item": {"0": "tea", "1": "jam"}, "price": {"0": 2, "1": 3}}',
        '{"columns": ["item", "price"], "index": [0, 1], "data": [["tea", 2], ["jam", 3]]}',
        '{"0": {"item": "tea", "price": 2}, "1": {"item": "jam", "price": 3}}',
        '{"ok": true, "result": {"rows": [{"item": "tea", "price": 2}, {"item": "jam", "price": 3}]}}',
        '{"ok": true, "errors": [], "data": [{"item": "tea", "price": 2}, {"item": "jam", "price": 3}]}',
    ],
)
def test_the_shapes_of_pandas_and_of_web_services(load, text, declared):
    assert load(text, *declared, name="t.json") == ["t(tea,2)", "t(jam,3)"]


def test_rows_by_key_and_columns_as_lists(load):
    assert load('{"tea": {"price": 2}, "jam": {"price": 3}}', name="t.json") == ["t(tea,2)", "t(jam,3)"]
    assert load('{"item": ["tea", "jam"], "price": [2, 3]}', PRICES, name="t.json") == ["t(tea,2)", "t(jam,3)"]


def test_a_nested_object_gives_columns_and_a_list_its_text(load):
    text = '[{"id": 1, "home": {"town": "Ayr"}, "tags": [1.50, "a"]}, {"id": 2, "home": null, "tags": []}]'
    assert load(text, name="t.json") == [r't(1,"Ayr","[1.50, \"a\"]")', 't(2,null,"[]")']
    assert load(text, "t home_town:text?", name="t.json") == ['t("Ayr")', "t(null)"]
    assert load(text, "t home:text?", name="t.json") == [r't("{\"town\": \"Ayr\"}")', "t(null)"]


def test_a_list_beside_the_rows_is_not_ignored_in_silence(load, warned):
    assert load('{"type": "x", "bbox": [1, 2], "features": [{"a": 1}]}', name="t.json") == ["t(1)"]
    assert "the list `bbox` is not read" in warned()
