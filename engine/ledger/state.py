"""What a ledger stores: sections of keys and values, and edits to them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

Entry: TypeAlias = str | int
State: TypeAlias = dict[str, dict[str, Entry]]
"""Section, key, value. An empty section does not exist."""
Sections: TypeAlias = Mapping[str, Mapping[str, Entry]]
"""A state that is only read."""
Edits: TypeAlias = dict[str, dict[str, Entry | None]]
"""Section, key, new value. None deletes the key."""


def as_dict(section: Mapping[str, Entry]) -> dict[str, Entry]:
    return section if isinstance(section, dict) else dict(section.items())


def apply_edits(state: State, edits: Edits) -> None:
    """Change a state in place. It shares no dictionary with the edits afterwards."""
    for name, changes in edits.items():
        section = state.setdefault(name, {})
        for key, value in changes.items():
            if value is None:
                section.pop(key, None)
            else:
                section[key] = value
        if not section:
            del state[name]


def edits_between(old: Sections, new: Sections) -> Edits:
    """The fewest edits that turn one state into another."""
    edits: Edits = {}
    for name in {**old, **new}:
        before, after = as_dict(old.get(name, {})), as_dict(new.get(name, {}))
        if before != after:
            changes: dict[str, Entry | None] = {key: None for key in before if key not in after}
            changes.update({key: value for key, value in after.items() if before.get(key) != value})
            edits[name] = changes
    return edits
