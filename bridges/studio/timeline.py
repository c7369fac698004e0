"""Revisions, without sorting all their atoms as `log` and `diff` do, which takes seconds after a large load."""

import heapq
import itertools
from collections.abc import Collection
from typing import Annotated

from pydantic import Field

from bridges.api.frame import PAGE, Branch, Limit, Offset, Result, page
from bridges.api.results import Changed
from bridges.api.session import Session
from engine.history.branch import change_of
from engine.history.sections import FACTS, RULES, fact_sections
from engine.ledger import Revision
from engine.terms.values import sorted_atoms


class Outline(Result):
    revision: int
    author: str
    time: str
    message: str
    sources: list[str]
    """Those whose rules changed."""
    told: list[str]
    """One of the facts, if there is any."""
    retracted: list[str]
    totals: dict[str, int]


class Outlines(Result):
    revisions: list[Outline]
    more: bool
    offset: int


def _lists(revision: Revision) -> dict[str, Collection[str]]:
    sections = [facts for _, facts in fact_sections(revision.edits)]
    return {
        "told": {atom for facts in sections for atom, by in facts.items() if by is not None},
        "retracted": {atom for facts in sections for atom, by in facts.items() if by is None},
        "added": revision.added,
        "removed": revision.removed,
    }


def _outline(revision: Revision) -> Outline:
    lists = _lists(revision)
    return Outline(
        revision=revision.number,
        author=revision.author,
        time=revision.time,
        message=revision.message,
        sources=list(revision.edits.get(RULES, ())),
        told=heapq.nsmallest(1, lists["told"]),
        retracted=heapq.nsmallest(1, lists["retracted"]),
        totals={name: len(atoms) for name, atoms in lists.items()},
    )


def studio_log(
    session: Session,
    branch: Branch = None,
    limit: Annotated[int, Field(ge=1, le=1000)] = 20,
    offset: Offset = 0,
    including: Annotated[int | None, Field(description="Give the page with this revision, if there is one.")] = None,
) -> Outlines:
    """List the revisions of a branch, newest first, with how much each changed."""
    with session.ledger() as ledger:
        if including is not None:
            newer = itertools.takewhile(lambda each: each.number >= including, ledger.history(session.head(branch)))
            offset = next((at - at % limit for at, each in enumerate(newer) if each.number == including), offset)
        found = list(itertools.islice(ledger.history(session.head(branch)), offset, offset + limit + 1))
    return Outlines(revisions=list(map(_outline, found[:limit])), more=len(found) > limit, offset=offset)


def studio_revision(
    session: Session, revision: Annotated[int, Field(ge=1, lt=2**63)], limit: Limit = PAGE, offset: Offset = 0
) -> Changed:
    """Show what one revision changed. Pages are cut in the order of the atoms' texts, and only then sorted."""
    with session.ledger() as ledger:
        whole = ledger.revision(revision)
        edits = {name: section for name, section in whole.edits.items() if not name.startswith(FACTS)}
        changed = Changed.of(change_of(whole._replace(edits=edits, added=[], removed=[]), ledger), limit, offset)
    for name, atoms in _lists(whole).items():
        setattr(changed, name, list(map(str, sorted_atoms(page(sorted(atoms), limit, offset)))))
        changed.totals[name] = len(atoms)
    return changed
