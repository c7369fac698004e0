"""A council that deliberates on a ledger, remembers what it said, and is graded on it."""

from engine.reasoning.council.council import Council
from engine.reasoning.council.matter import Matter
from engine.reasoning.council.seats import Seat, read_seats

__all__ = ["Council", "Matter", "Seat", "read_seats"]
