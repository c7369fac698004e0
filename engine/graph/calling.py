"""The methods for external atoms and their record."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, overload

from engine.externals.calls import NOTE, Call
from engine.externals.registry import Kind
from engine.graph.base import Base
from engine.history import answering
from engine.history.change import Change
from engine.limits import Limits

if TYPE_CHECKING:
    from engine.externals.model import Model


F = TypeVar("F", bound=Callable[..., Any])


class Calling(Base):
    @property
    def call_counts(self) -> tuple[int, int]:
        """How many calls this graph has made live, and how many it has taken from the record."""
        return self._own.caller.live, self._own.caller.recorded

    @property
    def model_call_counts(self) -> tuple[int, int]:
        """As `call_counts`, for models alone."""
        return self._own.caller.models_live, self._own.caller.models_recorded

    @property
    def models(self) -> Mapping[str, Model]:
        """The model of each role."""
        return dict(self._own.caller.models)

    @property
    def limits(self) -> Limits:
        return self._own.caller.limits

    @overload
    def external(self, function: F, /) -> F: ...
    @overload
    def external(
        self, /, *, name: str | None = None, kind: Kind = "pure", version: str = "1", concurrent: bool = False
    ) -> Callable[[F], F]: ...
    def external(self, function: F | None = None, /, **options: Any) -> Any:
        """Register a function as `&name[inputs](outputs)`. Its annotations give the types."""

        def register(function: F) -> F:
            self._own.caller.registry.register(function, **options)
            return function

        return register if function is None else register(function)

    @property
    def externals(self) -> list[str]:
        """The names of the external atoms that rules may use: the built-in ones and those registered."""
        return self._own.caller.registry.names()

    @property
    def replay(self) -> bool:
        return self._own.caller.replay

    def answers(self) -> list[Call]:
        """The calls whose answers the beliefs rest on now."""
        with self._branch as branch:
            return list(answering.in_use(branch.workspace).values())

    def calls(self, limit: int | None = None, *, notes: bool = False) -> list[Call]:
        """The calls in the ledger's record, of every branch, newest first; or else Tenet's own `notes` there."""
        with self._branch as branch:
            wanted = (call for call in branch.ledger.latest_calls() if call.name.startswith(NOTE) == notes)
            return list(itertools.islice(wanted, limit))

    def ask_again(self, request: Call | str, *, message: str = "") -> Change:
        """Make a call anew, and believe the new answer from now on."""
        return self._commit(lambda draft: answering.ask_again(draft, request), message)

    def override(self, request: Call | str, rows: Sequence[Sequence[object]], *, message: str = "") -> Change:
        """Give the answer yourself, as rows of outputs: `[("good",)]`. With no row the external atom is false."""
        return self._commit(lambda draft: answering.override(draft, request, rows), message)
