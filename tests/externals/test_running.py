"""Threads, failures, hangs and Ctrl-C."""

import signal
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from engine.errors import ExternalError
from engine.externals.model import ScriptedModel

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def test_a_function_may_use_an_object_bound_to_the_calling_thread(bench):
    with closing(sqlite3.connect(":memory:")) as connection:

        @bench.registry.register
        def f(x: int) -> int:
            return connection.execute("select ? + 1", (x,)).fetchone()[0]

        assert bench.rows("f", "1") == [("2",)]


def test_concurrent_calls_overlap(bench):
    together = threading.Barrier(4, timeout=60)

    def f(x: int) -> int:
        together.wait()
        return x

    bench.registry.register(f, concurrent=True)
    assert [call.rows[0][0] for call in bench.caller().serve(bench.each("f", range(12)))] == list(map(str, range(12)))


def test_two_roles_share_their_models_concurrency(bench):
    together, slots = threading.Barrier(2, timeout=60), threading.Semaphore(2)

    def reply(prompt):
        assert slots.acquire(blocking=False)
        together.wait()
        slots.release()
        return prompt

    model = ScriptedModel(reply)
    model.concurrency = 2
    requests = [
        (request._replace(inputs=(*request.inputs, role)), None)
        for request, _ in bench.each("llm.int", [f'"{n}"' for n in range(5)])
        for role in ("a", "b")
    ]
    assert [call.rows[0][0] for call in bench.caller({"a": model, "b": model}).serve(requests)] == list("0011223344")


@pytest.mark.parametrize("concurrent", [False, True])
@pytest.mark.parametrize("error", [KeyError("gone"), SystemExit(1)])
def test_a_failure_keeps_its_siblings_and_can_be_retried(bench, concurrent, error):
    errors, asked = [error], []

    def f(x: int) -> int:
        asked.append(x)
        if x == 2 and errors:
            raise errors.pop()
        return x

    bench.registry.register(f, concurrent=concurrent)
    with pytest.raises(ExternalError, match=rf"&f\[2\] failed: {type(error).__name__}") as raised:
        bench.caller().serve(bench.each("f", [1, 2]))
    assert raised.value.__cause__ is error
    bench.caller().serve(bench.each("f", [1, 2]))
    assert sorted(asked) == [1, 2, 2]


def test_a_failed_effect_is_not_retried_and_stops_those_after_it(bench):
    asked = []

    def send(x: int) -> None:
        asked.append(x)
        raise OSError

    bench.registry.register(send, kind="effectful")
    with pytest.raises(ExternalError, match="may have happened"):
        bench.caller().serve(bench.each("send", [1, 2]))
    assert asked == [1]


@pytest.mark.parametrize("concurrent", [pytest.param(False, marks=posix), True])
def test_a_blocked_function_is_given_up(bench, concurrent):
    release = threading.Event()

    def f() -> bool:
        return release.wait()

    bench.registry.register(f, concurrent=concurrent)
    with pytest.raises(ExternalError, match=r"&f\[\] failed: it gave no answer in 0.05 seconds"):
        bench.rows("f", call_seconds=0.05)
    assert bench.calls == []
    release.set()
    assert bench.rows("f") == [("true",)]


def test_a_spinning_function_is_stopped_off_the_main_thread_too(bench):
    @bench.registry.register
    def f() -> int:
        while True:
            pass

    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(ExternalError, match="no answer"):
            pool.submit(bench.rows, "f", call_seconds=0.05).result()
        assert pool.submit(bench.rows, "math.abs", "-1").result() == [("1",)]


@posix
def test_the_time_limit_leaves_no_signal_handler(bench):
    @bench.registry.register
    def f() -> None: ...

    bench.rows("f")
    assert signal.getsignal(signal.SIGURG) == signal.SIG_DFL


HANGING = """
import threading
from engine.externals.calls import Request
from engine.externals.caller import Caller
from engine.externals.model import ScriptedModel
from engine.externals.registry import Registry
from engine.limits import Limits

class Record:
    def find_calls(self, request): return []
    def record_calls(self, calls): print("recorded", calls[0].reply, flush=True)

def reply(prompt):
    if prompt == "hang":
        print("hanging", flush=True)
        threading.Event().wait()
    return prompt

caller = Caller(Registry(), Record(), {"default": ScriptedModel(reply)}, Limits(), False)
try:
    caller.serve([(Request("llm.text", (prompt,)), None) for prompt in ('"first"', '"hang"')])
except KeyboardInterrupt:
    print("interrupted")
"""


@posix
def test_a_hanging_model_blocks_neither_ctrl_c_nor_exit():
    # A shell starts background jobs with SIGINT ignored.
    script = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{HANGING}"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert [process.stdout.readline() for _ in range(2)] == ["recorded first\n", "hanging\n"]
            process.send_signal(signal.SIGINT)
            assert (process.stdout.read(), process.wait()) == ("interrupted\n", 0)
        finally:
            process.kill()
