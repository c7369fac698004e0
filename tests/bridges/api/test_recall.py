"""`state_recall` and `zoom`."""

import pytest

from bridges.api import Session, operations
from engine import InputError
from engine.packs import load_pack

RULES = """
#relation cost(item: id, amount: number) key(item).
cost(server, 80). cost(disk, 10). task_owner(kim).
total(T) :- T = #sum { A, I : cost(I, A) }.
#concept affordable { require total(T). ensure T <= 100 else "{T} is too much". }
"""


@pytest.fixture(scope="module")
def session():
    with Session() as session:
        yield session


@pytest.fixture(scope="module")
def call(session):
    known = {operation.name: operation for operation in operations()}

    def call(name, /, **arguments):
        return known[name].call(session, arguments)

    call("load", text=RULES, name="budget")
    call("plan_add", steps=[{"id": "buy", "rests_on": ["affordable", "not frozen"]}, {"id": "rack", "after": ["buy"]}])
    call("plan_complete", step="buy")
    call("tell", facts="cost(disk, 40)", message="new quote")
    return call


def links(neighbours):
    return [(each.depth, each.id) for each in neighbours]


def test_recall_shows_the_users_state_and_not_the_plans_own_atoms(call):
    recalled = call("state_recall")
    assert recalled.beliefs == ["cost(disk,40)", "total(120)", "task_owner(kim)", "cost(server,80)"]
    assert recalled.sources == ["budget", "plan", "told"]
    assert recalled.relations == ["cost(item: id, amount: number) key(item)"]
    assert recalled.unmet == ['unmet(affordable,"120 is too much")'] and recalled.recent[0].message == "new quote"
    assert [step.status for step in recalled.open_steps] == ["reopened", "blocked"]
    assert "cost(disk,10) was superseded by cost(disk,40)" in recalled.open_steps[0].reason
    assert call("state_recall", about="SERVER").beliefs == ["cost(server,80)"]


def test_recall_stays_small_whatever_the_ledger_holds(call):
    call("fork", name="large")
    call("tell", facts=["n(1..3000)", f'note("{"x" * 50_000}")', *(f"p{n}(a)" for n in range(99))], branch="large")
    recalled = call("state_recall", branch="large")
    assert len(recalled.model_dump_json()) < 6000 and recalled.totals["beliefs"] == 3104


def test_zoom_goes_both_ways_to_the_depth_asked(call):
    near = call("zoom", target="total(120)")
    assert links(near.supports) == [(1, 'unmet(affordable,"120 is too much")')] and near.more
    assert (2, "cost(disk,40)") in links(call("zoom", target="total(120)", depth=2).rests_on)
    step = call("zoom", target="buy", depth=2)
    assert links(step.rests_on) == [(1, "affordable"), (1, "not frozen"), (2, "T <= 100")]
    assert links(step.supports) == [(1, "rack")] and step.state.startswith("reopened")
    assert len(call("zoom", target="buy", depth=9, limit=2).rests_on) == 2
    with pytest.raises(InputError, match="no piece"):
        call("zoom", target="buy", kind="piece")
    with pytest.raises(InputError, match="no step, no piece and no atom"):
        call("zoom", target="Set up")


def test_zoom_opens_a_piece_of_the_planner(session):
    with session.scratch() as graph:
        load_pack(graph, "planner")
        graph.tell(['plan_input(price, "")', "input_value(price, number(4))"])
        graph.tell('plan_piece(main, net, formula(apply(add, name(price), name(price))), "Double it", 1)')
        graph.tell("plan_need(main, net, 1, price)")
        graph.tell(['plan_piece(main, memo, host, "Write it up", 1)', "plan_need(main, memo, 1, net)"])
        branch = graph.branch
    [zoom] = (operation for operation in operations() if operation.name == "zoom")
    piece = zoom.call(session, {"target": "net", "branch": branch})
    assert (piece.kind, piece.state) == ("piece", "gives 8; Double it")
    assert (links(piece.rests_on), links(piece.supports)) == ([(1, "input_value(price,number(4))")], [(1, "memo")])
