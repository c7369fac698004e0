"""A merge whose conflicts the user settles one by one."""

import difflib
import hashlib
from typing import Literal

from bridges.api.beliefs import Name
from bridges.api.frame import Branch, Result
from bridges.api.results import Changed
from bridges.api.session import Session
from engine.beliefs.integrity import KeyClash
from engine.errors import ConstraintError
from engine.externals.calls import Call
from engine.graph import internals
from engine.history import travel
from engine.history.ancestry import Ancestry
from engine.history.conflicts import Conflict, Side
from engine.history.draft import Draft
from engine.history.sections import PINNED, RULES, fact_sections
from engine.language.modules import stored_text
from engine.ledger import Entry, Ledger

_ATOMS = 100


class Dispute(Result):
    id: str
    """Follows from both sides, so that a choice does not outlast a change to either."""
    title: str
    mine: str
    theirs: str
    diff: str = ""
    """For rules: from mine to theirs, after the edits that do not conflict have been merged."""


class Merging(Result):
    conflicts: list[Dispute]
    """With those that have been settled."""
    change: Changed | None
    """Null while a conflict is open."""
    merged_at: int | None = None
    """The revision that has already taken in all of the other branch."""


def _dispute(title: str, mine: str, theirs: str, diff: str = "") -> Dispute:
    digest = hashlib.sha256(repr((title, mine, theirs)).encode()).hexdigest()[:16]
    return Dispute(id=digest, title=title, mine=mine, theirs=theirs, diff=diff)


def _shown(conflict: Conflict) -> Dispute:
    def text(entry: Entry | None) -> str:
        if entry is None or conflict.section not in (RULES, PINNED):
            return "" if entry is None else str(entry)
        if conflict.section == PINNED:
            return "\n".join(map(", ".join, Call.from_json(str(entry)).rows))
        return "\n".join(filter(str.strip, stored_text(str(entry)).split("\n")))

    mine, theirs = text(conflict.mine), text(conflict.theirs)
    if conflict.section != RULES:
        return _dispute(str(conflict), mine, theirs)
    lines = list(difflib.unified_diff(mine.split("\n"), theirs.split("\n"), lineterm="", n=2))[3:]
    sides = ("\n".join(line[1:] for line in lines if line[0] == sign) for sign in "-+")
    return _dispute(str(conflict), next(sides), next(sides), "\n".join("@@" if x[0] == "@" else x for x in lines))


class _Merge:
    def __init__(self, ledger: Ledger, theirs: int, choices: dict[str, Side]) -> None:
        self._ledger, self._theirs, self._choices = ledger, theirs, choices
        self.disputes: dict[str, Dispute] = {}
        self.overruled: set[str] = set()
        """The facts that lost their key."""

    def _choice(self, dispute: Dispute) -> Side | None:
        return self._choices.get(self.disputes.setdefault(dispute.id, dispute).id)

    def apply(self, draft: Draft, ours: int) -> None:
        travel.merge(draft, self._ledger, ours, self._theirs, None, lambda each: self._choice(_shown(each)))
        for atom in self.overruled:
            brought = [name for name, facts in fact_sections(draft.edits) if atom in facts]
            for section in (*brought, *draft.workspace.sources.get(atom, ())):
                draft.corrections.overrule(section, atom, None)
                draft.put(section, atom, None)

    def settle(self, clash: KeyClash, ours: int) -> bool:
        """Whether a further fact is overruled now. Values that rules derive are for the user to mend in the rules."""
        told = [
            {atom for _, facts in fact_sections(self._ledger.state(revision)) for atom in facts}
            for revision in (ours, self._theirs)
        ]
        before = len(self.overruled)
        for pair in clash.clashes:
            mine, theirs = pair if pair[0] in told[0] and pair[1] in told[1] else pair[::-1]
            is_told = mine in told[0] and theirs in told[1]
            if is_told and (side := self._choice(_dispute("one key has two values", mine, theirs))):
                self.overruled.add(theirs if side == "mine" else mine)
        return len(self.overruled) > before

    @property
    def is_open(self) -> bool:
        return bool(self.disputes.keys() - self._choices.keys())


def _merged_at(ledger: Ledger, ours: int, theirs: int) -> int | None:
    ancestry = Ancestry(ledger, {})
    if not ancestry.descends(ours, theirs):
        return None
    merges = [each for each in ledger.history(ours) if each.merged and ancestry.descends(each.merged, theirs)]
    return next((each.number for each in reversed(merges) if not ancestry.descends(each.parent, theirs)), None)


def studio_merge(
    session: Session,
    other: Name,
    choices: dict[str, Literal["mine", "theirs"]],
    preview: bool = False,
    branch: Branch = None,
) -> Merging:
    """As `merge`, with both sides of each conflict. `choices` settles them, by their ids."""
    with session.writing(branch) as graph, session.ledger() as ledger:
        merge = _Merge(ledger, theirs := ledger.head(other), choices)

        def plan(draft: Draft) -> None:
            merge.apply(draft, internals.revision(graph))

        while True:
            try:
                change = internals.preview(graph, plan) if preview else internals.commit(graph, plan, f"merge {other}")
                earlier = None if change.revision else _merged_at(ledger, graph.revision, theirs)
                conflicts = list(merge.disputes.values())
                return Merging(conflicts=conflicts, change=Changed.of(change, _ATOMS), merged_at=earlier)
            except ConstraintError as error:
                again = isinstance(error, KeyClash) and merge.settle(error, graph.revision)
                if merge.is_open:
                    return Merging(conflicts=list(merge.disputes.values()), change=None)
                if not again:
                    raise travel.as_conflict(error) from None
