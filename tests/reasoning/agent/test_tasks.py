"""Task memory, and the deltas for hosts."""

import random

import pytest

from engine import ConstraintError, Graph, InputError
from engine.reasoning.agent.tasks import TaskPlan, TaskStep, plan_sync

RULES = """
#relation port(service: id, number: int) key(service).
#relation cost(item: id, amount: number) key(item).
port(db, 5432). cost(server, 80).
affordable :- cost(server, C), C <= 100, not frozen.
"""
STEPS = [
    TaskStep("buy", "Buy the server", ["affordable"]),
    TaskStep("Set up", 'Write "db.conf"', ["port(db, _)", "not outage(_)"], ["buy"]),
    TaskStep("3", "Announce", ["port(db, 5432)"], ["Set up"]),
]


def finished(graph):
    graph.load_text(RULES, "rules.lp")
    plan = TaskPlan(graph)
    plan.add(*STEPS)
    for step in STEPS:
        plan.complete(step.id)
    return plan


@pytest.fixture(scope="module")
def shared():
    with Graph() as graph:
        finished(graph)
        yield graph, graph.revision


@pytest.fixture
def graph(shared):
    graph, start = shared
    graph.rollback(start)
    plan_sync(graph)
    return graph


def statuses(graph):
    return [step.status for step in TaskPlan(graph).steps(reasons=False)]


def ops(graph, host="default", **options):
    return [(delta.op, delta.step.id) for delta in plan_sync(graph, host, **options).deltas]


def test_a_derived_premise_reopens_the_step_and_its_dependants(graph):
    graph.tell("cost(server, 90)")
    assert ops(graph) == []
    revision = graph.tell("cost(server, 120)", message="new quote").revision
    first, second, third = plan_sync(graph).deltas
    assert {first.op, second.op, third.op} == {"reopen"}
    assert first.step.reason == (
        "affordable no longer holds, as cost(server,90) was superseded by cost(server,120) "
        f"in revision {revision} (new quote)"
    )
    assert third.step.reason == "it builds on Set up, which is open"
    graph.tell("cost(server, 95)")
    assert ops(graph) == [("complete", step.id) for step in STEPS]
    graph.tell("frozen")
    assert "as frozen came to hold" in TaskPlan(graph).step("buy").reason


def test_a_superseded_value_needs_the_work_done_again(graph):
    plan, revision = TaskPlan(graph), graph.tell("port(db, 6000)").revision
    assert statuses(graph) == ["done", "reopened", "reopened"]
    assert plan.step("Set up").reason == f"port(db,5432) was superseded by port(db,6000) in revision {revision}"
    plan.complete("Set up", "port 6000")
    assert statuses(graph) == ["done", "done", "reopened"]
    with pytest.raises(ConstraintError, match=r"waits for port\(db,5432\)"):
        plan.complete("3")
    plan.complete("3", rests_on=["port(db, 6000)"])
    assert statuses(graph) == ["done"] * 3 and plan.step("3").rests_on == ["port(db,6000)"]


def test_an_absence_and_a_doubt(graph):
    plan = TaskPlan(graph)
    graph.tell("outage(eu)")
    assert plan.step("Set up").waits_for == ["not outage(eu)"] and statuses(graph)[1] == "reopened"
    graph.retract("outage(eu)")
    plan.complete("buy")
    assert statuses(graph) == ["done"] * 3
    plan.reopen("buy", "wrong model")
    assert plan.step("buy").reason == "wrong model"
    plan.complete("buy")
    assert plan.step("Set up").reason == "it builds on buy, which was finished anew"


def test_each_host_gets_each_delta_once_also_after_a_restart(tmp_path):
    with Graph(tmp_path / "a.db") as graph:
        assert ops(graph) == [] and graph.revision == 0
        finished(graph)
        assert ops(graph, "one") == [(op, step.id) for step in STEPS for op in ("create", "complete")]
    with Graph(tmp_path / "a.db") as graph:
        before = graph.revision
        assert ops(graph, "one") == [] and graph.revision == before
        TaskPlan(graph).add(TaskStep("buy", "Rent the server"), TaskStep("rest"))
        TaskPlan(graph).remove("3")
        assert ops(graph, "one") == [("delete", "3"), ("update", "buy"), ("create", "rest")]
        assert len(ops(graph, "two")) == 5 and ops(graph, "one") == []
        assert len(ops(graph, "one", since=before)) == 3
        graph.rollback(before)
        assert ops(graph, "one") == [("delete", "rest"), ("update", "buy"), ("create", "3"), ("complete", "3")]
        graph.rollback(0)
        assert {op for op, _ in ops(graph, "one")} == {"delete"} and graph.verify()


def test_a_host_that_applies_the_deltas_has_the_plan(graph):
    chance, plan, mirror, start = random.Random(3), TaskPlan(graph), {}, graph.revision
    moves = [
        lambda: graph.tell(f"cost(server, {chance.choice([80, 120])})"),
        lambda: graph.tell(f"port(db, {chance.choice([5432, 6000])})"),
        lambda: [plan.complete(step.id, "again") for step in plan.steps(reasons=False) if not step.waits_for],
        lambda: plan.add(TaskStep(f"extra{chance.randrange(3)}", f"title {chance.random()}", after=["buy"])),
        lambda: graph.rollback(chance.randint(start, graph.revision)),
    ]
    for _ in range(12):
        for move in chance.choices(moves, k=2):
            move()
        for delta in plan_sync(graph, "mirror").deltas:
            assert (delta.step.id in mirror) == (delta.op != "create")
            mirror[delta.step.id] = delta.step.to_dict() | {"reason": ""}
            if delta.op == "delete":
                del mirror[delta.step.id]
        assert mirror == {step.id: step.to_dict() for step in plan.steps(reasons=False)}


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (TaskStep("buy", after=["3"]), "wait for each other"),
        (TaskStep("x", after=["bye"]), "no step"),
        (TaskStep("x", after=[""]), "no step"),
        (TaskStep(" "), "cannot name"),
        (TaskStep("x", rests_on=["a(X), X > 1"]), "one atom"),
        (TaskStep("x", rests_on=["a(f(X))"]), "whole argument"),
        (TaskStep("x", rests_on=["agenda_done(buy)"]), "state of the plan"),
    ],
)
def test_a_bad_step_writes_nothing(graph, step, words):
    revision = graph.revision
    with pytest.raises(InputError, match=words):
        TaskPlan(graph).add(TaskStep("fine"), step)
    assert graph.revision == revision


def test_a_step_that_others_need_stays(graph):
    with pytest.raises(ConstraintError, match="Set up"):
        TaskPlan(graph).remove("buy")


def test_premises_that_are_chosen_negated_or_about_a_pack():
    with Graph() as graph:
        graph.load_text("1 { go(rail; air) } 1. :- go(X), closed(X). closed(air). -late(1.5).")
        plan = TaskPlan(graph)
        plan.add(TaskStep("book", rests_on=["go(_)", "-late(1.5)", 'not note("a, b")']))
        plan.complete("book")
        with graph.transaction():
            graph.retract("closed(air)")
            graph.tell("closed(rail)")
        assert plan.step("book").reason.startswith("go(rail) no longer holds")


def test_a_misspelt_absence_is_refused_unless_it_is_declared():
    with Graph() as graph:
        plan = finished(graph)
        for premise, meant in (("not frozn", "frozen/0"), ("not port(db)", "port/2"), ("not outages(_)", "outage/1")):
            with pytest.raises(InputError, match=f"did you mean `{meant}`"):
                plan.add(TaskStep("ship", rests_on=[premise]))
        with pytest.raises(InputError, match="frozen/0"):
            plan.complete("buy", rests_on=["not frozn"])
        graph.load_text("#relation frozn().")
        plan.add(TaskStep("ship", rests_on=["not frozn", "not unaffordable"]))
        assert plan.step("ship").status == "ready"
