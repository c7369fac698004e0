"""A versioned, branching, hash-chained key-value store, and the record of external calls, in one SQLite file."""

from engine.ledger.database import StaleError
from engine.ledger.revision import Revision
from engine.ledger.state import Edits, Entry, Sections, State, apply_edits, edits_between
from engine.ledger.store import Ledger

__all__ = ["Edits", "Entry", "Ledger", "Revision", "Sections", "StaleError", "State", "apply_edits", "edits_between"]
