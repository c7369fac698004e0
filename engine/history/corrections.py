"""What a source last said, so that loading it again applies only what changed in it.

A source has said the facts that it supports, and those that were overruled since: retracted, or superseded by another
value for their key. Only the second kind needs a section of its own.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from engine.beliefs.integrity import Keys
from engine.errors import Diagnostic, InputError
from engine.history.sections import FACTS, LOADED, OVERRULED, RULES
from engine.history.widening import follow_rows
from engine.ledger import Edits, Entry, Revision, Sections
from engine.terms.values import signature_of

if TYPE_CHECKING:
    from engine.history.draft import Draft

Policy = Literal["keep", "reset"] | None
"""With None, a data file keeps the corrections to its rows, and a rule file undoes them with a warning."""

NO_FILE = "-"
"""In place of a digest, for a text and for rows from Python."""
_LEFT = "~"
"""Starts a digest when the state is no longer that file with its corrections, as after a rollback."""
_LISTED = 10
_NO_CORRECTION = re.compile(r"solve|load|roll back to [0-9]+")
"""The messages that the first release gave to revisions that dropped a source's facts by another way."""


def checked(policy: Policy) -> Policy:
    if policy not in (None, "keep", "reset"):
        raise InputError(f'`corrections` is "keep" or "reset", not {policy!r}')
    return policy


def digest(content: bytes, *reading: object) -> str:
    """Of a file's content, and then of what else decides the facts that are read from it."""
    return " ".join(hashlib.sha256(part).hexdigest()[:32] for part in (content, repr(reading).encode()))


def left(entry: Entry) -> str:
    return NO_FILE if entry == NO_FILE else _LEFT + str(entry).lstrip(_LEFT)


def same_content(entry: Entry | None, other: Entry | None) -> bool:
    return str(entry).lstrip(_LEFT).split()[0] == str(other).lstrip(_LEFT).split()[0]


def after_rollback(state: Sections, edits: Edits) -> None:
    """A rollback changes no file, so what each last held stays known, and a server's start does not undo it."""
    changes, now = edits.pop(LOADED, {}), state.get(LOADED, {})
    for name, then in changes.items():
        if now.get(name, NO_FILE) != NO_FILE and not same_content(now[name], then):
            changes[name] = left(now[name])
    if edits and (changes := {name: entry for name, entry in changes.items() if entry != now.get(name)}):
        edits[LOADED] = changes


class Corrections:
    """For one change."""

    def __init__(self, draft: Draft, history: Callable[[str], Iterable[Revision]]) -> None:
        self._draft, self._history = draft, history
        self._digests: dict[str, str] = {}

    def is_loaded(self, source: str) -> bool:
        return source in self._digests or self._draft.entry(LOADED, source) is not None

    def is_current(self, source: str, digest: str) -> bool:
        """Whether loading this content again, with its corrections kept, would change nothing."""
        overruled = self._draft.section(OVERRULED + source)
        return NO_FILE != digest == self._draft.entry(LOADED, source) and all(by == 1 for by in overruled.values())

    def is_as_last_loaded(self, source: str, digest: str, is_what_it_said: Callable[[object, set[str]], bool]) -> bool:
        """Whatever has happened since. If no digest was kept, the function is asked about stored rules and facts."""
        draft = self._draft
        if digest == NO_FILE or (entry := draft.entry(LOADED, source)) is not None:
            return digest != NO_FILE and same_content(entry, digest)
        rules, facts, undone = self._last_load(source)
        present = undone or draft.has_facts(FACTS + source) or draft.entry(RULES, source) or self._recover(source, {})
        return bool(present) and is_what_it_said(rules, facts)

    def overrule(self, section: str, atom: str, successor: str | None) -> None:
        """The value of an overruled fact is 1, or the name of the loaded source whose fact superseded it."""
        draft, source = self._draft, section.removeprefix(FACTS)
        if not self.is_loaded(source) or draft.entry(section, atom) is None:
            return
        if successor and draft.entry(section, successor) is not None:
            return  # The source has said so itself.
        by = (name for name in self._digests if successor and draft.entry(FACTS + name, successor) is not None)
        draft.put(OVERRULED + source, atom, next(by, 1))

    def disturb(self, source: str, told: Iterable[str] = ()) -> None:
        """The source's facts change by another way than a load."""
        for atom in told if self.is_loaded(source) else ():
            self._draft.put(OVERRULED + source, atom, None)
        if source in self._digests:
            self._digests[source] = left(self._digests[source])
        if (entry := self._draft.entry(LOADED, source)) is not None:
            self._draft.put(LOADED, source, left(entry))

    def forget(self, source: str) -> None:
        self._digests.pop(source, None)
        self._draft.put(LOADED, source, None)
        for atom in self._draft.section(OVERRULED + source):
            self._draft.put(OVERRULED + source, atom, None)

    def load(self, source: str, atoms: Sequence[str], digest: str, policy: Policy) -> None:
        """Make these what the source says. With None for `policy`, each correction that this undoes is a warning."""
        draft, tracked = self._draft, self.is_loaded(source)
        known, stored = draft.section(FACTS + source), draft.section(OVERRULED + source)
        new = [atom for atom in atoms if atom not in known] if known else atoms
        overruled: Mapping[str, Entry] = stored
        if (
            not tracked
            and new
            and policy != "reset"
            and (digest != NO_FILE or known or self._draft.entry(RULES, source))
        ):
            overruled = self._recover(source, known)
        kept: dict[str, Entry] = {}
        if (overruled or known) and policy != "reset":
            rows = _Rows(draft)
            overruled = follow_rows(draft, overruled, new)
            again = {atom: overruled[atom] for atom in new if atom in overruled}
            if policy == "keep":
                # What another file superseded returns when that file no longer has a value for it.
                holders = rows.holders(again)
                kept = {atom: by for atom, by in again.items() if by == 1 or atom in holders}
                if not tracked and (unsure := sorted(kept.keys() - holders.keys())):
                    draft.warnings.append(_left_out(source, unsure))
            notes = [*rows.undone(source, again)] if policy is None else []
            notes += rows.replaced(source, [atom for atom in new if atom not in again], overruled.keys() - again)
            draft.warnings += _warnings(source, notes)
        if policy == "keep" and known and not draft.edits.get(FACTS + source):
            draft.amend(source, sorted(known.keys() - atoms), [atom for atom in new if atom not in kept])
        else:
            draft.replace(source, [atom for atom in atoms if atom not in kept] if kept else atoms)
        for atom in sorted(stored.keys() - kept.keys()):
            draft.put(OVERRULED + source, atom, None)
        for atom, by in kept.items():
            draft.put(OVERRULED + source, atom, by)
        if atoms or digest != NO_FILE:
            self._digests[source] = digest
        else:
            self.forget(source)

    def finish(self) -> None:
        """Keep the digests. They make no revision of their own, unless an outdated one would mislead."""
        draft = self._draft
        changes = any(section for name, section in draft.edits.items() if not name.startswith(OVERRULED))
        for source, digest in self._digests.items():
            entry = self._draft.entry(LOADED, source)
            outdated = str(entry).startswith(_LEFT) and not same_content(entry, digest)
            if changes or outdated or (entry and draft.edits.get(OVERRULED + source)):
                draft.put(LOADED, source, digest)
            elif entry is None:
                draft.edits.pop(OVERRULED + source, None)

    def _last_load(self, source: str) -> tuple[Entry | None, set[str], bool]:
        """From the history: the rules and facts that were last loaded, and whether a rollback came after."""
        rules, facts, undone = None, set[str](), False
        loaded: tuple[Entry | None, set[str]] = None, set()
        for revision in self._history(source):
            changes, edited = revision.edits.get(FACTS + source, {}), revision.edits.get(RULES, {})
            rules = edited.get(source, rules)
            facts.update(changes)
            facts.difference_update(atom for atom, by in changes.items() if by is None)
            if revision.message.startswith("roll back"):
                undone = True
            elif source in edited or any(changes.values()):
                loaded, undone = (rules, set(facts)), False
        return *loaded, undone

    def _recover(self, source: str, known: Mapping[str, Entry]) -> dict[str, Entry]:
        """The first release kept no overruled facts. They are those that went since a load last added one."""
        keys, gone = Keys(self._draft.program.relations), dict[str, Entry]()
        for revision in self._history(source):
            changes = revision.edits.get(FACTS + source, {})
            if any(changes.values()) or source in (*revision.edits.get(RULES, ()), *revision.edits.get(LOADED, ())):
                gone.clear()
            elif not _NO_CORRECTION.fullmatch(revision.message):
                # With no fact left, it was unloaded, unless another value took the key.
                taken = {key for key, _ in keys.keyed(revision.added)}
                gone |= {
                    atom: 1 for atom in changes if known or self._draft.entry(RULES, source) or keys.key(atom) in taken
                }
        return gone


class _Rows:
    """What a source's new rows do to the facts that hold their keys."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._keys = draft, Keys(draft.program.relations)

    def holders(self, atoms: Iterable[str]) -> dict[str, str]:
        groups: dict[str, list[str]] = {}
        for atom in atoms:
            groups.setdefault(signature_of(atom), []).append(atom)
        told = self._draft.workspace.view.told
        pairs = (pair for signature, group in groups.items() for pair in self._keys.rivals(group, told[signature]))
        return {atom: holder for holder, atom in pairs if self._draft.stays(holder)}

    def undone(self, source: str, atoms: Iterable[str]) -> Iterator[tuple[str, str]]:
        hint = 'to keep corrections, load it with --keep-corrections (in Python, `corrections="keep"`)'
        holders = self.holders(atoms)
        for atom in atoms:
            if atom in holders:
                yield f"{source} puts {atom} back in place of the correction {holders[atom]}", hint
            elif atom not in self._draft.workspace.sources:
                yield f"{source} puts back {atom}, which was retracted", hint

    def replaced(self, source: str, new: Sequence[str], dropped: Iterable[str]) -> Iterator[tuple[str, str]]:
        """`dropped` are the overruled rows that the source no longer has."""
        sources, former = self._draft.workspace.sources, dict(self._keys.keyed(sorted(dropped)))
        holders = self.holders(new)
        for atom in new if former else holders:
            holder, earlier = holders.get(atom), former.pop(self._keys.key(atom) or "", None)
            if holder and (earlier or FACTS + source not in sources[holder]):
                message = f"{source} now has {atom}, which replaces {'the correction ' * bool(earlier)}{holder}"
                yield message, "if that still holds, tell it again"
            elif earlier and not holder and atom not in sources:
                yield f"{source} now has {atom} for {earlier}, which was retracted", "if need be, retract it again"
        for atom, holder in self.holders(former.values()).items():
            yield f"{source} no longer has {atom}, and its correction {holder} stays", "retract it if it should go too"


def _warnings(source: str, notes: Sequence[tuple[str, str]]) -> list[Diagnostic]:
    if len(notes) > _LISTED + 1:
        more = f"{source} affects {len(notes) - _LISTED:,} more corrections"
        notes = [*notes[:_LISTED], (more, "`tenet diff` lists the told facts that came and went")]
    return [Diagnostic(message, None, hint, severity="warning") for message, hint in notes]


def _left_out(source: str, atoms: Sequence[str]) -> Diagnostic:
    """The first release recorded a retraction and a row's deletion alike."""
    more = f" and {len(atoms) - 1:,} more" * (len(atoms) > 1)
    hint = 'to take the file as it is, load it with --reset (in Python, `corrections="reset"`)'
    return Diagnostic(f"{source} is loaded without {atoms[0]}{more}, retracted earlier", None, hint, severity="warning")
