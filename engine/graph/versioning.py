"""The methods for revisions and branches."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import Self

from engine.errors import ConstraintError, InputError
from engine.graph.base import Base
from engine.history import audit, dumping, travel
from engine.history.branch import change_of
from engine.history.change import Change
from engine.history.draft import Draft
from engine.limits import Limits


class Versioning(Base):
    @property
    def revision(self) -> int:
        """The number of the newest revision. Numbers count across all branches; 0 is the empty start."""
        with self._branch as branch:
            return branch.revision

    @property
    def branch(self) -> str | None:
        """None for a view of the past."""
        return self._own.name

    @property
    def path(self) -> Path | None:
        """The ledger's file; None in memory."""
        return self._own.ledger.path

    @property
    def author(self) -> str:
        return self._own.author

    def branches(self) -> dict[str, int]:
        """The newest revision of each branch."""
        with self._branch as branch:
            return branch.ledger.branches()

    def log(self, limit: int | None = None) -> list[Change]:
        """The revisions that led here, newest first."""
        with self._branch as branch:
            revisions = branch.ledger.history(branch.revision)
            numbered = enumerate(revisions) if limit is None else zip(range(limit), revisions, strict=False)
            return [change_of(revision, branch.ledger) for _, revision in numbered]

    def diff(self, old: int | str, new: int | str | None = None) -> Change:
        """What differs between two revisions or branches; `new` defaults to this one."""
        with self._branch as branch:
            return travel.diff(
                branch.ledger, branch.resolve(old), branch.resolve(new), lambda at: branch.workspace_at(at).state
            )

    def at(self, revision: int | str) -> Self:
        """A read-only view of a revision."""
        with self._branch as branch:
            return self._child(None, branch.resolve(revision))

    def rollback(self, revision: int | str, *, message: str = "") -> Change:
        """Restore the rules, facts and answers of a revision, as a new revision. Nothing is erased."""
        with self._outside_transaction() as branch:
            number = branch.resolve(revision)
            return branch.commit(
                lambda draft: travel.roll_back(draft, branch.ledger, branch.revision, number),
                message or f"roll back to {number}",
            )

    def fork(self, name: str | None = None, *, limits: Limits | None = None) -> Self:
        """A graph on a new branch that starts here. `Graph(path, branch=name)` opens it again."""
        with self._outside_transaction() as branch, branch.ledger.writing(brief=True):
            if name is None:
                taken = branch.ledger.branches()
                name = next(f"fork-{n}" for n in range(len(taken), 2 * len(taken) + 1) if f"fork-{n}" not in taken)
            branch.ledger.create_branch(name, branch.revision)
            return self._child(name, branch.revision, limits)

    def merge(
        self, other: Base | int | str, *, only: Collection[str] | None = None, preview: bool = False, message: str = ""
    ) -> Change:
        """Take in what another branch changed since the two parted, or `only` the facts of some relations.

        A conflict raises `MergeError`, and nothing is applied.
        """
        with self._outside_transaction() as branch:
            if isinstance(other, Base):
                if other._own.store is not branch.store and not branch.shares_file(other._own):
                    raise InputError(
                        "only branches of one ledger can be merged", hint="make the other graph with `fork`"
                    )
                other = other._own.name or other._own.revision
            theirs, names = branch.resolve(other), [only] if isinstance(only, str) else only

            def plan(draft: Draft) -> None:
                travel.merge(draft, branch.ledger, branch.revision, theirs, names)

            try:
                return branch.preview(plan) if preview else branch.commit(plan, message or f"merge {other}")
            except ConstraintError as error:
                raise travel.as_conflict(error) from None

    def dump(self) -> str:
        """The rules, told facts, answers and choice as one rule file, which `load` turns into the same beliefs."""
        with self._branch as branch:
            return "".join(dumping.dump(branch.workspace))

    def verify(self) -> int:
        """Check the hash chain, and derive every revision's beliefs again. Returns the number of revisions."""
        with self._branch as branch:
            return audit.verify(branch.ledger, branch.caller.limits, branch.on_verified)
