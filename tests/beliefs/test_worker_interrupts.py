"""Ctrl-C while a worker is being checked must leave it possible to stop."""

import contextlib
import itertools
import sys

import psutil
import pytest

from engine.solver.client import Solver


@pytest.mark.timeout(60)
def test_a_worker_can_be_stopped_after_ctrl_c_at_any_line():
    for moment in itertools.count():
        solver, lines = Solver(), itertools.count()
        pid = solver.start().pid

        def interrupt(frame, event, argument, lines=lines, moment=moment):
            if event == "line" and next(lines) == moment:
                raise KeyboardInterrupt
            return interrupt

        before = sys.gettrace()
        with contextlib.suppress(KeyboardInterrupt):
            sys.settrace(interrupt)
            try:
                solver.notice_exit()
            finally:
                sys.settrace(before)
        solver.stop()
        assert not psutil.pid_exists(pid)
        if next(lines) <= moment:
            break
    assert moment > 3


@pytest.mark.timeout(60)
@pytest.mark.skipif(sys.platform == "win32", reason="Popen has no such lock there")
def test_stopping_does_not_wait_for_the_lock_that_an_interrupted_poll_leaves_taken():
    solver = Solver()
    process = solver.start()
    assert process._waitpid_lock.acquire(False)
    solver.stop()
    assert process.returncode == -9 and not psutil.pid_exists(process.pid)
