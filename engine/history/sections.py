"""The sections of a ledger's state. Beliefs follow from these alone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TypeVar

from engine.view.view import CHOICE as CHOICE
from engine.view.view import FACTS as FACTS

T = TypeVar("T")

RULES = "rules"
"""A module's name, and its text without the facts."""
CONSTANTS = "constants"
"""The values that the user gave in place of `#const` statements."""
ANSWERS = "answers"
"""The call that answers each request that holds now."""
PINNED = "pinned"
"""Answers that the user gave or asked for again. They outlast their requests."""
UNPROVED = "unproved"
"""Empty unless the choice is not proved optimal. Then a digest of it and its problem, with its costs."""
WRITTEN = "written"
"""A source's whole `text` as the studio last saved it, and the `first` that it opened. No belief depends on it."""
MERGED = "merged"
"""`relation revision` for each merge of single relations. For them, the next merge starts from that revision."""
LOADED = "loaded"
"""Each source that is replaced as a whole, with a digest of the file as it was last loaded."""
OVERRULED = "overruled:"
"""With such a source's name after it, the facts that it last said and that were retracted or superseded since."""


def is_bookkeeping(section: str) -> bool:
    """Whether only later loads and merges read a section, so that no belief rests on it."""
    return section in (MERGED, LOADED) or section.startswith(OVERRULED)


def fact_sections(sections: Mapping[str, T]) -> Iterator[tuple[str, T]]:
    return ((name, section) for name, section in sections.items() if name.startswith(FACTS))


def texts(state: Mapping[str, Mapping[str, object]], section: str) -> dict[str, str]:
    return {key: str(value) for key, value in state.get(section, {}).items()}
