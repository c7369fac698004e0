"""A change in the form that `--json`, REST and MCP share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine.terms.sorting import sorted_texts

if TYPE_CHECKING:
    from engine.history.change import Change


def change_to_dict(change: Change) -> dict[str, object]:
    atoms = {name: sorted_texts(change.texts(name)) for name in ("told", "retracted", "added", "removed")}
    about = {name: getattr(change, name) for name in ("revision", "author", "time", "message")}
    answers = [{"request": str(call.request), "rows": call.rows} for call in change.answers]
    return {**about, **atoms, "rules": change.rules, "answers": answers} | (
        {"unproved": True} if change.unproved else {}
    )
