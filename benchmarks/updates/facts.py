"""Facts and updates, in a form that every system can translate."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Fact(NamedTuple):
    name: str
    args: tuple[int | str, ...]
    """A string is a term as it is written."""

    def __str__(self) -> str:
        return f"{self.name}({','.join(map(str, self.args))})"


def fact(name: str, *args: int | str) -> Fact:
    return Fact(name, args)


class Update(NamedTuple):
    """With both sides it is a correction: the two facts share a key."""

    old: Fact | None
    new: Fact | None

    def undone(self) -> Update:
        return Update(self.new, self.old)


def after(facts: Iterable[Fact], updates: Iterable[Update]) -> list[Fact]:
    state = dict.fromkeys(facts)
    for old, new in updates:
        if old:
            del state[old]
        if new:
            state[new] = None
    return list(state)
