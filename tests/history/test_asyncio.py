"""A transaction or a supposition belongs to its task, and a service need not block its loop."""

import asyncio
import threading

import pytest

from engine import AsyncGraph, ConstraintError, Graph, InputError, LedgerError, Matches

pytestmark = pytest.mark.timeout(60)


@pytest.fixture
def g():
    with Graph() as graph:
        graph.load_text("big(X) :- payment(X), X > 5.  :- payment(0).")
        yield graph


def paid(graph):
    return [row["X"] for row in graph.query("payment(X)")]


def together(*work):
    async def main():
        return await asyncio.gather(*(each() for each in work), return_exceptions=True)

    return asyncio.run(main())


def test_another_task_keeps_its_write_when_a_transaction_fails(g):
    async def failing():
        with g.transaction():
            g.tell("payment(1)")
            await asyncio.sleep(0)
            raise ValueError

    async def paying():
        return g.tell("payment(2)").revision

    error, revision = together(failing, paying)
    assert isinstance(error, ValueError) and revision == 2 and paid(g) == [2]


def test_two_tasks_each_have_their_own_transaction(g):
    async def pay(*amounts):
        with g.transaction() as change:
            for amount in amounts:
                g.tell(f"payment({amount})")
                await asyncio.sleep(0)
        return list(map(str, change.told))

    assert together(lambda: pay(1, 2), lambda: pay(3)) == [["payment(1)", "payment(2)"], ["payment(3)"]]


def test_what_a_block_starts_is_part_of_it_until_it_ends(g):
    async def pay(amount, after=None):
        if after:
            await after.wait()
        g.tell(f"payment({amount})")

    async def main():
        ended = asyncio.Event()
        with g.transaction() as change:
            late = asyncio.create_task(pay(4, ended))
            await asyncio.gather(pay(1), asyncio.to_thread(g.tell, "payment(2)"))
            assert await asyncio.to_thread(paid, g) == []
        ended.set()
        await late
        return change

    assert list(map(str, asyncio.run(main()).told)) == ["payment(1)", "payment(2)"] and paid(g) == [1, 2, 4]


def test_other_threads_wait_for_a_block_until_its_task_waits(g):
    async def main():
        with g.transaction():
            (thread := threading.Thread(target=g.tell, args=["payment(2)"])).start()
            thread.join(0.2)
            assert thread.is_alive() and paid(g) == []
            await asyncio.to_thread(thread.join)
            g.tell("payment(1)")

    asyncio.run(main())
    assert [str(change.told[0]) for change in g.log(2)] == ["payment(1)", "payment(2)"]


def test_each_task_reads_its_own_supposition_and_others_can_commit(g):
    async def suppose(amount):
        with g.supposing(f"payment({amount})"):
            seen = [paid(g)]
            with g.supposing("payment(9)"):
                await asyncio.sleep(0)
                seen += [paid(g), await asyncio.to_thread(paid, g), g.holds("big(9)"), g.branch]
            with g.supposing("payment(8)"):
                seen.append(paid(g))
                await asyncio.sleep(0)
            with pytest.raises(InputError):
                g.tell("payment(4)")
            return [*seen, paid(g)]

    async def really():
        return paid(g), bool(g.tell("payment(3)"))

    one, two, real = together(lambda: suppose(1), lambda: suppose(2), really)
    assert [one, two] == [[[n], [n, 9], [n, 9], True, "main", [n, 8], [n]] for n in (1, 2)]
    assert real == ([], True) and paid(g) == [3] and all(view._own.closed for view in g._children)


def test_an_async_subscriber_runs_in_order_on_its_loop(g, caplog):
    heard = []

    async def main():
        done = asyncio.Event()

        async def hear(change):
            for _ in range(10 - change.revision):
                await asyncio.sleep(0)
            heard.append((change.revision, threading.current_thread()))
            if change.revision == 4:
                done.set()
            raise ValueError

        g.subscribe(hear)
        g.tell("payment(1)"), g.tell("payment(2)")
        await asyncio.to_thread(g.tell, "payment(3)")
        await done.wait()

    asyncio.run(main())
    assert heard == [(revision, threading.current_thread()) for revision in (2, 3, 4)]
    assert caplog.text.count("a subscriber failed") == 3


def test_an_async_subscriber_runs_where_there_is_no_loop(g):
    heard = []

    async def hear(matches):
        heard.append(matches)

    g.tell("payment(7)")
    stop = g.subscribe(hear, "big(X)")
    g.tell("payment(1)"), g.tell("payment(8)"), g.retract("payment(7)"), stop(), g.tell("payment(9)")
    assert heard == [Matches(2, [{"X": 7}], []), Matches(4, [{"X": 8}], []), Matches(5, [], [{"X": 7}])]


def test_a_pattern_tells_a_string_from_a_constant_and_a_bad_one_is_refused(g):
    heard = []
    g.tell("name(a)"), g.subscribe(heard.append, "name(X)"), g.tell('name("a")')
    assert [len(matches.added) for matches in heard] == [1, 1]
    with pytest.raises(InputError):
        g.subscribe(heard.append, "name(")


def test_the_loop_runs_while_a_change_is_under_way(g):
    entered, release = threading.Event(), threading.Event()

    @g.external
    def slow(amount: int) -> int:
        entered.set()
        return amount if release.wait(30) else -1

    async def main():
        async with AsyncGraph(g) as service:
            await service.load_text("fee(F) :- payment(X), &slow[X](F).")
            telling = asyncio.create_task(service.tell("payment(7)"))
            await asyncio.to_thread(entered.wait)
            async with service.transaction():
                reading = asyncio.create_task(service.query("fee(F)"))
                await asyncio.sleep(0)
                release.set()
                assert await reading == [{"F": 7}]
            assert (await telling).revision == 3
        with pytest.raises(InputError, match="closed"):
            await service.holds("fee(7)")

    asyncio.run(main())


def test_a_service_has_transactions_and_suppositions(g):
    async def main():
        service = AsyncGraph(g)
        outside = asyncio.get_running_loop().create_future()

        async def other():
            await outside
            return await service.tell("payment(3)"), await service.run(paid)

        task = asyncio.create_task(other())
        with pytest.raises(LedgerError, match="another change"):
            async with service.transaction(on=await service.revision()):
                await service.tell("payment(1)")
                async with service.supposing("payment(7)") as supposed:
                    outside.set_result(None)
                    assert (await task)[1] == [3] and await service.run(paid) == [7] and len(supposed.added) == 2
        with pytest.raises(ConstraintError):
            async with service.transaction():
                await asyncio.gather(service.tell("payment(2)"), service.tell("payment(0)"))
        async with service.transaction("both") as change:
            await asyncio.gather(service.tell("payment(4)"), service.retract("payment(3)"))
        assert change.message == "both" and await service.run(paid) == [4]

    asyncio.run(main())


def test_a_block_around_the_whole_loop_does_not_keep_a_service_waiting(g):
    with g.transaction(), g.supposing("payment(7)"):
        assert asyncio.run(AsyncGraph(g).holds("big(7)")) and g.holds("big(7)")
    assert not g.holds("big(7)")


def test_a_service_follows_a_pattern_through_its_own_and_other_writers_changes(tmp_path):
    async def main():
        async with AsyncGraph(Graph(tmp_path / "g.db")) as service, service.changes("p(X)", poll=0.01) as changes:
            await service.tell("p(1)"), await service.tell("q"), await service.retract("p(1)")
            with Graph(tmp_path / "g.db") as other:
                other.tell("p(2)")
            heard = [await anext(changes) for _ in range(4)]
            await service.close()
            return heard + [rest async for rest in changes]

    assert asyncio.run(main()) == [(0, [], []), (1, [{"X": 1}], []), (3, [], [{"X": 1}]), (4, [{"X": 2}], [])]


def test_a_call_that_outlasts_its_cancelled_transaction_commits_nothing(g):
    entered, release = threading.Event(), threading.Event()

    def slowly(graph):
        entered.set(), release.wait(30), graph.tell("payment(1)")

    async def main():
        service = AsyncGraph(g)

        async def pay():
            async with service.transaction():
                await service.run(slowly)

        task = asyncio.create_task(pay())
        await asyncio.to_thread(entered.wait)
        task.cancel(), await asyncio.wait([task]), release.set()
        return await service.run(paid)

    assert asyncio.run(main()) == []
