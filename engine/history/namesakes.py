"""Facts that have a symbol with the name of a constant: they were told before it was defined, or as plain values."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator

from engine.errors import Diagnostic
from engine.history.sections import FACTS, fact_sections
from engine.ledger import Edits, Sections
from engine.terms.values import STRING


def namesakes(atoms: Iterable[str], names: Collection[str]) -> dict[str, str]:
    """For each name that is a symbol in the atoms, the first such atom."""
    found: dict[str, str] = {}
    if names:
        symbol = re.compile(rf"(?<=[(,])-?({'|'.join(map(re.escape, names))})(?=[,)])")
        for atom in filter(symbol.search, atoms):
            for name in symbol.findall(re.sub(STRING, '""', atom)):
                found.setdefault(name, atom)
    return found


def left_behind(state: Sections, edits: Edits, names: Collection[str]) -> Iterator[Diagnostic]:
    """Rules follow a new constant. Earlier facts cannot, since their text was not kept."""
    for section, atoms in fact_sections(state) if names else ():
        changes, source = edits.get(section, {}), section.removeprefix(FACTS)
        for name, atom in namesakes((atom for atom in atoms if atom not in changes), names).items():
            message = f"{atom}, from {source}, keeps the symbol `{name}`, which is now a constant in the rules"
            hint = "to give it the constant's value, load its rule file again, or retract it and tell it again"
            yield Diagnostic(message, None, hint, severity="warning")
