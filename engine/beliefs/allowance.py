"""When to stop following a change, and derive in bulk."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable

_FREE_STEPS = 20_000
"""No pass is quicker than these. They are counted, not timed, so that a small program always goes the same way."""
_USUAL_STEP, _SLOWEST_STEP = 3e-6, 30e-6
"""In seconds. What a step takes beyond that is the building of an index, which later changes will not repeat."""


class TooCostly(Exception):
    pass


class Allowance:
    """`seconds` gives the processor time that may be spent. It is not asked while the work is small."""

    def __init__(self, seconds: Callable[[], float]) -> None:
        self._seconds = seconds
        self._steps, self._spent, self._clock = 0, 0.0, time.thread_time()

    @functools.cached_property
    def _limit(self) -> float:
        return self._seconds()

    def foresee(self, steps: int) -> None:
        if steps > _FREE_STEPS and self._spent + steps * _USUAL_STEP > self._limit:
            raise TooCostly

    def spend(self, steps: int) -> None:
        now = time.thread_time()
        self._spent += min(now - self._clock, steps * _SLOWEST_STEP)
        self._steps, self._clock = self._steps + steps, now
        if self._steps > _FREE_STEPS and self._spent > self._limit:
            raise TooCostly
