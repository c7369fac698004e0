import dataclasses
import itertools

import pytest

from engine.errors import ExternalError, InputError, LimitError, Location, Source
from engine.externals.calls import Request

HERE = Location(Source("rules.lp", "a.\nb(X) :- &f[1](X)."), 11, 19)


@pytest.fixture
def asked(bench):
    """The inputs that &f, which doubles, has run on."""
    inputs = []

    def f(x: int) -> int:
        inputs.append(x)
        return 2 * x

    bench.registry.register(f)
    return inputs


def register_counter(bench, **options):
    counter = itertools.count(1)

    def tick(_: int) -> int:
        return next(counter)

    bench.registry.register(tick, **options)


def test_equal_pure_requests_are_one_call(bench, asked):
    caller = bench.caller()
    calls = caller.serve(bench.each("f", [1, 2, 1]))
    assert [call.rows for call in calls] == [(("2",),), (("4",),), (("2",),)]
    assert (asked, caller.live, len(bench.calls)) == ([1, 2], 2, 2)


def test_an_input_that_changes_back_is_answered_from_the_record(bench, asked):
    caller = bench.caller()
    for value in (10, 50, 10):
        caller.serve(bench.each("f", [value]))
    assert (asked, caller.live, caller.recorded) == ([10, 50], 2, 1)


@pytest.mark.parametrize("change", [{"version": "0"}, {"overridden": True}])
def test_another_version_or_an_override_is_not_reused(bench, asked, change):
    bench.rows("f", "1")
    bench.batches = [[dataclasses.replace(bench.calls[0], **change)]]
    bench.rows("f", "1")
    assert asked == [1, 1]


def test_fresh_asks_again_and_the_oldest_answer_still_serves(bench):
    register_counter(bench)
    assert [bench.rows("tick", "0", fresh=fresh) for fresh in (False, True, False)] == [[("1",)], [("2",)], [("1",)]]


@pytest.mark.parametrize("kind", ["volatile", "effectful"])
def test_impure_requests_are_never_shared_and_replay_the_newest(bench, kind):
    register_counter(bench, kind=kind)
    assert [call.rows for call in bench.caller().serve(bench.each("tick", [0, 0]))] == [(("1",),), (("2",),)]
    assert bench.rows("tick", "0") == bench.rows("tick", "0", replay=True) == [("3",)]


def test_replay_runs_no_function_and_names_what_is_missing(bench, asked):
    with pytest.raises(ExternalError, match=r"rules.lp:2:9: error: &f\[1\]: it has no recorded answer"):
        bench.caller(replay=True).serve([(Request("f", ("1",)), HERE)])
    with pytest.raises(ExternalError, match="cannot be asked again"):
        bench.rows("f", "1", replay=True, fresh=True)
    assert bench.rows("math.abs", "-1", replay=True) == [("1",)]
    assert asked == []


@pytest.mark.parametrize(("inputs", "message"), [(("a",), "the input a is not of type int"), ((), "number of inputs")])
def test_inputs_are_checked_before_anything_runs(bench, asked, inputs, message):
    with pytest.raises(ExternalError, match=message) as raised:
        bench.caller().serve([*bench.each("f", [1]), (Request("f", inputs), HERE)])
    assert (raised.value.location, asked) == (HERE, [])


def test_an_unknown_external_is_bad_input(bench):
    with pytest.raises(InputError, match="no external atom &g"):
        bench.rows("g")


def test_the_budget_spans_a_change_and_is_checked_before_calling(bench):
    asked = []

    def f(x: int) -> None:
        asked.append(x)

    bench.registry.register(f, kind="volatile")
    caller = bench.caller(calls=3)
    caller.serve(bench.each("f", [1, 2]))
    with pytest.raises(LimitError, match=r"&f\[4\] is past the limit of 3"):
        caller.serve(bench.each("f", [3, 4]))
    assert asked == [1, 2]
    caller.begin()
    caller.serve(bench.each("f", [3, 4]))
    assert asked == [1, 2, 3, 4]


def test_a_pure_function_costs_no_budget(bench, asked):
    bench.caller(calls=0).serve(bench.each("f", range(2000)))
    assert len(asked) == sum(map(len, bench.batches)) == 2000


def test_built_ins_cost_no_budget_and_are_recorded_in_one_batch(bench):
    caller = bench.caller(calls=0)
    caller.serve(bench.each("math.abs", range(500)))
    assert (caller.live, [len(batch) for batch in bench.batches]) == (500, [500])


def test_progress_counts_live_calls(bench, asked):
    bench.rows("f", "1")
    caller, reports = bench.caller(), []
    caller.on_progress = lambda done, total: reports.append((done, total))
    caller.serve(bench.each("f", [1, 2, 3]) + bench.each("math.abs", [1]))
    assert reports == [(0, 2), (1, 2), (2, 2)]


def test_an_override_is_checked_and_not_recorded(bench, asked):
    caller = bench.caller()
    call = caller.override(Request("f", ("1",)), [[7]])
    assert (call.rows, call.overridden, bench.calls, asked) == ((("7",),), True, [], [])
    view = Request("llm.enum", ('"?"', "(good,bad)"))
    assert caller.override(view, [["bad"]]).rows == (("bad",),)
    for request, rows in [(view, [["fine"]]), (view, ["bad"]), (call.request, [["7"]]), (call.request, [[1, 2]])]:
        with pytest.raises(InputError, match="the override of"):
            caller.override(request, rows)
