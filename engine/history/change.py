"""What a revision, or the way from one revision to another, changed."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from engine.errors import Diagnostic
from engine.externals.calls import Call
from engine.history.sections import ANSWERS, CONSTANTS, PINNED, RULES, UNPROVED, fact_sections, is_bookkeeping
from engine.language.modules import Module, stored_text
from engine.ledger import Edits, Revision
from engine.terms.values import Atom, sorted_atoms

if TYPE_CHECKING:
    from engine.history.impact import Impact


class Change:
    """False if nothing changed. The lists of atoms are sorted."""

    def __init__(
        self,
        edits: Edits,
        added: Iterable[str],
        removed: Iterable[str],
        earlier: Callable[[], Edits],
        revision: Revision | None = None,
        warnings: Sequence[Diagnostic] = (),
        modules: Mapping[str, Module] | None = None,
    ) -> None:
        """`modules` are the rules before the change, if `earlier` has only those that it edits."""
        self._modules = modules
        self._edits, self._added, self._removed, self._earlier = edits, added, removed, earlier
        self.revision = revision and revision.number
        """None if this is no revision: a preview, a diff, or a change that changed nothing."""
        self.author = revision.author if revision else ""
        self.time = revision.time if revision else ""
        self.message = revision.message if revision else ""
        self.warnings = list(warnings)
        self.unproved = any(edits.get(UNPROVED, {}).values())
        """Whether it chose an answer set that is not proved optimal."""

    @functools.cached_property
    def added(self) -> list[Atom]:
        """The beliefs that came, told or derived."""
        return sorted_atoms(self._added)

    @functools.cached_property
    def removed(self) -> list[Atom]:
        """The beliefs that went."""
        return sorted_atoms(self._removed)

    @functools.cached_property
    def told(self) -> list[Atom]:
        """The facts that gained a source."""
        return sorted_atoms(self.texts("told"))

    @functools.cached_property
    def retracted(self) -> list[Atom]:
        """The facts that lost a source, by retraction or by a newer value for their key."""
        return sorted_atoms(self.texts("retracted"))

    def texts(self, part: str) -> Iterable[str]:
        """The atoms `added`, `removed`, `told` or `retracted`, as texts in no order, which costs next to nothing."""
        if part in ("added", "removed"):
            return self._added if part == "added" else self._removed
        sections, told = (section for _, section in fact_sections(self._edits)), part == "told"
        return {atom for section in sections for atom, by in section.items() if (by is not None) == told}

    @functools.cached_property
    def answers(self) -> list[Call]:
        """The answers of external atoms that came into use."""
        entries = {**self._edits.get(PINNED, {}), **self._edits.get(ANSWERS, {})}
        return [Call.from_json(str(call)) for call in entries.values() if call]

    @functools.cached_property
    def rules(self) -> dict[str, str]:
        """For each rule file that changed, the edit as a unified diff. Constants come under `<constants>`."""
        import difflib

        if RULES not in self._edits and CONSTANTS not in self._edits:
            return {}
        earlier = self._earlier()
        versions = {
            name: [
                stored_text(str(text)).split("\n") if text else [] for text in (earlier.get(RULES, {}).get(name), new)
            ]
            for name, new in self._edits.get(RULES, {}).items()
        }
        if names := self._edits.get(CONSTANTS):
            sides = (earlier.get(CONSTANTS, {}), names)
            versions["<constants>"] = [[f"{name}={side[name]}" for name in names if side.get(name)] for side in sides]
        diffs = {}
        for name, sides_of_text in versions.items():
            old, new = ([line.rstrip() for line in lines if line.strip()] for lines in sides_of_text)
            lines = list(difflib.unified_diff(old, new, lineterm="", n=1))[2:]
            diffs[name] = "\n".join("@@" if line.startswith("@@") else line for line in lines[1:])
        return {name: diff for name, diff in diffs.items() if diff}

    def impact(self, *relations: str) -> Impact:
        """The beliefs that went and came as tables, paired by key: of these relations, or of all that changed."""
        from engine.history.impact import impact

        def restored(stored: Mapping[str, object]) -> dict[str, Module]:
            return {name: Module.restore(name, str(text)) for name, text in stored.items() if text}

        edited = self._edits.get(RULES, {})
        before = restored(self._earlier().get(RULES, {})) if self._modules is None else self._modules
        after = {name: module for name, module in before.items() if name not in edited} | restored(edited)
        return impact(self._removed, self._added, [before, after], relations)

    def __bool__(self) -> bool:
        return bool(self._added or self._removed) or not all(map(is_bookkeeping, self._edits))

    def __str__(self) -> str:
        return "\n".join([*(f"- {atom}" for atom in self.removed), *(f"+ {atom}" for atom in self.added)])

    def __repr__(self) -> str:
        return f"<Change revision={self.revision} added={len(self.added)} removed={len(self.removed)}>"
