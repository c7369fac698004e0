"""The bounds on input and work."""

from __future__ import annotations

import math
from dataclasses import dataclass

from engine.errors import InputError

MAX_DEPTH = 100
"""How deeply terms, and concepts, may nest."""

MAX_BUILT_DEPTH = 1000
"""How deeply the terms that a recursion builds may nest."""

MAX_DIGITS = 4000
"""The most digits in a number's numerator or denominator."""

MAX_COUNCIL_TEXT = 4000
"""The most characters in a question, fact or option before the council."""


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What one change, query or solve may cost. Past a limit it is refused, and beliefs stay as they were."""

    seconds: float = 60
    """Grounding and solving, plus a second for each 10,000 facts taken in. External calls are not counted."""
    memory_mb: int = 2048
    """Resident memory of the clingo worker, and growth of the calling process."""
    file_mb: int = 128
    """The size of one rule or data file."""
    calls: int = 1000
    """Live calls of models and user functions. Built-in externals are not counted."""
    call_seconds: float = 300
    """One attempt at one external call."""
    blame_seconds: float = 1
    """The search for the constraints and facts to blame where there is no answer set. With 0, there is none."""
    deadline: float = math.inf
    """The `time.monotonic()` at which grounding and solving stop, whatever is left of `seconds`."""
    accept_best: bool = False
    """When time runs out before an optimum is proved, believe the best answer set found, and say so in the revision."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not (value > 0 or (name in ("calls", "blame_seconds", "accept_best") and value == 0)):
                raise InputError(f"the limit `{name}` must be above zero, not {value}")
