"""Revisions and branches."""

from typing import Annotated

from pydantic import Field

from bridges.api.frame import PAGE, At, Branch, Limit, Message, Offset, Operation, Result, Revision, page
from bridges.api.results import Changed
from bridges.api.session import Session
from engine.errors import InputError

_ATOMS_IN_LOG = 20


class Log(Result):
    """Revisions, newest first."""

    revisions: list[Changed]
    more: bool
    """Whether older ones follow."""


class Branches(Result):
    branches: dict[str, int]
    """The newest revision of each, by name."""
    current: str
    """The branch being served."""
    total: int


class Forked(Result):
    branch: str
    revision: int


def log(
    session: Session,
    branch: Branch = None,
    at: At = None,
    limit: Annotated[int, Field(ge=0, le=1000, description="The most revisions.")] = 20,
    offset: Annotated[Offset, Field(description="How many of the newest to skip.")] = 0,
) -> Log:
    """List the revisions of a branch, newest first. Each shows up to 20 atoms a list; `diff` gives the rest."""
    with session.reading(branch, at) as graph:
        changes = graph.log(offset + limit + 1)
        listed = [Changed.of(change, _ATOMS_IN_LOG) for change in page(changes, limit, offset)]
    return Log(revisions=listed, more=len(changes) > offset + limit)


def diff(
    session: Session,
    old: Annotated[
        Revision | None, Field(description="A revision or a branch; by default, the one before `new`.")
    ] = None,
    new: Annotated[Revision | None, Field(description="A revision or a branch; by default, the head.")] = None,
    branch: Branch = None,
    limit: Limit = PAGE,
    offset: Offset = 0,
) -> Changed:
    """Show how rules, told facts and derived beliefs differ between two revisions. 0 is the empty start."""
    with session.reading(branch) as graph, graph.at(graph.revision if new is None else new) as view:
        if old is None and not view.revision:
            raise InputError("there is no revision to compare yet", hint="tell a fact first")
        before = next((one.revision or 0 for one in view.log(2)[1:]), 0) if old is None else old
        return Changed.of(view.diff(before), limit, offset)


def rollback(
    session: Session,
    revision: Annotated[Revision, Field(description="A revision or a branch; 0 is the empty start.")],
    message: Message = "",
    branch: Branch = None,
    limit: Limit = PAGE,
) -> Changed:
    """Restore the rules, facts and answers of an earlier revision, as a new revision. Nothing is erased."""
    with session.writing(branch) as graph:
        return Changed.of(graph.rollback(revision, message=message), limit)


def branches(session: Session, limit: Limit = PAGE, offset: Offset = 0) -> Branches:
    """List the branches, each with its newest revision. Those of runs, with a `/` in their names, come last."""
    with session.ledger() as ledger:
        heads = sorted(ledger.branches().items(), key=lambda head: ("/" in head[0], head[0]))
    return Branches(branches=dict(page(heads, limit, offset)), current=session.branch, total=len(heads))


def fork(
    session: Session,
    name: Annotated[str, Field(min_length=1, max_length=200, description="The new branch.", examples=["trial"])],
    branch: Branch = None,
    at: At = None,
) -> Forked:
    """Start a branch from the head of another, or from a revision. Pass its name as `branch` to work on it."""
    with session.reading(branch, at) as graph, graph.fork(name) as child:
        return Forked(branch=name, revision=child.revision)


def merge(
    session: Session,
    other: Annotated[Revision, Field(description="The branch, or the revision, to take in.")],
    only: Annotated[list[str] | None, Field(description="Take only the facts of these relations.")] = None,
    preview: Annotated[bool, Field(description="Show the result, and change nothing.")] = False,
    message: Message = "",
    branch: Branch = None,
    limit: Limit = PAGE,
    offset: Offset = 0,
) -> Changed:
    """Take in what another branch changed since the two parted. With a conflict, nothing is applied."""
    with session.writing(branch) as graph:
        return Changed.of(graph.merge(other, only=only or None, preview=preview, message=message), limit, offset)


OPERATIONS = [
    Operation(log, read_only=True, cacheable=True),
    Operation(diff, read_only=True, cacheable=True),
    Operation(rollback, destructive=True),
    Operation(branches, read_only=True),
    Operation(fork),
    Operation(merge, destructive=True, uses_model=True),
]
