"""One driver for every strategy. The strategies themselves are rule packs on `rules/kernel`."""

from engine.reasoning.strategies.driver import critique, names, reason
from engine.reasoning.strategies.result import Result

__all__ = ["Result", "critique", "names", "reason"]
