"""The log in outline. `log` sorts the atoms of each revision, which takes seconds after a large load."""

import itertools
from typing import Annotated

from pydantic import Field

from bridges.operations.frame import Branch, Offset, Result
from bridges.operations.session import Session
from engine.history.sections import RULES, fact_sections
from engine.ledger import Revision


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


def _outline(revision: Revision) -> Outline:
    sections = [facts for _, facts in fact_sections(revision.edits)]
    told = {atom for facts in sections for atom, by in facts.items() if by is not None}
    retracted = {atom for facts in sections for atom, by in facts.items() if by is None}
    lists = {"told": told, "retracted": retracted, "added": revision.added, "removed": revision.removed}
    return Outline(
        revision=revision.number,
        author=revision.author,
        time=revision.time,
        message=revision.message,
        sources=list(revision.edits.get(RULES, ())),
        told=[min(told)] if told else [],
        retracted=[min(retracted)] if retracted else [],
        totals={name: len(atoms) for name, atoms in lists.items()},
    )


def studio_log(
    session: Session, branch: Branch = None, limit: Annotated[int, Field(ge=0, le=1000)] = 20, offset: Offset = 0
) -> Outlines:
    """List the revisions of a branch, newest first, with how much each changed."""
    with session.ledger() as ledger:
        found = list(itertools.islice(ledger.history(session.head(branch)), offset, offset + limit + 1))
    return Outlines(revisions=list(map(_outline, found[:limit])), more=len(found) > limit)
