"""Two graphs on one file. The second one writes from inside the first one's call, which needs the lock to be free."""

import pytest

from engine import Graph, LedgerError
from engine.ledger import Ledger


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.db"


@pytest.mark.parametrize("branch", ["main", "side"])
def test_a_call_under_way_keeps_no_other_writer_waiting(path, branch):
    with Graph(path) as slow:
        slow.fork("side")
        other, calls = Graph(path, branch=branch), []

        @slow.external(kind="volatile")
        def reading(n: int) -> int:
            calls.append(other.tell("meanwhile").revision)
            return n

        other.external(name="reading", kind="volatile")(plain_reading)
        slow.load_text("seen(X) :- wanted(N), &reading[N](X).")
        change = slow.tell("wanted(7)")
        assert calls == [2] and change.revision == 3
        assert slow.holds("seen(7)") and slow.holds("meanwhile") == (branch == "main")
        assert "revision 3" in str(slow.why("wanted(7)"))
        assert slow.verify() == 3
        other.close()
    with Graph(path) as again:
        assert "revision 3" in str(again.why("wanted(7)"))


def plain_reading(n: int) -> int:
    return n


def test_an_effect_is_made_once_and_under_the_lock(path):
    with Graph(path) as g:
        made = []

        @g.external(kind="effectful")
        def send(n: int) -> None:
            with Ledger(path, wait=0.01) as other, pytest.raises(LedgerError), other.writing():
                pass
            made.append(n)

        g.load_text("sent(N) :- wanted(N), &send[N]().")
        g.tell("wanted(7)")
        assert made == [7]
