"""Revisions and branches."""

from typing import Annotated

from pydantic import Field

from bridges.api.frame import PAGE, At, Branch, Limit, Offset, Operation, Result, page
from bridges.api.results import Changed, Compared
from bridges.api.session import Session
from engine.operations.arguments import Relations
from engine.operations.history import Diff, Fork, Merge, Rollback
from engine.operations.parameters import spread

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


@spread
def diff(
    session: Session,
    asked: Diff,
    relation: Relations = None,
    branch: Branch = None,
    limit: Limit = PAGE,
    offset: Offset = 0,
) -> Compared:
    """Show how rules, told facts and derived beliefs differ between two revisions. 0 is the empty start."""
    with session.reading(branch) as graph:
        return Compared.paired(asked.run(graph), relation, limit, offset)


@spread
def rollback(session: Session, asked: Rollback, branch: Branch = None, limit: Limit = PAGE) -> Changed:
    """Restore the rules, facts and answers of an earlier revision, as a new revision. Nothing is erased."""
    with session.writing(branch) as graph:
        return Changed.of(asked.run(graph), limit)


def branches(session: Session, limit: Limit = PAGE, offset: Offset = 0) -> Branches:
    """List the branches, each with its newest revision. Those of runs, with a `/` in their names, come last."""
    with session.ledger() as ledger:
        heads = sorted(ledger.branches().items(), key=lambda head: ("/" in head[0], head[0]))
    return Branches(branches=dict(page(heads, limit, offset)), current=session.branch, total=len(heads))


@spread
def fork(session: Session, asked: Fork, branch: Branch = None, at: At = None) -> Forked:
    """Start a branch from the head of another, or from a revision. Pass its name as `branch` to work on it."""
    with session.reading(branch, at) as graph:
        return Forked(branch=asked.name, revision=asked.run(graph))


@spread
def merge(session: Session, asked: Merge, branch: Branch = None, limit: Limit = PAGE, offset: Offset = 0) -> Changed:
    """Take in what another branch changed since the two parted. With a conflict, nothing is applied."""
    with session.writing(branch) as graph:
        return Changed.of(asked.run(graph), limit, offset)


OPERATIONS = [
    Operation(log, read_only=True, cacheable=True),
    Operation(diff, read_only=True, cacheable=True),
    Operation(rollback, destructive=True),
    Operation(branches, read_only=True),
    Operation(fork),
    Operation(merge, destructive=True, uses_model=True),
]
