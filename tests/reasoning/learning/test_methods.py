"""Methods: mined from solved cases, composed, blamed and withdrawn."""

from fractions import Fraction

import pytest

from engine import ExternalError, Graph, InputError, ScriptedModel
from engine.reasoning.learning import Methods, Outcome
from engine.reasoning.strategies.planner import Planner

PLANS = {
    "Postage is 5.": "Sure:\nnet = price * count\nspare = 1\ntotal = net + 5",
    "Postage is 7.": "net = count * price\ntotal = net + 7",
}


def order(methods, case, price, count, **options):
    return methods.solve(case, "orders", "total", {"price": price, "count": count}, **options)


def statuses(methods):
    return {method.writes: method.status for method in methods.all()}


@pytest.fixture(scope="module")
def trained():
    model = ScriptedModel(lambda prompt: next(plan for terms, plan in PLANS.items() if terms in prompt))
    with Graph(model=model) as graph:
        methods = Methods(graph)
        methods.policy("orders", "Postage is 5.", ensures=["total > net"])
        assert order(methods, "Order A", 10, 2) == Outcome(25, asked=1)
        assert methods.all() == []
        assert order(methods, "Order B", 30, 4) == Outcome(125, asked=1)
        yield graph


@pytest.fixture
def methods(trained):
    with trained.fork() as graph:
        yield Methods(graph)


def test_recurring_steps_become_contracts_that_compose_at_no_call(methods):
    net, total = sorted(methods.all(), key=lambda method: method.writes)
    assert (net.reads, net.kinds, net.supports) == (("count", "price"), ("any",), ("Order A", "Order B"))
    assert (net.feeds, total.ensures) == (("total = net + 5",), ("total > net",))
    assert order(methods, 3, 0.1, 3) == Outcome(Fraction(53, 10))
    assert methods.graph.model_call_counts == (0, 0)
    assert order(methods, 4, 1, 1, kind="trade").asked == 1


def test_new_terms_withdraw_conclusions_and_old_checks_blame_nothing(methods):
    order(methods, "c", 20, 3)
    methods.observe("c", "total", 65)
    methods.policy("orders", "Postage is 7.")
    assert methods.all() == []
    assert "the policy has changed" in methods.outcome("c").reason
    assert methods.resume("c") == Outcome(67, asked=1)
    assert [order(methods, n, 20 + n, 3).asked for n in (1, 2)] == [1, 0]


def test_a_method_is_narrowed_and_then_retired(methods):
    for case, count in (("near", 3), ("far", 90), ("further", 99)):
        methods.solve(case, "orders", "net", {"price": 20, "count": count})
    methods.observe("far", "net", 1620)
    (net,) = (method for method in methods.all() if method.writes == "net")
    assert str(net) == "net = count * price: narrowed for any, 2 <= count <= 4, 10 <= price <= 30"
    assert net.blame == ("in far, it should be 1620",)
    assert methods.outcome("further").reason == "net is withdrawn: its method was narrowed"
    assert methods.outcome("near").value == 60
    methods.reject("near", "net")
    assert statuses(methods) == {"net": "retired", "total": "standing"}
    assert methods.resume("near") == Outcome(None, "net failed: 60 was rejected", asked=2)


def test_other_inputs_make_another_case(methods):
    order(methods, "c", 20, 3)
    methods.observe("c", "total", 65)
    assert order(methods, "c", 20, 4) == Outcome(85)
    assert statuses(methods) == {"net": "standing", "total": "standing"}


def test_methods_from_different_plans_compose_and_outlast_the_process(tmp_path):
    with Graph(tmp_path / "learnt.db") as graph:
        methods = Methods(graph)
        methods.policy("reports", "As in the annual report.")
        with Graph() as plans:
            planner = Planner(plans)
            planner.give("now", 120)
            planner.give("before", 100)
            planner.add("rise(now, before) growth")
            methods.learn("first", "reports", planner)
            planner.correct("now", 150)
            methods.learn("second", "reports", planner)
        with Graph() as plans:
            planner = Planner(plans)
            planner.give("rise", 0.1)
            planner.add("percent = rise * 100")
            methods.learn("third", "reports", planner)
            planner.correct("rise", 0.3)
            methods.learn("fourth", "reports", planner)
    with Graph(tmp_path / "learnt.db") as graph:
        methods = Methods(graph)
        assert {method.formula for method in methods.all()} == {"(now - before) / before", "rise * 100"}
        assert methods.solve("new", "reports", "percent", {"now": 5, "before": 4}) == Outcome(25)
        with pytest.raises(ExternalError):
            methods.solve("zero", "reports", "percent", {"now": 5, "before": 0})
        assert graph.verify()


def test_a_useless_plan_leaves_the_case_undecided_and_bad_input_is_refused():
    with Graph(model=ScriptedModel(lambda prompt: [None, "total = cost * 2"])) as graph:
        methods = Methods(graph)
        methods.policy("orders", "Double it.")
        outcome = order(methods, "a", 1, 2)
        assert (outcome.value, outcome.asked) == (None, 2)
        assert "it uses cost, which is no input" in outcome.reason
        revision = graph.revision
        for mistake in (
            lambda: methods.solve("a", "other", "total", {}),
            lambda: order(methods, "b", "ten", 2),
            lambda: methods.policy("orders", "Double it.", ensures=["total is fine"]),
            lambda: methods.observe("a", "totl", 3),
            lambda: methods.outcome("unknown"),
        ):
            with pytest.raises(InputError):
                mistake()
        assert graph.revision == revision
