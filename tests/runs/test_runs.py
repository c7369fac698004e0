import json
from fractions import Fraction

import openpyxl
import pytest

from engine import ExternalError, Graph, InputError, ScriptedModel
from engine.runs import Items, Schedule, read_job, run_batch
from engine.tools import Journal, Toolbox

COST = "price(tea, 2.5). price(cake, 4.2).\ncost(N * P) :- order(X, N), price(X, P).\n:- order(_, N), N < 0."
ASKING = '#concept legs(N) { require animal(A). ask N: int from "{A}". }\n:- legs(N), N < 0.\n#show legs/1.'
ORDERS = "product,count\ntea,2\ncake,1\ntea,2\n"
TOTAL = "total(S) :- S = #sum { C, I : item_result(I, cost(C)) }."


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(rules, rows, *, name="order.csv", program="map.lp", fold=None, model=None, replay=False, **options):
        (tmp_path / program).write_text(rules)
        if rows is not None:
            (tmp_path / name).write_text(rows)
        (tmp_path / "fold.lp").write_text(fold or "")
        with Graph("run.db", model=model, replay=replay) as graph:
            return run_batch(graph, *read_job([program], name), fold=["fold.lp"] * bool(fold), **options)

    return run


def results(report):
    return [" ".join(item.to_dict()["results"]) or item.status for item in report.items]


def test_map_and_fold_count_equal_rows_twice(run):
    report = run(COST, ORDERS, fold=TOTAL)
    assert results(report) == ["cost(5)", "cost(4.2)", "cost(5)"] and report.fold == ["total(14.2)"]
    assert run(COST, ORDERS, fold=TOTAL).revision == report.revision
    with Graph("run.db") as graph:
        assert "item_result(2,cost(4.2))" in str(graph.why("total(14.2)")) and graph.verify()


def test_every_format_gives_the_same_items(run):
    records = [{"product": "tea", "count": 2}, {"product": "cake", "count": 1}]
    book = openpyxl.Workbook()
    for row in [("product", "count"), ("tea", 2), ("cake", 1)]:
        book.active.append(row)
    book.save("order.xlsx")
    texts = {"xlsx": None, "json": json.dumps(records), "jsonl": "\n".join(map(json.dumps, records))}
    texts["csv"] = "\ufeffproduct;count\r\ntea;2\r\n\r\ncake;1\r\n"
    for suffix, text in texts.items():
        assert results(run(COST, text, name=f"order.{suffix}")) == ["cost(5)", "cost(4.2)"]


def test_an_edit_redoes_only_what_it_touches(run):
    run(COST, ORDERS, fold=TOTAL)
    report = run(COST, "product,count\ncake,3\ncake,1\ntea,2\n", fold=TOTAL)
    assert [item.number for item in report.items] == [1, 2, 4] and report.fold == ["total(21.8)"]
    assert run(COST.replace("2.5", "3"), None, fold=TOTAL).fold == ["total(22.8)"]
    with Graph("run.db") as graph:
        assert len(Items(graph).audit([2])[0]["lineage"]) == 2


def test_rules_may_need_the_row_and_items_do_not_see_each_other(run):
    rules = "1 { pick(1..N) } 1 :- size(N). :- not pick(_). #show pick/1."
    together = results(run(rules, "n\n5\n3\n4\n", name="size.csv"))
    assert together[2:] == results(run(rules + " x.", "n\n4\n", name="size.csv"))
    assert all(result.count("pick") == 1 for result in together)


def test_the_fold_waits_for_a_person(run):
    rows = ORDERS + "tea,-1\n"
    report = run(COST, rows, fold=TOTAL)
    assert report.fold is None and report.items[3].status == "invalid" and "map.lp:3" in report.items[3].reason
    assert run(COST, rows, fold=TOTAL, schedule=Schedule(accept_gaps=True)).fold == ["total(14.2)"]
    with Graph("run.db", author="ann") as graph:
        Items(graph).answer(4, ["cost(1)"])
    report = run(COST, rows, fold=TOTAL)
    assert report.fold == ["total(15.2)"] and report.items[3].reason == "by ann"


def test_retries_back_off_then_escalate_then_reach_a_person(run):
    flaky = iter([None, None, "2"])
    small = ScriptedModel(lambda p: next(flaky) if p == "hen" else {"cat": "4", "ant": "-6"}.get(p), name="small")
    large = ScriptedModel({"ant": "6", "bee": "6"}, name="large")
    waits = []
    options = {"name": "animal.csv", "model": {"default": small, "large": large}, "sleep": waits.append}
    options["schedule"] = Schedule(retries=2, backoff=100, escalate=["large"])
    report = run(ASKING, "name\ncat\nhen\nant\nbee\nelf\n", **options)
    assert results(report) == ["legs(4)", "legs(2)", "legs(6)", "legs(6)", "failed"]
    assert [item.attempts for item in report.items] == [1, 3, 2, 4, 6]
    assert [round(wait / 100) for wait in waits] == [1, 2, 1, 2] and "cat" not in large.prompts
    with Graph("run.db") as graph:
        lineage = Items(graph).audit([3])[0]["lineage"]
        assert [(a["outcome"], a["calls"][-1]["model"]) for a in lineage] == [("refused", "small"), ("done", "large")]
        Items(graph).retry([5])
    options["model"]["default"] = mended = ScriptedModel({"elf": "2"}, name="small")
    assert results(run(ASKING, None, **options))[4] == "legs(2)" and mended.prompts == ["elf"]


def test_rules_can_ask_for_escalation(run):
    rules = ASKING + '\nescalate("odd") :- legs(N), N \\ 2 = 1.'
    (item,) = run(rules, "name\ncat\n", name="animal.csv", model=ScriptedModel({"cat": "3"})).items
    assert (item.status, item.reason, item.results) == ("refused", "odd", [])


def test_a_missing_model_stops_the_run_and_blames_no_item(run):
    with pytest.raises(ExternalError, match="no model is named"):
        run(ASKING, "name\ncat\n", name="animal.csv")
    with Graph("run.db") as graph:
        assert [(item.status, item.attempts) for item in Items(graph).all()] == [("due", 0)]
    recording = '\n%@call 1 {"name":"llm.int","inputs":["\\"cat\\"","default","0"],"rows":[["4"]],"model":"m"}'
    assert results(run(ASKING + recording, None, name="animal.csv", replay=True)) == ["legs(4)"]


def test_another_model_renews_the_results(run):
    for name, legs in (("one", "4"), ("two", "5")):
        report = run(ASKING, "name\ncat\n", name="animal.csv", model=ScriptedModel({"cat": legs}, name=name))
        assert results(report) == [f"legs({legs})"]


def test_a_plan_takes_its_inputs_from_the_columns(run):
    plan = "profit(net_sales, cost) calculation: Find the profit.\nshare = profit / net_sales"
    model = ScriptedModel(lambda prompt: "net_sales - cost")
    options = {"program": "a.plan", "name": "2025.csv", "model": model}
    report = run(plan, "Shop,Net Sales,Cost\nNorth,100,75\nSouth,0,5\nEast,80,20\n", **options)
    assert [item.status for item in report.items] == ["done", "refused", "done"] and len(model.prompts) == 1
    assert report.items[2].results[1].args == ("share", Fraction(3, 4))
    with pytest.raises(InputError, match=r"needs tax(.|\n)*the batch gives shop, net_sales, cost"):
        run("net = cost - tax", None, **options)


def test_each_item_needs_its_own_approval_and_has_its_effect_once(run, tmp_path):
    rules = 'saved(X) :- order(X, _), &text.of[X](Name), &tool.write_file[Name, "x"](_).'
    assert results(run(rules, ORDERS)) == ["denied"] * 3
    with Toolbox(tmp_path, allow=["write_file"]) as toolbox:
        assert results(run(rules, ORDERS, toolbox=toolbox)) == ["waiting"] * 3
        with Graph("run.db") as graph:
            journal = Journal(graph)
            first, second, _ = journal.tickets()
            journal.approve(first.id, "ann")
            journal.deny(second.id, "ann")
        assert results(run(rules, ORDERS, toolbox=toolbox)) == ["saved(tea)", "denied", "waiting"]
        (tmp_path / "tea").unlink()
        assert results(run(rules + " other :- saved(no).", ORDERS, toolbox=toolbox))[0] == "saved(tea)"
        assert not (tmp_path / "tea").exists()
