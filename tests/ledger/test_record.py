"""The record of calls."""

from engine import Graph
from engine.externals.calls import Call


def test_a_volatile_answer_can_return_to_exactly_what_it_was(tmp_path):
    calls = [Call(name="price", inputs=(), rows=((price,),), kind="volatile") for price in "12121"]
    with Graph(tmp_path / "a.db") as graph:
        ledger = graph._branch.ledger
        for call in calls:
            ledger.record_calls([call])
        assert [call.rows for call in ledger.find_calls(calls[0].request)] == [call.rows for call in calls]
        assert graph.verify() == 0
